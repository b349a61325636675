import subprocess
import sys

from harness import ROOT, environment


def run_module(module, folder, *args, env=None):
    return subprocess.run(
        [sys.executable, "-m", module, *map(str, args)],
        cwd=folder,
        env=environment(**{"PYTHONIOENCODING": "utf-8", **(env or {})}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def rfmcp(folder, *args, env=None):
    return run_module("RobotMCPLibrary", folder, *args, env=env)


def assert_passes_robocop(folder):
    """With Robocop's own defaults, as in a user's folder."""
    assert not folder.is_relative_to(ROOT)
    done = run_module("robocop", folder, "check", "--no-cache", ".")
    assert done.returncode == 0, done.stdout + done.stderr
