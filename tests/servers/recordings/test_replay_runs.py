"""Replay as a suite and as `rfmcp fake` use it."""

import json
import subprocess

import pytest
from harness import environment, run_suite

from RobotMCPLibrary.protocol.revisions import REVISIONS

RECORDING = """{"rfmcpRecording": 1}
{"method": "tools/call", "params": {"name": "status", "arguments": {"job": "a"}}, "content": ["queued"]}
{"method": "tools/call", "params": {"name": "status", "arguments": {"job": "a"}}, "content": ["done"]}
{"method": "tools/call", "params": {"name": "newest"}, "steps": [
  {"notify": "notifications/progress", "params": {"progress": 1, "message": "Half"}}], "content": [
  {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}, {"type": "resource_link", "uri": "a://b", "name": "b"}],
  "result": {"structuredContent": [1]}}
{"method": "tools/call", "params": {"name": "data"}, "content": [], "result": {"structuredContent": {"n": 1}}}
{"method": "prompts/get", "params": {"name": "p"}, "result": {"messages": [
  {"role": "user", "content": {"type": "resource_link", "uri": "a://b", "name": "b"}}]}}
{"method": "resources/read", "params": {"uri": "a://gone"}, "error": {"code": -32002, "message": "Not found"}}
"""

SUITE = """
*** Settings ***
Library    RobotMCPLibrary
Suite Setup    Start
*** Keywords ***
Start
    ${fake}=    Start Fake HTTP Server    replay=a.rec
    VAR    ${FAKE}    ${fake}    scope=SUITE
    Connect To MCP Server    ${fake}
Status Is
    [Arguments]    @{texts}    ${job}=a
    FOR    ${text}    IN    @{texts}
        Call Tool    status    job=${job}
        Get Result Text    ==    ${text}
    END
Each Revision
    [Arguments]    ${revision}
    Connect To MCP Server    ${FAKE}    protocol=${revision}
    Call Tool    newest
    Get Prompt    p
    Call Tool    data
    Get Result Value    $.n    ==    1
    Run Keyword And Expect Error    *Not found*    Read Resource    a://gone
*** Test Cases ***
In Order
    Status Is    queued    done    done
Swallowed
    Run Keyword And Ignore Error    Call Tool    status    job=b    password=Zq8xV2mK9pLw4Tr7
    Run Keyword And Ignore Error    Get Fake Requests    ${FAKE}
Expected
    ${fake}=    Start Fake Stdio Server    replay=a.rec
    Connect To MCP Server    ${fake}
    Call Tool And Expect Error    *    state
Answers On Top
    Add Fake Answer    ${FAKE}    status    text=typed    when={"job": "b"}
    Status Is    typed    job=b
    Status Is    queued
    Add Fake Tool    ${FAKE}    status    text=replaced
    Status Is    replaced
    Remove Fake Tool    ${FAKE}    status
    Run Keyword And Expect Error    *Unknown tool*    Call Tool    status    job=a
Faults On Top
    Inject Fault    ${FAKE}    rpc_error    on=status    message=Busy
    Call Tool And Expect Error    *Busy*    status    job=a
    Status Is    queued
    Fake Tool Should Have Been Called    ${FAKE}    status    job=a
Rewound
    Status Is    queued    done
Over SSE
    ${fake}=    Start Fake HTTP Server    replay=a.rec    transport=sse
    Connect To MCP Server    ${fake}
    Status Is    queued
Behind OAuth
    ${fake}=    Start Fake OAuth Server    replay=a.rec
    ${alice}=    New OAuth User    Alice
    Connect To MCP Server    ${fake}    user=${alice}
    Status Is    queued
Pinned To An Old Revision
    ${fake}=    Start Fake Stdio Server    replay=a.rec    protocol=2024-11-05
    Connect To MCP Server    ${fake}
    Call Tool    newest
    Result Should Not Contain    "type": "audio"
Revisions
    [Template]    Each Revision
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    (folder / "a.rec").write_text(RECORDING)
    return run_suite(folder, SUITE + "".join(f"    {revision}\n" for revision in REVISIONS))


def test_only_the_tests_with_a_call_that_was_not_recorded_fail(run):
    failed = {name: test.message for name, test in run.tests.items() if not test.passed}
    assert list(failed) == ["Swallowed", "Expected"], failed
    assert run.result.suite.message == ""
    assert run.errors == []


def test_the_failure_shows_the_nearest_call_and_no_secret(run):
    lines = run.tests["Swallowed"].message.splitlines()
    assert lines[-6].endswith("made a call that wasn't recorded.")
    assert lines[-5:] == [
        """Recording 'a.rec' has no tools/call 'status' with {"job": "b", "password": "<secret>"}.""",
        """The nearest is on line 2: tools/call 'status' with {"job": "a"}.""",
        '  arguments.job: recorded "a", got "b"',
        '  arguments.password: not recorded, got "<secret>"',
        "Record the session again, or give the call an answer with Add Fake Answer.",
    ]
    assert 'name: recorded "status", got "state"' in run.tests["Expected"].message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("job", "code", "said"), [("a", 0, "queued"), ("sk-4f9c2b7e1a77Zq8xV2mK9pLw4Tr7", 1, "nearest is on line 2")]
)
def test_the_command_replays_and_tells_of_a_miss(tmp_path, job, code, said):
    (tmp_path / "a.rec").write_text(RECORDING)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "c", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "status", "arguments": {"job": job}}},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = ["rfmcp", "fake", "stdio", "--replay", "a.rec"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), text=True, **pipes) as process:
        print(
            *(json.dumps({"jsonrpc": "2.0"} | message) for message in messages),
            sep="\n",
            file=process.stdin,
            flush=True,
        )
        answers = [process.stdout.readline() for _ in range(2)]
        _, stderr = process.communicate(timeout=60)
    assert said in answers[1]
    assert process.returncode == code
    assert (said in stderr) == bool(code)
    assert "4f9c2b7e1a" not in stderr
