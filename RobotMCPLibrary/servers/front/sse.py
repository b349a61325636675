"""The front over the older HTTP+SSE: a GET opens a session, and its stream carries all that the server says."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import PlainTextResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from ...protocol import envelope
from .backend import Context
from .channel import Channel
from .core import Front
from .http_exchange import Crash, HttpExchange
from .received import SSE_PATH, SSE_POST_PATH, SSE_SESSION, parse_body
from .record import Record
from .streams import READING_SECONDS, first_half
from .web_recorder import received_in

_NO_SESSION = "Session not found"
# Clients give up on a stream that stays silent, Node's fetch after five minutes.
_KEEP_ALIVE_SECONDS = 15


class _SseClient(Channel):
    def __init__(self, record: Record, scope: Scope) -> None:
        super().__init__(record, uuid.uuid4().hex, received_in(scope).sender)
        self.latest_request: Request | None = None
        self._scope = scope
        self._is_cut = False
        # An empty chunk ends the stream.
        self._chunks = asyncio.Queue[bytes]()
        self._chunks.put_nowait(_event("endpoint", f"{SSE_POST_PATH}?{SSE_SESSION}={self.session}"))

    def web_request(self, context: Context) -> Request | None:
        return self.latest_request

    def send(self, line: str) -> None:
        if self._is_cut:
            return
        data = line.encode()
        body = parse_body(data)
        request = self._request_answered_by(body)
        if request and request.fault == "cut_stream":
            self._is_cut = True
            self._chunks.put_nowait(first_half(_event("message", line)))
            self._record.note_cut(request)
            self.do_later(READING_SECONDS, self._drop)
            return
        self._note_sent(body, len(data))
        self._chunks.put_nowait(_event("message", line))

    def end_stream(self) -> None:
        self._chunks.put_nowait(b"")

    async def chunks(self) -> AsyncIterator[bytes]:
        while True:
            try:
                async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                    chunk = await self._chunks.get()
            except TimeoutError:
                chunk = b": ping\n\n"
            if not chunk:
                return
            yield chunk

    async def _drop(self) -> None:
        self._scope["site"].drop(self._scope)


class SseEndpoint:
    def __init__(self, front: Front, on_crash: Callable[[Crash], None]) -> None:
        self._front = front
        self._on_crash = on_crash
        self._sessions: dict[str, _SseClient] = {}

    async def start(self) -> None:
        """Has nothing to do, since each session runs in the request for its stream."""

    async def stop(self) -> None:
        """Has nothing to do, since each session has ended with its stream."""

    async def take(self, request: Request, body: bytes, send: Send) -> None:
        received = received_in(request.scope)
        allowed = "GET" if received.path == SSE_PATH else "POST"
        client = self._sessions.get(received.session)
        if received.verb != allowed:
            # A client that tries Streamable HTTP first learns from this that it should fall back.
            refusal = PlainTextResponse("Method Not Allowed", 405, {"Allow": allowed})
            await refusal(request.scope, request.receive, send)
        elif allowed == "GET":
            await self._front.take_message(
                HttpExchange(request, send, self._serve_session, body, on_crash=self._on_crash)
            )
        elif client:
            await self._front.take_message(_SseExchange(request, send, body, client, self._sessions, self._on_crash))
        else:
            await _refuse_session(request.scope, request.receive, send)

    async def _serve_session(self, scope: Scope, receive: Receive, send: Send) -> None:
        client = _SseClient(self._front.record, scope)
        self._sessions[client.session] = client
        stream = StreamingResponse(
            client.chunks(), headers={"Cache-Control": "no-cache"}, media_type="text/event-stream"
        )
        async with client.served_by(self._front):
            try:
                await stream(scope, receive, send)
            finally:
                self._sessions.pop(client.session, None)


class _SseExchange(HttpExchange):
    """A POST in a session. It gets 202 at once, and what stands for an answer goes on the session's stream."""

    def __init__(
        self,
        request: Request,
        send: Send,
        body: bytes,
        client: _SseClient,
        sessions: dict[str, _SseClient],
        on_crash: Callable[[Crash], None],
    ) -> None:
        super().__init__(request, send, _refuse_session, body, in_session=True, on_crash=on_crash)
        self._client = client
        self._sessions = sessions
        self._is_accepted = False
        client.latest_request = request

    async def refusal_by_transport(self) -> str | None:
        return None if self._is_message else "It is no valid JSON-RPC message"

    async def open_session(self) -> None:
        self._client.pass_unheard(self.message)

    async def pass_on(self) -> None:
        if self._is_accepted or (self._is_message and self._client.session in self._sessions):
            await self._accept()
            self._client.pass_to_sdk(self.body)
        elif self._is_message:
            await super().pass_on()
        else:
            await self.send_status(400, "The body must be one JSON-RPC message", {})

    async def proceed_after(self, seconds: float) -> None:
        await self._accept()
        self._client.do_later(seconds, self.proceed)

    async def answer(self, value: Any, status: int = 200) -> None:
        await self._accept()
        self._client.send(json.dumps(value))

    async def send_junk(self, text: str) -> None:
        await self._accept()
        self._client.send(text)
        await self.proceed()

    async def hang(self) -> None:
        await self._accept()

    async def cut_stream(self) -> None:
        await self.proceed()

    async def end_session(self) -> None:
        self._sessions.pop(self._client.session, None)
        self._client.end_stream()

    @property
    def _is_message(self) -> bool:
        body = self.received.body
        return isinstance(body, dict) and not envelope.problem(body)

    async def _accept(self) -> None:
        if self._is_accepted:
            return
        self._is_accepted = True
        if self.is_request:
            self._client.await_answer_to(self.received)
        await self.send_status(202, "", {})


async def _refuse_session(scope: Scope, receive: Receive, send: Send) -> None:
    await PlainTextResponse(_NO_SESSION, 404)(scope, receive, send)


def _event(name: str, data: str) -> bytes:
    lines = [b"data: %s\n" % line for line in data.encode().splitlines()]
    return b"event: %s\n%s\n" % (name.encode(), b"".join(lines))
