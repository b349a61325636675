"""What shows only from outside a run: settings, warnings, and failures at a test's end."""

from pathlib import Path

import pytest
from harness import run_robot, run_suite, write_suite

AWKWARD = Path(__file__).with_name("awkward.py").as_posix()
CONNECT = f"Connect To MCP Server    python    {AWKWARD}"


def test_what_no_keyword_met_fails_the_test_at_its_end(tmp_path):
    tests = run_suite(
        tmp_path,
        f"""
        Unused Answer
            Queue Sampling Answer    Hello
            {CONNECT}
        Junk At Exit
            {CONNECT}    goodbye
        Failed Call
            {CONNECT}
            Start Tool Call    gone
            Call Tool    echo
        Running Call
            {CONNECT}
            Start Tool Call    act    what=hang
        """,
    ).tests
    assert "never asked for 1 of the queued sampling answers" in tests["Unused Answer"].message
    assert "Goodbye!" in tests["Junk At Exit"].message
    assert "A started call failed, and nothing waited for it" in tests["Failed Call"].message
    assert [test.passed for test in tests.values()] == [False, False, False, True]


def test_a_breach_warns_when_not_strict_and_a_fallback_is_logged(tmp_path):
    run = run_suite(tmp_path, f"T\n    {CONNECT}    banner    exit-on-discover", "-v", "RFMCP_STRICT:False")
    run.assert_passed()
    assert "Server v1.2 listening on stdio" in run.errors[0]
    assert "It is tried again, with the handshake" in "".join(run.messages("T"))


@pytest.mark.parametrize(
    ("args", "env", "expected"),
    [
        ([], {}, "3s"),
        ([], {"RFMCP_TIMEOUT": "2"}, "2s"),
        (["-v", "RFMCP_TIMEOUT:1 min"], {"RFMCP_TIMEOUT": "2"}, "60s"),
    ],
)
def test_a_variable_wins_over_the_environment_and_that_over_the_import(args, env, expected, tmp_path):
    def suite(name, arguments, timeout):
        steps = f"    ${{before}}=    Set MCP Timeout    9\n    Should Be Equal    ${{before}}    {timeout}\n"
        text = f"*** Settings ***\nLibrary    RobotMCPLibrary{arguments}\n*** Test Cases ***\n{name}\n{steps}"
        return write_suite(tmp_path, text, f"{name}.robot")

    suites = suite("own", "    timeout=3s", expected), suite("plain", "", expected if env else "30s")
    run_robot(tmp_path, *args, *suites, env=env).assert_passed()


def test_a_setting_that_does_not_parse_stops_the_run(tmp_path):
    run = run_suite(tmp_path, f"One\n    {CONNECT}\nTwo\n    No Operation", env={"RFMCP_KEEP": "nope"})
    assert "The environment variable RFMCP_KEEP is 'nope': expected True or False." in run.console
    assert [test.passed for test in run.tests.values()] == [False, False]


def test_a_test_timeout_ends_a_wait(tmp_path):
    steps = f"[Timeout]    5s\n    {CONNECT}\n    Call Tool    act    what=hang"
    assert run_suite(tmp_path, f"T\n    {steps}").tests["T"].message == "Test timeout 5 seconds exceeded."


def test_a_stray_error_on_the_loop_is_noted_by_the_next_keyword(tmp_path):
    (tmp_path / "Stray.py").write_text(
        "import asyncio\nfrom RobotMCPLibrary.runtime import loop\n"
        "async def _divide():\n    1 / 0\n"
        "async def _forget():\n    asyncio.ensure_future(_divide())\n    await asyncio.sleep(0.01)\n"
        "def forget_a_task():\n    loop.run(_forget())\n"
    )
    steps = "Import Library    ${CURDIR}/Stray.py\n    Forget A Task\n    Evaluate    gc.collect()"
    run = run_suite(tmp_path, f"T\n    {steps}\n    {CONNECT}").assert_passed()
    assert run.errors == []
    assert "ZeroDivisionError" in "".join(run.messages("T"))


def test_polling_does_not_lose_a_breach(tmp_path):
    run = run_suite(
        tmp_path,
        """
        Polls
            Connect To A Fake That Writes Junk Once
            Wait Until Keyword Succeeds    2x    0s    Call Tool    print_envs
        Ignores It On Purpose
            Connect To A Fake That Writes Junk Once
            Run Keyword And Ignore Error    Call Tool    print_envs

        *** Keywords ***
        Connect To A Fake That Writes Junk Once
            ${fake}=    Start Fake Stdio Server
            Connect To MCP Server    ${fake}
            Inject Fault    ${fake}    junk    on=print_envs
        """,
    )
    assert "Breach: junk" in run.tests["Polls"].message
    assert run.tests["Polls"].failed
    assert run.tests["Ignores It On Purpose"].passed


def test_a_misspelt_argument_of_a_prompt_fails(tmp_path):
    run = run_suite(
        tmp_path,
        """
        Misspelt
            ${fake}=    Start Fake Stdio Server
            Add Fake Prompt    ${fake}    plan    text=Go to {{city}}    arguments=[{"name": "city"}]
            Connect To MCP Server    ${fake}
            Get Prompt    plan    city=Oslo    season=May
            Get Prompt    plan    cty=Oslo
        """,
    )
    assert run.tests["Misspelt"].message.startswith("Prompt 'plan' has no argument 'cty'. Did you mean 'city'?")


def test_a_call_that_is_answered_just_after_its_breach_is_not_cancelled(tmp_path):
    run_suite(
        tmp_path,
        """
        Is Left To End
            ${fake}=    Start Fake Stdio Server
            Add Fake Tool    ${fake}    slow    text=OK    delay=0.05
            Connect To MCP Server    ${fake}    protocol=2025-11-25
            Inject Fault    ${fake}    junk    on=slow
            Run Keyword And Expect Error    *Breach: junk*    Call Tool    slow
            Disconnect From MCP Server
            ${cancelled}=    Get Fake Requests    ${fake}    on=notifications/cancelled
            Should Be Empty    ${cancelled}
        """,
    ).assert_passed()
