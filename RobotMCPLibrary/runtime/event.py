"""One entry of the transcript."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(slots=True, eq=False)
class Event:
    """One message from `source` to `target`, or one remark about `source`.

    The `body` of a request, response or notification is the JSON-RPC message as it was on the wire, or the details
    of an OAuth step. That of `stderr` is text. Tests hold the same objects, so nobody changes them.
    """

    kind: Literal["request", "response", "notification", "stderr", "note", "warning"]
    source: str
    target: str
    title: str  # An example is: tools/call 'add'
    body: Any = None
    size: int = 0  # This counts the bytes on the wire.
    failed: bool = False
    request: "Event | None" = None  # A response answers this.
    server_name: str = ""  # The name that the server gives itself outlasts ports and aliases.
    time: float = field(default_factory=time.monotonic)
