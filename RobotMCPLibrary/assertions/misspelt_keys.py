"""Notices a key in an unwanted object that the data can't have, so that finding nothing would prove nothing."""

from collections.abc import Iterator
from typing import Any

from . import inner_data
from .matching import show
from .names import is_typo_of, without_style
from .time_limit import TimeLimit


def doubt_about(unwanted: Any, data: Any, limit: TimeLimit) -> str | None:
    """Returns the rest of a sentence if no object has some key, but one has a similar key or that key's text."""
    sought = list(_fields(unwanted, None))
    if not sought:
        return None
    present = list(_fields(data, limit))
    keys = dict.fromkeys(key for key, _ in present)
    known = set(map(without_style, keys))
    for name, value in sought:
        if without_style(name) in known:
            continue
        meant = [key for key in keys if is_typo_of(name, key)]
        if isinstance(value, str) and value:
            meant += [key for key, other in present if other == value]
        if meant:
            return (
                f"gets no verdict: no object has the key {show(name)}. Was {show(meant[0])} meant? "
                "To show that a key is absent, use Result Should Not Have."
            )
    return None


def _fields(value: Any, limit: TimeLimit | None) -> Iterator[tuple[str, Any]]:
    """Yields each key and its value, at any depth. Given a limit, it goes on into the data that texts hold."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield str(key), child
            yield from _fields(child, limit)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, limit)
    elif isinstance(value, str) and limit:
        for data in inner_data.values_in(value, limit):
            yield from _fields(data, limit)
        # The value of such a field is the rest of its line, which isn't read again.
        yield from _fields(inner_data.fields_in(value), None)
