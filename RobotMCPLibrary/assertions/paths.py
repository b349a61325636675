"""Looks up a JSONPath."""

from typing import Any

from .selection import Selection
from .time_limit import TimeLimit


def select(data: Any, path: str, limit: TimeLimit) -> Selection:
    # The JSONPath library is loaded on first use, as many suites never need it.
    from .path_steps import follow

    return follow(data, path, limit)
