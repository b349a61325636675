"""Pairs the items of two lists, so that one which was put in doesn't make all that follow it differ."""

import itertools
from collections.abc import Hashable, Iterator, Sequence

Pair = tuple[int | None, int | None]


def pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Pair]:
    """Yields an index of each list, or None for an item that has no counterpart. Every index comes once.

    It takes linear time, where `difflib` may take the square. So it may report more changes than the fewest possible.
    """
    common_end = 0
    while common_end < min(len(old), len(new)) and old[-1 - common_end] == new[-1 - common_end]:
        common_end += 1
    old_rest = range(len(old) - common_end)
    new_rest = range(len(new) - common_end)
    while old_rest or new_rest:
        old_count, new_count = _until_next_match(old, old_rest, new, new_rest)
        if old_count == new_count == 0:
            old_count = new_count = 1
        yield from itertools.zip_longest(old_rest[:old_count], new_rest[:new_count])
        old_rest = old_rest[old_count:]
        new_rest = new_rest[new_count:]
    yield from zip(range(len(old) - common_end, len(old)), range(len(new) - common_end, len(new)), strict=True)


def _until_next_match(
    old: Sequence[Hashable], old_rest: range, new: Sequence[Hashable], new_rest: range
) -> tuple[int, int]:
    """Returns how many items of each list come before the nearest two that are equal."""
    seen_old: dict[Hashable, int] = {}
    seen_new: dict[Hashable, int] = {}
    for distance, (old_index, new_index) in enumerate(itertools.zip_longest(old_rest, new_rest)):
        if old_index is not None and new_index is not None and old[old_index] == new[new_index]:
            return distance, distance
        if old_index is not None:
            if old[old_index] in seen_new:
                return distance, seen_new[old[old_index]]
            seen_old.setdefault(old[old_index], distance)
        if new_index is not None:
            if new[new_index] in seen_old:
                return seen_old[new[new_index]], distance
            seen_new.setdefault(new[new_index], distance)
    return len(old_rest), len(new_rest)
