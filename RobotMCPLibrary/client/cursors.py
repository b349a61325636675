"""Keeps paging from going round in circles, or on for ever."""

from typing import TypeVar

from ..errors import Failure, OverLimit
from ..masking.secrets import quote

T = TypeVar("T")

MAX_PAGES = 10_000


class Cursors:
    """The cursors that one reading of a list has followed."""

    def __init__(self, subject: str, what: str) -> None:
        self._subject = subject
        self._what = what
        self._seen: set[str] = set()

    def follow(self, cursor: T) -> T:
        if repr(cursor) in self._seen:
            raise Failure(
                f"{self._subject} repeats the cursor '{quote(cursor)}' in {self._what}, so it would never end."
            )
        self._seen.add(repr(cursor))
        if len(self._seen) >= MAX_PAGES:
            raise OverLimit(f"{self._subject} has more than our limit of {MAX_PAGES:,} pages in {self._what}.")
        return cursor
