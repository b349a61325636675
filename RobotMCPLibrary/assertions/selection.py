"""What a JSONPath found, and what it passed over."""

from dataclasses import dataclass, field
from typing import Any

from .matching import Location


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

    @property
    def value(self) -> Any:
        return self.values[0] if self.is_single else self.values

    @property
    def is_of_empty_list(self) -> bool:
        """Tells whether nothing matched only because a list that is there has no items."""
        return not self.values and not self.gap and not self.picks
