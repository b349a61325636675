"""Keeps the tail of what a program writes beside the protocol."""

import asyncio
import codecs
import io
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ..masking import secrets
from . import scopes, transcript
from .event import Event

T = TypeVar("T")

KEPT_CHARACTERS = 2**20
_QUOTED_LINES = 10
_QUOTED_FROM_LAST_CHARACTERS = 2**16


class _Find(Protocol):
    @property
    def end(self) -> int: ...


F = TypeVar("F", bound=_Find)


@dataclass(slots=True)
class _Piece:
    scope: scopes.Scope
    # This many characters had been written, these included.
    end: int
    text: str


class Stderr:
    def __init__(self, name: str = "stderr", settle_seconds: float = 0) -> None:
        """`name` is what the log and failures call the text. An unfinished line may grow for `settle_seconds`."""
        self._settle_seconds = settle_seconds
        self._written_at = time.monotonic()
        self._name = name
        self.label = ""
        self.written = 0
        self.quote_from = 0
        self.changed = asyncio.Event()
        self.on_lines: Callable[[str], None] | None = None
        self._pieces: deque[_Piece] = deque()
        # Older pieces of scopes that are still open are kept here, so one noisy test costs its suite nothing.
        self._set_aside: list[_Piece] = []
        self._set_aside_characters = 0
        self._scopes_with_loss: set[scopes.Scope] = set()
        self._consumed = 0
        self._open_line = ""
        self._decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")("replace"), translate=True)

    def feed(self, data: bytes) -> None:
        text = self._decoder.decode(data)
        self.written += len(text)
        self._written_at = time.monotonic()
        self._pieces.append(_Piece(scopes.current(), self.written, text))
        while self._pieces[0].end < self.written - KEPT_CHARACTERS:
            self._retire(self._pieces.popleft())
        self.changed.set()
        # Only whole lines are logged, so that no secret is cut in halves that the mask would miss.
        lines, _, self._open_line = (self._open_line + text).rpartition("\n")
        self._record(lines)
        if self.on_lines:
            self.on_lines(lines)
        if len(self._open_line) > KEPT_CHARACTERS:
            self.end_line()

    def _retire(self, piece: _Piece) -> None:
        if piece.scope not in scopes.stack or not piece.text:
            return
        has_room = self._set_aside_characters + len(piece.text) <= KEPT_CHARACTERS
        if has_room and piece.scope is not scopes.current():
            self._set_aside.append(piece)
            self._set_aside_characters += len(piece.text)
        else:
            self._scopes_with_loss = {piece.scope, *self._scopes_with_loss.intersection(scopes.stack)}

    def end_line(self) -> None:
        self._record(self._open_line)
        self._open_line = ""

    def _record(self, text: str) -> None:
        if text:
            transcript.record(Event("stderr", self.label, transcript.CLIENT, self._name, text, len(text)))

    async def until(self, find: Callable[[], T | None], check: Callable[[], None]) -> T:
        """Tries `find` at each change, for as long as `check` doesn't raise."""
        while (found := find()) is None:
            check()
            self.changed.clear()
            await self.changed.wait()
        return found

    def text(self) -> str:
        """Returns what is kept, less what was written during tests and suites that have ended."""
        return "".join(piece.text for piece in [*self._set_aside, *self._pieces] if piece.scope in scopes.stack)

    def is_complete(self) -> bool:
        """Tells whether `text` lacks nothing that the open tests and suites saw written."""
        return self._scopes_with_loss.isdisjoint(scopes.stack)

    def take(self, search: Callable[[str, int], F | None]) -> F | None:
        """Searches what this test has seen and no earlier match has passed. `search` gets a text and where to begin."""
        scope = scopes.current()
        ends_of_others = [piece.end for piece in self._pieces if piece.scope is not scope]
        start = max([self._consumed, *ends_of_others])
        # With the character before it, `^` and `\b` know that the last match ended in the middle of a line or a word.
        is_after_match = self._consumed > max([0, *ends_of_others])
        text = self._since(start - 1 if is_after_match else start)
        found = search(text, max(len(text) - (self.written - start), 0))
        if found is None:
            return None
        may_grow = found.end == len(text) and self._open_line and self.quiet_seconds < self._settle_seconds
        if may_grow:
            asyncio.get_running_loop().call_later(self._settle_seconds, self.changed.set)
            return None
        self._consumed = self.written - len(text) + found.end
        return found

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._written_at

    def last_lines(self, since: int = 0) -> str:
        """Returns the paragraph about stderr for a failure message, or empty text if nothing was written."""
        start = max(since, self.quote_from, self.written - _QUOTED_FROM_LAST_CHARACTERS)
        lines = [line for line in self._since(start).splitlines() if line.strip()]
        if not lines:
            return ""
        quoted = [secrets.quote(line, 300) for line in lines[-_QUOTED_LINES:]]
        return "\n  ".join([f"Last {self._name}:", *quoted])

    def _since(self, start: int) -> str:
        texts = []
        for piece in reversed(self._pieces):
            if piece.end <= start:
                break
            texts.append(piece.text[start - piece.end :])
        return "".join(reversed(texts))
