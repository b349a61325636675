import subprocess
import sys

import pytest
from harness import ROOT, environment
from quick import starts_robot_or_browser

TESTS = """
import subprocess, sys
import pytest
from harness import run_robot

@pytest.fixture(scope="module")
def version(tmp_path_factory):
    return run_robot(tmp_path_factory.mktemp("robot"), "--version").console

def test_runs_robot(tmp_path):
    assert "Robot Framework" in run_robot(tmp_path, "--version").console

@pytest.mark.parametrize("word", ["Robot", "Framework"])
def test_shares_a_run(version, word):
    assert word in version

def test_starts_another_program():
    subprocess.run([sys.executable, "-c", "'robot'"], check=True)

@pytest.mark.slow
def test_is_slow():
    pass

def test_fails():
    assert False

def test_skips():
    pytest.skip()
"""


@pytest.mark.parametrize(
    ("options", "summary"),
    [(["-p", "quick"], "1 failed, 1 passed, 1 skipped, 4 left out in"), ([], "1 failed, 5 passed, 1 skipped in")],
    ids=["quick", "full"],
)
def test_only_the_quick_run_leaves_tests_out_and_it_counts_them(options, summary, tmp_path):
    (tmp_path / "test_sample.py").write_text(TESTS)
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = slow\n")
    env = environment(PYTHONPATH=str(ROOT / "tests"), PYTEST_ADDOPTS="", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    command = [sys.executable, "-m", "pytest", "-q", *options]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert summary in done.stdout


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["/env/bin/robot", "suites"], True),
        (["python3.13", "-X", "dev", "-m", "robot", "suites"], True),
        (["bash", "-c", "cd suites && pabot --processes 2 ."], True),
        (["python", "-m", "RobotMCPLibrary", "check", "--", "server"], True),
        (["sh", "-c", '"$@" <&-', "sh", "python", "-m", "robot"], True),
        (["python", "-c", "import robot; robot.run('suites')"], True),
        (["/usr/bin/chromium", "--headless"], True),
        (["node", "/env/site-packages/Browser/wrapper/index.js"], True),
        (["rfmcp", "fake", "--config", "check"], False),
        (["python", "server.py", "robot"], False),
        (["python", "-m", "robot.libdoc"], False),
        (["sh", "-c", "echo robot"], False),
    ],
)
def test_a_command_is_judged_by_the_program_that_it_runs(command, expected):
    assert starts_robot_or_browser(command) is expected
