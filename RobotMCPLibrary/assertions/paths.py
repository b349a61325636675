"""Looks up a JSONPath. The library for it is loaded on first use, as many suites never need it."""

from functools import cache
from typing import Any

from ..errors import UsageError
from ..runtime.dependency import Dependency
from .selection import Selection
from .time_limit import TimeLimit

JSONPATH = Dependency("python-jsonpath", "python-jsonpath", "2.3.0")

_PROBE_SECONDS = 60
_PROBE_DATA = {"rows": [{"id": 1, "name": "ab"}]}
# Each path needs one of our hooks in the library. It comes with its matches, and whether it must raise a doubt.
_PROBES = [
    ("$..rows[?match(@.name, 'a.')].id", [1], False),
    ("$.rows[0].name[0:1]", [], False),
    ("$.rows[?@.id == '1']", [], True),
    ("$.rows[?@.age == 1]", [], True),
]


def select(data: Any, path: str, limit: TimeLimit) -> Selection:
    check_library()
    from .path_steps import follow

    return follow(data, path, limit)


@cache
@JSONPATH.checked
def check_library() -> None:
    """Raises unless the unpublished parts of python-jsonpath that we build on still work as they did."""
    from .path_steps import follow

    for path, values, has_doubt in _PROBES:
        try:
            selection = follow(_PROBE_DATA, path, TimeLimit(_PROBE_SECONDS))
        except UsageError as error:
            raise JSONPATH.mismatch(str(error).rstrip(".")) from None
        if selection.values != values or bool(selection.doubt) != has_doubt:
            raise JSONPATH.mismatch(f"it follows {path} in another way")
