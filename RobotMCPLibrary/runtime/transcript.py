"""Keeps what went over the wire until a keyword logs it, since Robot drops the messages of other threads."""

import itertools
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator

from ..masking import secrets
from . import tool_usage
from .event import Event

CLIENT = "Robot"

# Of what one keyword records, the log gets the first and the last events, and the first troubles in between.
FIRST = 200
LAST = 100
TROUBLES = 100
_MAX_BYTES = 16 * 2**20  # This holds for each of the three.
_MAX_WARNINGS = 20


class _Part:
    def __init__(self, length: int) -> None:
        self.events: deque[Event] = deque()
        self.size = 0
        self._length = length

    @property
    def full(self) -> bool:
        return len(self.events) >= self._length or self.size > _MAX_BYTES

    def append(self, event: Event) -> None:
        self.events.append(event)
        self.size += _weight(event)

    def pop_oldest(self) -> Event:
        event = self.events.popleft()
        self.size -= _weight(event)
        return event

    def take(self) -> list[Event]:
        events = list(self.events)
        self.events.clear()
        self.size = 0
        return events


_lock = threading.Lock()
_first, _troubles, _last = _Part(FIRST), _Part(TROUBLES), _Part(LAST)
_left_out = 0

writers: list[Callable[[], None]] = []
"""Each takes the events and writes them out. Robot's log is one, which this layer can't import."""


def flush() -> None:
    """Has the events so far written out. Call it on the keyword's thread."""
    for write in writers:
        write()


def record(event: Event) -> Event:
    global _left_out
    if event.kind == "stderr":
        secrets.learn(event.body)
    with _lock:
        if event.target == CLIENT:  # What another client calls on a fake is no coverage of a server.
            tool_usage.count(event)
        if not _first.full:
            _first.append(event)
            return event
        while _last.full:
            oldest = _last.pop_oldest()
            if (oldest.failed or oldest.kind == "warning") and not _troubles.full:
                _troubles.append(oldest)
            else:
                _left_out += 1
        _last.append(event)
    return event


def take() -> list[Event]:
    global _left_out
    if not _first.events:
        return []
    with _lock:
        events = _first.take()
        if _last.events:
            events += _troubles.take()
            if _left_out:
                events.append(Event("note", CLIENT, CLIENT, f"{_left_out:,} more messages are left out of the log."))
                _left_out = 0
            events += _last.take()
    return events


def warnings_in(events: Iterable[Event]) -> Iterator[str]:
    """Yields the text of each different warning."""
    counts = Counter(_as_text(event) for event in events if event.kind == "warning")
    for text, count in itertools.islice(counts.items(), _MAX_WARNINGS):
        yield text if count == 1 else f"{text} ({count:,} times)"
    if len(counts) > _MAX_WARNINGS:
        yield "More warnings from the same keyword are left out of the log."


def _as_text(warning: Event) -> str:
    detail = "" if warning.body is None else f" {secrets.quote(warning.body)}"
    return secrets.quote(warning.title, 2000) + detail


def _weight(event: Event) -> int:
    return event.size + (event.request.size if event.request else 0)
