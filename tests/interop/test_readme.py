"""Runs every command of the README as it is written, in a fresh copy of the project."""

import re
import shutil
import subprocess
import sys

import environments
import pytest
from harness import ROOT, Run, environment

README = (ROOT / "README.md").read_text("utf-8")
# The scripts would run all suites and all tests a second time, so the variables that Robot and pytest read pick a few.
A_FEW = {"ROBOT_OPTIONS": "--suite built_in_tools", "PYTEST_ADDOPTS": "tests/project/test_scripts.py"}


def commands():
    """Returns the lines of the shell blocks, and each program with arguments that is quoted outside a table."""
    lines = "".join(re.findall(r"```sh\n(.*?)```", README, re.DOTALL)).splitlines()
    prose = re.sub(r"^(\||```).*", "", README, flags=re.MULTILINE)
    inline = [code for code in re.findall(r"`([^`\n]+)`", prose) if re.match(r"[a-z][\w/]* ", code)]
    return [line.partition("#")[0].strip() for line in lines] + inline


SCRIPTS = [command for command in commands() if command.startswith("scripts/")]
# An extra is installed last, so that it can't supply what a plain install lacks.
USERS = sorted((command for command in commands() if command not in SCRIPTS), key=lambda command: ".[" in command)


@pytest.fixture
def clone(tmp_path):
    """A copy of the files that a clone would have, with the changes that are not committed yet."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, encoding="utf-8").split("\0"):
        if (ROOT / name).is_file():
            copy = tmp_path / "clone" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy)
    return tmp_path / "clone"


def run(command, folder, env):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "timeout": 1800}
    done = subprocess.run(command, shell=True, cwd=folder, env=env, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def test_the_commands_are_found():
    assert {"scripts/run", "scripts/test", "scripts/test quick"} <= set(SCRIPTS)
    assert {command.split()[0] for command in USERS} >= {"pip", "robot", "rfmcp", "libdoc"}
    assert USERS[0] == "pip install ."


def test_a_users_commands_work_after_a_plain_install(clone, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = environments.python_in(tmp_path / "venv")
    folder = tmp_path / "own"
    folder.mkdir()
    shutil.copy(ROOT / "docs" / "examples" / "server.py", folder)
    (folder / "first.robot").write_text(re.search(r"```robotframework\n(.*?)```", README, re.DOTALL)[1], "utf-8")

    for command in USERS:
        run(command, clone if command.startswith("pip ") else folder, environments.activated(python))

    assert list(Run(folder, 0, "").assert_passed().tests) == ["Adds Two Numbers"]
    assert "Connect To MCP Server" in (folder / "RobotMCPLibrary.html").read_text("utf-8")
    subprocess.run([python, "-c", "import Browser"], check=True)


def test_the_scripts_work_in_a_fresh_clone(clone):
    for command in SCRIPTS:
        run(command, clone, environment(**A_FEW))
    Run(clone / "results", 0, "").assert_passed()
    assert (clone / "results" / "log.html").is_file()
