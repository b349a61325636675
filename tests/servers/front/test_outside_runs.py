"""What a whole run shows of an outside client: which tests it fails, and what is in the log."""

import json

import pytest
from harness import ROOT, run_suite

SUITE = """
    *** Settings ***
    Library    RobotMCPLibrary
    Library    OperatingSystem
    Library    Process
    Library    outside_client
    Suite Setup    Start Shared Fakes

    *** Test Cases ***
    Junk On A Suite's Fake
        Write Lines    ${STDIO}    Starting agent...
    The Next Test Is Not Blamed
        No Operation
    A Question Meets The Breach
        Write Lines    ${STDIO}    Starting agent...
        Run Keyword And Expect Error    *tolerate=junk    Get Fake Requests    ${STDIO}
    Polling Swallows It
        Write Lines    ${STDIO}    Starting agent...
        Wait Until Keyword Succeeds    2x    0s    Get Fake Requests    ${STDIO}
    A Status Swallows It
        ${fake}=    Start Fake Stdio Server
        Write Lines    ${fake}    Starting agent...
        Run Keyword And Return Status    Fake Tool Should Have Been Called    ${fake}    print_envs
    Another Failure Is Expected
        Write Lines    ${STDIO}    Starting agent...
        Run Keyword And Expect Error    *got no new*
        ...    Wait Until Keyword Succeeds    2x    0s    Wait For Fake Request    ${STDIO}    ping    0.01s
    Any Failure Is Expected
        Write Lines    ${STDIO}    Starting agent...
        Run Keyword And Expect Error    *    Fake Tool Should Not Have Been Called    ${STDIO}    print_envs
    A Bare Except Swallows It
        Write Lines    ${STDIO}    Starting agent...
        TRY
            Get Fake Requests    ${STDIO}
        EXCEPT
            No Operation
        END
    An Except Expects It
        Write Lines    ${STDIO}    Starting agent...
        TRY
            Get Fake Requests    ${STDIO}
        EXCEPT    *Breach: junk*    type=GLOB
            No Operation
        END
    Nothing Catches It
        Write Lines    ${STDIO}    Starting agent...
        IF    True    Get Fake Requests    ${STDIO}
    A Teardown Meets It
        ${fake}=    Start Fake Stdio Server
        Write Lines    ${fake}    Starting agent...
        [Teardown]    Get Fake Requests    ${fake}
    Junk On Its Own Fake
        ${fake}=    Start Fake Stdio Server    tolerate=no-handshake
        Write Lines    ${fake}    Starting agent...
    Not Strict
        ${fake}=    Start Fake Stdio Server    strict=False
        Write Lines    ${fake}    Starting agent...
    Our Own Client
        FOR    ${fake}    IN    ${STDIO}    ${HTTP}
            Connect To MCP Server    ${fake}
            Send Raw MCP Message    {"jsonrpc": "2.0", "id": 77, "method": "tools/call", "params": {}}
        END
    Our Own Checks
        ${run}=    Run Process    rfmcp    check    ${HTTP.url}    stdout=checks.txt
        Should Be Equal    ${run.rc}    ${0}
    A Pattern Fits Only The Quoted Request
        Write Lines    ${STDIO}    Starting agent...
        Run Keyword And Expect Error    *agent*    Get Fake Requests    ${STDIO}
    One Of Two Breaches Is Expected
        Write Lines    ${STDIO}    Starting agent...    {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        Run Keyword And Expect Error    *no-handshake*    Get Fake Requests    ${STDIO}
    Both Are Expected
        Write Lines    ${STDIO}    Starting agent...    {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        Run Keyword And Expect Error    *not a JSON-RPC*no-handshake*    Get Fake Requests    ${STDIO}
    A Variable Names The Breach
        VAR    ${id}    junk
        Write Lines    ${STDIO}    Starting agent...
        Run Keyword And Expect Error    *${id}*    Get Fake Requests    ${STDIO}
    Only A Client From The Setup That Is Still There May Be Silent
        FOR    ${fake}    IN    @{THERE}
            Fake Tool Should Not Have Been Called    ${fake}    print_envs
        END
        FOR    ${fake}    IN    ${HTTP}    @{GONE}
            Run Keyword And Expect Error    *none from the suite's setup still has*
            ...    Fake Tool Should Not Have Been Called    ${fake}    print_envs
        END
        Run Keyword And Expect Error    No client has reached*
        ...    Fake Tool Should Not Have Been Called    ${STDIO}    print_envs
    The Suite's Requests
        ${own}=    Get Fake Requests    ${HTTP}
        Should Be Empty    ${own}
        ${first}=    Wait For Fake Request    ${HTTP}    calculator_add    during=suite
        ${all}=    Get Fake Requests    ${HTTP}    during=suite
        Should Be Equal    ${first}    ${all}[0]
        Run Keyword And Expect Error    *An earlier wait has returned*
        ...    Wait For Fake Request    ${HTTP}    calculator_add    0.01s    during=suite
    Crash
        Inject Fault    ${HTTP}    crash
        Run Keyword And Expect Error    *    Add From Outside    ${HTTP}
        Run Keyword And Expect Error    ConnectError*    Add From Outside    ${HTTP}
        Get Fake Requests    ${HTTP}
        Run Keyword And Expect Error    *was down*drop_connection*
        ...    Fake Tool Should Not Have Been Called    ${HTTP}    print_envs
    Back After The Crash
        Add From Outside    ${HTTP}
        Fake Tool Should Not Have Been Called    ${HTTP}    print_envs
        Fake Tool Should Have Been Called    ${HTTP}    calculator_add
    Login
        ${fake}=    Start Fake OAuth Server    tool_scopes=whoami=write
        Evaluate    pathlib.Path("secrets.json").write_text(json.dumps(outside_client.log_in_and_add($fake)))
        Get Fake Requests    ${fake}
    A Contract's Fake Is Like Its Server
        Set Environment Variable    RFMCP_UPDATE_CONTRACTS    True
        Connect To MCP Server    python    ${CURDIR}/old_server.py    protocol=2025-11-25
        Server Should Match Contract    old.json
        ${fake}=    Start Fake HTTP Server    contract=old.json
        Connect To MCP Server    ${fake}
        ${greeting}=    Wait For Fake Request    ${fake}    initialize
        Should Be Equal    ${greeting.response.result.protocolVersion}    2025-11-25
        Should Contain    ${greeting.response.result.capabilities}    tools
        Should Not Contain    ${greeting.response.result.capabilities}    resources
        Run Keyword And Expect Error    *-32601*    Send MCP Request    resources/list
        Add Fake Resource    ${fake}    notes://today    text=Milk
        Call Tool    t
        Connect To MCP Server    ${fake}
        Read Resource    notes://today
    A Real Result Is Given As It Is
        Add Fake Tool    ${HTTP}    real    text={{{{path}}}} is {{path}}    data={"a": "{{{{path}}}}"}
        Connect To MCP Server    ${HTTP}
        ${real}=    Call Tool    real    path=/tmp
        Get Result Text    ==    {{path}} is /tmp
        Add Fake Tool    ${HTTP}    copy    result=${real}
        ${copy}=    Call Tool    copy    path=/usr
        Should Be Equal    ${copy.raw}    ${real.raw}
        Get Result Value    $.a    ==    {{path}}
        Run Keyword And Expect Error    *can't have text too*    Add Fake Tool    ${HTTP}    t    x    result=${real}

    *** Keywords ***
    Start Shared Fakes
        ${stdio}=    Start Fake Stdio Server
        ${http}=    Start Fake HTTP Server
        VAR    ${STDIO}    ${stdio}    scope=SUITE
        VAR    ${HTTP}    ${http}    scope=SUITE
        Add From Outside    ${http}
        VAR    @{THERE}    scope=SUITE
        VAR    @{GONE}    scope=SUITE
        FOR    ${transport}    IN    Stdio    HTTP
            FOR    ${protocol}    IN    2025-11-25    2026-07-28
                ${left}=    Run Keyword    Start Fake ${transport} Server    protocol=${protocol}
                Connect To MCP Server    ${left}
                Disconnect From MCP Server
                ${kept}=    Run Keyword    Start Fake ${transport} Server    protocol=${protocol}
                Connect To MCP Server    ${kept}    alias=${transport} ${protocol}
                Evaluate    ($GONE.append($left), $THERE.append($kept))
            END
        END
        ${abandoned}=    Start Fake HTTP Server
        Leave A Session Behind    ${abandoned}
        Evaluate    $GONE.append($abandoned)
    """
OLD_SERVER = """
import json, sys

greeting = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
results = {"initialize": greeting, "tools/list": {"tools": [{"name": "t", "inputSchema": {"type": "object"}}]}}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": results[message["method"]]}), flush=True)
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "old_server.py").write_text(OLD_SERVER)
    return run_suite(folder, SUITE, "--loglevel=TRACE", "--pythonpath", ROOT / "tests/servers/front")


def test_a_breach_fails_just_the_test_in_which_it_came(run):
    failed = {name: test.message for name, test in run.tests.items() if not test.passed}
    assert list(failed) == [
        "Junk On A Suite's Fake",
        "Polling Swallows It",
        "A Status Swallows It",
        "Another Failure Is Expected",
        "Any Failure Is Expected",
        "A Bare Except Swallows It",
        "Nothing Catches It",
        "A Teardown Meets It",
        "Junk On Its Own Fake",
        "A Pattern Fits Only The Quoted Request",
        "One Of Two Breaches Is Expected",
    ], run.console
    assert sum("was down after its crash" in warning for warning in run.errors) == 1
    for message in failed.values():
        assert message.count("Breach: junk") == 1
        assert "sent something that is not a JSON-RPC message:\n  Starting agent...\nBreach: junk." in message
    assert sum("Tolerated: junk" in warning for warning in run.errors) == 1


def test_an_outside_client_is_in_the_log_and_the_diagram(run):
    logged = "".join(run.messages("Login"))
    for title in ("POST /register", "GET /authorize", "POST /token", "GET /mcp", "DELETE /mcp", "HTTP 403"):
        assert title in logged.partition("Sequence diagram")[0]
        assert title in logged.partition("Sequence diagram")[2]
    assert ">Robot<" not in logged


def test_its_secrets_are_masked(run):
    secrets = json.loads((run.output.parent / "secrets.json").read_text())
    written = (run.output / "output.xml").read_text("utf-8")
    assert [secret for secret in secrets if secret in written] == []


def test_our_own_client_is_shown_once(run):
    logged = "".join(run.messages("Our Own Client"))
    assert "the raw message" in logged
    assert "from Client" not in logged
