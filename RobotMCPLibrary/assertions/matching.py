"""Comparing JSON values: strictly for an assertion that they agree, and loosely for one that they don't."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from ..schema.conversion import read_number
from ..values import json_text
from ..values.slips import slip_in
from .names import without_style
from .times import as_times, is_less_exact

QUOTED = re.compile(r"""\"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_ONLY_WORDS = re.compile(r"[A-Za-z]+([-_ ][A-Za-z]+)*")

Location = tuple[str | int, ...]

_WORDS = {"true": True, "false": False, "null": None, "none": None}
_LIST_OF_ONE_TEXT = re.compile(r"\['([^']+)'\]")


def equal(actual: Any, expected: Any) -> bool:
    """Unlike Python's `==`, this never takes a boolean for a number."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(equal(actual[key], expected[key]) for key in expected)
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(equal, actual, expected))
    return isinstance(actual, bool) == isinstance(expected, bool) and bool(actual == expected)


def differences(actual: Any, subset: Any, path: Location = ()) -> Iterator[str]:
    """Objects may have more keys than `subset`. Lists must have the same length and order.

    An empty object inside `subset` stands for an empty one, since it would otherwise match any object.
    """
    must_be_empty = bool(path) and subset == {}
    if isinstance(actual, dict) and isinstance(subset, dict) and not must_be_empty:
        for key, expected in subset.items():
            if key in actual:
                yield from differences(actual[key], expected, (*path, key))
            else:
                yield f"{show_path((*path, key))}: expected {show(expected)}, but it is missing"
    elif isinstance(actual, list) and isinstance(subset, list) and len(actual) == len(subset):
        for index, expected in enumerate(subset):
            yield from differences(actual[index], expected, (*path, index))
    elif isinstance(actual, list) and isinstance(subset, list) and 0 < len(subset) < len(actual):
        yield (
            f"{show_path(path)}: expected {show(subset)}, got {show(actual)}. A list must have all its items. "
            "For one of them, use Get Result Value with an index or a filter."
        )
    elif not equal(actual, subset):
        yield f"{show_path(path)}: expected {show(subset)}, got {show(actual)}"


def loosely_equal(actual: Any, expected: Any) -> bool:
    """As `equal`, but text also equals what it spells, so that "7", "7.0" and 7 are all the same.

    An expected list of one item also stands for that item, since a path with a filter returns its match so.
    """
    if any(equal(actual, reading) for reading in (expected, unquoted(expected), unlisted(expected))):
        return True
    times = as_times(actual, expected)
    if times:
        return times[0] == times[1]
    actual, expected = spelt_by(actual), spelt_by(expected)
    if is_number(actual) and is_number(expected) and float in (type(actual), type(expected)):
        # A float has lost the last digits of a large whole number.
        with contextlib.suppress(OverflowError):
            return float(actual) == float(expected)
    if isinstance(expected, list) and len(expected) == 1 and loosely_equal(actual, expected[0]):
        return True
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(loosely_equal(actual[key], expected[key]) for key in expected)
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(loosely_equal, actual, expected))
    return equal(actual, expected)


def resembles(actual: Any, part: Any, same: Callable[[Any, Any], bool]) -> bool:
    """Tells whether `part` may be meant to describe `actual`, which can have more keys and items, in any order.

    `same` compares what is left: two values that aren't both objects or both lists.
    """
    if isinstance(actual, dict) and isinstance(part, dict):
        return all(any(resembles(value, part[key], same) for value in values_named(key, actual)) for key in part)
    if isinstance(actual, list) and isinstance(part, list) and part:
        return all(any(resembles(item, wanted, same) for item in actual) for wanted in part)
    if isinstance(actual, list) and not isinstance(part, list):
        return any(resembles(item, part, same) for item in actual)
    return same(actual, part)


def values_named(name: Any, fields: dict[str, Any]) -> list[Any]:
    """Returns the values of the keys that are this name in any style."""
    wanted = without_style(str(name))
    return [value for key, value in fields.items() if without_style(key) == wanted]


def spelt_by(value: Any) -> Any:
    """Returns the number, boolean, null, list or object that text spells. Anything else is returned as it is."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text.startswith(("[", "{")):
        try:
            return json_text.parse_typed(text)
        except ValueError:
            return value
    number = as_number(text)
    return _WORDS.get(text.lower(), value) if number is None else number


def refuse_slip(typed: Any, name: str) -> None:
    """Raises if the argument is text that spells a list or an object, but loses a value on the way."""
    slip = slip_in(typed.strip()) if isinstance(typed, str) and is_nested(spelt_by(typed)) else None
    if slip:
        raise UsageError(f"Argument {name} has {slip}.")


def unquoted(value: Any) -> Any:
    """Returns text without the quotes around it, which a tester may have typed out of habit."""
    is_quoted = isinstance(value, str) and len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if is_quoted else value


def unlisted(value: Any) -> Any:
    """Returns `id u2` for `id ['u2']`, which is what Robot makes of a list of one item inside other text."""
    return _LIST_OF_ONE_TEXT.sub(r"\1", value) if isinstance(value, str) and "['" in value else value


def as_number(value: Any) -> Any:
    """Returns a number, also for text that spells one, or else None."""
    if isinstance(value, str):
        return read_number(value)
    return value if is_number(value) else None


def comparable(one: Any, other: Any) -> bool:
    """Values of one type can be compared, and null can be with any."""
    return one is None or other is None or _kind_of(one) == _kind_of(other)


def _kind_of(value: Any) -> str:
    return "number" if is_number(value) else json_text.type_of(value)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def show(value: Any) -> str:
    return f"'{quote(value)}'" if isinstance(value, str) else quote(value)


def show_with_type(value: Any) -> str:
    return f"{json_text.type_of(value)} {show(value)}"


def show_path(location: Location) -> str:
    return quote(json_text.path_of(location))


def say_the_same(one: str, other: str) -> bool:
    """Tells whether two texts differ at most in case, style, line ends, or the spaces and quotes around them."""

    def lines(text: str) -> list[str]:
        return unicodedata.normalize("NFC", unquoted(text.strip())).casefold().splitlines()

    are_words = _ONLY_WORDS.fullmatch(one) and _ONLY_WORDS.fullmatch(other)
    if are_words and without_style(one) == without_style(other):
        return True
    return lines(one) == lines(other) or loosely_equal(one, other) or is_less_exact(one, other)


def parts_of(value: Any) -> Iterator[Any]:
    """Yields the value, and each one inside it at any depth."""
    yield value
    if is_nested(value):
        for child in value.values() if isinstance(value, dict) else value:
            yield from parts_of(child)
