"""Sessions that a suite records through the proxy, and then replays."""

import shutil

from harness import ROOT, run_suite

from RobotMCPLibrary.servers.recordings import reading

SUITE = """
*** Settings ***
Library    RobotMCPLibrary
*** Variables ***
@{ERAS}    2025-11-25    2026-07-28
*** Test Cases ***
Questions
    FOR    ${era}    IN    @{ERAS}
        ${proxy}=    Start MCP Proxy    python    server.py    record=shop ${era}.rec
        Answer Questions    ${proxy}    ${era}
        Stop MCP Server    ${proxy}
        Replay In Each Era    shop ${era}.rec    Answer Questions
    END
Tasks
    ${real}=    Start Fake HTTP Server
    Add Fake Tool    ${real}    slow    text=Hi {{elicit.action}}    steps=[{"elicit": "Go?"}]    task=required
    FOR    ${era}    IN    @{ERAS}
        ${proxy}=    Start MCP Proxy    ${real.url}    record=task ${era}.rec
        Run A Task    ${proxy}    ${era}
        Stop MCP Server    ${proxy}
        Replay In Each Era    task ${era}.rec    Run A Task
    END
A Large Result
    ${proxy}=    Start MCP Proxy    python    instant.py    record=large.rec
    Get 20 MB    ${proxy}    auto
    Stop MCP Server    ${proxy}
    Replay In Each Era    large.rec    Get 20 MB
*** Keywords ***
Replay In Each Era
    [Arguments]    ${file}    ${keyword}
    FOR    ${era}    IN    @{ERAS}
        ${fake}=    Start Fake HTTP Server    replay=${file}
        Run Keyword    ${keyword}    ${fake}    ${era}
    END
Answer Questions
    [Arguments]    ${server}    ${era}
    Connect To MCP Server    ${server}    protocol=${era}    capabilities=sampling,elicitation
    Queue Elicitation Answer    accept    street=Mill Lane    number=7
    Call Tool    deliver    product=teapot
    Get Result Text    ==    Sent a teapot to 7 Mill Lane
    Queue Elicitation Answer    decline
    Call Tool    deliver    product=teapot
    Get Result Text    ==    Not sent: decline
    Call Tool    restock    crates=2
    Wait For Notification    progress    params={"message": "Crate 2"}
    Call Tool    get_picture    name=mug
    Disconnect From MCP Server
Run A Task
    [Arguments]    ${server}    ${era}
    Connect To MCP Server    ${server}    protocol=${era}    capabilities=tasks,elicitation
    Queue Elicitation Answer    accept
    Call Tool    slow
    Get Result Text    ==    Hi accept
    Disconnect From MCP Server
Get 20 MB
    [Arguments]    ${server}    ${era}
    Connect To MCP Server    ${server}    protocol=${era}
    Call Tool    big    megabytes=20
    Get Result Text    validate    value == 'lorem ips ' * 2_000_000 + 'end'
    Disconnect From MCP Server
"""


def test_questions_tasks_and_a_large_result_are_replayed_in_each_era(tmp_path):
    shutil.copy(ROOT / "docs" / "examples" / "server.py", tmp_path)
    shutil.copy(ROOT / "benchmarks" / "servers" / "instant.py", tmp_path)
    run_suite(tmp_path, SUITE).assert_passed()
    for file in tmp_path.glob("task *.rec"):
        (call,) = reading.read(file).calls
        assert [step["reply"]["action"] for step in call.steps] == ["accept"]
