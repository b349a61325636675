"""What only the outcome of a whole run shows."""

from harness import run_suite


def test_fault_that_never_struck_fails_and_nothing_is_left_or_leaked(tmp_path):
    (temp := tmp_path / "temp").mkdir()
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
