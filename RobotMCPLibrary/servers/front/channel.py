"""What stdio and HTTP+SSE have in common: one stream carries all that the server says to a client."""

import asyncio
import contextlib
import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from mcp.server.stdio import stdio_server

from ...runtime.own_client import Sender
from ...values.json_values import Json, as_dict
from .backend import Client, Context
from .core import Front
from .received import Received
from .record import Record, Sent

_WINDING_UP_SECONDS = 0.5


class Channel(Client, ABC):
    """Stands between one client and the SDK, to which it is both stdin and stdout."""

    def __init__(self, record: Record, session: str, sender: Sender) -> None:
        super().__init__(listening=True)
        self.session = session
        self._record = record
        self._sender = sender
        # A cancelled request stays in here, since it may yet be answered. The keys are the ids, as `repr` writes them.
        self._open_requests: dict[str, Received] = {}
        self._lines_for_sdk: asyncio.Queue[bytes] = asyncio.Queue()
        self._delayed: set[asyncio.Task[None]] = set()
        self._has_ended = False
        self._unheard_id = uuid.uuid4().hex

    @abstractmethod
    def send(self, line: str) -> None:
        """Sends the client a message or junk, and records it."""

    @contextlib.asynccontextmanager
    async def served_by(self, front: Front) -> AsyncIterator[None]:
        """Runs the backend for this client. What the SDK says as it winds up is not passed on."""
        self._record.open_channels.add(self.session)
        sdk_task = asyncio.create_task(self._run_sdk(front))
        try:
            yield
        finally:
            front.backend.on_gone(self)
            self._has_ended = True
            self._record.open_channels.discard(self.session)
            for task in self._delayed:
                task.cancel()
            self.pass_to_sdk(b"")
            await asyncio.wait([sdk_task], timeout=_WINDING_UP_SECONDS)
            sdk_task.cancel()

    def await_answer_to(self, request: Received) -> None:
        self._open_requests[repr(request.message["id"])] = request

    def settle(self, context: Context, refused: str | None = None) -> None:
        received = self._open_requests.get(repr(context.request_id))
        if received:
            self._record.settle(received, refused)

    def pass_to_sdk(self, line: bytes) -> None:
        self._lines_for_sdk.put_nowait(line)

    def pass_unheard(self, request: Json) -> None:
        """Gives the SDK a copy of the request, whose answer the client doesn't get."""
        self.pass_to_sdk(json.dumps(request | {"id": self._unheard_id}).encode())

    def do_later(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        """Does `work` after that time, unless the client has gone by then."""

        async def wait_and_work() -> None:
            await asyncio.sleep(seconds)
            await work()

        task = asyncio.create_task(wait_and_work())
        self._delayed.add(task)
        task.add_done_callback(self._delayed.discard)

    def _request_answered_by(self, body: Any) -> Received | None:
        return self._open_requests.get(repr(body["id"])) if is_answer(body) else None

    def _note_sent(self, body: Any, size: int) -> None:
        request = self._request_answered_by(body)
        if request:
            del self._open_requests[repr(body["id"])]
            self._record.answer(request, body, size)
        else:
            self._record.add_sent(Sent(body, size, self.session, self._sender))

    async def _run_sdk(self, front: Front) -> None:
        server = front.new_server(lambda _: self)
        file: Any = self
        async with stdio_server(file, file) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    # The SDK calls these three, as it would those of a file.

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._lines_for_sdk.get():
            yield line.decode(errors="replace")

    async def write(self, line: str) -> None:
        is_unheard = self._unheard_id in line
        if not self._has_ended and not is_unheard:
            self.send(line.removesuffix("\n"))

    async def flush(self) -> None:
        pass


def is_answer(body: Any) -> bool:
    message = as_dict(body)
    return "id" in message and "method" not in message
