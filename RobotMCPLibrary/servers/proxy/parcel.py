"""One thing that a client has sent, on its way to the server."""

import asyncio
import re
from typing import Any

from ...errors import HttpError
from ...protocol import client_conduct, envelope
from ...values import json_text
from ...values.json_values import Json, as_dict, as_list
from ..front.received import Received, parse_body

_LINE_BREAK = re.compile(rb"[\r\n]")


class Parcel:
    """`data` differs from what was `received` only where a fault or a clash of ids has changed it."""

    def __init__(self, data: bytes, received: Received) -> None:
        self.data = data
        self.received = received
        self.body = parse_body(data)
        fields = as_dict(self.body)
        self.message: Json = fields if isinstance(fields.get("method"), str) else {}
        self.method: str = self.message.get("method", "")
        self.params = as_dict(self.message.get("params"))
        requests = [message for message in map(as_dict, as_list(self.body) or [self.body]) if "method" in message]
        # These are the ids of its requests that have yet to be answered. A batch may have several.
        self.awaited = {request["id"] for request in requests if envelope.is_id(request.get("id"))}
        # This gets None when the server has taken it, or else the reason why not.
        self.receipt: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()

    @property
    def is_stateless(self) -> bool:
        return client_conduct.is_stateless(self.message, self.received.headers)

    @property
    def is_greeting(self) -> bool:
        return self.method in ("initialize", "server/discover")

    def settle(self, failure: Exception | None = None) -> None:
        if not self.receipt.done():
            self.receipt.set_result(failure)

    def is_answered_by(self, failure: Exception) -> bool:
        """Tells whether an HTTP error has the server's own answer to this request for its body."""
        if not isinstance(failure, HttpError) or not failure.error:
            return False
        return any(key in self.awaited for key in ids_answered_by(parse_body(failure.body)))


def ids_answered_by(body: Any) -> list[Any]:
    messages = map(as_dict, as_list(body) or [body])
    return [message["id"] for message in messages if "method" not in message and envelope.is_id(message.get("id"))]


def on_one_line(data: bytes) -> bytes | None:
    """In JSON a line break is only white space. Anything else that has one can't go on one line unchanged."""
    if b"\n" not in data:
        return data
    try:
        json_text.parse(data.decode(errors="replace"))
    except ValueError:
        return None
    return _LINE_BREAK.sub(b" ", data).strip()
