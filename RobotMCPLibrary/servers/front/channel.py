"""What stdio and HTTP+SSE have in common: one stream carries all that the server says to a client."""

import asyncio
import contextlib
import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from ...runtime.own_client import Sender
from ...values.json_values import as_dict, as_list
from .backend import Client, Context, Line, RawBackend
from .core import Front
from .exchange import Amendment, Exchange
from .received import Received, parse_body
from .record import Record, Sent
from .sdk_line import SdkLine


class Channel(Client, ABC):
    """Stands between one client and the backend, whose `line` it has while it is served."""

    is_stdio: bool
    line: Line

    def __init__(self, record: Record, session: str, sender: Sender) -> None:
        super().__init__(listening=True)
        self.session = session
        self.sender = sender
        self._record = record
        # A cancelled request stays in here, since it may yet be answered. The keys are the ids, as `repr` writes them.
        self._open_requests: dict[str, Received] = {}
        self._amendments: dict[str, Amendment] = {}
        self._delayed: set[asyncio.Task[None]] = set()
        self._unheard_id = uuid.uuid4().hex

    @abstractmethod
    def send(self, data: bytes, carrier: Received | None = None) -> None:
        """Sends the client a message or junk, and records it."""

    @abstractmethod
    def end(self, exit_code: int) -> None:
        """Ends the client's process, or its stream."""

    @contextlib.asynccontextmanager
    async def served_by(self, front: Front) -> AsyncIterator[None]:
        """Runs the backend for this client."""
        if isinstance(front.backend, RawBackend):
            self.line = front.backend.open_line(self)
        else:
            self.line = SdkLine(front.new_server(lambda _: self), self)
        self._record.open_channels.add(self.session)
        try:
            yield
        finally:
            front.backend.on_gone(self)
            self._record.open_channels.discard(self.session)
            for task in self._delayed:
                task.cancel()
            await self.line.close()

    def await_answer_to(self, received: Received) -> None:
        for key in _keys_of(received):
            self._open_requests[key] = received

    def forget(self, received: Received) -> None:
        for key in _keys_of(received):
            self._open_requests.pop(key, None)

    def settle(self, context: Context, refused: str | None = None) -> None:
        received = self._open_requests.get(repr(context.request_id))
        if received:
            self._record.settle(received, refused)

    def note_amendment(self, exchange: Exchange) -> None:
        if exchange.amendment:
            self._amendments[repr(exchange.message["id"])] = exchange.amendment

    def pass_unheard(self, request: Received) -> None:
        """Gives the backend a copy of the request, whose answer the client doesn't get."""
        self.line.take(json.dumps(request.message | {"id": self._unheard_id}).encode(), request)

    def pass_back(self, data: bytes, carrier: Received | None = None) -> None:
        may_be_special = self._amendments or self._unheard_id.encode() in data
        answer = parse_body(data) if may_be_special else None
        if not is_answer(answer):
            self.send(data, carrier)
        elif as_dict(answer)["id"] != self._unheard_id:
            amendment = self._amendments.pop(repr(as_dict(answer)["id"]), None)
            self.send(json.dumps(amendment(as_dict(answer))).encode() if amendment else data, carrier)

    def do_later(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        """Does `work` after that time, unless the client has gone by then."""

        async def wait_and_work() -> None:
            await asyncio.sleep(seconds)
            await work()

        task = asyncio.create_task(wait_and_work())
        self._delayed.add(task)
        task.add_done_callback(self._delayed.discard)

    def _request_answered_by(self, body: Any) -> Received | None:
        answer = next(iter(as_list(body)), body)
        return self._open_requests.get(repr(answer["id"])) if is_answer(answer) else None

    def _note_sent(self, body: Any, size: int, carrier: Received | None) -> None:
        request = self._request_answered_by(body)
        if request:
            self.forget(request)
            self._record.answer(request, body, size)
        else:
            self._record.add_sent(Sent(body, size, self.session, self.sender, carrier))


def _keys_of(received: Received) -> list[str]:
    requests = [received.message] if received.is_request else received.batched_requests
    return [repr(request["id"]) for request in requests]


def is_answer(body: Any) -> bool:
    message = as_dict(body)
    return "id" in message and "method" not in message
