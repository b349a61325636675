"""The tail of what a server writes beside the protocol."""

import asyncio
import codecs
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ..masking import secrets
from ..runtime.event import Event
from . import scopes, transcript

T = TypeVar("T")

KEPT_CHARACTERS = 2**20
_QUOTED_LINES = 10


@dataclass(slots=True)
class _Piece:
    scope: scopes.Scope
    end: int  # how much had been written, this included
    text: str


class Stderr:
    def __init__(self) -> None:
        self.label = ""
        self.written = 0
        self.quote_from = 0
        self.changed = asyncio.Event()
        self._pieces: deque[_Piece] = deque()
        self._consumed = 0
        self._open_line = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def feed(self, data: bytes) -> None:
        text = self._decoder.decode(data).replace("\r\n", "\n")
        self.written += len(text)
        self._pieces.append(_Piece(scopes.current(), self.written, text))
        while self._pieces[0].end < self.written - KEPT_CHARACTERS:
            self._pieces.popleft()
        self.changed.set()
        # Whole lines only, so that no secret is logged in halves.
        lines, _, self._open_line = (self._open_line + text).rpartition("\n")
        self._record(lines)
        if len(self._open_line) > KEPT_CHARACTERS:
            self.end_line()

    def end_line(self) -> None:
        self._record(self._open_line)
        self._open_line = ""

    def _record(self, text: str) -> None:
        if text:
            transcript.record(Event("stderr", self.label, transcript.CLIENT, "stderr", text, len(text)))

    async def until(self, find: Callable[[], T | None], check: Callable[[], None]) -> T:
        """Try `find` at each change, for as long as `check` doesn't raise."""
        while (found := find()) is None:
            check()
            self.changed.clear()
            await self.changed.wait()
        return found

    def text(self) -> str:
        """All but what was written during tests and suites that have ended."""
        return "".join(piece.text for piece in self._pieces if piece.scope in scopes.stack)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Search what this test has seen and no earlier match has passed."""
        scope = scopes.current()
        start = max([self._consumed, *(piece.end for piece in self._pieces if piece.scope is not scope)])
        text = self._since(start)
        match = pattern.search(text)
        if match:
            self._consumed = self.written - len(text) + match.end()
        return match

    def last_lines(self, since: int = 0) -> str:
        """For a failure message."""
        text = secrets.mask(self._since(max(since, self.quote_from, self.written - 2**16)))
        lines = [line for line in text.splitlines() if line.strip()][-_QUOTED_LINES:]
        return "\n  ".join(["Last stderr:", *(secrets.quote(line, 300) for line in lines)]) if lines else ""

    def _since(self, start: int) -> str:
        texts = []
        for piece in reversed(self._pieces):
            if piece.end <= start:
                break
            texts.append(piece.text[start - piece.end :])
        return "".join(reversed(texts))
