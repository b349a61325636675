"""Runs real `robot` processes and reads their output."""

import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from robot.api import ExecutionResult

ROOT = Path(__file__).resolve().parent.parent
HEADER = "*** Settings ***\nLibrary    RobotMCPLibrary\n\n*** Test Cases ***\n"


def environment(**extra):
    """This environment as if activated, less any RFMCP_ setting but the browser."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("RFMCP_") or k == "RFMCP_BROWSER"}
    return {**kept, "PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"], **extra}


def robot_command(output, *args):
    return [sys.executable, "-m", "robot", "--outputdir", str(output), *map(str, args)]


@dataclass
class Run:
    output: Path
    code: int
    console: str

    @cached_property
    def result(self):
        return ExecutionResult(self.output / "output.xml")

    @property
    def tests(self):
        return {test.name: test for test in self.result.suite.all_tests}

    @property
    def errors(self):
        """The run's warnings and errors."""
        return [message.message for message in self.result.errors]

    def messages(self, test_name):
        """All that a test logged."""
        return list(_messages(self.tests[test_name]))

    def assert_passed(self):
        assert self.code == 0, self.console
        tests = list(self.result.suite.all_tests)
        assert tests
        assert {test.name: test.message for test in tests if not test.passed} == {}
        assert [m.message for m in self.result.errors if m.level == "ERROR"] == []
        return self


def _messages(item):
    for child in [getattr(item, "setup", None), *getattr(item, "body", ()), getattr(item, "teardown", None)]:
        if child is not None and child.type == "MESSAGE":
            yield child.message
        elif child:
            yield from _messages(child)


def run_robot(folder, *args, env=None, cwd=None, timeout=600):
    """Run `robot` with `args`. Its output goes to `folder`/output."""
    output = Path(folder) / "output"
    done = subprocess.run(
        robot_command(output, *args),
        env=environment(**(env or {})),
        cwd=cwd or folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    return Run(output, done.returncode, done.stdout)


def write_suite(folder, text, name="suite.robot"):
    """Text that doesn't start with a section is taken as test cases, with the library imported."""
    text = textwrap.dedent(text).lstrip("\n")
    path = Path(folder) / name
    path.write_text(text if text.startswith("***") else HEADER + text, encoding="utf-8")
    return path


def run_suite(folder, text, *args, **options):
    return run_robot(folder, *args, write_suite(folder, text), **options)
