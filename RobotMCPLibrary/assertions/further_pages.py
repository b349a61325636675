"""Recognises a result that is only one page of a longer list, by the fields that paged APIs commonly have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .matching import Location, as_number, show_path, spelt_by

# Each is held to a key in lower case, with only its letters left.
_FLAG = re.compile(r"has(more|next)\w*|more(results|items|pages)?(available)?|(is)?truncated")
_LAST_FLAG = re.compile(r"is(last|final)(page)?|lastpage")
_POINTER = re.compile(
    r"(odata)?next(page|continuation|records)?(cursor|token|offset|marker|url|uri|link|href|key)|nextpage(number)?"
    r"|continuation(token)?|endcursor|lastevaluatedkey"
)
_POSSIBLE_POINTER = re.compile(r"next|after|marker|scrollid|\w*cursor|pag(e|ing|ination)token")
_PAGING_PARENT = re.compile(r"links|paging|pagination|pageinfo|cursors")
_PAGE_COUNT = re.compile(r"(total|num|numberof)pages|pagecount|lastpage")
_ITEM_COUNT = re.compile(r"total(count|items|results|records|elements|entries|hits|rows)")
_PAGE_POSITION = re.compile(r"(current)?page(number|size)?|perpage|limit|offset|skip|startat")


@dataclass
class _Field:
    place: Location
    name: str
    value: Any


def sign_of_more(page: Any, *, guess: bool = False) -> str | None:
    """Returns the path of a field which shows that there are other pages than this one.

    With `guess`, a field such as `next` counts too, though it may have nothing to do with paging.
    """
    fields = list(_fields(page, ()))
    flag = flag_of_more(page)
    if flag or any(_says_last(field) for field in fields):
        return flag
    # The longest list is taken for the one that is paged.
    items = max((len(field.value) for field in fields if isinstance(field.value, list)), default=0)
    has_position = any(_PAGE_POSITION.fullmatch(field.name) for field in fields)
    for field in fields:
        count = as_number(field.value) or 0
        counts_items = _ITEM_COUNT.fullmatch(field.name) or (field.name == "total" and has_position)
        has_more_items = counts_items and count > items
        has_more_pages = _PAGE_COUNT.fullmatch(field.name) and count > 1
        if has_more_items or has_more_pages or _points_on(field, guess):
            return show_path(field.place)
    return None


def flag_of_more(page: Any) -> str | None:
    """Returns the path of a field such as `hasMore` that says in so many words that there is more."""
    for field in _fields(page, ()):
        says_more = _FLAG.fullmatch(field.name) and spelt_by(field.value) in (True, "yes")
        says_not_last = _LAST_FLAG.fullmatch(field.name) and field.value is False
        if says_more or says_not_last:
            return show_path(field.place)
    return None


def _says_last(field: _Field) -> bool:
    # A last page may still have a cursor, as GraphQL's `endCursor` is.
    if field.name.startswith("has") and _FLAG.fullmatch(field.name):
        return field.value is False
    return field.value is True and _LAST_FLAG.fullmatch(field.name) is not None


def _points_on(field: _Field, guess: bool) -> bool:
    if not field.value:
        return False
    if _POINTER.fullmatch(field.name):
        return True
    if field.name == "next":
        is_link = str(field.value).startswith(("http", "/"))
        if is_link or any(_PAGING_PARENT.fullmatch(_plain(str(key))) for key in field.place):
            return True
    looks_back = field.name.startswith(("prev", "start", "before"))
    return guess and not looks_back and _POSSIBLE_POINTER.fullmatch(field.name) is not None


def _fields(value: Any, place: Location) -> Iterator[_Field]:
    """Yields the fields outside lists. Those inside describe an item, and not the page."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield _Field((*place, key), _plain(key), item)
            yield from _fields(item, (*place, key))


def _plain(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())
