"""Which connection a cleanup runs on."""

import json

import pytest
from harness import run_suite

SUITE = """
*** Settings ***
Library           OperatingSystem
Library           RobotMCPLibrary
Suite Setup       Start The Suite's Server
Test Teardown     Create File    made

*** Test Cases ***
Connection That Was Current
    ${first} =    Connect To A Shop
    Register Cleanup    Fake Tool Should Have Been Called    ${first}    delete    id=7
    Register Cleanup    Call Tool    delete    id=7
    ${second} =    Start Fake HTTP Server
    Connect To MCP Server    ${second}
Closed Connection
    ${shop} =    Connect To A Shop
    Register Cleanup    Fake Tool Should Have Been Called    ${shop}    delete    id=7
    Register Cleanup    Call Tool    delete    id=7
    Disconnect From MCP Server
Dead Server
    ${shop} =    Connect To A Shop
    Register Cleanup    Fake Tool Should Have Been Called    ${shop}    delete    id=7
    Register Cleanup    Call Tool    delete    id=7
    Inject Fault    ${shop}    crash    times=1    on=delete
    Run Keyword And Expect Error    *exited*    Call Tool    delete    id=6
Suite Cleanup On A Connection That Ends With The Test
    Connect To MCP Server    ${SHOP}
    Register Suite Cleanup    Delete And Check    8
Timeout That Was In Force
    ${shop} =    Connect To A Shop
    Add Fake Tool    ${shop}    slow    text=Done    delay=0.2s
    Register Cleanup    Call Tool    slow
    Set MCP Timeout    10ms
No Use For The Server
    Connect To A Shop
    Register Suite Cleanup    Remove File    made
Server That Ends Too Soon
    Connect To A Shop
    Register Suite Cleanup    Call Tool    delete    id=7
Ends Too Soon, By Its Command
    ${fake} =    Start Fake Stdio Server
    Connect To MCP Server    ${fake.command}    @{fake.args}
    Register Suite Cleanup    Call Tool    print_envs
Ends Too Soon, By Its URL
    ${url} =    Address Of A Fake
    Evaluate    gc.collect()
    Connect To MCP Server    ${url.replace("127.0.0.1", "localhost")}
    Register Cleanup    Call Tool    print_envs
    Run Keyword And Expect Error    Server '${url}' stops when this test ends*
    ...    Register Suite Cleanup    Call Tool    print_envs
Lives Long Enough, By Its Command
    Start Fake Stdio Server
    Connect To MCP Server    ${SHOP.command}    @{SHOP.args}
    Register Suite Cleanup    List Tools
Operators Need No Escape
    Connect To A Shop
    Register Cleanup    Get Tool Names    !=    []    message=None left
    Register Cleanup    Wait Until Keyword Succeeds    1x    0s    Get Tool Names    !=    []
Latest Result
    Connect To A Shop
    Register Cleanup    Get Result Text    ==    Deleted
    Register Cleanup    Call Tool    delete    id=7
Ignored Error
    ${shop} =    Connect To A Shop
    Add Fake Tool    ${shop}    locked    error=Record 9 is locked
    Call Tool And Ignore Error    locked    id=1
    Register Cleanup    Call Tool And Ignore Error    locked    id=9
    Register Cleanup    Call Tool And Ignore Error    delete    id=10

*** Keywords ***
Start The Suite's Server
    ${shop} =    Start Fake Stdio Server
    Add Fake Tool    ${shop}    delete    text=Deleted
    VAR    ${SHOP}    ${shop}    scope=SUITE
Address Of A Fake
    ${fake} =    Start Fake HTTP Server
    RETURN    ${fake.url}
Connect To A Shop
    ${own} =    Start Fake Stdio Server
    Add Fake Tool    ${own}    delete    text=Deleted
    Connect To MCP Server    ${own}
    RETURN    ${own}
Delete And Check
    [Arguments]    ${id}
    Call Tool    delete    id=${id}
    Get Result Text    ==    Deleted
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_suite(tmp_path_factory.mktemp("connections"), SUITE)


def test_outcomes(run):
    failures = {name: test.message for name, test in run.tests.items() if not test.passed}
    assert "There is no result to look at" in failures.pop("Latest Result")
    assert failures == dict.fromkeys(
        ["Server That Ends Too Soon", "Ends Too Soon, By Its Command"],
        "Server 'stdio fake' stops when this test ends, before the suite's cleanups run. "
        "Start it in the suite's setup, or use Register Cleanup.",
    )
    steps = run.result.suite.teardown.body.filter(keywords=True)
    assert [step.name for step in steps if step.passed] == ["List Tools", "Remove File", "Delete And Check"]


def test_an_ignored_error_warns_and_counts_as_left_over(run):
    (file,) = run.output.glob("leftovers-*")
    _, ignored = json.loads(file.read_text())["leftovers"]
    assert ignored["cleanup"] == ["Call Tool And Ignore Error", "locked", "id=9"]
    assert ignored["server"] == "stdio fake"
    assert "Record 9 is locked" in ignored["reason"]
    warning, _ = run.errors
    assert warning.startswith("This cleanup ignored an error, so its data may remain: Call Tool And Ignore Error")
    assert "Record 9 is locked" in warning
