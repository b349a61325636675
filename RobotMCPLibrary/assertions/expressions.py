"""Notices a Python expression that holds for a value only by accident."""

import re
from collections.abc import Callable
from typing import Any

from .matching import as_number, is_number, show

_TEXT_NOT_IN_VALUE = re.compile(r"""["']\s+not\s+in\s+value\b(?![\[.])""")
_DENIES = re.compile(r"!=|\bnot\b")
_MINDS_THE_TYPE = re.compile(r"\b(isinstance|type)\(")


def doubt_about(expression: str, value: Any, evaluate: Callable[[str, Any], Any]) -> str | None:
    """The expression is true of `value`. `evaluate` gives the outcome of any for any value, or raises RuntimeError."""
    if expression.startswith("all(") and evaluate("list" + expression.removeprefix("all"), value) == []:
        return "all(...) had nothing to check. If that will do, write it as: not any(not ...)"
    has_no_text = isinstance(value, list) and value and not any(isinstance(item, str) for item in value)
    if has_no_text and _TEXT_NOT_IN_VALUE.search(expression):
        return f"no text is an item of {show(value)}. To find it in any form, use 'not contains'."
    other = _with_other_type(value)
    if other == value or not _DENIES.search(expression) or _MINDS_THE_TYPE.search(expression):
        return None
    try:
        holds_by_type_alone = evaluate(expression, other) is False
    except RuntimeError:
        return None
    if holds_by_type_alone:
        return f"it holds for {show(value)} but not for {show(other)}. To mind the type, use isinstance() as well."
    return None


def _with_other_type(value: Any) -> Any:
    """An id that a suite has taken out of a text is text, while the server's is a number, or the other way round."""
    if isinstance(value, list):
        return [_with_other_type(item) for item in value]
    if isinstance(value, str) and value.isascii() and value.isdigit():
        return as_number(value)
    return str(value) if is_number(value) else value
