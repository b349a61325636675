"""The assertions of the `Get ...` keywords: the assertion engine's operators, held to stricter rules."""

import re
from typing import Any

from assertionengine import AssertionOperator
from assertionengine.assertion_engine import handlers

from ..assertions.matching import equal, show
from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..schema.conversion import read_number
from ..values import json_text
from .base import parsed, reveal

__all__ = ["NOTHING", "AssertionOperator", "regexp", "verify"]


class _Nothing:
    def __repr__(self) -> str:
        return "none"


NOTHING: Any = _Nothing()

_ORDERS = ("<", ">", "<=", ">=")
_ON_TEXT = ("^=", "$=", "$")
_CONTAINS = ("*=", "not contains")


def verify(value: Any, operator: AssertionOperator | None, expected: Any, message: str | None, what: str) -> Any:
    """Returns `value`. `what` names it in the failure, such as "The text of tools/call 'add'"."""
    check_usage(operator, expected)
    if operator is None:
        return value
    expected = reveal(expected, "assertion_expected")
    holds, expected = _holds(value, operator, expected, what)
    if not holds:
        shown = show(value), show(expected)
        if json_text.type_of(value) != json_text.type_of(expected) and operator.value in ("==", "!="):
            shown = f"{shown[0]} ({json_text.type_of(value)})", f"{shown[1]} ({json_text.type_of(expected)})"
        said = f"{what} {handlers[operator][1]} {shown[1]}, but is {shown[0]}."
        raise Failure(f"{message}\n{said}" if message else said)
    return value


def check_usage(operator: AssertionOperator | None, expected: Any) -> None:
    if operator is None:
        if expected is not NOTHING:
            raise UsageError("An expected value needs an assertion operator before it, such as ==.")
    elif operator.value == "then":
        raise UsageError("The operators 'then' and 'evaluate' assert nothing. Use 'validate', or the returned value.")
    elif expected is NOTHING:
        raise UsageError(f"The operator '{operator.name}' needs an expected value. For empty text, write ${{EMPTY}}.")
    elif expected == "" and operator.value in (*_ON_TEXT, *_CONTAINS):
        raise UsageError(f"The operator '{operator.name}' with empty text has the same outcome for any value.")


def _holds(value: Any, operator: AssertionOperator, expected: Any, what: str) -> tuple[bool, Any]:
    """Whether it holds, and the expected value as it was understood."""
    sign = operator.value
    if sign in ("==", "!="):
        expected = _like(value, expected)
        return equal(value, expected) == (sign == "=="), expected
    if sign in _CONTAINS and isinstance(value, list | dict):
        readings = {kind: _like(item, expected) for kind, item in {type(item): item for item in value}.items()}
        likes = [(item, readings[type(item)]) for item in value]
        if likes and all(_is_nested(item) != _is_nested(like) for item, like in likes):
            raise Failure(
                f"{what}: the operator '{operator.name}' compares whole items, such as {show(likes[0][0])}, "
                f"and none is of the same kind as {show(expected)}."
            )
        return any(equal(item, like) for item, like in likes) == (sign == "*="), expected
    if sign in _ORDERS:
        # As text, 9 would be greater than 10.
        numbers = [read_number(side) if isinstance(side, str) else side for side in (value, expected)]
        if all(type(number) in (int, float) for number in numbers):
            return handlers[operator][0](*numbers), numbers[1]
        if numbers[1] is not None:
            raise Failure(f"{what} {handlers[operator][1]} {show(numbers[1])}, but is no number: {show(value)}.")
        if isinstance(value, str) and numbers[0] is not None:
            raise UsageError(f"{what} is the number {quote(value)}, but {show(expected)} is no number.")
    if sign != "validate" and not (isinstance(value, str) and isinstance(expected, str)):
        kinds = f"{json_text.type_of(value)} {show(value)} with {json_text.type_of(expected)} {show(expected)}"
        raise Failure(f"{what}: the operator '{operator.name}' can't compare {kinds}.")
    if sign == "$":
        return regexp(expected).search(value) is not None, expected
    if sign == "$=":
        return value.endswith(expected), expected  # the engine's would overlook a final newline
    return bool(handlers[operator][0](value, expected)), expected


def _like(value: Any, expected: Any) -> Any:
    """Expected text, read as the type of `value` where it can be."""
    if not isinstance(expected, str) or isinstance(value, str):
        return expected
    read: Any = {"true": True, "false": False, "null": None, "none": None}.get(expected.strip().lower(), expected)
    if (number := read_number(expected)) is not None:
        read = number
    elif _is_nested(value) and expected.lstrip().startswith(("[", "{")):
        read = parsed("assertion_expected", expected, json_text.parse_typed)
    return read


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def regexp(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(f"'{quote(pattern)}' is not a valid regular expression: {error}.") from None
