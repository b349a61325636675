"""`Start MCP Proxy` in a whole run: what passes, what fails and how, and what is in the log."""

from pathlib import Path

import pytest
from harness import ROOT, run_suite

TOKEN = "Vq7-proxy-t0ken-88"

SUITE = """
    *** Settings ***
    Library    RobotMCPLibrary
    Library    outside_client

    *** Variables ***
    @{PUPPET}    python    -S    ${FOLDER}/puppet.py
    @{BAD}    {"jsonrpc":"2.0","id":$ID,"result":{}}

    *** Test Cases ***
    Our Client Reaches It In Each Way
        ${proxy}=    Start MCP Proxy    @{PUPPET}    env={"FLAVOUR": "mint"}
        FOR    ${transport}    IN    stdio    http    sse
            Connect To MCP Server    ${proxy}    transport=${transport}
            ${info}=    Get Server Info
            Should Be Equal    ${info.transport}    ${transport}
            Call Tool    report    stderr=Seen over ${transport}
            Get Result Value    $.flavour    ==    mint
            Wait For Server Stderr    Seen over ${transport}
        END
        Get Server Stderr    contains    Seen over stdio    server=${proxy}
        Wait For Fake Request    ${proxy}    report
        Fake Tool Should Not Have Been Called    ${proxy}    count
    A Breach That Our Client Reports Is Not Reported Again
        ${proxy}=    Start MCP Proxy    @{PUPPET}
        Connect To MCP Server    ${proxy}    protocol=2025-11-25
        Run Keyword And Expect Error    *missing-field    Call Tool    say    say=${BAD}
    Junk At Exit Is Found Behind Our Client
        ${proxy}=    Start MCP Proxy    @{PUPPET}    alias=puppet    env={"LAST_WORDS": "Bye"}
        Connect To MCP Server    ${proxy}
        Call Tool    report
    A Fake Behind It Does Not Judge Our Client
        ${fake}=    Start Fake HTTP Server
        ${proxy}=    Start MCP Proxy    ${fake}
        Connect To MCP Server    ${proxy}    protocol=2025-11-25
        Send MCP Request    tools/call    {"name": 1}    error=-32602
    A Fake Behind The Command Judges An Outside Client
        ${fake}=    Start Fake Stdio Server
        VAR    @{args}    proxy    --    ${fake.command}    @{fake.args}
        Write Lines    ${{types.SimpleNamespace(command="rfmcp", args=$args)}}    Starting agent...
    An Exit Is Explained
        ${proxy}=    Start MCP Proxy    @{PUPPET}    alias=puppet
        Connect To MCP Server    ${proxy}
        Call Tool    exit    code:=3    stderr=Out of tea
    It Signs In For A Client That Has No Login
        ${fake}=    Start Fake OAuth Server
        ${user}=    New OAuth User    Alice
        ${proxy}=    Start MCP Proxy    ${fake}    user=${user}
        Inject Fault    ${fake}    http_status    on=calculator_add    status=401
        ...    headers={"WWW-Authenticate": "Bearer error=invalid_token"}
        Add From Outside    ${proxy}
        Fake Tool Should Have Been Called    ${proxy}    calculator_add    a=1
        ${requests}=    Get Fake Requests    ${fake}    on=/token
        Should Be Equal    ${requests}[-1][params][grant_type]    refresh_token
    It Sends A Token
        ${fake}=    Start Fake HTTP Server    token=%{KEY_OF_FAKE}
        ${proxy}=    Start MCP Proxy    ${fake}    token=%{KEY_OF_FAKE}
        Evaluate    pathlib.Path($OUTPUT_DIR, "..", "url").write_text($proxy.url)
        Log    ${proxy.url}
        Add From Outside    ${proxy}
        Fake Tool Should Have Been Called    ${fake}    calculator_add
    It Can't Be Programmed
        ${proxy}=    Start MCP Proxy    @{PUPPET}    alias=puppet
        Add Fake Tool    ${proxy}    extra    text=x
    A Missing Program
        Start MCP Proxy    no-such-program-here
    A Protocol
        Start MCP Proxy    @{PUPPET}    protocol=2025-06-18
    A Misspelt Option
        Start MCP Proxy    @{PUPPET}    recrod=session.rec
"""
FAILURES = {
    "Junk At Exit Is Found Behind Our Client": "behind the proxy wrote something that is not a JSON-RPC message",
    "A Fake Behind The Command Judges An Outside Client": "A client of server 'stdio fake' sent something that is not",
    "An Exit Is Explained": "Server 'puppet' exited with code 3 behind the proxy.\nLast stderr:\n  Out of tea",
    "It Can't Be Programmed": "Server 'proxy of puppet' passes on what a real server says, so it can be questioned",
    "A Missing Program": "Program 'no-such-program-here' was not found on PATH.",
    "A Protocol": "A proxy has no protocol of its own.",
    "A Misspelt Option": "There is no option 'recrod'. Did you mean 'record'?",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = ["--pythonpath", ROOT / "tests/servers/front", "--variable", f"FOLDER:{Path(__file__).parent.as_posix()}"]
    return run_suite(tmp_path_factory.mktemp("run"), SUITE, *options, env={"KEY_OF_FAKE": TOKEN})


def test_only_these_fail_and_each_says_why(run):
    failed = {name: test.message for name, test in run.tests.items() if not test.passed}
    assert failed.keys() == FAILURES.keys(), failed
    assert {name: message for name, message in failed.items() if FAILURES[name] not in message} == {}
    assert run.errors == []


def test_the_server_s_stderr_is_logged_once(run):
    logged = [message for message in run.messages("Our Client Reaches It In Each Way") if "stderr</" in message]
    for transport in ("stdio", "http", "sse"):
        assert sum(message.count(f">Seen over {transport}<") for message in logged) == 1


def test_neither_the_token_nor_the_key_is_in_the_output(run):
    key = (run.output.parent / "url").read_text().split("/")[-2]
    written = run.console + "".join(path.read_text("utf-8") for path in run.output.glob("*.*ml"))
    assert len(key) >= 32
    assert key not in written
    assert TOKEN not in written
