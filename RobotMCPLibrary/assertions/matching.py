"""Comparing JSON values, where a boolean is never a number."""

import re
from collections.abc import Iterator
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from ..protocol import envelope
from ..values import json_text


def equal(actual: Any, expected: Any) -> bool:
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(equal(actual[key], expected[key]) for key in expected)
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(equal, actual, expected))
    return isinstance(actual, bool) == isinstance(expected, bool) and bool(actual == expected)


def differences(actual: Any, subset: Any, path: tuple[str | int, ...] = ()) -> Iterator[str]:
    """Objects may have more keys than `subset`. Lists must have the same length and order."""
    if isinstance(actual, dict) and isinstance(subset, dict):
        for key, expected in subset.items():
            if key in actual:
                yield from differences(actual[key], expected, (*path, key))
            else:
                yield f"{quote(json_text.path_of([*path, key]))}: expected {show(expected)}, but it is missing"
    elif isinstance(actual, list) and isinstance(subset, list) and len(actual) == len(subset):
        for index, expected in enumerate(subset):
            yield from differences(actual[index], expected, (*path, index))
    elif not equal(actual, subset):
        yield f"{quote(json_text.path_of(path))}: expected {show(subset)}, got {show(actual)}"


def show(value: Any) -> str:
    return f"'{quote(value)}'" if isinstance(value, str) else quote(value)


def select(data: Any, path: str) -> tuple[list[Any], bool]:
    """What a JSONPath matches, and whether it is one that can match only once."""
    import jsonpath

    try:
        query = jsonpath.compile(path)
        # The library would read text as a JSON document.
        found = query.findall(envelope.dump(data).decode() if isinstance(data, str) else data)
    except (jsonpath.JSONPathError, re.error) as error:
        raise UsageError(f"'{quote(path)}' is not a valid JSONPath: {quote(str(error.args[0]))}.") from None
    return found, isinstance(query, jsonpath.JSONPath) and query.singular_query()
