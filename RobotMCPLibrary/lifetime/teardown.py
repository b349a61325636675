"""Unwinds a scope as its test's or suite's teardown, where Robot logs the steps and lets them run after Ctrl-C.

Robot imports this module as a library of one keyword, which is thus no part of the public library.
"""

from datetime import datetime
from typing import Any

from robot.api import logger
from robot.api.deco import keyword
from robot.libraries.BuiltIn import BuiltIn
from robot.running import Keyword
from robot.utils import html_escape

from ..errors import Failure
from ..runtime import scopes, transcript
from . import robot_internals

ROBOT_AUTO_KEYWORDS = False
_LIBRARY = "RobotMCPLibrary.Scope"
_KEYWORD = f"{_LIBRARY}.Tear Down And Clean Up"

_own_teardown = scopes.ScopedValue[Keyword]()
_keyword_imported = scopes.ScopedValue[bool]()


def take_over(scope: scopes.Scope, data: Any) -> None:
    """Makes the keyword below the teardown of `data`, the running test or suite, until `hand_back`."""
    scope.on_first_entry = None
    if _own_teardown not in scope.values:
        scope.values[_own_teardown] = data.teardown
        data.teardown = Keyword(_KEYWORD, lineno=data.teardown.lineno)
        _import_keyword()


def hand_back(scope: scopes.Scope, data: Any) -> None:
    if _own_teardown in scope.values:
        data.teardown = scope.values.pop(_own_teardown)


def running_suite() -> scopes.Scope:
    return next(scope for scope in reversed(scopes.stack) if scope.kind == "suite")


def _import_keyword() -> None:
    """Each suite has imports of its own."""
    suite = running_suite()
    if _keyword_imported not in suite.values:
        BuiltIn().import_library(__name__, "AS", _LIBRARY)
        suite.values[_keyword_imported] = True


@keyword
def tear_down_and_clean_up(own_teardown: bool = True) -> None:
    """Runs the teardown, if there is one, and then removes what was made, newest first."""
    own = _own_teardown.here()
    for catch_up in scopes.current().before_teardown:
        with robot_internals.first_signal_held_back():
            catch_up()
    outcome = robot_internals.run_own_teardown(own) if own_teardown and own else None
    with robot_internals.first_signal_held_back():
        problems = "\n\n".join(scopes.current().unwind())
        transcript.flush()
    if problems:
        raise robot_internals.with_further_failure(outcome, problems) or Failure(problems)
    if outcome:
        raise outcome


def unwind_late(scope: scopes.Scope, result: Any) -> None:
    """Unwinds a scope whose teardown Robot skipped (`--skipteardownonexit`), or that made its first thing in it."""
    _import_keyword()
    is_test = scope.kind == "test"
    was_skipped = result.status == "SKIP"
    had_teardown = result.has_teardown
    if had_teardown:
        parent = result if is_test else result.teardown
        step = parent.body.create_keyword()
    else:
        step = result.teardown
    data = Keyword(_KEYWORD, ["own_teardown=False"], type=Keyword.KEYWORD if had_teardown else Keyword.TEARDOWN)
    try:
        robot_internals.run_late_teardown(data, step, result if is_test else None)
    except robot_internals.ExecutionFailed as error:
        heading = "Also teardown failed" if result.message else "Teardown failed"
        add_to_message(result, f"{heading}:\n{error}")
        if is_test:
            result.status = "SKIP" if was_skipped else "FAIL"
        else:
            result.suite_teardown_failed(str(error))
            if had_teardown:
                logger.error(str(error))  # The output file already says how that teardown ended.
    result.end_time = datetime.now()


def add_to_message(result: Any, text: str) -> None:
    if result.message.startswith("*HTML*"):
        text = html_escape(text, linkify=False)
    result.message = f"{result.message}\n\n{text}" if result.message else text
