"""Agent frameworks and the providers' own packages run against the fake model and the fake MCP servers."""

import json
import shutil
from pathlib import Path

import environments
from harness import run_robot

AGENTS = Path(__file__).parent / "agents"


def test_agents_run_against_the_fakes_and_none_is_blamed(python_with, tmp_path):
    modules = environments.node_modules(AGENTS / "package.json")
    (tmp_path / "node_modules").symlink_to(modules, target_is_directory=True)
    script = shutil.copy(AGENTS / "with_vercel.mjs", tmp_path)
    variables = tmp_path / "variables.json"
    variables.write_text(json.dumps({"VERCEL": [*environments.node(), str(script)], "PYTHON": python_with("agents")}))
    run = run_robot(tmp_path, "--variablefile", variables, AGENTS / "agents.robot").assert_passed()
    assert run.errors == []
