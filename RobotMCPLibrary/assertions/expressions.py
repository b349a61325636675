"""Notices a Python expression that holds for a value only by accident."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ..errors import UsageError
from ..values.json_values import as_list
from . import lookups
from .matching import QUOTED, as_number, is_number, parts_of, show, spelt_by

# It gives the outcome of an expression for a value, or raises RuntimeError.
Evaluate = Callable[[str, Any], Any]

_TEXT_NOT_IN_VALUE = re.compile(r"""["']\s+not\s+in\s+value\b(?![\[.])""")
_NOT_IN_VALUE = re.compile(r"\bnot\s+in\s+value\b(?![\[.])")
_QUOTED_CONSTANT = re.compile(r"""[=!]=\s*["']([Tt]rue|[Ff]alse|null|None)["']""")
_IS_A_LITERAL = re.compile(r"""\bis\s+(not\s+)?["\d\[{-]""")
_LONE_TEXT = re.compile(r'^\(?"" (and|or) ')
_UNEQUAL_TO_EITHER = re.compile(r'value != ""( or value != "")+')
_IN_ONE_TEXT = re.compile(r'\bin \(""\)')
_DENIES = re.compile(r"!=|\bnot\b|\bis None\b")
_MINDS_THE_TYPE = re.compile(r"\b(isinstance|type)\(")


def doubt_about(expression: str, value: Any, evaluate: Evaluate) -> str | None:
    """The expression is true of `value`."""
    try:
        if expression.startswith("all(") and evaluate("list" + expression.removeprefix("all"), value) == []:
            return "all(...) had nothing to check. If that will do, write it as: not any(not ...)"
        return _doubt_about_denial(expression, value, evaluate) if _DENIES.search(expression) else None
    except RuntimeError:
        # An expression that can't be tried in another way, as with Robot's dotted names, leaves no doubt.
        return None


def _doubt_about_denial(expression: str, value: Any, evaluate: Evaluate) -> str | None:
    has_no_text = isinstance(value, list) and value and not any(isinstance(item, str) for item in value)
    if has_no_text and _TEXT_NOT_IN_VALUE.search(expression):
        return f"no text is an item of {show(value)}. To find it in any form, use 'not contains'."
    for word in _QUOTED_CONSTANT.findall(expression):
        if _has(value, spelt_by(word)) and not _has(value, word):
            return f"it compares with the text {show(word)}, but the value has {spelt_by(word)!r}. Drop the quotes."
    sentences = [item for item in as_list(value) if isinstance(item, str) and " " in item]
    for sentence in sentences if _NOT_IN_VALUE.search(expression) else []:
        if evaluate(expression, sentence) is False:
            return f"it compares whole items, but is false of {show(sentence)}. Use 'not contains'."
    misplaced = lookups.doubt_about(value, partial(evaluate, expression))
    other = _with_other_type(value)
    if misplaced or other == value or _MINDS_THE_TYPE.search(expression):
        return misplaced
    if evaluate(expression, other) is False:
        return f"it holds for {show(value)} but not for {show(other)}. To mind the type, use isinstance() as well."
    return None


def _has(value: Any, wanted: Any) -> bool:
    return any(type(part) is type(wanted) and part == wanted for part in parts_of(value))


def refuse_slips(expression: str) -> None:
    bare = QUOTED.sub('""', expression)
    if _LONE_TEXT.search(bare):
        raise UsageError(f"In {show(expression)}, a text beside 'and' or 'or' is always true. Write out each test.")
    if _UNEQUAL_TO_EITHER.fullmatch(bare):
        raise UsageError(f"{show(expression)} holds for any value. Write 'and' in place of 'or'.")
    if _IN_ONE_TEXT.search(bare):
        raise UsageError(f"In {show(expression)}, one text in parentheses is no tuple. Write it in square brackets.")
    if _IS_A_LITERAL.search(bare):
        raise UsageError(f"In {show(expression)}, 'is' asks for the very same object. Write == or != in its place.")


def _with_other_type(value: Any) -> Any:
    """An id that a suite has taken out of a text is text, while the server's is a number, or the other way round."""
    if isinstance(value, list):
        return [_with_other_type(item) for item in value]
    if isinstance(value, str) and value.isascii() and value.isdigit():
        return as_number(value)
    return str(value) if is_number(value) else value
