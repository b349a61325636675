"""Notices an expression that is meant of a tool's rows, but would be applied to the object around them."""

import re

from ..client.results import PagesResult, Result, ToolResult
from ..masking.secrets import quote
from ..values.json_values import as_dict
from .matching import show_path

ABOUT_ONE_ROW = (
    "A list that comes as one block for each row can't be told from an object if it has one row. "
    "To count such rows, use: Length Should Be    ${result.content}"
)
_WHOLE = ("$", "$[*]", "$.*")
_COUNTS_THE_VALUE = re.compile(r"\blen\((value|matches)\)")
_KNOWS_IT_IS_AN_OBJECT = re.compile(r"""\bvalue(\.(keys|values|items|get)\(|\[["'])|\bstr\(value\)""")


def doubt_about(result: Result, data: object, path: str, expression: str) -> str | None:
    """Returns a sentence if the path gives the whole of an object, and the expression may take it for a list."""
    if path.strip() not in _WHOLE or not isinstance(data, dict) or _KNOWS_IT_IS_AN_OBJECT.search(expression):
        return None
    key = _wrapped_key(result)
    if key is not None and key in data and key not in expression:
        return f"It is an object around {quote(show_path((key,)))}. Give that path, or write value.keys() for its keys."
    if _COUNTS_THE_VALUE.search(expression) and may_be_one_row(result):
        return f"It would count the fields of one object. {ABOUT_ONE_ROW}"
    return None


def may_be_one_row(result: Result) -> bool:
    return isinstance(result, ToolResult) and not result.is_structured and isinstance(result.data, dict)


def _wrapped_key(result: Result) -> str | None:
    """SDKs put an object of one key around a list or a text. So does a listing, and an API may add a count."""
    if isinstance(result, PagesResult):
        return "items"
    fields = as_dict(result.data)
    lists = [key for key, value in fields.items() if isinstance(value, list)]
    if len(fields) == 1 and all(isinstance(value, str) for value in fields.values()):
        return next(iter(fields))
    return lists[0] if len(lists) == 1 else None
