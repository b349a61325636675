"""Looks up a JSONPath. The library for it is loaded on first use, as many suites never need it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from ..runtime.dependency import Dependency
from ..values import json_text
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


def paths_in(given: Sequence[str] | str) -> list[str]:
    """Reads one path, a list of them, or such a list as JSON. A path may hold commas, so they separate nothing."""
    if not isinstance(given, Sequence):
        raise UsageError(f"Argument ignore takes a JSONPath or a list of them, not {json_text.type_of(given)}.")
    if not isinstance(given, str):
        return [str(path) for path in given]
    if not given.lstrip().startswith("["):
        return [given] if given.strip() else []
    try:
        return [str(path) for path in json_text.parse_typed(given)]
    except ValueError as error:
        raise UsageError(f"Argument ignore is '{quote(given)}', which is no list in JSON: {error}.") from None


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
