"""Robot must not turn an argument into text or None just to fit the type that the keyword declares."""

from harness import run_suite

SUITE = r"""
*** Settings ***
Library    RobotMCPLibrary

*** Test Cases ***
A List Or Tuple Stands For Its Items
    VAR    ${script}    import json, sys; json.dump(sys.argv[1:], open('argv.json', 'w'))
    Run Keyword And Expect Error    *exited with code 0*
    ...    Connect To MCP Server    ${{('python', '-c', $script, 1)}}    ${{['--limit', 5, pathlib.Path('x')]}}
    Should Be True    json.load(open('argv.json')) == ['1', '--limit', '5', 'x']

What Is No Text Is Refused
    [Template]    Run Keyword And Expect Error
    *must be text or a number, not null.      Connect To MCP Server    python    ${None}
    *must be text or a number, not object.    Connect To MCP Server    http://localhost    token=${{{'a': 1}}}
    *must be text or a number, not array.     Set Roots    ${{['a', 'b']}}
    *must be text or a number, not object.    Queue Sampling Answer    ${{{'ok': True}}}
    *must be text or a number, not bytes.*    Connect To MCP Server    python    ${{b'x'}}
    *expected a time above zero*              Set MCP Timeout    ${True}

An Unfilled Variable Is Not A Missing Argument
    [Template]    Run Keyword And Expect Error
    Argument user takes*    Connect To MCP Server    http://localhost    user=${EMPTY}
    result= takes*          Get Result Text    result=${EMPTY}

Plain Types Are Still Converted
    ${fake}=    Start Fake Stdio Server
    Connect To MCP Server    ${fake}    alias=${7}
    Switch MCP Connection    7
    Send MCP Request    tools/destroy    error=-32601

A Raw Message May Be Bytes Or A Dictionary
    ${fake}=    Start Fake HTTP Server
    Connect To MCP Server    ${fake}    protocol=2025-11-25
    Send Raw MCP Message    ${{b'{"jsonrpc": "2.0", "id": 78, "method": "ping"}'}}
    Get Result Value    $.id    ==    78
    Send Raw MCP Message    ${{{"jsonrpc": "2.0", "id": 79, "method": "ping"}}}
    Get Result Value    $.id    ==    79

A Secret May Hold A Whole Dictionary
    VAR    ${env: Secret}    %{WHOLE}
    ${fake}=    Start Fake Stdio Server
    Connect To MCP Server    ${fake}    env=${env}
    Call Tool    print_envs
    Get Result Value    $.PLACE    starts    QQ5e
"""


def test_values_come_as_they_were_given(tmp_path):
    run = run_suite(tmp_path, SUITE, env={"WHOLE": '{"PLACE": "QQ5e7Hn2Lp0"}'}).assert_passed()
    assert "QQ5e7Hn2Lp0" not in (run.output / "output.xml").read_text("utf-8")


def test_a_dry_run_refuses_a_wrong_operator(tmp_path):
    suite = """
        Right
            Get Result Text    not contains    x
            Get Result Text
        Wrong
            Get Result Text    equalz    1
    """
    tests = run_suite(tmp_path, suite, "--dryrun").tests
    assert {name: test.status for name, test in tests.items()} == {"Right": "PASS", "Wrong": "FAIL"}
    assert "equalz" in tests["Wrong"].message
