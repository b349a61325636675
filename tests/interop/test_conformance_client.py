"""The official conformance suite judges our keywords as a client, one scenario at a time."""

import functools
import json
import shutil
import subprocess
from pathlib import Path

import environments
import pytest
import yaml
from harness import Run, environment

DRIVER = Path(__file__).with_name("conformance_client.py")
EXTENSIONS = ["auth/client-credentials-basic", "auth/client-credentials-jwt"]


@functools.cache
def isolation():
    """The suite's mock servers ask for every interface, so they get a network with only loopback where possible."""
    words = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    return words if shutil.which("unshare") and subprocess.run([*words, "true"]).returncode == 0 else []


def misses(conformance, folder, scenario, *options):
    """What is wrong with a scenario: a failed check, a warning, no check at all, or a failure of our own test."""
    folder.mkdir(parents=True)
    # The suite splits the command at spaces, so it names the driver by PYTHONPATH.
    command = [*isolation(), *conformance, "client", "--command", f"python -m {DRIVER.stem}", "--scenario", scenario]
    done = subprocess.run(
        [*command, "--output-dir", folder, "--timeout", "120000", *options],
        env=environment(PYTHONPATH=str(DRIVER.parent)),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    checks = [check for path in folder.rglob("checks.json") for check in json.loads(path.read_bytes())]
    found = [
        check.get("errorMessage", check["description"]) for check in checks if check["status"] in ("FAILURE", "WARNING")
    ]
    if not any(check["status"] == "SUCCESS" for check in checks):
        return [*found, f"No check passed: {done.stdout}{done.stderr}"]
    found += [test.message for test in Run(folder, 0, "").tests.values() if not test.passed]
    return found or ([done.stderr] if done.returncode else [])


@pytest.mark.parametrize(("revision", "count"), [("2025-11-25", 18), ("2026-07-28", 32)])
def test_every_required_scenario_passes(conformance, tmp_path, revision, count):
    requirements = environments.node_modules() / "@modelcontextprotocol/conformance/requirements" / f"{revision}.yaml"
    scenarios = yaml.safe_load(requirements.read_bytes())["client"]
    assert len(scenarios) == count
    found = {name: misses(conformance, tmp_path / name, name, "--spec-version", revision) for name in scenarios}
    assert not any(found.values()), json.dumps({name: found[name] for name in found if found[name]}, indent=2)


@pytest.mark.parametrize("scenario", EXTENSIONS)
def test_client_credentials_pass(conformance, tmp_path, scenario):
    assert misses(conformance, tmp_path / "run", scenario) == []
