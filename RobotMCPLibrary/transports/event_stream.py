"""Cuts an event stream into events. It works on bytes, so that a message which is not UTF-8 is seen as it came."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..masking.secrets import quote

# A secret is masked only if it is seen whole, so far more is kept of a line than is shown.
_BYTES_KEPT = 2**16


class StreamEvent(NamedTuple):
    name: bytes
    data: bytes


@dataclass
class Position:
    """Where to resume an event stream, and how soon."""

    last_id: bytes = b""
    retry_seconds: float = 1.0
    hint: str = ""  # This is the hint of the response that ended last.


class EventReader:
    """Reads one response. An event that the stream's end cuts short is dropped, and so is its id."""

    def __init__(self, position: Position) -> None:
        self._position = position
        self._id = position.last_id
        self._line = bytearray()
        self._is_first_line = True
        self._ends_in_return = False
        self._name = b""
        self._data = bytearray()
        self._passed_over = ""

    def hint(self) -> str:
        """Returns a sentence about what looks like a message, but is none by the rules of event streams."""
        if self.held:
            return f"Its event stream ends in an event with no blank line after it: {_shown(self._data + self._line)}"
        return self._passed_over

    @property
    def held(self) -> int:
        """This is the size of the event that is not yet whole."""
        return len(self._data) + len(self._line)

    def feed(self, chunk: bytes) -> Iterator[StreamEvent]:
        if not chunk:
            return
        rest = chunk.removeprefix(b"\n") if self._ends_in_return else chunk
        self._ends_in_return = chunk.endswith(b"\r")
        for part in rest.splitlines(keepends=True):
            self._line += part.rstrip(b"\r\n")
            if part.endswith((b"\r", b"\n")):
                yield from self._end_line()

    def _end_line(self) -> Iterator[StreamEvent]:
        line, self._line = self._line, bytearray()
        if self._is_first_line:
            self._is_first_line = False
            line = line.removeprefix(codecs.BOM_UTF8)
        if line.startswith(b"{"):
            self._passed_over = f"Its event stream has a line without 'data:', which clients skip: {_shown(line)}"
        if line:
            field, _, value = line.partition(b":")
            self._take(bytes(field), value.removeprefix(b" "))
            return
        self._position.last_id = self._id
        event = StreamEvent(self._name or b"message", bytes(self._data[:-1]))
        self._name = b""
        self._data = bytearray()
        if event.name != b"message" and b'"jsonrpc"' in event.data:
            name = _shown(event.name)
            self._passed_over = f"It sent a message in an event named '{name}'. Clients read only 'message' events."
        elif event.name == b"error":
            self._passed_over = f"It sent an event named 'error', which clients skip: {_shown(event.data)}"
        if event.data:
            yield event

    def _take(self, field: bytes, value: bytearray) -> None:
        if field == b"data":
            self._data += value
            self._data += b"\n"
        elif field == b"event":
            self._name = bytes(value)
        elif field == b"id" and b"\0" not in value:
            self._id = bytes(value)
        elif field == b"retry" and value.isdigit():
            self._position.retry_seconds = float(value) / 1000


def _shown(data: bytes | bytearray) -> str:
    return quote(data[:_BYTES_KEPT].decode(errors="replace").strip(), 200)
