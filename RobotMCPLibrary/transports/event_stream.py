"""Cuts an event stream into events. It works on bytes, so that a message which is not UTF-8 is seen as it came."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class StreamEvent(NamedTuple):
    name: bytes
    data: bytes


@dataclass
class Position:
    """Where to resume an event stream, and how soon."""

    last_id: bytes = b""
    retry_seconds: float = 1.0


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
        if line:
            field, _, value = line.partition(b":")
            self._take(bytes(field), value.removeprefix(b" "))
            return
        self._position.last_id = self._id
        event = StreamEvent(self._name or b"message", bytes(self._data[:-1]))
        self._name = b""
        self._data = bytearray()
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
