"""What faults do to a response that has begun: `cut_stream` and `drop_stream` break it, `cursor_loop` changes it."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...transports.event_stream import EventReader, Position
from ...values.json_values import as_dict
from .exchange import Amendment
from .faults import STREAMS, Fault, first_due
from .received import parse_body
from .record import Record
from .web_recorder import received_in

# Node's fetch throws away what it has yet to hand over when a connection breaks, so a client gets this long to read.
READING_SECONDS = 0.1
# Clients give up on a stream that stays silent, Node's fetch after five minutes.
KEEP_ALIVE_SECONDS = 15
KEEP_ALIVE = b": ping\n\n"
_UNWINDING_SECONDS = 1.0


def opens_event_stream(message: Message) -> bool:
    if message["type"] != "http.response.start" or message["status"] != 200:
        return False
    return Headers(raw=message["headers"]).get("content-type", "").startswith("text/event-stream")


def as_event(data: bytes, name: bytes = b"message") -> bytes:
    lines = [b"data: %s\n" % line for line in data.splitlines()]
    return b"event: %s\n%s\n" % (name, b"".join(lines))


def first_half(data: bytes) -> bytes:
    return data[: len(data) // 2]


class AnswerCutter:
    """Its `send` passes on all that comes before an answer, half of the answer, and nothing after that."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._events: EventReader | None = None
        self._has_cut = False

    async def send(self, message: Message) -> None:
        if self._has_cut:
            return
        if message["type"] == "http.response.start":
            if opens_event_stream(message):
                self._events = EventReader(Position())
        elif not message.get("more_body") or self._holds_answer(message["body"]):
            self._has_cut = True
            message = {**message, "body": first_half(message.get("body", b"")), "more_body": True}
        await self._send(message)

    def _holds_answer(self, chunk: bytes) -> bool:
        if not self._events:
            return True
        return any("method" not in as_dict(parse_body(event.data)) for event in self._events.feed(chunk))


class AnswerAmender:
    """Its `send` passes on a response with the answer changed. Events lose their ids, so no client resumes past it."""

    def __init__(self, amendment: Amendment, send: Send) -> None:
        self._amendment = amendment
        self._send = send
        self._events: EventReader | None = None
        self._body = b""

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            if opens_event_stream(message):
                self._events = EventReader(Position())
            headers = [header for header in message["headers"] if header[0].lower() != b"content-length"]
            await self._send({**message, "headers": headers})
        elif self._events:
            events = self._events.feed(message.get("body", b""))
            chunk = b"".join(as_event(self._amended(event.data), event.name) for event in events)
            await self._send({**message, "body": chunk})
        else:
            self._body += message.get("body", b"")
            if not message.get("more_body"):
                await self._send({**message, "body": self._amended(self._body)})

    def _amended(self, data: bytes) -> bytes:
        body = as_dict(parse_body(data))
        return json.dumps(self._amendment(body)).encode() if "result" in body else data


@dataclass(eq=False)
class _OpenStream:
    scope: Scope
    # A stream is cut only when the client has had the time to read how it starts.
    is_ripe: bool = False
    # A stream counts once toward a fault's `after`.
    met: list[Fault] = field(default_factory=list)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class OpenStreams:
    """The GET and `subscriptions/listen` streams that clients hold open. Use it on the server's loop."""

    def __init__(self, record: Record, faults: Callable[[], list[Fault]]) -> None:
        self._record = record
        self._faults = faults
        self._open: list[_OpenStream] = []

    def around(self, app: ASGIApp) -> ASGIApp:
        """Returns `app`, with each stream that it opens exposed to `drop_stream`."""

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            if received_in(scope).names[0] in STREAMS:
                await self._watch(app, scope, receive, send)
            else:
                await app(scope, receive, send)

        return serve

    async def drop_open(self) -> None:
        """Lets a new fault strike the streams that are open. Those that it cuts have ended when this returns."""
        streams = list(self._open)
        if not all(stream.is_ripe for stream in streams):
            await asyncio.sleep(READING_SECONDS)
        for stream in streams:
            self._expose(stream)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_UNWINDING_SECONDS):
                for stream in streams:
                    if received_in(stream.scope).is_cut:
                        await stream.ended.wait()

    async def _watch(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        stream = _OpenStream(scope)

        async def send_and_watch(message: Message) -> None:
            if opens_event_stream(message):
                self._open.append(stream)
                asyncio.get_running_loop().call_later(READING_SECONDS, self._expose, stream)
            await send(message)

        try:
            await app(scope, receive, send_and_watch)
        finally:
            stream.ended.set()
            if stream in self._open:
                self._open.remove(stream)

    def _expose(self, stream: _OpenStream) -> None:
        stream.is_ripe = True
        received = received_in(stream.scope)
        if received.is_cut or stream.ended.is_set():
            return
        unmet = [fault for fault in self._faults() if not any(fault is other for other in stream.met)]
        stream.met += unmet
        fault = first_due(fault for fault in unmet if fault.fits_open_stream(received.names[0]))
        if fault:
            received.fault = fault.kind
            self._record.note_cut(received)
            stream.scope["site"].drop(stream.scope)
