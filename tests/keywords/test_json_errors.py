"""`Call Tool With JSON` with `error=` sends exactly its JSON, and judges as `Call Tool And Expect Error` does."""

from harness import run_suite

SUITE = """
    *** Settings ***
    Library        RobotMCPLibrary
    Suite Setup    Connect

    *** Test Cases ***
    Exact
        ${error}=    Call Tool With JSON    erase    {"count": "2", "error": null, "a:": 1}    error=May not erase *
        Should Be True    $error.is_error
        Get Result Text    starts    May not
        ${requests}=    Get Fake Requests    ${FAKE}    tools/call
        Should Be True    $requests[-1].params.arguments == {"count": "2", "error": None, "a:": 1}
    No Pattern
        Call Tool With JSON    read    {}    error=${None}
    Success
        Call Tool With JSON    read    {}    error=*
    Empty Pattern
        Call Tool With JSON    read    {}    error=${EMPTY}
    The Word None
        Call Tool With JSON    read    {}    error=None
    Another Error
        Call Tool With JSON    erase    {}    error=Not found
    Misspelt Tool
        Call Tool With JSON    eraze    {}    error=*
    Broken JSON
        Call Tool With JSON    erase    {"count":    error=*
    Echo In JSON
        Call Tool With JSON    erase    {"files": [{"path": "denied.txt"}]}    error=*denied*
    Echo In An Exact Argument
        Call Tool And Expect Error    *denied*    erase    path:="denied.txt"
    Echo In A Typed List
        Call Tool And Expect Error    *denied*    erase    paths=["denied.txt"]

    *** Keywords ***
    Connect
        ${fake}=    Start Fake HTTP Server
        VAR    ${FAKE}    ${fake}    scope=SUITE
        Add Fake Tool    ${fake}    read    text=done
        Add Fake Tool    ${fake}    erase    error=May not erase denied.txt
        ...    input_schema={"type": "object", "properties": {"count": {"type": ["integer", "string"]}}}
        Connect To MCP Server    ${fake}
"""
FAILURES = {
    "Success": "succeeded",
    "Empty Pattern": "Argument error is empty",
    "The Word None": "succeeded",
    "Another Error": "but got another",
    "Misspelt Tool": "Did you mean 'erase'?",
    "Broken JSON": "Argument json is",
    "Echo In JSON": "fits only inside 'denied.txt'",
    "Echo In An Exact Argument": "fits only inside 'denied.txt'",
    "Echo In A Typed List": "fits only inside 'denied.txt'",
}


def test_only_the_expected_error_passes(tmp_path):
    run = run_suite(tmp_path, SUITE)
    failed = {name: test.message for name, test in run.tests.items() if not test.passed}
    assert failed.keys() == FAILURES.keys(), run.console
    for name, reason in FAILURES.items():
        assert reason in failed[name], name
