"""`rfmcp check` and `rfmcp init` on public servers. Neither calls a tool, so none of them needs a network."""

from pathlib import Path

import environments
import pytest
from cli.commands import assert_passes_robocop, rfmcp
from harness import run_robot, run_suite

# Each server's arguments, and the checks that it warns on. None fails a check over stdio.
OLD_PYTHON_SDK = {"protocol.unknown-method-code", "resources.not-found", "prompts.unknown"}
SERVERS = {
    "npm @modelcontextprotocol/server-everything stdio": {"logging.invalid-level"},
    "npm @modelcontextprotocol/server-filesystem .": set(),
    "npm @modelcontextprotocol/server-github": set(),
    "npm @modelcontextprotocol/server-memory": set(),
    "npm @modelcontextprotocol/server-sequential-thinking": set(),
    "npm @playwright/mcp": set(),
    "servers-sdk1 mcp-server-calculator": OLD_PYTHON_SDK,
    "servers-sdk1 mcp-server-sqlite": {*OLD_PYTHON_SDK, "resources.templates", "prompts.missing-argument"},
    "servers-sdk2 mcp-server-git": set(),
    "servers-sdk2 mcp-server-time": set(),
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
