"""Passes each request of Streamable HTTP to a server that has that transport too, with its headers and its status."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

import httpx2
from starlette.types import Receive, Scope, Send

from ...errors import Disconnected, Failure, HttpError, UsageError
from ...masking.secrets import quote
from ...protocol.breaches import Kind
from ...protocol.headers import SESSION
from ...runtime.own_client import Sender
from ...transports.base import Outgoing
from ...transports.event_stream import EventReader, Position
from ...transports.http import EVENT_STREAM, HttpTransport, media_type, read_body
from ..front.http_exchange import until_disconnect
from ..front.received import LAST_EVENT_ID, Received, parse_body
from ..front.web_recorder import note_resuming
from . import refusals
from .outflows import chunk, cut
from .parcel import Parcel, ids_answered_by
from .real_server import RealServer
from .server_judge import ServerJudge
from .upstream import over_limit

_MAX_SESSIONS = 1000
_NOT_FOUND = 404


class HasOlderTransport(Exception):
    """The server has turned out to have HTTP+SSE, and the client has got no response yet."""


@dataclass
class _Conversation:
    judge: ServerJudge
    # The answers to these may yet come on a stream that is resumed.
    unanswered: dict[Any, Received] = field(default_factory=dict)


class Passthrough:
    def __init__(self, server: RealServer) -> None:
        self.server = server
        self._transports: dict[Sender, HttpTransport] = {}
        self._sessions: dict[str, _Conversation] = {}
        # A fault has ended these. The server may refuse to end a session, or say 400 to one that has ended.
        self._expired: set[str] = set()

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.close()

    async def serve(self, parcel: Parcel, scope: Scope, receive: Receive, send: Send) -> None:
        received = parcel.received
        if received.session in self._expired:
            await refusals.own_response(received, _NOT_FOUND, "The session has ended.")(scope, receive, send)
            return
        if scope["method"] == "DELETE" and received.fault == "expire_session":
            self._expired.add(received.session)
        conversation = self._sessions.get(received.session) or self._new_conversation(received)
        transport = await self._transport_for(received.sender, conversation.judge)
        trip = _Trip(self, parcel, conversation, scope, send)
        # When the client closes its request, so do we. That is how a stateless one is cancelled.
        passing = asyncio.create_task(trip.run(transport))
        leaving = asyncio.create_task(until_disconnect(receive))
        try:
            await asyncio.wait([passing, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            if not trip.is_complete:
                passing.cancel()
        await asyncio.wait([passing])
        failure = None if passing.cancelled() else passing.result()
        if failure:
            await self._take_failure(trip, failure, scope, receive, send)

    async def _take_failure(
        self, trip: "_Trip", failure: Exception, scope: Scope, receive: Receive, send: Send
    ) -> None:
        parcel = trip.parcel
        received = parcel.received
        if isinstance(failure, HttpError):
            trip.forget()
            if failure.status == _NOT_FOUND and not parcel.is_answered_by(failure):
                self._sessions.pop(received.session, None)
            deaf = ServerJudge(self.server, Sender.THIS_PROCESS, has_one_stream=True)
            across = self.server.headers_across(received.headers)
            if parcel.is_greeting and await self.server.turns_out_older(failure, across, deaf):
                raise HasOlderTransport
        else:
            self.server.note(str(failure))
        if trip.has_begun or (isinstance(failure, Disconnected) and failure.was_reached):
            await cut(scope, receive)
        else:
            await refusals.as_response(received, failure)(scope, receive, send)

    def _new_conversation(self, received: Received) -> _Conversation:
        judge = ServerJudge(self.server, received.sender, has_one_stream=False)
        judge.sees_whole_conversation = False
        return _Conversation(judge)

    def note_response(self, verb: str, session: str, opened: str, conversation: _Conversation) -> None:
        if verb == "DELETE":
            self._sessions.pop(session, None)
        elif opened and not session:
            conversation.judge.sees_whole_conversation = True
            self._sessions[opened] = conversation
        if len(self._sessions) > _MAX_SESSIONS:
            # Its requests still pass, and are judged one by one.
            del self._sessions[next(iter(self._sessions))]

    async def _transport_for(self, sender: Sender, receiver: ServerJudge) -> HttpTransport:
        if sender not in self._transports:
            transport = self.server.new_transport(sender)
            assert isinstance(transport, HttpTransport)
            await transport.open(receiver)
            transport.add_nothing()
            self._transports[sender] = transport
        return self._transports[sender]


class _Trip:
    """One request to the server, and its response."""

    def __init__(
        self, passthrough: Passthrough, parcel: Parcel, conversation: _Conversation, scope: Scope, send: Send
    ) -> None:
        self.parcel = parcel
        self.has_begun = False
        self.is_complete = False
        self._passthrough = passthrough
        self._server = passthrough.server
        self._conversation = conversation
        self._judge = conversation.judge
        self._scope = scope
        self._verb = scope["method"]
        self._send = send

    async def run(self, transport: HttpTransport) -> Exception | None:
        parcel = self.parcel
        received = parcel.received
        title = quote(received.title, 200)
        sent_headers = httpx2.Headers(self._server.headers_from(received.headers), encoding="latin-1")
        body = Outgoing(parcel.data, parcel.message, title, {}) if self._verb == "POST" else None
        if body and parcel.awaited:
            body.answered = lambda: False
        self._judge.note_headers(parcel.message, received.headers)
        if body:
            self._judge.sent(parcel.body)
        self._conversation.unanswered |= dict.fromkeys(parcel.awaited, received)
        try:
            async with transport.exchange(self._verb, transport.url, title, sent_headers, body) as response:
                opened = response.headers.get(SESSION, "") if parcel.method == "initialize" else ""
                self._passthrough.note_response(self._verb, received.session, opened, self._conversation)
                if media_type(response) == EVENT_STREAM:
                    await self._pass_events(response)
                else:
                    await self._pass_body(response)
        except (Failure, UsageError) as failure:
            return failure
        return None

    def forget(self) -> None:
        for request_id in self.parcel.awaited:
            self._conversation.unanswered.pop(request_id, None)
            self._judge.forget(request_id)

    async def _pass_body(self, response: httpx2.Response) -> None:
        data = bytes(await read_body(response, self._server.max_bytes))
        if len(data) > self._server.max_bytes:
            raise over_limit(self._server)
        is_message = response.status_code != 202 and media_type(response) == "application/json" and data.strip()
        if self.parcel.awaited and is_message:
            self._judge.receive(data)
        elif self.parcel.awaited:
            self._judge.breach(Kind.HTTP_BODY, f"answered {quote(self.parcel.received.title, 200)} with no message")
        self.forget()
        length = [] if response.status_code == 204 else [(b"content-length", b"%d" % len(data))]
        await self._begin(response, length)
        await self._finish(data)

    async def _pass_events(self, response: httpx2.Response) -> None:
        await self._begin(response, [])
        reader = EventReader(Position())
        async for data in response.aiter_bytes():
            events = [event.data for event in reader.feed(data) if event.name == b"message"]
            if max([reader.held, *map(len, events)]) > self._server.max_bytes:
                raise over_limit(self._server)
            for event in events:
                self._examine(event)
            await self._send(chunk(data))
        await self._finish(b"")

    def _examine(self, event: bytes) -> None:
        is_resumed = self._verb == "GET" and LAST_EVENT_ID in self.parcel.received.headers
        if is_resumed:
            self._judge.receive_resumed(event)
        elif self._verb == "GET":
            self._judge.receive_aside(event)
        else:
            self._judge.receive(event)
        for request_id in ids_answered_by(parse_body(event)):
            request = self._conversation.unanswered.get(request_id)
            if request and is_resumed:
                note_resuming(self._scope, request)
            # The client has yet to get an answer that a fault is about to cut.
            if request and (is_resumed or request.fault != "cut_stream"):
                del self._conversation.unanswered[request_id]

    async def _begin(self, response: httpx2.Response, more_headers: list[tuple[bytes, bytes]]) -> None:
        self.has_begun = True
        headers = refusals.headers_for_client(response.headers.multi_items()) + more_headers
        await self._send({"type": "http.response.start", "status": response.status_code, "headers": headers})

    async def _finish(self, data: bytes) -> None:
        self.is_complete = True
        await self._send({"type": "http.response.body", "body": data})
