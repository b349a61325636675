"""Pairs a server's answers with our requests, and sees each message as it was sent."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ..errors import Breach, Closed, Failure, HttpError, NoAnswer, RpcError, UsageError
from ..masking import secrets
from ..masking.secrets import quote
from ..protocol import envelope, error_codes
from ..protocol.headers import VERSION
from ..protocol.revisions import HANDSHAKE_REVISIONS
from ..runtime import transcript
from ..runtime.event import Event
from ..runtime.loop import Deadline
from ..runtime.transcript import CLIENT
from ..runtime.waits import within
from ..transports.base import Outgoing, Transport
from ..values import json_text
from ..values.json_values import Json

# The protocol forbids cancelling the first, and a server of the other era wouldn't know the second.
_NEVER_CANCELLED = ("initialize", "server/discover")
_STREAM_END_SECONDS = 2.0
_JUNK_SHOWN = 2**16

NOT_SUPPORTED = {"error": {"code": error_codes.METHOD_NOT_FOUND, "message": "Method not found"}}


@dataclass(slots=True)
class _Pending:
    id: Any
    event: Event
    reply: "asyncio.Future[Json]"
    standing: bool  # It is a subscription, which no keyword waits for.
    takes_any_error: bool


class Listener(Protocol):
    """Takes what a server sends unasked."""

    def on_notification(self, message: Json, size: int) -> None: ...

    async def on_request(self, message: Json) -> Json:
        """Returns the reply's `result` or `error`."""


class Dispatcher:
    """It serves one run of a transport, from open to close."""

    def __init__(self, transport: Transport, label: str, listener: Listener, *, strict: bool, max_bytes: int) -> None:
        self._listener = listener
        self.transport = transport
        self.label = transport.stderr.label = label
        self.subject = f"Server '{label}'"
        self.strict = strict
        self.max_bytes = max_bytes
        self.server_name = ""
        self.revision = HANDSHAKE_REVISIONS[-1]  # This holds until one is agreed.
        self.lost: Callable[[str], Failure] | None = None
        self.changed = transport.stderr.changed
        self._unreported: Failure | None = None
        self._ids = itertools.count(1)
        self._pending: dict[Any, _Pending] = {}
        self._given_up: set[Any] = set()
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
        key = _key(outgoing.message.get("id"))
        self.raise_if_broken(f"before {outgoing.title}")
        if key in self._pending:
            raise UsageError(f"A request with id {quote(key)} is still waiting for its answer.")
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        outgoing.answered = reply.done
        pending = _Pending(key, self._record("request", outgoing), reply, method == "subscriptions/listen", any_error)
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
                    reason = "timed out" if isinstance(error, NoAnswer) else "given up"
                    self.spawn(self._cancel(key, reason, outgoing.headers)).set_name("cancel")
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

    def receive(self, data: bytes | bytearray | str, *, on_stdout: bool = False) -> None:
        try:
            value = json_text.parse(data if isinstance(data, str) else data.decode())
        except ValueError as error:
            start = data[:_JUNK_SHOWN]
            text = start if isinstance(start, str) else start.decode(errors="replace")
            why = "" if isinstance(error, json.JSONDecodeError) else f" ({error})"
            self.junk(text.strip(), on_stdout, why)
            return
        is_batch = self.revision == "2025-03-26" and isinstance(value, list) and value
        for message in value if is_batch else [value]:
            self._take(message, len(data), on_stdout)

    def _take(self, message: Any, size: int, on_stdout: bool) -> None:
        secrets.learn(message)
        if not isinstance(message, dict) or not message.keys() & {"jsonrpc", "id", "method"}:
            self.junk(message, on_stdout)
            return
        problem = envelope.problem(message)
        if problem:
            self.breach(f"sent a message {problem}", message)
            if envelope.problem({**message, "jsonrpc": "2.0"}):
                return
        if "method" not in message:
            self._settle(message, size)
        elif not self.lost:  # Otherwise our answer would come after the session's end.
            self._pass_on(message, size)

    def _pass_on(self, message: Json, size: int) -> None:
        title = quote(envelope.title_of(message["method"], message.get("params")), 200)
        if "id" in message:
            event = self._heard(Event("request", self.label, CLIENT, title, message, size))
            self.spawn(self._serve(event))
        else:
            self._heard(Event("notification", self.label, CLIENT, title, message, size))
            self._listener.on_notification(message, size)

    def _settle(self, message: Json, size: int) -> None:
        key = _key(message.get("id"))
        if key is None and "error" in message:
            # The server couldn't read a request's id. That was the raw message, or else the only one waiting.
            waiting = [pending for pending in self._pending.values() if not pending.standing]
            if None in self._given_up:
                waiting = [pending for pending in waiting if pending.takes_any_error]
            key = waiting[0].id if len(waiting) == 1 else None
        elif key not in self._pending and None in self._pending:
            key = None  # The raw message had an id that we couldn't read.
        answered = self._pending.pop(key, None)
        if answered:
            failed = "error" in message or message["result"].get("isError") is True
            request = answered.event
            self._heard(Event("response", self.label, CLIENT, request.title, message, size, failed, request))
            if not answered.reply.done():
                answered.reply.set_result(message)
        elif key in self._given_up:
            self._heard(Event("note", self.label, CLIENT, "answer that nothing waits for", message, size))
        else:
            self.breach("answered a request that was never sent, or answered one twice", message)

    def give_up(self, key: Any) -> None:
        """Lets an answer with this id pass."""
        self._given_up.add(_key(key))

    def junk(self, evidence: Any, on_stdout: bool, why: str = "") -> None:
        where = " on stdout" if on_stdout else ""
        self.breach(f"wrote something that is not a JSON-RPC message{where}{why}", evidence)

    def breach(self, what: str, evidence: Any = None) -> None:
        """Fails whatever waits, or else the next request. Without `strict`, it only warns."""
        shown = "." if evidence is None else f":\n  {quote(evidence)}"
        if self.strict:
            self.interrupt(lambda when: Breach(f"{self.subject} {what} {when}{shown}"))
        else:
            self.warn(f"{self.subject} {what}{shown}")

    def reject(self, what: str) -> None:
        """Raises a breach in an answer that the caller holds. Without `strict`, it only warns."""
        if self.strict:
            raise Breach(f"{self.subject} {what}")
        self.warn(f"{self.subject} {what}")

    def warn(self, text: str) -> None:
        transcript.record(Event("warning", self.label, CLIENT, text))

    def note(self, text: str) -> None:
        transcript.record(Event("note", self.label, CLIENT, text))

    def interrupt(self, failure: Callable[[str], Failure]) -> None:
        waiting = [pending for pending in self._pending.values() if not pending.standing]
        if not waiting:
            self._unreported = self._unreported or failure("between requests")
        for pending in waiting:
            self._fail(pending, failure(f"during {pending.event.title}"))
        self.changed.set()

    def lose(self, failure: Callable[[str], Failure]) -> None:
        if not self.lost:
            self.lost = failure
            for pending in self._pending.values():
                self._fail(pending, failure(f"during {pending.event.title}"))
            self.changed.set()

    def overflow(self, what: str) -> None:
        """A limit is passed. Nothing after it can be trusted, so this ends the connection, strict or not."""

        def failure(when: str) -> Breach:
            return Breach(f"{self.subject} {what} {when}.")

        if not self.lost:
            self.interrupt(failure)
            self.lose(failure)

    def refuse_size(self) -> None:
        self.overflow(f"sent a message over the limit of {self.max_bytes // 2**20} MiB (RFMCP_MAX_MESSAGE_MIB)")

    def raise_unreported(self) -> None:
        failure, self._unreported = self._unreported, None
        if failure:
            raise failure

    def raise_if_broken(self, when: str) -> None:
        self.raise_unreported()
        if self.lost:
            raise self.lost(when)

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

    async def _send(self, outgoing: Outgoing, pending: _Pending) -> None:
        try:
            await self.transport.send(outgoing)
        except Exception as error:
            if pending.reply.done():
                return
            # Nothing is left to cancel.
            self._pending.pop(pending.id, None)
            self._given_up.add(pending.id)
            if (
                isinstance(error, HttpError)
                and error.error
                and error_codes.has_status(error.error["code"], error.status)
            ):
                self._fail(pending, self.rpc_error(error.error, outgoing.title, error.status))
            elif isinstance(error, Failure | UsageError):
                self._fail(pending, error)
            else:
                self._fail(pending, Failure(f"{self.subject} could not be sent {outgoing.title}: {quote(repr(error))}"))

    async def _cancel(self, key: Any, reason: str, headers: Mapping[str, str]) -> None:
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

    def _time_out(self, pending: _Pending, seconds: float) -> None:
        said = f"{self.subject} did not answer {pending.event.title} within {seconds:g} s."
        self._fail(pending, NoAnswer(said).add(self.transport.hint()))

    def _fail(self, pending: _Pending, failure: Exception) -> None:
        if not pending.reply.done():
            pending.reply.set_exception(failure)
            if not pending.standing:
                request = pending.event
                self._heard(Event("response", self.label, CLIENT, request.title, str(failure), 0, True, request))

    def _record(self, kind: Any, outgoing: Outgoing) -> Event:
        secrets.learn(outgoing.message)
        body = outgoing.message or outgoing.data.decode(errors="replace")
        return self._heard(Event(kind, CLIENT, self.label, outgoing.title, body, len(outgoing.data)))

    def _heard(self, event: Event) -> Event:
        event.server_name = self.server_name
        return transcript.record(event)


def _key(id: Any) -> Any:
    """All that JSON-RPC doesn't allow as an id counts as no id."""
    return id if envelope.is_id(id) else None
