"""What went over the wire. Any thread records; the keyword's thread takes, since Robot drops others' messages."""

import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Literal

CLIENT = "Robot"


@dataclass(slots=True, eq=False)
class Event:
    """One message from `source` to `target`, or one remark about `source`.

    The `body` of a request, response or notification is the JSON-RPC message as it was on the wire, or the details
    of an OAuth step. That of `stderr` is text. Tests hold the same objects, so nobody changes them.
    """

    kind: Literal["request", "response", "notification", "stderr", "note", "warning"]
    source: str
    target: str
    title: str  # such as: tools/call 'add'
    body: Any = None
    size: int = 0  # bytes on the wire
    failed: bool = False
    request: "Event | None" = None  # what a response answers
    server_name: str = ""  # the name that the server gives itself, which outlasts ports and aliases
    time: float = field(default_factory=time.monotonic)


_waiting: deque[Event] = deque()


def record(event: Event) -> Event:
    _waiting.append(event)
    return event


def take() -> list[Event]:
    return [_waiting.popleft() for _ in range(len(_waiting))]
