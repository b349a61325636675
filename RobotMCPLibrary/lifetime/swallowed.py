"""Keeps a breach or a crash from being lost when a suite catches the failure of the keyword that reported it."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from robot.result import Keyword, TestCase, TestSuite, Try

from ..errors import Breach, Failure
from ..protocol.client_breach import ClientBreach
from ..runtime import scopes
from . import robot_internals


@contextlib.contextmanager
def breach_kept() -> Iterator[None]:
    """A breach that this block raises fails the test or suite at its end, unless it has done so or was expected.

    It is for a client's breach, which has nothing to do with the keyword that reports it.
    """
    try:
        yield
    except ClientBreach as breach:
        _fail_later(breach, partial(_unexpected_part, breach))
        raise


def keep_if_retried(breach: Breach) -> None:
    """A suite may catch a server's breach on purpose. One that only polls must not lose it to a later, clean try."""

    def lost_by(catcher: Any) -> Breach | None:
        return breach if getattr(catcher, "full_name", "") == "BuiltIn.Wait Until Keyword Succeeds" else None

    _fail_later(breach, lost_by)


def keep_crash(crash: Failure) -> None:
    """A suite that only asks whether a client has ended must not lose its crash. One with a pattern expects it."""
    _fail_if_caught(crash, lambda catcher: None if _patterns_of(catcher) else crash, "crash")


def _fail_later(breach: Breach, lost_by: Callable[[Any], Breach | None]) -> None:
    if not breach.is_kept:
        breach.is_kept = True
        _fail_if_caught(breach, lost_by, "breach")


def _fail_if_caught(failure: Failure, lost_by: Callable[[Any], Failure | None], noun: str) -> None:
    step = robot_internals.running_step()
    said = str(failure)

    def fail_if_swallowed() -> None:
        # Robot cuts the middle out of a long message, so a failure is known by its last line.
        catcher = _catcher_of(step, said.splitlines()[-1])
        lost = None if catcher is None else lost_by(catcher)
        if lost:
            raise (Breach if isinstance(lost, Breach) else Failure)(str(lost))

    scopes.current().defer(f"a {noun} that may have been caught", fail_if_swallowed)


def _catcher_of(step: Any, text: str) -> Any:
    """Returns the nearest step around `step` that did not pass on the failure with this text, or None."""
    while step is not None and not isinstance(step, TestCase | TestSuite):
        is_still_running = step.status == step.NOT_SET
        has_passed_it_on = step.failed and text in step.message
        if not is_still_running and not has_passed_it_on:
            return step
        step = step.parent
    return None


def _patterns_of(catcher: Any) -> list[str]:
    if isinstance(catcher, Try):
        branches: list[Any] = catcher.except_branches
        taken = [branch for branch in branches if branch.status != catcher.NOT_RUN]
        return [pattern for branch in taken for pattern in branch.patterns]
    if isinstance(catcher, Keyword) and catcher.full_name == "BuiltIn.Run Keyword And Expect Error":
        return list(catcher.args[:1]) if catcher.passed else []
    return []


def _unexpected_part(breach: ClientBreach, catcher: Any) -> Breach | None:
    """Returns the breaches that the step has caught without a pattern that names them."""
    patterns = _patterns_of(catcher)
    # Robot's results have a pattern as it was typed, so what a variable in it stood for is not known.
    if any(map(robot_internals.contains_variable, patterns)):
        return None
    return breach.not_named_by(patterns)
