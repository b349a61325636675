"""The TypeScript SDK's client signs in to our fake, and our keywords sign in at oidc-provider."""

import json
import socket
from pathlib import Path

from harness import run_robot

HERE = Path(__file__).parent


def test_logins_with_counterparts_that_we_did_not_write(node_script, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables = {
        "OIDC_SERVER": node_script(HERE / "oidc_server.mjs"),
        "OAUTH_CLIENT": node_script(HERE / "oauth_client.mjs"),
        "REDIRECT_URI": f"http://localhost:{port}/oauth/done",
    }
    (path := tmp_path / "variables.json").write_text(json.dumps(variables, default=str))
    run_robot(tmp_path, "--variablefile", path, HERE / "oauth.robot").assert_passed()
