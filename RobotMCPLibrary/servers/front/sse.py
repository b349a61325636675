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
from .received import PATH_PREFIX, SSE_PATH, SSE_POST_PATH, SSE_SESSION, Received, parse_body
from .record import Record
from .streams import KEEP_ALIVE, KEEP_ALIVE_SECONDS, READING_SECONDS, as_event, first_half
from .web_recorder import received_in

_NO_SESSION = "Session not found"


class _SseClient(Channel):
    is_stdio = False

    def __init__(self, record: Record, scope: Scope) -> None:
        super().__init__(record, uuid.uuid4().hex, received_in(scope).sender)
        self.latest_request: Request | None = None
        self._scope = scope
        self._is_cut = False
        # An empty chunk ends the stream.
        self._chunks = asyncio.Queue[bytes]()
        endpoint = f"{scope.get(PATH_PREFIX, '')}{SSE_POST_PATH}?{SSE_SESSION}={self.session}"
        self._chunks.put_nowait(as_event(endpoint.encode(), b"endpoint"))

    def web_request(self, context: Context) -> Request | None:
        return self.latest_request

    def send(self, data: bytes, carrier: Received | None = None) -> None:
        if self._is_cut:
            return
        body = parse_body(data)
        request = self._request_answered_by(body)
        if request and request.fault == "cut_stream":
            self._is_cut = True
            self._chunks.put_nowait(first_half(as_event(data)))
            self._record.note_cut(request)
            self.do_later(READING_SECONDS, self._drop)
            return
        self._note_sent(body, len(data), carrier)
        self._chunks.put_nowait(as_event(data))

    def end(self, exit_code: int = 0) -> None:
        self._chunks.put_nowait(b"")

    async def chunks(self) -> AsyncIterator[bytes]:
        while True:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    chunk = await self._chunks.get()
            except TimeoutError:
                chunk = KEEP_ALIVE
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
            exchange = _SseExchange(request, send, body, client, self._sessions, self._on_crash)
            exchange.passes_anything = self._front.is_raw
            await self._front.take_message(exchange)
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
        self.passes_anything = False
        client.latest_request = request

    async def refusal_by_transport(self) -> str | None:
        return None if self._is_message else "It is no valid JSON-RPC message"

    async def open_session(self) -> None:
        self._client.pass_unheard(self.received)

    async def pass_on(self) -> None:
        client = self._client
        client.note_amendment(self)
        if self._is_accepted:
            client.line.take(self.body, self.received)
        elif not self._is_message and not self.passes_anything:
            await self.send_status(400, "The body must be one JSON-RPC message", {})
        elif client.session not in self._sessions:
            await super().pass_on()
        else:
            client.await_answer_to(self.received)
            refusal = await client.line.take_posted(self.body, self.received)
            if refusal:
                client.forget(self.received)
            await self._respond(refusal or PlainTextResponse("", 202))

    async def proceed_after(self, seconds: float) -> None:
        await self._accept()
        self._client.do_later(seconds, self.proceed)

    async def answer(self, value: Any, status: int = 200) -> None:
        await self._accept()
        self._client.send(json.dumps(value).encode())

    async def send_junk(self, text: str) -> None:
        await self._accept()
        self._client.send(text.encode())
        await self.proceed()

    async def hang(self) -> None:
        await self._accept()

    async def cut_stream(self) -> None:
        await self.proceed()

    async def end_session(self) -> None:
        self._sessions.pop(self._client.session, None)
        self._client.end()

    @property
    def _is_message(self) -> bool:
        body = self.received.body
        return isinstance(body, dict) and not envelope.problem(body)

    async def _accept(self) -> None:
        if self._is_accepted:
            return
        self._is_accepted = True
        self._client.await_answer_to(self.received)
        await self.send_status(202, "", {})


async def _refuse_session(scope: Scope, receive: Receive, send: Send) -> None:
    await PlainTextResponse(_NO_SESSION, 404)(scope, receive, send)
