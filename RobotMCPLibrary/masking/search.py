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
_MOST_NEEDLES_OF_A_BLOCK = 2  # Further ones are looked up by their place, unless they are long.
_LONG = 200  # A longer needle costs too much to be compared at every place where it may be.


class Needles:
    """A set of strings that is cheap to add to, which a regular expression or an automaton is not.

    A text is read as a row of four-byte integers, which Python compares with a set without a loop of ours. Wherever a
    needle of seven or more characters starts, it covers one of those blocks, so each needle is filed under four blocks,
    one for each alignment. Only the needles whose blocks turn up are searched for.
    """

    def __init__(self) -> None:
        self.longest = 0
        self._all: set[str] = set()
        self._tiny: dict[int, set[str]] = {}  # These are filed by length.
        self._by_block: dict[int, list[str]] = {}
        self._places: dict[int, set[tuple[int, int]]] = {}
        """For a block that many needles share: how far before it each further one starts, and how long it is."""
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
            self._tiny.setdefault(len(needle), set()).add(needle)
            return
        for alignment in range(_BLOCK):
            self._file(needle, alignment)

    def _file(self, needle: str, alignment: int) -> None:
        blocks = _blocks(needle[alignment:])
        index = self._least_used(blocks)
        block = blocks[index]
        self._blocks.add(block)
        needles = self._by_block.setdefault(block, [])
        if len(needles) < _MOST_NEEDLES_OF_A_BLOCK or len(needle) > _LONG:
            needles.append(needle)
        else:
            self._places.setdefault(block, set()).add((alignment + index * _BLOCK, len(needle)))

    def _least_used(self, blocks: memoryview) -> int:
        """Tokens of one issuer share most of their text, so each is filed under a part that the others lack."""
        indexes = range(len(blocks))
        choices = [*reversed(indexes[-_CHOICES:]), *indexes[:_CHOICES]]
        for index in choices:
            if blocks[index] not in self._blocks:
                return index
        return min(choices, key=lambda index: len(self._by_block[blocks[index]]))

    def find(self, text: str) -> list[Span]:
        """Every occurrence, in no order. Of a long needle that overlaps itself, enough to cover the same text."""
        spans = self._find_tiny(text) if self._tiny else []
        present = self._blocks.intersection(_blocks(text)) if self._blocks else None
        if not present:
            return spans
        if len(present) > _MOST_SEARCHES or not self._places.keys().isdisjoint(present):
            return spans + self._find_near(present, text)
        for needle in {needle for block in present for needle in self._by_block[block]}:
            spans += _occurrences(needle, text, 0, len(text))
        return spans

    def _find_tiny(self, text: str) -> list[Span]:
        spans: list[Span] = []
        for length, needles in self._tiny.items():
            if len(needles) > _MOST_SEARCHES:
                starts = range(len(text) - length + 1)
                spans += [(start, start + length) for start in starts if text[start : start + length] in needles]
                continue
            for needle in needles:
                if needle in text:
                    spans += _occurrences(needle, text, 0, len(text))
        return spans

    def _find_near(self, present: set[int], text: str) -> list[Span]:
        """Searches only around each block, so that a text full of needles isn't read once for each."""
        positions: dict[int, list[int]] = {block: [] for block in present}
        for index, block in enumerate(_blocks(text)):
            if block in present:
                positions[block].append(index * _BLOCK)
        spans: set[Span] = set()
        for block, found_at in positions.items():
            for needle in self._by_block[block]:
                spans.update(_occurrences_near(found_at, needle, text))
            for offset, length in self._places.get(block, ()):
                for position in found_at:
                    start = position - offset
                    end = start + length
                    if start >= 0 and end <= len(text) and text[start:end] in self._all:
                        spans.add((start, end))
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
        following = text.find(needle, position + 1, end)
        if len(needle) > _LONG and position < following < position + len(needle):
            # In `abab...`, thousands overlap, and the last of them covers the rest. `rfind` can take quadratic time.
            overlapping = text[following : min(end, position + 2 * len(needle) - 1)]
            following += len(overlapping) - len(needle) - overlapping[::-1].find(needle[::-1])
        position = following


def _occurrences_near(positions: list[int], needle: str, text: str) -> Iterator[Span]:
    if len(positions) * len(needle) > len(text):
        yield from _occurrences(needle, text, 0, len(text))
        return
    for position in positions:
        yield from _occurrences(needle, text, max(0, position - len(needle)), position + len(needle))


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
