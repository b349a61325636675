"""The front over Streamable HTTP. It sees each request before the SDK's transport does."""

import asyncio
import json
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, Protocol

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...protocol import client_conduct
from ...runtime import hosting
from . import dry_run
from .backend import Client, Context
from .core import Front
from .exchange import WebExchange
from .received import MAX_REQUEST_BYTES
from .record import Record
from .web_recorder import WebRecorder, received_in

PATH = "/mcp"

_SESSION_HEADER = "mcp-session-id"
_CLIENT_KEY = "rfmcp.client"
_STATUSES_WITHOUT_BODY = (204, 304)


class Crash(NamedTuple):
    code: int
    message: str


class Surround(Protocol):
    """The web app around the MCP endpoint, such as an authorization server."""

    # Clients are told this address of the endpoint. `build_app` sets it.
    url: str

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        """Returns the whole app, which serves `endpoint` at PATH."""


class _EndpointAlone:
    url: str

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        self.url = site.url + PATH
        return Router([Route(PATH, endpoint)])


class _HttpClient(Client):
    def __init__(self, record: Record) -> None:
        super().__init__()
        self._record = record

    def settle(self, context: Context, refused: str | None = None) -> None:
        assert context.request
        self._record.settle(received_in(context.request.scope), refused)


class HttpFront:
    """A front that listens on a port."""

    site: hosting.Site
    url: str

    def __init__(self, front: Front) -> None:
        self._front = front
        self._sdk = StreamableHTTPSessionManager(
            front.new_server(_client_of), max_request_body_size=MAX_REQUEST_BYTES, session_idle_timeout=None
        )
        self._sessions: dict[str, Client] = {}
        self._stopping = asyncio.Event()
        self.crashed: asyncio.Future[Crash] = asyncio.get_running_loop().create_future()

    async def start(self, port: int, surround: Surround) -> None:
        def build_app(site: hosting.Site) -> ASGIApp:
            endpoint = RequestBodyLimitMiddleware(self._serve, MAX_REQUEST_BYTES)
            app = surround.build_app(self._front, site, endpoint)
            self._front.inject_planned()
            # Clients that run in a web page need CORS. The site has refused every origin but loopback by now.
            return CORSMiddleware(
                app,
                allow_origins=["*"],
                allow_methods=["*"],
                allow_headers=["*"],
                expose_headers=["WWW-Authenticate", "Mcp-Session-Id", "Retry-After"],
            )

        self.site = await hosting.serve(build_app, port, WebRecorder(self._front.record).around)
        self.url = surround.url
        running = asyncio.Event()
        self._sdk_task = asyncio.create_task(self._run_sdk(running))
        await running.wait()

    async def stop(self) -> None:
        await self.site.stop()
        for session in list(self._sessions):
            self._forget(session)
        self._stopping.set()
        await self._sdk_task

    async def recover(self) -> None:
        """Listens again after a crash. The sessions are as they were."""
        await self.site.reopen()
        self._front.is_down = False
        self.crashed = asyncio.get_running_loop().create_future()

    async def _run_sdk(self, running: asyncio.Event) -> None:
        # The SDK's task group must be entered and left by one task.
        async with self._sdk.run():
            running.set()
            await self._stopping.wait()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        in_session = request.headers.get(_SESSION_HEADER) in self._sessions
        exchange = _HttpExchange(request, send, self._pass_on, body, in_session=in_session, on_crash=self._note_crash)
        received = exchange.received
        needs_session = not client_conduct.is_stateless(received.message, received.headers)
        exchange.has_dead_session = needs_session and _SESSION_HEADER in request.headers and not in_session
        await self._front.take_message(exchange)

    def _note_crash(self, crash: Crash) -> None:
        self._front.is_down = True
        if not self.crashed.done():
            self.crashed.set_result(crash)

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Lets the SDK answer, and follows the session that the request opens, streams from or ends."""
        session = Headers(scope=scope).get(_SESSION_HEADER, "")
        has_session = session in self._sessions
        client = self._sessions[session] if has_session else _HttpClient(self._front.record)
        scope[_CLIENT_KEY] = client
        streaming = False

        async def send_and_follow(message: Message) -> None:
            nonlocal has_session, streaming
            await send(message)
            if message["type"] != "http.response.start" or message["status"] != 200:
                return
            if scope["method"] == "DELETE":
                self._forget(session)
            elif scope["method"] == "GET":
                streaming = True
                client.listening = True
                await self._front.backend.on_listening(client)
            elif not session:
                opened = Headers(raw=message["headers"]).get(_SESSION_HEADER)
                if opened:
                    self._sessions[opened] = client
                    has_session = True

        try:
            await self._sdk.handle_request(scope, receive, send_and_follow)
        finally:
            if streaming:
                client.listening = False
            if not has_session:
                self._front.backend.on_gone(client)

    def _forget(self, session: str) -> None:
        if session in self._sessions:
            self._front.backend.on_gone(self._sessions.pop(session))


class _HttpExchange(WebExchange):
    """A request on its way to `app`. If `body` is None, it has not been read, and `app` reads it."""

    def __init__(
        self,
        request: Request,
        send: Send,
        app: ASGIApp,
        body: bytes | None = None,
        *,
        in_session: bool = False,
        on_crash: Callable[[Crash], None] | None = None,
    ) -> None:
        super().__init__(received_in(request.scope), body or b"", in_session=in_session)
        self._scope = request.scope
        self._receive = request.receive
        self._send = send
        self._app = app
        self._body_was_read = body is not None
        self._on_crash = on_crash

    async def refusal_by_transport(self) -> str | None:
        return await dry_run.refusal_of(self.message, self._scope, self._app)

    async def pass_on(self) -> None:
        receive = replay(self.body, self._receive) if self._body_was_read else self._receive
        await self._app(self._scope, receive, self._send)

    async def proceed_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        await self.proceed()

    async def answer(self, value: Any, status: int = 200) -> None:
        await self._respond(Response(json.dumps(value), status, media_type="application/json"))

    async def send_junk(self, text: str) -> None:
        await self._respond(HTMLResponse(text))

    async def hang(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def crash(self, code: int, message: str) -> None:
        self._scope["site"].close()
        if self._on_crash:
            self._on_crash(Crash(code, message))
        await self.hang()

    async def send_status(self, status: int, text: str, headers: Mapping[str, str]) -> None:
        body = "" if status in _STATUSES_WITHOUT_BODY else text
        await self._respond(PlainTextResponse(body, status, headers))

    async def drop_connection(self) -> None:
        self._scope["site"].drop(self._scope)
        await self.hang()

    async def end_session(self) -> None:
        deletion = {**self._scope, "method": "DELETE"}
        await self._app(deletion, replay(b"", self._receive), _discard)

    async def _respond(self, response: Response) -> None:
        await response(self._scope, self._receive, self._send)


async def start(front: Front, port: int = 0, surround: Surround | None = None) -> HttpFront:
    running = HttpFront(front)
    await running.start(port, surround or _EndpointAlone())
    return running


def with_faults(front: Front, paths: Collection[str], app: ASGIApp) -> ASGIApp:
    """Returns `app` with the faults that are injected `on` one of `paths`, such as the token endpoint."""
    front.endpoints.update(paths)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in paths:
            await front.take_endpoint_request(scope["path"], _HttpExchange(Request(scope, receive), send, app))
        else:
            await app(scope, receive, send)

    return serve


def replay(body: bytes, receive: Receive) -> Receive:
    """Returns a `receive` from which the next app gets a body that has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again


def _client_of(context: Context) -> Client:
    assert context.request
    client: Client = context.request.scope[_CLIENT_KEY]
    return client


async def _discard(message: Message) -> None:
    pass
