"""Generated arguments on servers of each SDK with planted bugs, and on public servers that reach no network."""

import sys
from pathlib import Path

import environments
import pytest
from cli.commands import rfmcp
from harness import Run, run_suite

SERVERS = environments.INTEROP / "servers"
SEEDS = (1, 2, 3)


def fuzz(folder, *args):
    done = rfmcp(folder, "fuzz", *args)
    return Run(folder / "results", done.returncode, done.stdout + done.stderr)


@pytest.fixture
def planted(node_script, python_with):
    def command(sdk):
        if sdk == "typescript":
            return node_script(SERVERS / "planted_server.mjs")
        return [python_with("sdk1") if sdk == "sdk1" else sys.executable, SERVERS / "planted_server.py", sdk]

    return command


@pytest.mark.parametrize(
    ("sdk", "seed", "bugs"),
    [("sdk", seed, 8) for seed in SEEDS]
    + [("typescript", seed, 11) for seed in SEEDS]
    + [("sdk1", 1, 8), ("fastmcp", 1, 8)],
)
def test_every_planted_bug_is_found_and_no_sound_tool_is_blamed(sdk, seed, bugs, planted, tmp_path):
    # The hang is waited out twice.
    timeout = "5s" if sdk == "typescript" else "60s"
    run = fuzz(tmp_path, "--seed", seed, "--timeout", timeout, "--", *planted(sdk))
    assert run.code == 1, run.console
    found = [name for name, test in run.tests.items() if "To repeat the call" in test.message]
    assert found == [name for name in run.tests if name.startswith("bug_")], run.console
    assert len(found) == bugs
    assert all(test.passed for name, test in run.tests.items() if name not in found), run.console
    assert run.errors == []


def npm(name, *args):
    return lambda _: [*environments.npm_program(f"@modelcontextprotocol/server-{name}"), *args]


def pypi(requirements, name, *args):
    return lambda python_with: [Path(python_with(requirements)).with_name(f"mcp-server-{name}"), *args]


# Each has its command, the tools to name, the number that pass, and what the failure of each other one says.
PUBLIC = {
    # Its long-running operation is left out, since it sleeps for as long as it is told to.
    "everything": (npm("everything", "stdio"), ["get-sum", "get-structured-content", "get-resource-links"], 3, {}),
    "filesystem": (npm("filesystem", "."), [], 9, {}),
    "memory": (npm("memory"), [], 3, {}),
    "thinking": (npm("sequential-thinking"), [], 1, {}),
    "calculator": (pypi("servers-sdk1", "calculator"), ["calculate"], 1, {}),
    "sqlite": (
        pypi("servers-sdk1", "sqlite", "--db-path", "scratch.db"),
        ["describe_table", "read_query", "append_insight"],
        1,
        {"read_query": "Nothing was tested", "append_insight": "Breach: undeclared-change"},
    ),
}


@pytest.mark.parametrize("server", PUBLIC)
def test_a_public_server(server, python_with, tmp_path):
    command, tools, passing, failing = PUBLIC[server]
    options = [f"--env=MEMORY_FILE_PATH={tmp_path / 'memory.jsonl'}", *(f"--tool={name}" for name in tools)]
    run = fuzz(tmp_path, "--seed", 1, *options, "--", *command(python_with))
    assert run.code == bool(failing), run.console
    assert run.errors == []
    assert sum(test.passed for test in run.tests.values()) == passing
    assert {name for name, test in run.tests.items() if test.failed} == set(failing)
    for name, said in failing.items():
        assert said in run.tests[name].message


def test_a_fixed_argument_gets_past_a_rule_that_the_schema_does_not_state(python_with, tmp_path):
    server = pypi("servers-sdk2", "time")(python_with)[0]
    survive = "Tool Should Survive Generated Arguments    convert_time    seed=1"
    steps = f"""
        Time
            Connect To MCP Server    ${{SERVER}}
            Run Keyword And Expect Error    Nothing was tested*    {survive}    examples=10
            {survive}    source_timezone=UTC    time=12:00    target_timezone=Asia/Tokyo
        """
    run_suite(tmp_path, steps, "--variable", f"SERVER:{server}").assert_passed()
