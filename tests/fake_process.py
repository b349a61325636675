"""Runs an HTTP fake or proxy as a process of its own."""

import contextlib
import re
import subprocess
import threading

from harness import environment

RFMCP_FAKE = ["rfmcp", "fake"]


@contextlib.contextmanager
def announced(*command, cwd=None, **env):
    """The running process, with the `url` from its first line."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": cwd}
    with subprocess.Popen(command, env=environment(**{"PORT": "0", **env}), **options) as process:
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        try:
            line = process.stdout.readline()
            found = re.fullmatch(r"(?:Fake MCP server|MCP proxy) listening on (http://\S+)\n", line)
            assert found, line or process.stderr.read()
            process.url = found[1]
            yield process
        finally:
            watchdog.cancel()
            process.kill()
