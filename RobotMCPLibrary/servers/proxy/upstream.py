"""One client's conversation with the real server, over a transport of its own."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Protocol

from ...errors import Failure, OverLimit, UsageError
from ...runtime.own_client import Sender
from ...runtime.processes import GRACE_SECONDS
from ..front.received import parse_body
from .parcel import Parcel, ids_answered_by
from .real_server import RealServer
from .server_judge import ServerJudge


class Listener(Protocol):
    """The client's side of the conversation."""

    def deliver(self, data: bytes, body: Any, carrier: Parcel | None) -> None:
        """Takes what the server has sent. `body` is what `data` holds."""

    def fail(self, parcel: Parcel, failure: Exception) -> None:
        """The server has refused the parcel with an HTTP status, or hasn't got it, or will never answer it."""

    def end(self, failure: Exception, exit_code: int | None) -> None:
        """The conversation is over. If the server's process has exited, it did so with `exit_code`."""

    def write_stderr(self, lines: str) -> None: ...


class Upstream(ABC):
    """It is the transport's `Receiver`. What is sent before the transport is open waits, in its order."""

    def __init__(self, server: RealServer, listener: Listener, sender: Sender) -> None:
        self.subject = server.subject
        self.max_bytes = server.max_bytes
        self._server = server
        self._listener = listener
        self._sender = sender
        self._transport = server.new_transport(sender)
        self._judge = ServerJudge(server, sender, has_one_stream=self._transport.has_one_stream)
        self._waiting = asyncio.Queue[Parcel]()
        self._unanswered: dict[Any, Parcel] = {}
        self._ending: Exception | None = None
        self._closing: asyncio.Task[None] | None = None
        self._pump = asyncio.create_task(self._send_in_order())

    @abstractmethod
    async def _pass_on(self, parcel: Parcel) -> None:
        """Returns when the next parcel may follow."""

    @abstractmethod
    async def _close_transport(self) -> None: ...

    def _carrier(self) -> Parcel | None:
        """Returns the request on whose stream a message is coming."""
        return None

    def _exit_code(self) -> int | None:
        return None

    def send(self, parcel: Parcel) -> None:
        self._waiting.put_nowait(parcel)

    def close(self) -> "asyncio.Task[None]":
        """Ends the server's process or session. What it answers meanwhile is still delivered."""
        if not self._closing:
            self._closing = self._server.spawn(self._close())
        return self._closing

    async def _close(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await self._waiting.join()
        self._pump.cancel()
        await asyncio.wait([self._pump])
        await self._close_transport()

    async def _send_in_order(self) -> None:
        while True:
            parcel = await self._waiting.get()
            try:
                if self._ending:
                    self._fail(parcel, self._ending)
                else:
                    await self._pass_on(parcel)
            except (Failure, UsageError) as error:
                self._fail(parcel, error)
            finally:
                self._waiting.task_done()

    def _note_sent(self, parcel: Parcel) -> None:
        self._judge.sent(parcel.body)
        self._unanswered |= dict.fromkeys(parcel.awaited, parcel)

    def _forget(self, parcel: Parcel) -> None:
        for key in parcel.awaited:
            self._unanswered.pop(key, None)
            self._judge.forget(key)

    def _fail(self, parcel: Parcel, failure: Exception) -> None:
        self._forget(parcel)
        parcel.settle(failure)
        self._listener.fail(parcel, failure)

    def _end(self, failure: Exception) -> None:
        if self._ending:
            return
        self._ending = failure
        if not self._closing:
            self._server.note_end(failure, warns=self._sender is Sender.OUTSIDE)
        self._listener.end(failure, self._exit_code())
        self.close()

    def _deliver(self, data: bytes) -> None:
        body = parse_body(data)
        for key in ids_answered_by(body):
            request = self._unanswered.pop(key, None)
            if request:
                request.awaited.discard(key)
        self._listener.deliver(data, body, self._carrier())

    # The transport calls these four.

    def receive(self, data: bytes | bytearray | str, *, on_stdout: bool = False) -> None:
        kept_before = self._judge.junk_kept
        self._judge.receive(data, on_stdout=on_stdout)
        if self._judge.junk_kept == kept_before:
            self._deliver(_as_bytes(data))

    def receive_aside(self, data: bytes | bytearray | str) -> None:
        self._judge.receive_aside(data)
        self._deliver(_as_bytes(data))

    def lose(self, failure: Callable[[str], Failure]) -> None:
        self._end(failure("behind the proxy"))

    def refuse_size(self) -> None:
        self._end(over_limit(self._server))


def over_limit(server: RealServer) -> OverLimit:
    limit = f"{server.max_bytes // 2**20} MiB (RFMCP_MAX_MESSAGE_MIB)"
    return OverLimit(f"{server.subject} sent a message over the proxy's limit of {limit}.")


def _as_bytes(data: bytes | bytearray | str) -> bytes:
    return data.encode() if isinstance(data, str) else bytes(data)
