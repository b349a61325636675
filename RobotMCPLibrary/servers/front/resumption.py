"""Keeps the event streams of one session, so that a client can resume one with `Last-Event-ID`.

The SDK's own event store mixes up the streams of sessions that use the same request id, and never ends a stream that
it replays. So the SDK writes each stream to its end in a task of its own, and a client's connections come and go.
"""

import asyncio
import itertools
import re
from typing import Any

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...protocol.headers import VERSION
from ...transports.event_stream import EventReader, Position
from .http_exchange import until_disconnect
from .received import LAST_EVENT_ID, Received
from .streams import opens_event_stream
from .web_recorder import note_resuming, received_in

_RETRY_MS = 100
# A client of an older revision takes an event with no data for junk.
_PRIMING_FROM = "2025-11-25"
_KEPT_STREAMS = 1000
# An id has the number of its stream, and how many events a client that has got it has seen.
_EVENT_ID = re.compile(r"(\d{1,18})-(\d{1,18})(-\d+)?")


class _Stream:
    """One event stream of the SDK's. At most one connection follows it at a time."""

    def __init__(self, number: int, request: Received) -> None:
        self.request = request
        self.start: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self.events: list[bytes] = []
        self.delivered = 0
        self.is_over = False
        self.follower: asyncio.Task[None] | None = None
        self._number = number
        self._connections = itertools.count(1)
        self._reader = EventReader(Position())
        self._change = asyncio.Event()

    async def fill(self, app: ASGIApp, scope: Scope, body: Message, send: Send) -> None:
        """Runs the request for a client that never leaves. A response that is no stream goes straight to `send`."""
        incoming = asyncio.Queue[Message]()
        incoming.put_nowait(body)

        async def take(message: Message) -> None:
            if opens_event_stream(message):
                self.start.set_result(message)
            elif self.start.done():
                self.events += [event.data for event in self._reader.feed(message.get("body", b""))]
                self._change.set()
            else:
                await send(message)

        try:
            await app(scope, incoming.get, take)
        finally:
            self.is_over = True
            self._change.set()

    async def follow(self, position: int, is_primed: bool, receive: Receive, send: Send) -> None:
        """Sends the events from `position` on, until the stream is over or the client leaves or follows it anew."""
        if self.follower:
            self.follower.cancel()
        await send(self.start.result())
        if is_primed:
            priming = f"id: {self._number}-{position}-{next(self._connections)}\nretry: {_RETRY_MS}\ndata: \n\n"
            await send(_chunk(priming.encode()))
        follower = asyncio.create_task(self._send_events(position, send))
        self.follower = follower
        leaving = asyncio.create_task(until_disconnect(receive))
        try:
            await asyncio.wait([follower, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            follower.cancel()
            leaving.cancel()
            if self.follower is follower:
                self.follower = None
        await send({"type": "http.response.body", "body": b""})

    async def _send_events(self, position: int, send: Send) -> None:
        while position < len(self.events) or not self.is_over:
            if position == len(self.events):
                self._change.clear()
                await self._change.wait()
                continue
            data = self.events[position]
            position += 1
            await send(_chunk(b"id: %d-%d\nevent: message\ndata: %s\n\n" % (self._number, position, data)))
            self.delivered = position


class ResumableStreams:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._streams: dict[int, _Stream] = {}
        # This is the stream that a GET has opened, for messages that belong to no request.
        self._standalone: _Stream | None = None
        self._fillers: set[asyncio.Task[None]] = set()

    async def serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """Serves a request of this session, for which `app` makes the response."""
        received = received_in(scope)
        is_get = scope["method"] == "GET"
        standalone = self._standalone
        if is_get and received.headers.get(LAST_EVENT_ID):
            await self._resume(scope, receive, send)
        elif is_get and standalone and not standalone.is_over and not standalone.follower:
            await standalone.follow(standalone.delivered, _takes_priming(received), receive, send)
        elif is_get or (scope["method"] == "POST" and received.is_request):
            await self._open(app, scope, receive, send)
        else:
            await app(scope, receive, send)

    def close(self) -> None:
        for filler in self._fillers:
            filler.cancel()

    async def _open(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        number = next(self._numbers)
        stream = _Stream(number, received_in(scope))
        filler = asyncio.create_task(stream.fill(app, scope, await receive(), send))
        self._fillers.add(filler)
        filler.add_done_callback(self._fillers.discard)
        outcomes: list[asyncio.Future[Any]] = [filler, stream.start]
        await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        if not stream.start.done():
            await filler
            return
        if scope["method"] == "GET":
            self._standalone = stream
        self._keep(number, stream)
        await stream.follow(0, _takes_priming(stream.request), receive, send)

    def _keep(self, number: int, stream: _Stream) -> None:
        self._streams[number] = stream
        if len(self._streams) > _KEPT_STREAMS:
            finished = (old for old, kept in self._streams.items() if kept.is_over)
            self._streams.pop(next(finished, 0), None)

    async def _resume(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = received_in(scope)
        parts = _EVENT_ID.fullmatch(received.headers[LAST_EVENT_ID])
        stream = self._streams.get(int(parts[1])) if parts else None
        if not parts or not stream or int(parts[2]) > len(stream.events):
            await PlainTextResponse("Last-Event-ID names no event of this session.", 400)(scope, receive, send)
            return
        if stream.request.is_request:
            note_resuming(scope, stream.request)
        await stream.follow(int(parts[2]), _takes_priming(received), receive, send)


def _takes_priming(received: Received) -> bool:
    return received.headers.get(VERSION, "") >= _PRIMING_FROM


def _chunk(data: bytes) -> Message:
    return {"type": "http.response.body", "body": data, "more_body": True}
