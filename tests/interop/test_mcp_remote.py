"""mcp-remote signs in before it answers anything, and `user=` logs in for it."""

import base64
import json
import subprocess
import tempfile
from pathlib import Path

import environments
import pytest
from harness import ROOT, run_robot

HERE = Path(__file__).parent
URL = "https://login.example/authorize?response_type=code&client_id=app"


@pytest.fixture
def temporary():
    """Chromium makes a socket in TMPDIR, and below `tmp_path` that socket's path would be too long."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def test_users_log_in_for_mcp_remote_and_nothing_of_it_is_left(tmp_path, temporary):
    home = tmp_path / "home"
    home.mkdir()
    bridge = [*environments.node(), environments.node_modules() / "mcp-remote" / "dist" / "proxy.js"]
    variables = tmp_path / "variables.json"
    # Only mcp-remote gets this home folder, since Chromium writes to its own.
    variables.write_text(json.dumps({"MCP_REMOTE": ["env", f"HOME={home}", *bridge]}, default=str))

    run = run_robot(tmp_path, "--variablefile", variables, HERE / "mcp_remote.robot", env={"TMPDIR": str(temporary)})

    assert run.assert_passed().errors == []
    assert list(home.iterdir()) == []
    assert list(temporary.rglob("*tokens*")) == []


@pytest.mark.parametrize(
    ("opener", "args", "is_started"),
    [
        ("open", [URL], False),
        ("xdg-open", [URL], False),
        ("powershell.exe", ["-EncodedCommand", base64.b64encode(f'Start "{URL}"'.encode("utf-16-le")).decode()], False),
        ("open", ["notes.txt"], True),
    ],
)
def test_node_starts_no_systems_opener_for_a_login(tmp_path, opener, args, is_started):
    program = tmp_path / opener
    program.write_text('#!/bin/sh\ntouch "$0.started"\n')
    program.chmod(0o755)
    script = f"import {{ spawn }} from 'child_process'; spawn({json.dumps(str(program))}, {json.dumps(args)});"
    preload = ROOT / "RobotMCPLibrary" / "client" / "no_browser.cjs"
    subprocess.run([*environments.node(), "--require", preload, "--input-type=module", "-e", script], check=True)
    assert Path(f"{program}.started").exists() == is_started
