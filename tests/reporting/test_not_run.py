"""A step that never runs hides what it would hide if it ran."""

import re

import pytest
from harness import run_suite

SUITE = """
    *** Settings ***
    Library    RobotMCPLibrary
    Library    Collections
    Library    OperatingSystem

    *** Variables ***
    ${BASE}    http://127.0.0.1

    *** Test Cases ***
    Red
        Fail    early
        Login    bob    Zq01aB3dE5fG7
        Given bob logs in with Zq02aB3dE5fG7
        Outer    Zq03aB3dE5fG7
        Run Keyword And Expect Error    *    Login    bob    Zq04aB3dE5fG7
        Wait Until Keyword Succeeds    1x    0s    Outer    value=Zq05aB3dE5fG7
        VAR    ${password}    Zq06aB3dE5fG7    scope=TEST
        ${token}=    Set Variable    Zq07aB3\\#dE5fG7
        ${user}    ${secret}=    Set Variable    bob    Zq08aB3dE5fG7
        Set Suite Variable    ${DB_PASSWORD}    Zq09aB3dE5fG7
        Set Test Variable    $API_KEY    Zq10aB3dE5fG7
        Set Environment Variable    TOKEN    Zq11aB3dE5fG7
        ${headers}=    Create Dictionary    password    Zq12aB3dE5fG7
        Set To Dictionary    ${headers}    X-Api-Key    Zq13aB3dE5fG7
        FOR    ${user}    ${password}    IN    Shown1aB3dE5    Zq14aB3dE5fG7
            No Operation
        END
        Connect To MCP Server    ${BASE}/s/Zq15aB3dE5fG7hJ9/mcp
        Connect To MCP Server    npx    mcp-remote    http://127.0.0.1/Zq16aB3dE5fG7hJ9
        VAR    ${url}    http://127.0.0.1/s/Zq17aB3dE5fG7hJ9/sse
        Log    http://127.0.0.1/orders/Shown2aB3dE5fG7hJ9
        Get Result Value    $.user.api_key    ==    Zq19aB3dE5fG7
        Call Tool Until    $['password']    !=    Zq20aB3dE5fG7    get_user
        Get Result Value    $.keys[*].token    not contains    Zq21aB3dE5fG7
        Get Result Value    $.api_key    validate    value == "Zq22aB3dE5fG7"
        Get Result Value    $.api_key    matches    ^Shown1aB3dE5[a-z]+$
        Get Result Value    $.password    ==    Zq23a
        Get Result Value    $.token.owner    ==    Shown1aB3dE5
        Login    Shown3aB3dE5    ${password}
    Rows
        [Setup]    Fail    early
        [Template]    Login
        bob    Zq18aB3dE5fG7

    *** Keywords ***
    Login
        [Arguments]    ${user}    ${password}
        No Operation
    ${user} logs in with ${password}
        No Operation
    Outer
        [Arguments]    ${value}
        IF    True    Login    bob    ${value}
"""


@pytest.mark.parametrize("options", [[], ["--dryrun"]])
def test_typed_secrets(tmp_path, options):
    run = run_suite(tmp_path, SUITE, *options)
    written = (run.output / "output.xml").read_text("utf-8")
    assert run.errors == []
    assert re.findall(r"Zq\d\d", written) == []
    assert set(re.findall(r"Shown\d", written)) == {"Shown1", "Shown2", "Shown3"}
