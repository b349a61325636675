"""Finds any of many strings in a text, in time that doesn't grow with their number."""

import bisect
import re
from collections.abc import Iterator

Span = tuple[int, int]

HEAD = 4
"""So many characters of a needle must be left beside a cut for it to be recognised."""

_CUT = r"\.{3,}+|…++|\*{3,}+"
_BLOCK = 4  # The size in bytes of the integers that a text is read as.
_MOST_SEARCHES = 200  # More searches of a whole text take longer than one loop over its blocks.
_CHOICES = 32  # A needle is filed under one of so many blocks from either end, however long it is.


class Needles:
    """A set of strings that is cheap to add to, which a regular expression or an automaton is not.

    A text is read as a row of four-byte integers, which Python compares with a set without a loop of ours. Wherever a
    needle of seven or more characters starts, it covers one of those blocks, so each needle is filed under four blocks,
    one for each alignment. Only the needles whose blocks turn up are searched for.
    """

    def __init__(self) -> None:
        self.longest = 0
        self._all: set[str] = set()
        self._tiny: list[str] = []
        self._by_block: dict[int, list[str]] = {}
        self._blocks: set[int] = set()
        self._forwards = _Beginnings()
        self._backwards = _Beginnings()

    def add(self, needle: str, *, also_when_cut: bool = True) -> None:
        if not needle or needle in self._all:
            return
        self._all.add(needle)
        self.longest = max(self.longest, len(needle))
        if also_when_cut and len(needle) >= HEAD:
            self._forwards.add(needle)
            self._backwards.add(needle[::-1])
        if len(needle) < 2 * _BLOCK - 1:
            self._tiny.append(needle)
            return
        for alignment in range(_BLOCK):
            # Tokens of one issuer share most of their text, so each is filed under a part that the others lack.
            blocks = _blocks(needle[alignment:])
            choices = [*reversed(blocks[-_CHOICES:]), *blocks[:_CHOICES]]
            block = min(choices, key=lambda each: len(self._by_block.get(each, ())))
            self._by_block.setdefault(block, []).append(needle)
            self._blocks.add(block)

    def find(self, text: str) -> list[Span]:
        """Every occurrence, overlapping ones too, in no order."""
        spans: list[Span] = []
        for needle in self._tiny:
            if needle in text:
                spans += _occurrences(needle, text, 0, len(text))
        present = self._blocks.intersection(_blocks(text)) if self._blocks else set()
        if len(present) > _MOST_SEARCHES:
            return spans + self._find_near(present, text)
        for needle in {needle for block in present for needle in self._by_block[block]}:
            spans += _occurrences(needle, text, 0, len(text))
        return spans

    def _find_near(self, present: set[int], text: str) -> list[Span]:
        """Searches only around each block, so that a text full of needles isn't read once for each."""
        spans: set[Span] = set()
        for index, block in enumerate(_blocks(text)):
            if block in present:
                position = index * _BLOCK
                for needle in self._by_block[block]:
                    spans.update(_occurrences(needle, text, max(0, position - len(needle)), position + len(needle)))
        return list(spans)

    def find_cut(self, text: str) -> Iterator[Span]:
        """The beginning of a needle right before `...`, `…` or `***`, and the end of one right after."""
        has_mark = "..." in text or "…" in text or "***" in text
        if not has_mark or self.longest < HEAD:
            return
        # The search from each mark stops at the next one, which keeps a text full of dots linear.
        marks = [(0, 0), *(found.span() for found in re.finditer(_CUT, text)), (len(text), len(text))]
        for previous, (start, end), following in zip(marks, marks[1:], marks[2:], strict=False):
            before = text[max(previous[1], start - self.longest) : start]
            length = self._forwards.longest_at_end_of(before)
            if length:
                yield start - length, start
            after = text[end : min(following[0], end + self.longest)]
            length = self._backwards.longest_at_end_of(after[::-1])
            if length:
                yield end, end + length


def _occurrences(needle: str, text: str, start: int, end: int) -> Iterator[Span]:
    position = text.find(needle, start, end)
    while position >= 0:
        yield position, position + len(needle)
        position = text.find(needle, position + 1, end)


def _blocks(text: str) -> memoryview:
    data = text.encode("ascii", "replace")  # This gives one byte for each character.
    return memoryview(data)[: len(data) - len(data) % _BLOCK].cast("I")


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
            head = text[start : start + HEAD]
            if head in self._new:
                group = self._sorted.setdefault(head, [])
                new = self._new[head]
                tail = text[start:]
                while new:
                    bisect.insort(group, new.pop())
                index = bisect.bisect_left(group, tail)
                if index < len(group) and group[index].startswith(tail):
                    return len(tail)
        return 0
