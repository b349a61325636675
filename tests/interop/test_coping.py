"""The official SDKs' clients against the older transport, broken streams, failed discovery and tasks."""

import json
import sys
from pathlib import Path

from harness import run_robot

HERE = Path(__file__).parent


def test_official_clients_cope_and_are_not_blamed(node_script, tmp_path):
    variables = {
        "TYPESCRIPT": node_script(HERE / "coping_client.mjs"),
        "OAUTH_CLIENT": node_script(HERE / "oauth_client.mjs"),
        "PYTHON": [sys.executable, HERE / "coping_client.py"],
    }
    (path := tmp_path / "variables.json").write_text(json.dumps(variables, default=str))
    run_robot(tmp_path, "--variablefile", path, HERE / "coping.robot").assert_passed()
