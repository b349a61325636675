"""Finds the pieces of a long key that a logger has wrapped over several lines, or cut."""

import re
from collections.abc import Iterable, Iterator

from .ordinary import is_ordinary
from .search import HEAD, Span

_LONG_KEY = r"[\w+/=.~!$%*#@^-]{16,4000}"
_CHUNK = 8
_SHORTEST_PIECE = 2 * _CHUNK  # Such a piece covers a whole chunk, wherever it starts.
_MOST_KEYS_OF_A_CHUNK = 4  # Tokens of one issuer share their beginning.
_LONGEST_LINE = 400
_NEXT_LINE = r"(?:\n|\\+n)[ \t│|]*+"


class Pieces:
    """Each key is split into chunks. Where a text shows a chunk, the text around it is compared with the key."""

    def __init__(self) -> None:
        self.chunks: dict[str, list[tuple[str, int]]] = {}
        """The keys that hold each chunk, and where they do."""

    def add(self, key: str) -> list[str]:
        """Returns the chunks that texts must be searched for. A short or ordinary value has none."""
        if not re.fullmatch(_LONG_KEY, key) or is_ordinary(key):
            return []
        added = []
        for offset in range(0, len(key) - _CHUNK + 1, _CHUNK):
            chunk = key[offset : offset + _CHUNK]
            owners = self.chunks.setdefault(chunk, [])
            owners.append((key, offset))
            del owners[:-_MOST_KEYS_OF_A_CHUNK]
            added.append(chunk)
        return added

    def around(self, text: str, chunks: Iterable[Span]) -> Iterator[Span]:
        """The pieces that these chunks of `text` belong to."""
        done = 0
        for chunk_start, chunk_end in sorted(chunks):
            if chunk_end <= done:
                continue
            for key, offset in self.chunks[text[chunk_start:chunk_end]]:
                before = _shared(text[max(0, chunk_start - offset) : chunk_start][::-1], key[:offset][::-1])
                after = _shared(text[chunk_start : chunk_start + len(key)], key[offset:])
                start, end = chunk_start - before, chunk_start + after
                pieces = [
                    *_on_the_line_before(text, start, key[: offset - before]),
                    (start, end),
                    *_on_the_lines_after(text, end, key[offset + after :]),
                ]
                shown = "".join(text[first:last] for first, last in pieces)
                if len(shown) >= _SHORTEST_PIECE and not is_ordinary(shown.strip("-_./")):
                    yield from pieces
                    done = max(done, end)


def _shared(one: str, other: str) -> int:
    """How many characters both texts start with."""
    if one.startswith(other):
        return len(other)
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (first, second) in pairs if first != second), len(one))


def _on_the_line_before(text: str, start: int, head: str) -> Iterator[Span]:
    """The beginning of the key, which may be too short to be found by itself."""
    if len(head) >= HEAD:
        position = text.rfind(head, max(0, start - _LONGEST_LINE), start)
        if position >= 0:
            yield position, position + len(head)


def _on_the_lines_after(text: str, end: int, rest: str) -> Iterator[Span]:
    """The same for its end. Padding and a column such as `server.py:12` may stand before a line break."""
    while rest:
        line_break = re.compile(_NEXT_LINE).search(text, end, end + _LONGEST_LINE)
        if not line_break:
            return
        start = line_break.end()
        length = _shared(text[start : start + len(rest)], rest)
        if length < min(len(rest), HEAD):
            return
        end, rest = start + length, rest[length:]
        yield start, end
