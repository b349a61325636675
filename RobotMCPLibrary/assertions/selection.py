"""What a JSONPath found, and what it passed over."""

import re
from dataclasses import dataclass, field
from typing import Any

from .matching import Location

_COUNTING = re.compile(r"\.(length|size|count|len)(\(\))?$|^(length|len|count)\(")


def advice_on_counting(path: str) -> str:
    """Returns a sentence, after a space, if a path that failed seems meant to count a list's items."""
    if _COUNTING.search(path):
        return " To count items, give the path of the list, and then: validate    len(value) == 2"
    return ""


@dataclass
class Selection:
    path: str
    # A path of names and indexes alone gives one value. Any other gives the list of its matches.
    is_single: bool
    values: list[Any] = field(default_factory=list)
    places: list[Location] = field(default_factory=list)
    # The path leaves items out, as a filter or a `..` does, so its writer may expect just one match.
    picks: bool = False
    # This sentence names a place where a step found nothing, such as a row without the field.
    gap: str = ""
    # At that place more is missing than the path's last step.
    lacks_parent: bool = False
    # This sentence says why a filter or a name may have missed what it was meant to find.
    doubt: str = ""
    # This is the doubt, if it is about a key that differs from the path's only in style.
    near_miss: str = ""
    # These are the path from its first `..` on, and the places and values at which that part starts.
    descent: str = ""
    descends_from: list[tuple[Location, Any]] = field(default_factory=list)

    @property
    def value(self) -> Any:
        return self.values[0] if self.is_single else self.values

    @property
    def is_of_empty_list(self) -> bool:
        """Tells whether nothing matched only because a list that is there has no items."""
        return not self.values and not self.gap and not self.picks
