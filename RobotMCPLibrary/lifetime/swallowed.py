"""Keeps a breach from being lost when a suite catches the failure of the keyword that reported it."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from robot.result import Keyword, TestCase, TestSuite, Try

from ..errors import Breach
from ..runtime import scopes
from . import robot_internals


@contextlib.contextmanager
def breach_kept() -> Iterator[None]:
    """A breach that this block raises fails the test or suite at its end, unless it has done so or was expected.

    It is for a client's breach, which has nothing to do with the keyword that reports it.
    """
    try:
        yield
    except Breach as breach:
        _fail_later(breach, lambda catcher: not _expects_a_failure(catcher))
        raise


def keep_if_retried(breach: Breach) -> None:
    """A suite may catch a server's breach on purpose. One that only polls must not lose it to a later, clean try."""
    _fail_later(breach, lambda catcher: getattr(catcher, "full_name", "") == "BuiltIn.Wait Until Keyword Succeeds")


def _fail_later(breach: Breach, is_accident: Callable[[Any], bool]) -> None:
    if breach.is_kept:
        return
    breach.is_kept = True
    step = robot_internals.running_step()
    said = str(breach)

    def fail_if_swallowed() -> None:
        # Robot cuts the middle out of a long message, so a breach is known by its last line.
        catcher = _catcher_of(step, said.splitlines()[-1])
        if catcher is not None and is_accident(catcher):
            raise Breach(said)

    scopes.current().defer("a breach that may have been caught", fail_if_swallowed)


def _catcher_of(step: Any, text: str) -> Any:
    """Returns the nearest step around `step` that did not pass on the failure with this text, or None."""
    while step is not None and not isinstance(step, TestCase | TestSuite):
        is_still_running = step.status == step.NOT_SET
        has_passed_it_on = step.failed and text in step.message
        if not is_still_running and not has_passed_it_on:
            return step
        step = step.parent
    return None


def _expects_a_failure(catcher: Any) -> bool:
    """Tells whether it caught the failure by a pattern. One that fits any failure expects none in particular."""
    patterns: list[str] = []
    if isinstance(catcher, Try):
        branches: list[Any] = catcher.except_branches
        taken = [branch for branch in branches if branch.status != catcher.NOT_RUN]
        patterns = [pattern for branch in taken for pattern in branch.patterns]
    elif isinstance(catcher, Keyword) and catcher.full_name == "BuiltIn.Run Keyword And Expect Error":
        patterns = list(catcher.args[:1]) if catcher.passed else []
    return any(pattern != "*" for pattern in patterns)
