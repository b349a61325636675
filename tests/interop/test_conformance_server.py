"""The official conformance suite judges a fake that has nothing but a config file, alone and behind a proxy."""

import contextlib
import json
import re
import subprocess
from pathlib import Path

import pytest
from fake_process import RFMCP_FAKE, announced

CONFIG = Path(__file__).with_name("conformance-fake.json")
# The first needs a tool that asks before it makes its task, and the suite itself skips the second.
TASKS_LEFT_OUT = {"tasks-mrtr-composition", "tasks-status-notifications"}


@contextlib.contextmanager
def alone():
    with announced(*RFMCP_FAKE, "http", "--config", CONFIG) as fake:
        yield fake


@contextlib.contextmanager
def behind_proxy():
    with alone() as fake, announced("rfmcp", "proxy", "--port", "0", fake.url) as proxy:
        yield proxy


def over_stdio_behind_proxy():
    return announced("rfmcp", "proxy", "--port", "0", "--", *RFMCP_FAKE, "stdio", "--config", CONFIG)


# With the handshake, each scenario would start a stdio server of its own, which takes long.
@pytest.mark.parametrize(
    ("revision", "count", "served"),
    [
        ("2025-11-25", 30, alone),
        ("2025-11-25", 30, behind_proxy),
        ("2026-07-28", 37, alone),
        ("2026-07-28", 37, behind_proxy),
        ("2026-07-28", 37, over_stdio_behind_proxy),
    ],
)
def test_every_required_scenario_passes(conformance, tmp_path, revision, count, served):
    with served() as fake:
        command = [*conformance, "server", "--url", fake.url, "--requirements", revision, "--output-dir", tmp_path]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240, cwd=tmp_path)
    not_scored = re.findall(r"^  [✓✗] ([\w-]+) \(", done.stdout, re.MULTILINE)
    statuses = {
        re.fullmatch(r"server-(.*)-\d{4}-\d\d-\d\dT.*", path.parent.name)[1]: {
            check["status"] for check in json.loads(path.read_bytes())
        }
        for path in tmp_path.glob("*/checks.json")
    }
    required = {name: found for name, found in statuses.items() if name not in not_scored}
    assert len(required) == count, done.stdout + done.stderr
    # A warning or a skipped check counts as a miss too.
    assert {name: found for name, found in required.items() if found - {"INFO"} != {"SUCCESS"}} == {}
    of_tasks = {name: found for name, found in statuses.items() if name.startswith("tasks-")}
    missed = {name for name, found in of_tasks.items() if found - {"INFO"} != {"SUCCESS"}}
    assert (len(of_tasks), missed) == ((10, TASKS_LEFT_OUT) if revision == "2026-07-28" else (0, set()))
    assert done.returncode == 0, done.stdout
