"""Follows a path through the rest of a result's data, for an assertion that something isn't there."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from ..client.results import Result
from ..values.json_values import as_dict
from . import content, inner_data
from .matching import Location, show_path
from .paths import select
from .selection import Selection
from .time_limit import TimeLimit

_INTO_COLLECTED_ITEMS = re.compile(r"""\s*(\$\.?)?(\[["'])?items\b""")
_SIGN_OF_DATA = re.compile(r"[:=\[\n*`<]")

_Read = Callable[[str, TimeLimit], list[Any]]
# The text says where the path was followed, as the end of a sentence: "in its JSON text".
Look = tuple[str, Selection]


def in_other_data(result: Result, selection: Selection, limit: TimeLimit) -> Iterator[Look]:
    """Follows the path, which gave `selection` in the result's own data, in that of each block and each page."""
    yield from in_texts_below(selection, limit)
    for where, data in _documents(result, selection.path, limit, inner_data.values_in):
        yield from _looks(where, data, selection.path, limit, inner_data.values_in)


def at_any_start(result: Result, selection: Selection, limit: TimeLimit) -> Iterator[Look]:
    """As `in_other_data`, but `$` may also be a row or what a wrapper holds, and text may write `name: value`."""
    path = selection.path
    read = functools.partial(inner_data.values_and_fields_in, path=path)
    yield from in_texts_below(selection, limit, read)
    yield from _at_inner_starts("in its data", result.data, path, limit)
    for where, data in _documents(result, path, limit, read):
        yield from _looks(where, data, path, limit, read)
        yield from _at_inner_starts(where, data, path, limit)


def _at_inner_starts(where: str, data: Any, path: str, limit: TimeLimit) -> Iterator[Look]:
    if not path.startswith("$.."):
        for place, start in _starts(data, (), path, limit):
            yield f"within {show_path(place)} {where}", select(start, path, limit)


def in_texts_below(selection: Selection, limit: TimeLimit, read: _Read = inner_data.values_in) -> Iterator[Look]:
    """Goes on with a `..` into the data that the texts below it hold."""
    for start, value in selection.descends_from:
        for place, text in _texts(value, start):
            limit.check("The search for JSON inside text")
            for data in read(text, limit):
                yield from _looks(f"in the text at {show_path(place)}", data, selection.descent, limit, read)


def _looks(where: str, data: Any, path: str, limit: TimeLimit, read: _Read) -> Iterator[Look]:
    selection = select(data, path, limit)
    yield where, selection
    yield from in_texts_below(selection, limit, read)


def _documents(result: Result, path: str, limit: TimeLimit, read: _Read) -> Iterator[tuple[str, Any]]:
    for number, answer in enumerate(result.received, 1):
        is_page = answer is not result
        if is_page and _INTO_COLLECTED_ITEMS.match(path):
            # The pages may have `items` too, from which the tester has picked some on purpose.
            return
        page = f" on page {number}" if is_page else ""
        if is_page:
            yield f"in its data{page}", answer.data
        meta = as_dict(answer.raw).get("_meta")
        if meta and path.startswith("$.."):
            yield f"in its _meta{page}", meta
        for where, text in _texts_of(answer):
            for data in read(text, limit):
                # A path that starts with `..` has been through what the data only wraps.
                is_wrapped = path.startswith("$..") and answer.data == {"result": data}
                if data != answer.data and not is_wrapped:
                    yield where + page, data


def _texts_of(answer: Result) -> Iterator[tuple[str, str]]:
    for block in answer.content:
        embedded = as_dict(block.get("resource")).get("text")
        if block.get("type") == "text":
            yield "in its JSON text", str(block.get("text", ""))
        elif embedded is not None:
            yield "in an embedded resource", str(embedded)
    for kind, text in content.binary_texts(answer):
        if kind == "resource":
            yield "in a blob", text


def _starts(data: Any, place: Location, path: str, limit: TimeLimit) -> Iterator[tuple[Location, Any]]:
    """Yields what a tester may take for the whole: a row, or a value of a wrapper such as {"result": ...}."""
    inside: list[tuple[Location, Any]] = []
    if isinstance(data, str):
        inside = [(place, value) for value in inner_data.values_and_fields_in(data, limit, path)]
    elif isinstance(data, list):
        inside = [((*place, index), row) for index, row in enumerate(data)]
    elif isinstance(data, dict):
        inside = [((*place, key), value) for key, value in data.items()]
    for inner_place, value in inside:
        is_row = isinstance(data, list) and isinstance(value, dict)
        # A filter at the start picks among the rows, and not among the fields of one.
        if isinstance(value, dict | list) and not (is_row and path.startswith("$[?")):
            yield inner_place, value
        # A row is no wrapper, even if it has just one field.
        if not is_row:
            yield from _starts(value, inner_place, path, limit)


def _texts(value: Any, place: Location) -> Iterator[tuple[Location, str]]:
    if isinstance(value, str):
        if _SIGN_OF_DATA.search(value):
            yield place, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(child, (*place, key))
