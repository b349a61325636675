"""`rfmcp check` and `rfmcp init` on public servers. Neither calls a tool, so none of them needs a network."""

import json
import re
from pathlib import Path

import environments
import pytest
from cli.commands import assert_passes_robocop, rfmcp
from harness import run_robot, run_suite
from interop import upstream

# Each server's arguments, and the checks that it warns on. None fails a check over stdio.
OLD_PYTHON_SDK = {
    "protocol.unknown-method-code",
    "resources.not-found",
    "prompts.unknown",
    "tools.titles",
    "tools.hints",
}
SERVERS = {
    "npm @modelcontextprotocol/server-everything stdio": {"logging.invalid-level"},
    "npm @modelcontextprotocol/server-filesystem .": set(),
    "npm @modelcontextprotocol/server-github": set(),
    "npm @modelcontextprotocol/server-memory": set(),
    "npm @modelcontextprotocol/server-sequential-thinking": set(),
    "npm @playwright/mcp": set(),
    "servers-sdk1 mcp-server-calculator": OLD_PYTHON_SDK,
    "servers-sdk1 mcp-server-sqlite": {*OLD_PYTHON_SDK, "resources.templates", "prompts.missing-argument"},
    "servers-sdk2 mcp-server-git": {"tools.titles"},
    "servers-sdk2 mcp-server-time": {"tools.titles"},
}


@pytest.mark.parametrize("server", SERVERS)
def test_a_starter_project_passes_its_contract_the_checks_and_robocop(server, python_with, tmp_path):
    source, name, *args = server.split()
    command = environments.npm_program(name) if source == "npm" else [Path(python_with(source)).with_name(name)]
    done = rfmcp(tmp_path, "init", "--", *command, *args)
    assert done.returncode == 0, done.stderr
    assert "skips" not in done.stdout
    assert_passes_robocop(tmp_path)
    run = run_robot(tmp_path, *tmp_path.glob("*.robot")).assert_passed()
    assert {warning.partition(" ")[0] for warning in run.errors} == SERVERS[server]


def test_the_reference_server_over_http(third_party, tmp_path):
    run = run_suite(
        tmp_path,
        """
        Checks
            ${server}=    Start MCP Server    @{EVERYTHING}    streamableHttp    env={"PORT": "{port}"}
            Connect To MCP Server    ${server}
            Server Should Pass Checks
        Invalid Arguments
            Connect To MCP Server    @{EVERYTHING}    stdio
            Tool Should Reject Invalid Arguments    get-resource-links    count=2
        """,
        *third_party,
    )
    # It allows every origin, and answers 400 for a session that it doesn't know.
    failed = [line.partition(" ")[0] for line in run.tests["Checks"].message.splitlines() if "(MUST)" in line]
    assert failed == ["http.origin", "http.session-ended"]
    assert run.tests["Invalid Arguments"].passed, run.console


NO_TELEMETRY = {"DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true", "GRAFANA_USAGE_STATS": "disabled"}
ERAS = ("2026-07-28", "2025-11-25")


def failed_checks(folder, command, http_arguments, env, connect_options=""):
    """Checks a server over both transports and in both eras, and returns the ids that fail in each of the runs."""
    variables = folder / "server.json"
    variables.write_text(json.dumps({"COMMAND": list(map(str, command)), "ENV": NO_TELEMETRY | env}))
    tests = "".join(
        f"""
        stdio {era}
            Connect To MCP Server    @{{COMMAND}}    env=${{ENV}}    protocol={era}
            Server Should Pass Checks
        http {era}
            ${{server}}=    Start MCP Server    @{{COMMAND}}    {http_arguments}    env=${{ENV}}
            Connect To MCP Server    ${{server}}    protocol={era}    {connect_options}
            Server Should Pass Checks"""
        for era in ERAS
    )
    run = run_suite(folder, tests, "--variablefile", str(variables))
    # A test that fails for another reason gives its whole message.
    return {
        name: re.findall(r"^(\S+) (?:\(MUST\)|could not be judged)", test.message, re.MULTILINE) or test.message
        for name, test in run.tests.items()
        if not test.passed
    }


def test_context7(tmp_path):
    with upstream.serving() as url:
        env = dict.fromkeys(["CONTEXT7_API_URL", "OAUTH_AUTH_SERVER_URL", "EMA_ISSUER"], url)
        env["RESOURCE_URL"] = "http://127.0.0.1:{port}"
        command = environments.npm_program("@upstash/context7-mcp")
        failed = failed_checks(
            tmp_path, command, "--transport    http    --port    {port}", env, "token=ctx7sk-made-up"
        )
    # It allows every origin, and lets any token connect and list.
    assert failed == {f"http {era}": ["http.origin", "auth.bad-token"] for era in ERAS}


def test_grafana(python_with, tmp_path):
    command = [Path(python_with("grafana")).with_name("mcp-grafana")]
    with upstream.serving() as url:
        http_arguments = "-transport    streamable-http    -address    127.0.0.1:{port}"
        assert failed_checks(tmp_path, command, http_arguments, {"GRAFANA_URL": url}) == {}
