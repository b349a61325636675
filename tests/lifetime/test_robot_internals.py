"""Robot is altered as a new release might alter it. Each change must give the one clear error."""

import ast
import re
import sys
from importlib.metadata import version

import pytest
from harness import ROOT, run_suite
from robot.output.logger import Logger
from robot.output.loggerapi import LoggerApi

from RobotMCPLibrary.auth.steps import HTTPX
from RobotMCPLibrary.browser.browser_internals import BROWSER
from RobotMCPLibrary.lifetime import robot_internals
from RobotMCPLibrary.runtime.dependency import Mismatch

MESSAGE = (
    rf"RobotMCPLibrary does not work with the installed Robot Framework {re.escape(version('robotframework'))}: "
    r".*{}.*\. Install robotframework==[\d.]+, or a newer RobotMCPLibrary\."
)
PUBLIC_MODULES = ("robot.api", "robot.utils", "robot.libraries.BuiltIn")
PUBLIC_NAMES = {
    *("robot.run", "robot.rebot", "robot.result", "robot.running"),
    *(f"robot.result.{name}" for name in ("Result", "TestSuite", "TestCase", "Keyword", "Message", "WhileIteration")),
    *("robot.result.Try", "robot.libdoc.LibraryDocumentation"),
    *(f"robot.running.{name}" for name in ("TestSuite", "TestCase", "Keyword", "LibraryKeyword", "ArgumentSpec")),
}
OWNERS = {"robot": "robot_internals.py", "Browser": "browser_internals.py", "BrowserBatteries": "browser_internals.py"}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_public(name):
    return name in PUBLIC_NAMES or any(f"{name}.".startswith(f"{module}.") for module in PUBLIC_MODULES)


def test_only_one_module_imports_the_internals_of_each_project():
    users = {
        (name.partition(".")[0], path.name, name)
        for path in (ROOT / "RobotMCPLibrary").rglob("*.py")
        for name in imported_names(path)
        if name.partition(".")[0] in OWNERS and not is_public(name)
    }
    assert {file for _, file, _ in users} >= set(OWNERS.values())
    assert [(file, name) for project, file, name in users if file != OWNERS[project]] == []


@pytest.mark.parametrize("project", [robot_internals.ROBOT, BROWSER, HTTPX], ids=lambda project: project.name)
def test_the_version_that_an_error_recommends_is_the_one_that_we_test(project):
    assert f"{project.package}=={project.tested_version}" in (ROOT / "constraints.txt").read_text().split()


def ignore(*_):
    pass


@pytest.mark.parametrize(
    ("owner", "name", "replacement", "difference"),
    [
        (Logger, "output_file", ignore, "'output_file'"),
        (Logger, "close", ignore, "'close'"),
        (LoggerApi, "start_keyword", ignore, "'start_body_item'"),
        (Logger, "end_loggers", Logger.start_loggers, "'end_test'"),
        (Logger, "unregister_logger", ignore, "'start_suite'"),
        (Logger, "register_logger", lambda self: None, "argument"),
    ],
)
def test_hooks_that_are_not_called_or_not_in_order(monkeypatch, owner, name, replacement, difference):
    robot_internals._check_hooks.cache_clear()
    monkeypatch.setattr(owner, name, replacement)
    with pytest.raises(Mismatch, match=MESSAGE.format(difference)):
        robot_internals.add_hooks(robot_internals.RunHooks())


@pytest.mark.parametrize(
    ("function", "args"),
    [("variable", ["NAME"]), ("log_level", []), ("pre_rebot_modifiers", []), ("under_way", [])],
)
def test_a_context_of_another_shape(monkeypatch, function, args):
    monkeypatch.setattr(robot_internals, "_context", object)
    with pytest.raises(Mismatch, match=MESSAGE.format("has no attribute")):
        getattr(robot_internals, function)(*args)


PRELUDE = """
import signal
from robot import running
from robot.running import librarykeywordrunner as runners, userkeywordrunner
from robot.running.signalhandler import STOP_SIGNAL_MONITOR as monitor

"""
SUITE = r"""
*** Settings ***
Library    RobotMCPLibrary
Library    Nesting

*** Test Cases ***
Uses The Internals
    [Timeout]    1 min
    Register Cleanup    Keep \${{6*7}} As Text
    Nest    No Operation

*** Keywords ***
Keep ${value} As Text
    Should Be Equal    ${value}    \${{6*7}}
"""
CHANGES = {
    "_signal_count": "del monitor._signal_count; type(monitor).start_running_keyword = lambda *_: None",
    "Ctrl-C": "signal.signal(signal.SIGINT, monitor.__call__)",
    "arguments of 'Register Cleanup'": "running.RUN_KW_REGISTER.register_run_keyword = lambda *_, **__: None",
    "embedded_args": (
        "runner = userkeywordrunner.EmbeddedArgumentsRunner\n"
        "runner.__init__ = userkeywordrunner.UserKeywordRunner.__init__"
    ),
    "logs a keyword's arguments": (
        "def configure(self, result, data, *_):\n"
        "    result.name, result.args = self.name, data.args\n"
        "runners.LibraryKeywordRunner._config_result = configure"
    ),
    "times keywords": (
        "from robot.running.timeouts.posix import PosixRunner\n"
        "start, started = PosixRunner._start_timer, []\n"
        "def start_once(self):\n"
        "    PosixRunner._started = len(started)\n"
        "    started.append(start(self))\n"
        "PosixRunner._start_timer = start_once"
    ),
}


def run_altered(folder, change):
    (folder / "alter.py").write_text(PRELUDE + change)
    return run_suite(folder, SUITE, "--listener", "alter.py", "--pythonpath", ROOT / "tests" / "lifetime")


def test_the_suite_passes_on_an_unaltered_robot(tmp_path):
    run_altered(tmp_path, "").assert_passed()


@pytest.mark.parametrize("difference", CHANGES)
def test_a_run_on_an_altered_robot(tmp_path, difference):
    if difference == "times keywords" and sys.platform == "win32":
        pytest.skip("Windows has no alarm signal")
    run = run_altered(tmp_path, CHANGES[difference])
    test = run.tests["Uses The Internals"]
    assert test.failed
    assert re.search(MESSAGE.format(difference), "\n".join([*run.errors, test.message])), run.console


def test_a_name_that_has_moved_stops_the_run(tmp_path):
    run = run_altered(tmp_path, "import robot.libraries; del robot.libraries.STDLIBS")
    assert run.code != 0
    assert re.search(MESSAGE.format("STDLIBS"), run.console.splitlines()[0]), run.console
