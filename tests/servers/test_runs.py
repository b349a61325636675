"""What only the outcome of a whole run shows."""

import time

from harness import ROOT, run_suite


def test_fault_that_never_struck_fails_and_nothing_is_left_or_leaked(tmp_path):
    temp = tmp_path / "temp"
    temp.mkdir()
    run = run_suite(
        tmp_path,
        """
        Never Struck
            ${fake}=    Start Fake Stdio Server
            Connect To MCP Server    ${fake}
            Inject Fault    ${fake}    hang    on=print_envs
            Call Tool    calculator_add    a=1    b=2
        Secrets
            ${fake}=    Start Fake HTTP Server    env={"API_TOKEN": "env-hunter2"}
            Add Fake Tool    ${fake}    login    data={"password": "data-hunter2"}
            Connect To MCP Server    ${fake}    headers={"Authorization": "Bearer header-hunter2"}
            Call Tool    print_envs
            ${requests}=    Get Fake Requests    ${fake}    print_envs
            Should Be Equal    ${requests}[0][headers][authorization]    Bearer header-hunter2
        """,
        "--loglevel=TRACE",
        env={"TMPDIR": str(temp)},
    )
    assert [test.status for test in run.tests.values()] == ["FAIL", "PASS"]
    assert "The fault 'hang' on 'print_envs' never struck: server 'stdio fake'" in run.tests["Never Struck"].message
    assert "hunter2" not in (run.output / "output.xml").read_text("utf-8")
    assert list(temp.iterdir()) == []


def test_a_killed_run_leaves_no_key_file(tmp_path):
    temp = tmp_path / "t\u00e9mp files"
    temp.mkdir()
    run = run_suite(
        tmp_path,
        """
        Dies
            ${fake}=    Start Fake Stdio Server
            Should Be True    pathlib.Path($fake.args[-1]).is_relative_to(os.environ["TMPDIR"])
            Evaluate    psutil.Process().kill()
        """,
        env={"TMPDIR": str(temp)},
    )
    assert "Output:" not in run.console
    due = time.monotonic() + 30
    while any(temp.iterdir()) and time.monotonic() < due:
        time.sleep(0.05)
    assert list(temp.iterdir()) == []


def test_on_every_connection_runs_all_four_and_names_those_that_fail(tmp_path):
    suite = f"""
        *** Settings ***
        Resource    {ROOT.as_posix()}/resources/fake_servers.resource
        *** Test Cases ***
        Fails
            On Every Connection    Fail
        """
    message = run_suite(tmp_path, suite).tests["Fails"].message
    for way in ("stdio, in 2025-11-25", "stdio, in 2026-07-28", "HTTP, in 2025-11-25", "HTTP, in 2026-07-28"):
        assert f"Over {way}: " in message
