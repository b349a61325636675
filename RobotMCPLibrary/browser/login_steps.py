"""Reads the steps of a failed login keyword, to tell whether it did nothing but wait for a field.

Browser's keywords are known by their tags. With a step that isn't recognised, the failure stands.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from robot.result import Keyword, Message

from ..lifetime.robot_internals import STDLIBS

_WAIT_FOR_ELEMENT = "Wait For Elements State"
_ONLOOKERS = (_WAIT_FOR_ELEMENT, "Wait For Load State", "Take Screenshot", "Set Browser Timeout")


def only_waited_for_a_field(login: Keyword) -> bool:
    """Says whether no step acted on the page, and each step that failed was waiting to fill in or click something."""
    steps = list(_innermost_steps(login))
    for step, following in zip_longest(steps, steps[1:]):
        if step.passed and not _leaves_the_page_alone(step):
            return False
        if step.failed and not _waits_for_a_field(step, following):
            return False
    return any(step.failed for step in steps)


def _innermost_steps(step: Any) -> Iterator[Any]:
    """Yields the steps that have none inside them, and those that failed for a reason of their own."""
    inner = [item for item in getattr(step, "body", ()) if not isinstance(item, Message)]
    if getattr(step, "has_setup", False):
        inner.insert(0, step.setup)
    if getattr(step, "has_teardown", False):
        inner.append(step.teardown)
    # What Browser runs after a failure stands inside the step that failed.
    if not inner or _is_input(step):
        yield step
        return
    for item in inner:
        yield from _innermost_steps(item)
    if step.failed and not any(item.failed for item in inner):
        yield step


def _is_input(step: Any) -> bool:
    if not isinstance(step, Keyword):
        return False
    return "Setter" in step.tags and "PageContent" in step.tags and "Getter" not in step.tags


def _leaves_the_page_alone(step: Any) -> bool:
    if not isinstance(step, Keyword):
        return True
    only_reads = "Getter" in step.tags and "Setter" not in step.tags
    return only_reads or step.name in _ONLOOKERS or step.owner in STDLIBS


def _waits_for_a_field(step: Any, following: Any) -> bool:
    """A wait for an element is a check, unless the next step acts on that element."""
    if _is_input(step):
        return True
    is_a_wait = isinstance(step, Keyword) and step.name == _WAIT_FOR_ELEMENT
    return is_a_wait and _is_input(following) and step.args[:1] == following.args[:1]
