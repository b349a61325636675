"""A pytest plugin for `scripts/test quick`. It leaves out a test that is marked slow or starts Robot or a browser."""

import gc
import os
import re
import sys
from pathlib import PurePath

import pytest

ROBOT_PROGRAMS = {"robot", "rebot", "pabot"}
ROBOT_MODULES = {"robot", "robot.run", "robot.rebot", "pabot", "pabot.pabot"}
HARNESS_RUNNERS = {"run_robot", "run_suite"}
RUNS_ROBOT = re.compile(r"\brobot\.run\b|\brun_cli\(")
BROWSERS = {"chromium", "chromium-browser", "chrome", "google-chrome"}
SHELLS = {"sh", "bash"}
# The Browser library reaches a browser through a Node.js process, which it starts from one of its own packages.
BROWSER_PACKAGES = {"Browser", "BrowserBatteries"}


class LeftOut(pytest.skip.Exception):
    """This is no `Exception`, so the code under test won't catch it."""


def starts_robot_or_browser(command):
    """Says whether a command, given as a list of words, starts Robot or a browser."""
    program = PurePath(command[0]).stem
    arguments = command[1:]
    if program in SHELLS and arguments[:1] == ["-c"]:
        script = arguments[1].replace('"$@"', " ".join(arguments[3:]))
        commands = [part.split() for part in re.split(r"[\n;&|]", script)]
        return any(starts_robot_or_browser(words) for words in commands if words)
    if any(BROWSER_PACKAGES & set(PurePath(word).parent.parts) for word in command[:2]):
        return True
    if program.startswith("python") and "-c" in arguments[:-1]:
        return bool(RUNS_ROBOT.search(arguments[arguments.index("-c") + 1]))
    if program.startswith("python") and "-m" in arguments[:-1]:
        module, *arguments = arguments[arguments.index("-m") + 1 :]
        if module in ROBOT_MODULES:
            return True
        program = "rfmcp" if module == "RobotMCPLibrary" else module
    if program == "rfmcp":
        return arguments[:1] in (["check"], ["fuzz"])  # These run a Robot suite.
    return program in ROBOT_PROGRAMS | BROWSERS


def _audit(event, arguments):
    if event != "subprocess.Popen":
        return
    command = arguments[1]
    # Windows has joined the words by now.
    words = re.findall(r'(?<=")[^"]+(?=")|[^\s"]+', command) if isinstance(command, str) else command
    if words and starts_robot_or_browser([os.fsdecode(word) for word in words]):
        raise LeftOut("It starts Robot or a browser.")


def pytest_configure():
    sys.addaudithook(_audit)
    gc.disable()


def pytest_collection_finish():
    """Each worker imports every test and the SDK. Searching all that for garbage took a tenth of the run."""
    gc.freeze()
    gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A test that names one of the harness's ways to run Robot is spared its preparations."""
    if item.get_closest_marker("slow"):
        raise LeftOut("It is marked as slow.")
    if HARNESS_RUNNERS.intersection(item.function.__code__.co_names):
        raise LeftOut("It runs Robot.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    report.left_out = call.excinfo is not None and call.excinfo.errisinstance(LeftOut)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report):
    if getattr(report, "left_out", False):
        return "left out", "-", "LEFT OUT"
    return None
