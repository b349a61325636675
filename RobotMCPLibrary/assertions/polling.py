"""Repeats a call until an assertion holds for its result."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from ..errors import Failure, NoAnswer
from ..runtime import loop
from .matching import show
from .operators import NEGATIVE, Assertion, Operator
from .time_limit import TimeLimit
from .wrappers import unwrapped

T = TypeVar("T")

_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.0
# The result that comes as the time runs out still has to be looked at.
_LEAST_SECONDS_TO_CHECK = 1.0


def refuse_empty(value: object, assertion: Assertion) -> None:
    """A state that is null or empty differs from `pending`, but more likely has yet to become it."""
    value = unwrapped(value)
    # A list that has become empty is how a wait for a deletion ends.
    is_empty = value in (None, "") or (value == [] and assertion.operator is Operator.NOT_EQUAL)
    if is_empty and assertion.operator in NEGATIVE:
        raise Failure(
            f"The value is {show(value)}, as it may be before the work begins. If that will do, use 'validate'."
        )


def until(call: Callable[[], T], check: Callable[[T, TimeLimit], object], seconds: float) -> T:
    """A failure of `check` means "not yet". One of `call` ends the wait."""
    ends = time.monotonic() + seconds
    pause = _FIRST_PAUSE_SECONDS
    calls = 0
    while True:
        result = call()
        calls += 1
        try:
            check(result, TimeLimit(max(round(ends - time.monotonic(), 1), _LEAST_SECONDS_TO_CHECK)))
        except Failure as failure:
            left = ends - time.monotonic()
            if left <= 0:
                raise NoAnswer(f"It still doesn't hold after {calls} calls in {seconds:g} s.\n{failure}") from None
            loop.run(asyncio.sleep(min(pause, left)))
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
        else:
            return result
