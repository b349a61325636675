"""A fake over Streamable HTTP. Requests are recorded, and faults strike, before the SDK sees anything."""

import asyncio
import json
from collections.abc import Callable, Collection

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...runtime import hosting
from ..fake.engine import MAX_REQUEST_BYTES, Fake, Peer
from ..fake.methods import FakeServer
from .faults import Fault, looping

PATH = "/mcp"

# Builds the whole app around the MCP endpoint, which it must serve at PATH. It may have a `url` to be known by.
Surround = Callable[[hosting.Site, ASGIApp], ASGIApp]

_SESSION = "mcp-session-id"


class HttpFake:
    site: hosting.Site
    url: str

    def __init__(self, fake: Fake) -> None:
        self._fake = fake
        server = FakeServer(fake, lambda context: context.request.scope["peer"])  # type: ignore[union-attr]
        self._sdk = StreamableHTTPSessionManager(
            server, max_request_body_size=MAX_REQUEST_BYTES, session_idle_timeout=None
        )
        self._stopping = asyncio.Event()
        self.crashed: asyncio.Future[Fault] = asyncio.get_running_loop().create_future()

    async def start(self, port: int, surround: Surround) -> None:
        def build_app(site: hosting.Site) -> ASGIApp:
            app = surround(site, RequestBodyLimitMiddleware(self._serve, MAX_REQUEST_BYTES))
            self._fake.inject_planned()
            return app

        self.site = await hosting.serve(build_app, port)
        self.url = getattr(surround, "url", self.site.url + PATH)
        self._owner = asyncio.create_task(self._own_sessions(running := asyncio.Event()))
        await running.wait()

    async def stop(self) -> None:
        await self.site.stop()
        self._fake.peers.clear()
        self._stopping.set()
        await self._owner

    async def _own_sessions(self, running: asyncio.Event) -> None:
        async with self._sdk.run():
            running.set()
            await self._stopping.wait()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        incoming = Request(scope, receive)
        try:
            body = await incoming.body()
        except ClientDisconnect:
            return
        request, fault = self._fake.receive(body, incoming.headers)
        response: ASGIApp | None = None
        if request and fault:
            if fault.kind == "cursor_loop":
                body = json.dumps(looping(request)).encode()
            elif fault.kind == "expire_session":
                await self._pass_on({**scope, "method": "DELETE"}, replay(b"", receive), _discard)
            elif fault.kind == "crash":
                response = self._crash(fault)
            elif reply := fault.reply(request):
                response = _json(reply)
            else:
                response = await _web_response(fault)
        if not response and request and (refusal := self._fake.refusal(request)):
            response = _json(refusal, 400)
        await (response or self._pass_on)(scope, replay(body, receive), send)

    def _crash(self, fault: Fault) -> ASGIApp:
        self.site.close()
        if not self.crashed.done():
            self.crashed.set_result(fault)
        return _hang

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Let the SDK answer, and follow the session that it opens, streams to or ends."""
        peers, session = self._fake.peers, Headers(scope=scope).get(_SESSION)
        peer = scope["peer"] = peers.get(session) or Peer(self._fake.environment, listening=False)
        streaming = False

        async def watch(message: Message) -> None:
            nonlocal streaming
            await send(message)
            if message["type"] != "http.response.start" or message["status"] != 200:
                return
            if scope["method"] == "DELETE":
                peers.pop(session, None)
            elif scope["method"] == "GET":
                streaming = peer.listening = True
                await peer.tell()
            elif not session and (opened := Headers(raw=message["headers"]).get(_SESSION)):
                peers[opened] = peer

        try:
            await self._sdk.handle_request(scope, receive, watch)
        finally:
            if streaming:
                peer.listening = False


async def start(fake: Fake, port: int = 0, surround: Surround | None = None) -> HttpFake:
    running = HttpFake(fake)
    await running.start(port, surround or (lambda _, endpoint: Router([Route(PATH, endpoint)])))
    return running


def with_faults(fake: Fake, paths: Collection[str], app: ASGIApp) -> ASGIApp:
    """`app`, with the faults that are injected `on` one of `paths`, such as the token endpoint."""
    fake.endpoints.update(paths)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        fault = fake.fault_for(scope["path"]) if scope["path"] in paths else None
        await ((fault and await _web_response(fault)) or app)(scope, receive, send)

    return serve


async def _web_response(fault: Fault) -> ASGIApp | None:
    """What is sent in place of the answer, for the kinds that can strike any HTTP request."""
    match fault.kind:
        case "hang":
            return _hang
        case "drop_connection":
            return _drop
        case "junk":
            return HTMLResponse(fault.message)
        case "malformed":
            return _json({"token_type": "Bearer"} if fault.data is None else fault.data)
        case "http_status":
            return PlainTextResponse("" if fault.status in (204, 304) else fault.message, fault.status, fault.headers)
        case "token_error":
            return JSONResponse({"error": fault.error, "error_description": fault.message}, fault.status)
    await asyncio.sleep(fault.delay)
    return None


def _json(body: object, status: int = 200) -> Response:
    return Response(json.dumps(body), status, media_type="application/json")


async def _hang(scope: Scope, receive: Receive, send: Send) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _drop(scope: Scope, receive: Receive, send: Send) -> None:
    scope["site"].drop(scope)
    await _hang(scope, receive, send)


async def _discard(message: Message) -> None:
    pass


def replay(body: bytes, receive: Receive) -> Receive:
    """For the next app, when the body has been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
