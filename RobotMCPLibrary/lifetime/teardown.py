"""Unwinds a scope as its test's or suite's teardown, where Robot logs the steps and lets them run after Ctrl-C.

Robot imports this module as a library of one keyword, which is thus no part of the public library.
"""

import contextlib
import signal
import threading
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from robot.api import logger
from robot.api.deco import keyword
from robot.errors import ExecutionFailed, ExecutionFailures, ExecutionStatus
from robot.running import EXECUTION_CONTEXTS, Keyword
from robot.running.bodyrunner import KeywordRunner
from robot.running.signalhandler import STOP_SIGNAL_MONITOR
from robot.utils import html_escape

from ..errors import Failure
from ..runtime import scopes, transcript
from .keyword_calls import nesting

ROBOT_AUTO_KEYWORDS = False
_LIBRARY = "RobotMCPLibrary.Scope"
_KEYWORD = f"{_LIBRARY}.Tear Down And Clean Up"

_own_teardown = scopes.ScopedValue[Any]()


def take_over(scope: scopes.Scope, data: Any, context: Any) -> None:
    """Make the keyword below the teardown of `data`, the running test or suite, until `hand_back`."""
    scope.on_first_entry = None
    if _own_teardown not in scope.values:
        scope.values[_own_teardown] = data.teardown
        data.teardown = Keyword(_KEYWORD, lineno=data.teardown.lineno)
        _import_keyword(context)


def hand_back(scope: scopes.Scope, data: Any) -> None:
    if _own_teardown in scope.values:
        data.teardown = scope.values.pop(_own_teardown)


def _import_keyword(context: Any) -> None:
    if all(library.name != _LIBRARY for library in context.namespace.libraries):
        context.namespace.import_library(__name__, alias=_LIBRARY)


@keyword
def tear_down_and_clean_up(own_teardown: bool = True) -> None:
    """Runs the teardown, if there is one, and then removes what was made, newest first."""
    context: Any = EXECUTION_CONTEXTS.current
    outcome = _run_own_teardown(context) if own_teardown else None
    with _first_signal_held_back():
        problems = "\n\n".join(scopes.current().unwind())
        transcript.flush()
    if problems and isinstance(outcome, ExecutionFailed) and not outcome.skip:
        raise ExecutionFailures([*outcome.get_errors(), ExecutionFailed(problems)])
    if problems:
        raise Failure(problems)
    if outcome:
        raise outcome


def _run_own_teardown(context: Any) -> ExecutionStatus | None:
    if own := _own_teardown.here():
        step = context.steps[-1][1].body.create_keyword()
        try:
            with nesting(context):
                KeywordRunner(context).run(own.copy(type=Keyword.KEYWORD), step, setup_or_teardown=True)
        except ExecutionStatus as outcome:
            return outcome
    return None


@contextlib.contextmanager
def _first_signal_held_back() -> Iterator[None]:
    """Robot still counts it, so the run stops after the cleanups, or at once on a second one."""

    def count(number: int, frame: object) -> None:
        STOP_SIGNAL_MONITOR.stop_running_keyword()
        STOP_SIGNAL_MONITOR(number, frame)

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [
        n for n in (signal.SIGINT, signal.SIGTERM) if on_main_thread and signal.getsignal(n) is STOP_SIGNAL_MONITOR
    ]
    for number in numbers:
        signal.signal(number, count)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, STOP_SIGNAL_MONITOR)


def unwind_late(scope: scopes.Scope, result: Any) -> None:
    """For a scope whose teardown Robot skipped (`--skipteardownonexit`), or that made its first thing in it."""
    context: Any = EXECUTION_CONTEXTS.current
    _import_keyword(context)
    is_test = scope.kind == "test"
    status = result.status
    if not result.has_teardown:
        kind, step = Keyword.TEARDOWN, result.teardown
    else:
        kind, step = Keyword.KEYWORD, (result if is_test else result.teardown).body.create_keyword()
    try:
        with context.test_teardown(result) if is_test else context.suite_teardown():
            KeywordRunner(context).run(Keyword(_KEYWORD, ["own_teardown=False"], type=kind), step)
    except ExecutionFailed as error:
        add_to_message(result, f"{'Also teardown' if result.message else 'Teardown'} failed:\n{error}")
        if is_test:
            result.status = "SKIP" if status == "SKIP" else "FAIL"
        else:
            result.suite_teardown_failed(str(error))
            if kind != Keyword.TEARDOWN:
                logger.error(str(error))  # output.xml already says how the teardown ended
    result.end_time = datetime.now()


def add_to_message(result: Any, text: str) -> None:
    if result.message.startswith("*HTML*"):
        text = html_escape(text, linkify=False)
    result.message = f"{result.message}\n\n{text}" if result.message else text
