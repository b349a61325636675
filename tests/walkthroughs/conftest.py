import socket
import subprocess
import sys

import httpx
import pytest
from harness import ROOT, environment


@pytest.fixture(scope="module")
def site():
    """A client of a stand-in site that is already up. `.token` is what it accepts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = "t0k3n-of-the-site"
    command = [sys.executable, "-m", "fakes.project_site.rest", "--port", str(port)]
    with subprocess.Popen(command, cwd=ROOT, env=environment(TWAPI_TOKEN=token), stderr=subprocess.PIPE) as process:
        try:
            assert any(b"Uvicorn running" in line for line in process.stderr)
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False) as client:
                client.token = token
                yield client
        finally:
            process.terminate()
