from pathlib import Path

import pytest
from harness import run_suite

AWKWARD = Path(__file__).with_name("awkward.py").as_posix()


def test_a_disconnect_hides_no_failed_call_and_fails_no_running_one(tmp_path):
    run = run_suite(
        tmp_path,
        f"""
        Failed
            Connect To MCP Server    python    {AWKWARD}
            Start Tool Call    gone
            Call Tool    echo
            Disconnect From MCP Server
        Running
            Connect To MCP Server    python    {AWKWARD}
            Start Tool Call    act    what=hang
            Disconnect From MCP Server
        """,
    )
    assert "A started call failed, and nothing waited for it." in run.tests["Failed"].message
    assert run.tests["Running"].passed
    assert "never retrieved" not in run.console


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_a_log_level_ends_with_its_test(tmp_path, revision):
    suite = """
        *** Settings ***
        Library    RobotMCPLibrary
        Suite Setup    Connect

        *** Test Cases ***
        Quiet
            Set Server Log Level    error
        Heard Again
            Call Tool    work
            Get Notifications    message    validate    len(value) == 1

        *** Keywords ***
        Connect
            ${fake}=    Start Fake Stdio Server
            Add Fake Tool    ${fake}    work    text=done    steps=[{"log": "Working"}]
            Connect To MCP Server    ${fake}
        """
    run_suite(tmp_path, suite, "-v", f"RFMCP_PROTOCOL:{revision}").assert_passed()
