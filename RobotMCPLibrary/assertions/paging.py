"""Gathers the items from all pages of a tool that pages its own results."""

from collections.abc import Callable
from typing import Any

from ..client.results import PagesResult, Result
from ..errors import Failure
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from . import further_pages
from .matching import Location
from .paths import select
from .results import Source, data_of, with_envelope
from .time_limit import TimeLimit

_CURSOR_KEYS = ("nextCursor", "next_cursor")


def collect(
    fetch: Callable[[Any], Result], path: str, next_path: str | None, seconds: float, source: Source | None = None
) -> PagesResult:
    """`fetch` takes a cursor, or None for the first page. It must refuse to go on for ever."""
    pages: list[Result] = []
    items: list[Any] = []
    cursor = None
    while True:
        page = fetch(cursor)
        pages.append(page)
        limit = TimeLimit(seconds)
        where = f"page {len(pages)} of {page.origin}"
        data = data_of(page, source)
        # Beside items, a status may be the one that they were picked by.
        trouble = further_pages.sign_of_error(data, by_status=not _has_items(data, path, limit))
        # A tool that lists errors has its items under such a name.
        if trouble and not path.startswith(trouble):
            raise Failure(f"{trouble} says that {where} failed, so its items may be missing: {quote(data)}")
        # Protobuf leaves out an empty list.
        is_empty_last_page = len(pages) > 1 and data == {}
        if not is_empty_last_page:
            items += _items_of(data, path, where, limit)
        about = with_envelope(data, page)
        candidates = _at_cursor_path(data, next_path, limit) or _at_cursor_path(about, next_path, limit)
        given = [(place, one) for place, one in candidates if one not in (None, "")]
        cursors = [one for place, one in given if not further_pages.is_last(about, place)]
        cursor = cursors[0] if cursors else None
        if cursor is None:
            break

    if len(pages) > 1:
        sign = further_pages.flag_of_more(about)
    else:
        # With no cursor yet, this may be the only page, or we may be looking in the wrong place.
        has_usual_field = next_path is None and bool(candidates)
        sign = further_pages.sign_of_more(about, guess=not has_usual_field)
    # Any other path may leave items out on purpose.
    if not sign and select(data, path, limit).is_single:
        sign = further_pages.total_above(about, len(items))
    if page.data is None:
        sign = sign or further_pages.sign_in_words(page.text)
    if sign:
        raise Failure(
            f"There is no cursor at {quote(next_path or '$.nextCursor')}, but {sign} suggests that more follows "
            f"{where}. Give the cursor's path as next_path=."
        )
    if not items and select(data, path, limit).picks:
        raise Failure(f"The path {quote(path)} matches nothing in the result of {page.origin}: {quote(data)}")
    return PagesResult(items, pages)


def _has_items(data: Any, path: str, limit: TimeLimit) -> bool:
    return any(value not in (None, []) for value in select(data, path, limit).values)


def _items_of(data: Any, path: str, where: str, limit: TimeLimit) -> list[Any]:
    selection = select(data, path, limit)
    if selection.is_single:
        # Go writes an empty list as null.
        if selection.values == [None]:
            return []
        if not selection.values or not isinstance(selection.value, list):
            raise Failure(f"There is no list at {quote(path)} on {where}: {quote(data)}")
        return selection.value
    # A `..` finds nothing on an empty page, which is no loss.
    gap = selection.gap if selection.values or not selection.picks else ""
    if gap or selection.doubt:
        raise Failure(f"The path {quote(path)} would leave out items on {where}. {gap or selection.doubt}")
    return selection.values


def _at_cursor_path(data: Any, path: str | None, limit: TimeLimit) -> list[tuple[Location, Any]]:
    if path is not None:
        selection = select(data, path, limit)
        return list(zip(selection.places, selection.values, strict=True))
    holders: dict[Location, Json] = {(): as_dict(data), ("_meta",): as_dict(as_dict(data).get("_meta"))}
    return [((*place, key), holder[key]) for place, holder in holders.items() for key in _CURSOR_KEYS if key in holder]
