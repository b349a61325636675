import json
import re
import shlex
import shutil
import xml.etree.ElementTree as ET

import pytest
from checks import flawed_server
from cli.commands import rfmcp, run_module
from harness import HEADER, ROOT, run_suite
from robot.api import ExecutionResult

from RobotMCPLibrary.checks.rules.catalog import CHECKS
from RobotMCPLibrary.cli import main

FLAWED = ["python", flawed_server.__file__, "2025-11-25"]
MANUAL = (ROOT / "docs" / "checks.md").read_text("utf-8")


def test_a_failure_is_in_each_report_and_in_the_exit_code(tmp_path):
    done = rfmcp(tmp_path, "check", "-d", "out", "--", *FLAWED, "banner")
    assert done.returncode == 1, done.stderr
    assert "FAIL stdio.clean-stdout (MUST)" in done.stdout
    assert "See: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#stdio" in done.stdout
    assert {file.name for file in tmp_path.rglob("*.*")} == {"log.html", "report.html", "output.xml", "xunit.xml"}
    cases = ET.parse(tmp_path / "out" / "xunit.xml").findall("testcase")
    assert [case.get("name") for case in cases] == [check.id for check in CHECKS]
    assert [case.get("name") for case in cases if case.find("failure") is not None] == ["stdio.clean-stdout"]
    assert cases[[check.id for check in CHECKS].index("http.origin")].find("skipped") is not None
    result = ExecutionResult(tmp_path / "out" / "output.xml")
    assert list(result.errors) == []
    assert list(result.suite.metadata) == ["Protocol", "Server"]


def test_a_warning_fails_only_if_asked(tmp_path):
    (tmp_path / "mcp.json").write_text(
        json.dumps({"mcpServers": {"shop": {"command": FLAWED[0], "args": [*FLAWED[1:], "wrong code"]}}})
    )
    lenient = rfmcp(tmp_path, "check", "--config", "mcp.json", "shop", "--only", "protocol")
    assert (lenient.returncode, "WARN protocol.unknown-method-code" in lenient.stdout) == (0, True)
    warned = [test for test in ExecutionResult(tmp_path / "results/output.xml").suite.tests if "warning" in test.tags]
    assert [test.name for test in warned] == ["protocol.unknown-method-code"]
    assert rfmcp(tmp_path, "check", "--config", "mcp.json", "shop", "--fail-on-warning").returncode == 1


def test_a_tolerated_breach_only_warns_also_in_a_starter_project(tmp_path):
    server = ["--", *FLAWED, json.dumps({"prompts/list": {"nextCursor": None}})]
    strict = rfmcp(tmp_path, "check", "--only", "messages", *server)
    assert (strict.returncode, "Breach: null-field" in strict.stdout) == (1, True)
    tolerant = rfmcp(tmp_path, "check", "--only", "messages", "--tolerate", "null-field", *server)
    assert (tolerant.returncode, "WARN messages.schema" in tolerant.stdout) == (0, True)
    started = rfmcp(tmp_path, "init", "--tolerate", "null-field", *server)
    assert (started.returncode, "skips" in started.stdout) == (0, False), started.stderr
    assert run_module("robot", tmp_path, "flawed.robot").returncode == 0


def test_a_token_is_used_and_reaches_no_report(tmp_path):
    with flawed_server.serving("2025-11-25", protected=True) as (url, _):
        done = rfmcp(tmp_path, "check", url, "--token-env", "T", env={"T": flawed_server.TOKEN})
    assert done.returncode == 0, done.stdout
    tests = {test.name: test for test in ExecutionResult(tmp_path / "results/output.xml").suite.tests}
    assert tests["tools.shape"].passed
    assert tests["auth.bad-token"].passed
    assert flawed_server.TOKEN not in done.stdout + (tmp_path / "results/output.xml").read_text("utf-8")


@pytest.mark.parametrize("flaw", ["", "opens without a token"])
def test_with_no_token_only_a_run_of_the_auth_checks_can_pass(flaw, tmp_path):
    with flawed_server.serving("2025-11-25", flaw, protected=True) as (url, _):
        whole, auth = rfmcp(tmp_path, "check", url), rfmcp(tmp_path, "check", url, "--only", "auth")
    assert (whole.returncode, auth.returncode) == (1, 0), whole.stdout + auth.stdout
    assert "The server wants a token" in whole.stdout
    assert " 1 failed, 0 warned" in whole.stdout


def test_a_run_in_which_no_check_applies_does_not_pass(tmp_path):
    done = rfmcp(tmp_path, "check", "--only", "http", "--", *FLAWED)
    assert (done.returncode, "none of the chosen checks applies" in done.stderr) == (2, True)


def test_a_name_that_the_console_can_t_show_is_escaped(tmp_path):
    tools = json.dumps([flawed_server.TOOLS[0] | {"name": "天気"}])
    done = rfmcp(tmp_path, "check", "--only", "tools", "--", *FLAWED, tools, env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, r"Tool '\u5929\u6c17'" in done.stdout) == (0, True), done.stderr


def test_a_server_s_option_without_the_dashes_gets_a_hint(capsys):
    with pytest.raises(SystemExit):
        main(["check", "python", "server.py", "--stdio"])
    assert "--stdio. If they are the server's, put -- before its command" in capsys.readouterr().err


def test_a_server_that_dies_at_once_fails_with_its_stderr(tmp_path):
    done = rfmcp(tmp_path, "check", "--", "python", "-c", "import os; os.environ['API_URL']")
    assert done.returncode == 1
    assert "KeyError: 'API_URL'" in done.stdout
    assert "0 passed, 1 failed" in done.stdout


def test_a_missing_program_is_a_wrong_command(tmp_path):
    done = rfmcp(tmp_path, "check", "--", "no-such-program")
    assert (done.returncode, done.stderr) == (2, "rfmcp: Program 'no-such-program' was not found on PATH.\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Name one server"),
        (["python", "--timeout", "soon"], "--timeout is 'soon'"),
        (["python", "--env", "RFMCP_UNSET"], "the variable RFMCP_UNSET is not set"),
        (["python", "--token-env", "sk-a-real-token"], "and the variable is not set"),
        (["python", "--header", "A: b"], "is a command, so this can't apply: headers"),
        (["python", "--skip", "nothing"], "No check matches 'nothing'"),
    ],
)
def test_a_wrong_command_names_the_cause(words, cause, capsys):
    assert main(["check", *words]) == 2
    assert cause in capsys.readouterr().err


def test_the_keyword(tmp_path):
    connect = f"Connect To MCP Server    python    {flawed_server.__file__.replace(chr(92), '/')}    2025-11-25"
    run = run_suite(
        tmp_path,
        f"""
        Signed In
            ${{fake}}=    Start Fake OAuth Server
            ${{alice}}=    New OAuth User    Alice
            Connect To MCP Server    ${{fake}}    user=${{alice}}    protocol=2025-11-25
            ${{verdicts}}=    Server Should Pass Checks    skip=auth.challenge-scope
            Should Be Equal    ${{verdicts}}[auth.session-is-no-token] ${{verdicts}}[tools.shape]    PASS PASS
            List Tools
        Fails
            {connect}    says pong    alias=shop
            Server Should Pass Checks
        Skips
            {connect}    says pong
            Server Should Pass Checks    skip=protocol.ping
            List Tools
        Warns
            {connect}    wrong code
            Server Should Pass Checks    protocol
        Strict
            {connect}    wrong code
            Server Should Pass Checks    protocol    fail_on_warning=True
        Nothing Applies
            {connect}
            Server Should Pass Checks    auth
        """,
    )
    assert [name for name, test in run.tests.items() if test.passed] == ["Signed In", "Skips", "Warns"], run.console
    assert run.tests["Fails"].message.startswith(
        f"Server 'shop' fails 1 of {len(CHECKS)} checks.\nprotocol.ping (MUST)"
    )
    assert [error.partition(" ")[0] for error in run.errors] == ["protocol.unknown-method-code"]
    assert "none of the chosen checks applies" in run.tests["Nothing Applies"].message


def test_the_manual_lists_each_check():
    rows = re.findall(r"^\| `(\w+\.[\w-]+)` \| (\w+)\W.*\| ([^|]+) \|$", MANUAL, re.MULTILINE)
    assert sorted(rows) == sorted((check.id, check.level, check.rule) for check in CHECKS)


def test_the_manual_s_commands_run(tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")
    lines = [line for block in re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL) for line in block.splitlines()]
    assert len(lines) > 4
    session = "Start MCP Proxy    python    server.py    record=session.rec"
    steps = [
        f"${{proxy}}=    {session}",
        "Connect To MCP Server    ${proxy}",
        "Call Tool    get_product    name=teapot",
    ]
    run_suite(folder, HEADER + "\n    ".join(["Record", *steps])).assert_passed()
    with flawed_server.serving("2026-07-28", protected=True) as (url, _):
        for program, *words in (shlex.split(line.replace("http://localhost:8000/mcp", url), True) for line in lines):
            for written in folder.glob("shop.*") if words[0] == "init" else ():
                written.unlink()
            module = {"rfmcp": "RobotMCPLibrary", "robot": "robot"}[program]
            done = run_module(module, folder, *words, env={"SHOP_TOKEN": flawed_server.TOKEN})
            assert done.returncode == 0, (words, done.stdout, done.stderr)
