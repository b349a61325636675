"""The refusals in edges.robot come before memory runs out."""

import subprocess
import sys

import pytest
from harness import ROOT, Run, environment, robot_command

CAP_BYTES = 700 * 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_DATA")
def test_the_limits_hold_under_a_memory_cap(tmp_path):
    import resource

    suite = ROOT / "tests" / "acceptance" / "client" / "edges.robot"
    done = subprocess.run(
        robot_command(tmp_path, "--test", "* Refused", suite),
        env=environment(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)),
        capture_output=True,
        text=True,
    )
    run = Run(tmp_path, done.returncode, done.stdout + done.stderr).assert_passed()
    assert {"A Line That Never Ends Is Refused", "A Flood Of Notifications Is Refused"} <= run.tests.keys()
