"""Sends messages to a server, and waits for the answers that `Receiver` pairs with them."""

import asyncio
import contextlib
import itertools
from collections.abc import Collection, Coroutine, Mapping
from typing import Any, Protocol

from ..errors import Breach, Closed, Failure, HttpError, NoAnswer, RpcError, UsageError
from ..masking import secrets
from ..masking.secrets import quote
from ..protocol import envelope, error_codes
from ..protocol.breaches import Kind
from ..protocol.headers import VERSION
from ..runtime.event import Event
from ..runtime.loop import Deadline
from ..runtime.transcript import CLIENT
from ..runtime.waits import within
from ..transports.base import HttpErrorForAnother, Outgoing, Transport
from ..values.json_values import Json
from .receiver import Pending, Receiver, key_of

# The protocol forbids cancelling the first, and a server of the other era wouldn't know the second.
_NEVER_CANCELLED = ("initialize", "server/discover")
_STREAM_END_SECONDS = 2.0
_SECONDS_FOR_A_LAST_ANSWER = 0.25

NOT_SUPPORTED = {"error": {"code": error_codes.METHOD_NOT_FOUND, "message": "Method not found"}}


class Listener(Protocol):
    """Takes what a server sends unasked."""

    def on_notification(self, message: Json, size: int) -> None: ...

    async def on_request(self, message: Json) -> Json:
        """Returns the reply's `result` or `error`."""


class Dispatcher(Receiver):
    """It serves one run of a transport, from open to close."""

    def __init__(
        self, transport: Transport, label: str, listener: Listener, *, tolerated: Collection[Kind], max_bytes: int
    ) -> None:
        super().__init__(label, transport.stderr.changed, tolerated, max_bytes)
        transport.stderr.label = label
        self.transport = transport
        self.expectations.sees_every_request = transport.has_one_stream
        self._listener = listener
        self._ids = itertools.count(1)
        self._tasks: set[asyncio.Task[None]] = set()

    def next_id(self) -> int:
        return next(self._ids)

    async def request(self, message: Json, headers: Mapping[str, str], seconds: float | None) -> Json:
        """Returns the result. With no `seconds`, the caller sees to it that the wait ends."""
        title = quote(envelope.title_of(message["method"], message.get("params")), 200)
        reply = await self.exchange(Outgoing(envelope.dump(message), message, title, headers), seconds)
        if "error" in reply:
            raise self.rpc_error(reply["error"], title)
        result: Json = reply["result"]
        return result

    async def exchange(self, outgoing: Outgoing, seconds: float | None, *, any_error: bool = False) -> Json:
        """Returns the whole message that answers `outgoing`. With `any_error`, an error that has no id does."""
        method = outgoing.message.get("method")
        key = key_of(outgoing.message.get("id"))
        self.raise_if_broken(f"before {outgoing.title}")
        if key in self._pending:
            raise UsageError(f"A request with id {quote(key)} is still waiting for its answer.")
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        outgoing.answered = reply.done
        event = self._record("request", outgoing)
        is_standing = method == "subscriptions/listen"
        pending = Pending(key, event, reply, is_standing, any_error, method, self._notifications_sent)
        self._pending[key] = pending
        deadline = Deadline(seconds, lambda: self._time_out(pending, seconds)) if seconds else None
        sending = None
        try:
            if self.transport.sends_at_once:
                await self.transport.send(outgoing)
            else:
                sending = self.spawn(self._send(outgoing, pending))
            message = await reply
        except (Failure, asyncio.CancelledError) as error:
            if self._pending.get(key) is pending:
                self._given_up.add(key)
                if sending:
                    sending.cancel()
                if key is not None and method not in _NEVER_CANCELLED and not self.lost:
                    self.spawn(self._cancel(key, error, outgoing.headers)).set_name("cancel")
            raise
        finally:
            self._pending.pop(key, None)
            if deadline:
                deadline.cancel()
        if sending and not sending.done():
            # Left to end by itself, its HTTP connection can be used again.
            asyncio.get_running_loop().call_later(_STREAM_END_SECONDS, sending.cancel)
        self.raise_unreported()
        return message

    async def notify(self, message: Json, headers: Mapping[str, str], seconds: float) -> None:
        await self.tell(Outgoing(envelope.dump(message), message, message["method"], headers), seconds)

    async def tell(self, outgoing: Outgoing, seconds: float) -> None:
        """Sends what needs no answer."""
        self.raise_if_broken(f"before {outgoing.title}")
        self._record("notification", outgoing)
        async with within(seconds, f"{self.subject} did not accept {outgoing.title}"):
            await self.transport.send(outgoing)

    def _pass_on(self, message: Json, size: int) -> None:
        title = quote(envelope.title_of(message["method"], message.get("params")), 200)
        if "id" in message:
            event = self._heard(Event("request", self.label, CLIENT, title, message, size))
            if self.transport.has_session():
                for flaw in self.expectations.asked(message["id"]):
                    self.breach(flaw.kind, f"{flaw},", message)
            self.spawn(self._serve(event))
        else:
            self._heard(Event("notification", self.label, CLIENT, title, message, size))
            self._listener.on_notification(message, size)

    def rpc_error(self, error: Json, title: str, status: int | None = None) -> RpcError:
        http = f" (HTTP {status})" if status else ""
        said = f"{self.subject} answered {title} with JSON-RPC error {error['code']}{http}: "
        data = f"Data: {quote(error['data'], 1000)}" if error.get("data") not in (None, "") else ""
        return RpcError(said + quote(error["message"], 1000), error, status).add(data)

    def spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def cancellations_sent(self) -> None:
        cancelling = [task for task in self._tasks if task.get_name() == "cancel"]
        if cancelling:
            await asyncio.wait(cancelling)

    async def close(self) -> None:
        self.lose(lambda when: Closed(f"{self.subject} was disconnected {when}."))
        await self.cancellations_sent()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.transport.close()

    async def _send(self, outgoing: Outgoing, pending: Pending) -> None:
        try:
            await self.transport.send(outgoing)
        except Exception as error:
            if pending.reply.done():
                return
            # Nothing is left to cancel.
            self._pending.pop(pending.id, None)
            # Over Streamable HTTP an error status is the answer, so any other with this id is a second one.
            was_answered = isinstance(error, HttpError) and self.transport.name == "http"
            if not was_answered:
                self._given_up.add(pending.id)
            if (
                isinstance(error, HttpError)
                and not isinstance(error, HttpErrorForAnother)
                and error.error
                and error_codes.has_status(error.error["code"], error.status)
            ):
                self._fail(pending, self.rpc_error(error.error, outgoing.title, error.status))
            elif isinstance(error, Failure | UsageError):
                self._fail(pending, error)
            else:
                self._fail(pending, Failure(f"{self.subject} could not be sent {outgoing.title}: {quote(repr(error))}"))

    async def _cancel(self, key: Any, why: BaseException, headers: Mapping[str, str]) -> None:
        if isinstance(why, Breach):
            # The answer is usually close behind, and a cancellation that crosses it kills servers of the Python SDK 1.
            await asyncio.sleep(_SECONDS_FOR_A_LAST_ANSWER)
            if not self.expectations.is_open(key):
                return
        reason = "timed out" if isinstance(why, NoAnswer) else "given up"
        message = envelope.message("notifications/cancelled", {"requestId": key, "reason": reason})
        version = {name: value for name, value in headers.items() if name == VERSION}
        outgoing = Outgoing(envelope.dump(message), message, "notifications/cancelled", version)
        self._record("notification", outgoing)
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.transport.send(outgoing), _STREAM_END_SECONDS)

    async def _serve(self, request: Event) -> None:
        reply = {"jsonrpc": "2.0", "id": request.body["id"], **await self._listener.on_request(request.body)}
        outgoing = Outgoing(envelope.dump(reply), reply, f"the answer to {request.title}", {})
        failed = "error" in reply
        self._heard(Event("response", CLIENT, self.label, request.title, reply, len(outgoing.data), failed, request))
        try:
            await self.transport.send(outgoing)
        except Failure as error:
            said = str(error)
            self.interrupt(lambda _: Failure(said))

    def _time_out(self, pending: Pending, seconds: float) -> None:
        said = f"{self.subject} did not answer {pending.event.title} within {seconds:g} s."
        self._fail(pending, NoAnswer(said).add(self.transport.hint()))

    def _record(self, kind: Any, outgoing: Outgoing) -> Event:
        secrets.learn(outgoing.message)
        # Over Streamable HTTP, whatever a server says to a notification stays in the response to that POST.
        if kind == "notification" and self.transport.name != "http":
            self._notifications_sent += 1
        self.expectations.sent(outgoing.message)
        body = outgoing.message or outgoing.data.decode(errors="replace")
        return self._heard(Event(kind, CLIENT, self.label, outgoing.title, body, len(outgoing.data)))
