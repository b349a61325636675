"""Recognises a result that is only one page of a longer list, by the fields that paged APIs commonly have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..values.json_values import as_dict, as_list
from .matching import Location, as_number, is_nested, show_path, spelt_by

# Each is held to a key in lower case, with only its letters left.
_FLAG = re.compile(r"has(more|next)\w*|more(results|items|pages)?(available)?|(is)?truncated|incompleteresults")
_LAST_FLAG = re.compile(r"is(last|final)(page)?|lastpage")
_POINTER = re.compile(
    r"(odata)?next(page|continuation|records)?(cursor|token|offset|marker|url|uri|link|href|key)|nextpage(number)?"
    r"|continuation(token)?|endcursor|lastevaluatedkey"
)
_POSSIBLE_POINTER = re.compile(r"next|after|continue|marker|scrollid|\w*cursor|pag(e|ing|ination)token")
_END_FLAG = re.compile(r"has(more|next)(pages?|items|results|records|rows|data)?")
_PAGING_PARENT = re.compile(r"links|paging|pagination|pageinfo|cursors")
_ABOUT_THE_PAGE = re.compile(rf"{_PAGING_PARENT.pattern}|(response)?meta(data)?|page")
_PAGE_COUNT = re.compile(r"(total|num|numberof)pages|(nb)?pages|pagecount|lastpage")
_ITEM_COUNT = re.compile(r"total(count|items|results|records|elements|entries|hits|rows)")
_PAGE_POSITION = re.compile(r"(current)?page(number|size)?|perpage|limit|offset|skip|startat")
_MORE_IN_WORDS = re.compile(
    r"(?i)(?<!no )\b(next[ _]?(cursor|page)(?!\W{1,4}(none|null))|more (results|items|pages|rows)|page \d+ of"
    r"|(content|output|results?|response|list) (is |was |has been )?truncated|(?<=[\[(<.…])\ ?truncated"
    r"|has[ _]?more\W{1,4}true|and \d+ more|showing (?P<shown>\d+) of (?!(?P=shown)\b)\d+)"
)
_ERROR = re.compile(r"(is|has)?err(ors?)?(message|msg|code|description)?|exception|fault")
_STATUS = re.compile(r"(http)?status(code)?|code|result|state")
_BAD_STATUS = re.compile(
    r"(?i)^[45]\d\d$|err|fail|limit|denied|invalid|unauth|forbid|time_?out|unavail|exhaust|throttl"
)


@dataclass
class _Field:
    place: Location
    name: str
    value: Any


def sign_of_more(page: Any, *, guess: bool = False) -> str | None:
    """Returns the path of a field which shows that there are other pages than this one.

    A field such as `next` may have nothing to do with paging. It counts beside a list, and with `guess` anywhere.
    """
    fields = list(_fields(page, ()))
    flag = flag_of_more(page)
    if flag:
        return flag
    ended = _ended_places(fields)
    # The longest list is taken for the one that is paged.
    items = max((len(field.value) for field in fields if isinstance(field.value, list)), default=0)
    has_position = any(_PAGE_POSITION.fullmatch(field.name) for field in fields)
    # Beside a field for the next cursor, a plain `cursor` is the one that was asked with.
    has_list = any(isinstance(field.value, list) for field in fields)
    may_have_cursor = has_list and not any(_POINTER.fullmatch(field.name) for field in fields)
    for field in fields:
        if _is_within(field.place, ended):
            continue
        count = as_number(field.value) or 0
        # An order has a `total` too.
        is_among_paging_fields = has_position or _owner(field) != field.place[:-1]
        counts_items = _ITEM_COUNT.fullmatch(field.name) or (
            field.name in ("total", "count") and is_among_paging_fields
        )
        has_more_items = counts_items and count > items
        # A document has a `page_count` too.
        is_about_paging = guess or is_among_paging_fields or field.name == "totalpages"
        has_more_pages = _PAGE_COUNT.fullmatch(field.name) and is_about_paging and count > 1
        may_be_cursor = may_have_cursor and not is_nested(field.value)
        if has_more_items or has_more_pages or _points_on(field, guess or may_be_cursor):
            return show_path(field.place)
    return None


def sign_in_words(text: str) -> str | None:
    """Returns the words, in quotes, with which a text beside the JSON tells of a further page."""
    found = _MORE_IN_WORDS.search(text)
    return f"'{found[0]}'" if found else None


def total_above(page: Any, collected: int) -> str | None:
    """Returns the path of a count of all items that is greater than the number collected."""
    for field in _fields(page, ()):
        is_total = field.name == "total" or _ITEM_COUNT.fullmatch(field.name)
        if is_total and not _owner(field) and type(field.value) is int and field.value > collected:
            return show_path(field.place)
    return None


def sign_of_error(page: Any, *, by_status: bool = True) -> str | None:
    """Returns the path of a field with which a page reports a failure, though the call did not."""
    for field in _fields(page, ()):
        has_error = _ERROR.fullmatch(field.name) and spelt_by(field.value)
        denies_success = field.name in ("ok", "success") and field.value is False
        has_bad_status = (
            _STATUS.fullmatch(field.name) and not is_nested(field.value) and _BAD_STATUS.search(str(field.value))
        )
        # Further in, it is more likely to echo what was asked for.
        if not _owner(field) and (has_error or denies_success or (by_status and has_bad_status)):
            return show_path(field.place)
    return None


def is_last(page: Any, cursor_place: Location) -> bool:
    """Tells whether a flag such as `hasNextPage` says that the cursor at this place leads nowhere."""
    return not flag_of_more(page) and _is_within(cursor_place, _ended_places(list(_fields(page, ()))))


def _ended_places(fields: list[_Field]) -> list[Location]:
    return [_owner(field) for field in fields if _says_last(field)]


def _owner(field: _Field) -> Location:
    """Returns the place of the object that a field speaks of: `a.pageInfo.hasMore` is about `a`, and not about `b`."""
    place = field.place[:-1]
    while place and _ABOUT_THE_PAGE.fullmatch(_plain(str(place[-1]))):
        place = place[:-1]
    return place


def _is_within(place: Location, owners: list[Location]) -> bool:
    return any(place[: len(owner)] == owner for owner in owners)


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
    if _END_FLAG.fullmatch(field.name):
        return spelt_by(field.value) is False
    return field.value is True and _LAST_FLAG.fullmatch(field.name) is not None


def _points_on(field: _Field, guess: bool) -> bool:
    if not field.value:
        return False
    if _POINTER.fullmatch(field.name):
        return True
    if field.name == "continue" and field.place[:1] == ("metadata",):
        return True
    if field.name == "offset":
        return isinstance(field.value, str) and field.value[0].isalpha()
    if field.name == "links":
        return any(as_dict(link).get("rel") == "next" for link in as_list(field.value))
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
