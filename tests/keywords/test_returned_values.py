"""A suite that changes what a keyword has returned doesn't change what later keywords see."""

from harness import run_suite

SUITE = """
    *** Settings ***
    Library       Collections
    Library       RobotMCPLibrary
    Test Setup    Connect And Call

    *** Test Cases ***
    A List Is Sorted
        ${ids}=    Get Result Value    $.ids
        Sort List    ${ids}
        Get Result Value    $.ids    ==    [2, 1]
    A Key Is Removed From A Match
        ${users}=    Get Result Value    $.users[*]
        Remove From Dictionary    ${users}[0]    salary
        Result Should Not Have    $..salary
    A Block Is Emptied
        ${block}=    Get Result Content    text
        Evaluate    $block.clear()
        Get Result Content    text    text    contains    salary
    A Schema Is Emptied
        ${tool}=    Get Tool    staff
        Evaluate    $tool.inputSchema.clear()
        ${tool}=    Get Tool    staff
        Should Not Be Empty    ${tool.inputSchema}

    *** Keywords ***
    Connect And Call
        ${fake}=    Start Fake HTTP Server
        Add Fake Tool    ${fake}    staff    data={"ids": [2, 1], "users": [{"salary": 7}]}
        Connect To MCP Server    ${fake}
        Call Tool    staff
"""


def test_later_keywords_see_what_the_server_sent(tmp_path):
    tests = run_suite(tmp_path, SUITE).tests
    failures = {name: test.message for name, test in tests.items() if not test.passed}
    assert list(failures) == ["A Key Is Removed From A Match"]
    assert "salary" in failures["A Key Is Removed From A Match"]
