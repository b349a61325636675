"""Finds any of many strings in a text, in time that doesn't grow with their number."""

import bisect
import re
from collections.abc import Iterator

Span = tuple[int, int]

HEAD = 4
# Up to this many, one pass in C for each needle beats one pass in Python for all.
_FEW = 150


class Needles:
    """A set of strings that is cheap to add to, which a regular expression or an automaton is not."""

    def __init__(self) -> None:
        self.longest = 0
        self._all: set[str] = set()
        self._tiny: set[str] = set()
        self._lengths: dict[str, set[int]] = {}  # by the needle's first characters
        self._forwards = _Beginnings()
        self._backwards = _Beginnings()

    def add(self, needle: str) -> None:
        if not needle or needle in self._all:
            return
        self._all.add(needle)
        self.longest = max(self.longest, len(needle))
        if len(needle) < HEAD:
            self._tiny.add(needle)
        else:
            self._lengths.setdefault(needle[:HEAD], set()).add(len(needle))
            self._forwards.add(needle)
            self._backwards.add(needle[::-1])

    def find(self, text: str) -> Iterator[Span]:
        """Every occurrence, overlapping ones too, in no order."""
        few = len(self._all) <= _FEW
        for needle in [needle for needle in (self._all if few else self._tiny) if needle in text]:
            start = -1
            while (start := text.find(needle, start + 1)) >= 0:
                yield start, start + len(needle)
        if not few:
            lengths = self._lengths
            for start in [at for at in range(len(text) - HEAD + 1) if text[at : at + HEAD] in lengths]:
                for length in lengths[text[start : start + HEAD]]:
                    if start + length <= len(text) and text[start : start + length] in self._all:
                        yield start, start + length

    def find_cut(self, text: str) -> Iterator[Span]:
        """The beginning of a needle right before `...`, and the end of one right after, as Robot's cuts leave them."""
        if "..." not in text or not self._lengths:
            return
        # The search from each mark stops at the next one, which keeps a text full of dots linear.
        marks = [found.span() for found in re.finditer(r"\.{3,}+", text)]
        for number, (start, end) in enumerate(marks):
            low = max(marks[number - 1][1] if number else 0, start - self.longest)
            high = min(marks[number + 1][0] if number + 1 < len(marks) else len(text), end + self.longest)
            if length := self._forwards.longest_at_end_of(text[low:start]):
                yield start - length, start
            if length := self._backwards.longest_at_end_of(text[end:high][::-1]):
                yield end, end + length


class _Beginnings:
    """Needles by their first characters. Each group is sorted only when it is searched."""

    def __init__(self) -> None:
        self._sorted: dict[str, list[str]] = {}
        self._new: dict[str, list[str]] = {}

    def add(self, needle: str) -> None:
        self._new.setdefault(needle[:HEAD], []).append(needle)

    def longest_at_end_of(self, text: str) -> int:
        """The length of the longest end of `text` that some needle begins with, or 0."""
        for start in range(len(text) - HEAD + 1):
            if (head := text[start : start + HEAD]) in self._new:
                group, new, tail = self._sorted.setdefault(head, []), self._new[head], text[start:]
                while new:
                    bisect.insort(group, new.pop())
                index = bisect.bisect_left(group, tail)
                if index < len(group) and group[index].startswith(tail):
                    return len(tail)
        return 0
