"""The front over Streamable HTTP. It sees each request before the backend does."""

import asyncio
from collections.abc import Callable

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from ...protocol import client_conduct
from ...protocol.headers import SESSION
from .backend import Client, Context, RawBackend, StreamableServer
from .core import Front
from .http_exchange import Crash, HttpExchange
from .received import LAST_EVENT_ID, MAX_REQUEST_BYTES
from .record import Record
from .resumption import ResumableStreams
from .web_recorder import received_in

_CLIENT_KEY = "rfmcp.client"


class _HttpClient(Client):
    def __init__(self, record: Record) -> None:
        super().__init__()
        self.streams = ResumableStreams()
        self._record = record

    def settle(self, context: Context, refused: str | None = None) -> None:
        assert context.request
        self._record.settle(received_in(context.request.scope), refused)


class StreamableEndpoint:
    def __init__(self, front: Front, on_crash: Callable[[Crash], None]) -> None:
        self._front = front
        self._on_crash = on_crash
        self._server = _server_for(front)
        self._sessions: dict[str, _HttpClient] = {}
        self._stopping = asyncio.Event()

    async def start(self) -> None:
        running = asyncio.Event()
        self._task = asyncio.create_task(self._run(running))
        await running.wait()

    async def stop(self) -> None:
        for session in list(self._sessions):
            self._forget(session)
        self._stopping.set()
        await self._task

    async def take(self, request: Request, body: bytes, send: Send) -> None:
        in_session = request.headers.get(SESSION) in self._sessions
        exchange = HttpExchange(request, send, self._pass_on, body, in_session=in_session, on_crash=self._on_crash)
        received = exchange.received
        needs_session = not client_conduct.is_stateless(received.message, received.headers)
        exchange.has_dead_session = needs_session and SESSION in request.headers and not in_session
        await self._front.take_message(exchange)

    async def _run(self, running: asyncio.Event) -> None:
        # The SDK's task group must be entered and left by one task.
        async with self._server.run():
            running.set()
            await self._stopping.wait()

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = received_in(scope)
        client = self._sessions.get(received.session)
        # The SDK keeps no events of ours, and gives no response at all to a request that asks for some.
        scope["headers"] = [header for header in scope["headers"] if header[0] != LAST_EVENT_ID.encode()]
        is_resumable = self._front.access.resumable and not client_conduct.is_stateless(
            received.message, received.headers
        )
        if client and is_resumable:
            await client.streams.serve(self._let_answer, scope, receive, send)
        else:
            await self._let_answer(scope, receive, send)

    async def _let_answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Lets the backend answer, and follows the session that the request opens, streams from or ends."""
        session = Headers(scope=scope).get(SESSION, "")
        has_session = session in self._sessions
        client = self._sessions[session] if has_session else _HttpClient(self._front.record)
        scope[_CLIENT_KEY] = client
        streaming = False

        async def send_and_follow(message: Message) -> None:
            nonlocal has_session, streaming
            await send(message)
            status = message.get("status")
            if scope["method"] == "DELETE" and status in (200, 202, 204):
                self._forget(session)
            elif status != 200:
                return
            elif scope["method"] == "GET":
                streaming = True
                client.listening = True
                await self._front.backend.on_listening(client)
            elif not session:
                opened = Headers(raw=message["headers"]).get(SESSION)
                if opened:
                    self._sessions[opened] = client
                    has_session = True

        try:
            await self._server.handle_request(scope, receive, send_and_follow)
        finally:
            if streaming:
                client.listening = False
            if not has_session:
                self._front.backend.on_gone(client)

    def _forget(self, session: str) -> None:
        if session in self._sessions:
            client = self._sessions.pop(session)
            client.streams.close()
            self._front.backend.on_gone(client)


def _server_for(front: Front) -> StreamableServer:
    if isinstance(front.backend, RawBackend):
        return front.backend.new_streamable_server()
    return StreamableHTTPSessionManager(
        front.new_server(_client_of), max_request_body_size=MAX_REQUEST_BYTES, session_idle_timeout=None
    )


def _client_of(context: Context) -> Client:
    assert context.request
    client: Client = context.request.scope[_CLIENT_KEY]
    return client
