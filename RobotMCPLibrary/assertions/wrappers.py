"""Notices a path or an expression that is meant of a tool's rows, but would be applied to an object."""

import re
from typing import Any

from ..client.results import PagesResult, Result, ToolResult
from ..errors import Failure
from ..masking.secrets import quote
from ..values.json_values import as_dict
from .matching import show_path

_ABOUT_ONE_ROW = "A list that comes as one block for each row can't be told from an object if it has one row."
_THROUGH_A_LIST = re.compile(r"\s*\$\.?\[\s*[*?:\d-]")
_WHOLE = ("$", "$[*]", "$.*")
_COUNTS_THE_VALUE = re.compile(r"\blen\((value|matches)\)")
_KNOWS_IT_IS_AN_OBJECT = re.compile(r"""\bvalue(\.(keys|values|items|get)\(|\[["'])|\bstr\(value\)""")


def unwrapped(data: Any) -> Any:
    """SDKs put this key around a value that is no object."""
    return data["result"] if list(as_dict(data)) == ["result"] else data


def doubt_about(result: Result, data: object, path: str, expression: str) -> str | None:
    """Returns a sentence if the path gives the whole of an object, and the expression may take it for a list."""
    if path.strip() not in _WHOLE or not isinstance(data, dict) or _KNOWS_IT_IS_AN_OBJECT.search(expression):
        return None
    key = _wrapped_key(result)
    if key is not None and key in data and key not in expression:
        return f"It is an object around {quote(show_path((key,)))}. Give that path, or write value.keys() for its keys."
    if _COUNTS_THE_VALUE.search(expression) and _may_be_one_row(result):
        return (
            f"It would count an object's fields. {_ABOUT_ONE_ROW} Count with: Length Should Be    ${{result.content}}"
        )
    return None


def refuse_one_row(result: Result, path: str) -> None:
    """On an object, a path for a list goes through its fields, and may find those of an object inside it."""
    is_for_a_list = _may_be_one_row(result) and _THROUGH_A_LIST.match(path)
    if is_for_a_list and not result.data.keys().isdisjoint(re.findall(r"[\w-]+", path)):
        raise Failure(
            f"{quote(path)} of {result.origin} gets no verdict: it is for a list, and the result is one object. "
            f"{_ABOUT_ONE_ROW} For that row, start the path at $. For any number of rows, have the tool declare its "
            f"output. It is {quote(result.data)}"
        )


def _may_be_one_row(result: Result) -> bool:
    return isinstance(result, ToolResult) and not result.is_structured and isinstance(result.data, dict)


def _wrapped_key(result: Result) -> str | None:
    """SDKs put an object of one key around a list or a text. So does a listing, and an API may add a count."""
    if isinstance(result, PagesResult):
        return "items"
    fields = as_dict(result.data)
    lists = [key for key, value in fields.items() if isinstance(value, list)]
    has_one_text = len(fields) == 1 and all(isinstance(value, str) for value in fields.values())
    if has_one_text or list(fields) == ["result"]:
        return next(iter(fields))
    return lists[0] if len(lists) == 1 else None
