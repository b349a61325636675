"""A front that listens on a port, with one or both of MCP's transports over HTTP."""

import asyncio
from collections.abc import Callable, Collection
from typing import Protocol

from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ...protocol.breaches import Flaw, Kind
from ...runtime import hosting
from .access import KeyGuard
from .core import Front
from .http_exchange import Crash, HttpExchange
from .received import MAX_REQUEST_BYTES, SSE_PATH, SSE_POST_PATH, STREAMABLE_PATH, Received
from .record import Observer
from .sse import SseEndpoint
from .streamable import StreamableEndpoint
from .web_recorder import WebRecorder, received_in


class Surround(Protocol):
    """The web app around the MCP endpoint, such as an authorization server."""

    # Clients are told this address of the endpoint. `build_app` sets it.
    url: str

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        """Returns the whole app, which serves `endpoint` at each of the front's `paths`."""


class TokenJudge(Observer):
    """Watches the URLs of an endpoint that wants a token, even those of requests that get 401."""

    def __init__(self, front: Front) -> None:
        self._front = front

    def on_received(self, received: Received) -> None:
        front = self._front
        has_token = "access_token" in received.query or front.access.token in received.query.values()
        if front.judge and has_token and received.path in front.paths:
            said = "sent its access token in the URL, but it must go in the Authorization header"
            front.judge.blame(received, Flaw(Kind.TOKEN_IN_URL, said))


class _EndpointAlone:
    url: str

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        self.url = site.url + front.paths[0]
        if front.access.token:
            endpoint = KeyGuard(endpoint, front.access.token)
            front.record.observers.append(TokenJudge(front))
        return Router([Route(path, endpoint) for path in front.paths])


class HttpFront:
    site: hosting.Site
    url: str

    def __init__(self, front: Front) -> None:
        self._front = front
        self._sse = SseEndpoint(front, self._note_crash)
        self._streamable = StreamableEndpoint(front, self._note_crash) if STREAMABLE_PATH in front.paths else None
        self.crashed: asyncio.Future[Crash] = asyncio.get_running_loop().create_future()

    async def start(self, port: int, surround: Surround, gate: Callable[[ASGIApp], ASGIApp] | None = None) -> None:
        """`gate` gets each request before the record does."""
        recorder = WebRecorder(self._front.record)

        def around(app: ASGIApp) -> ASGIApp:
            return gate(recorder.around(app)) if gate else recorder.around(app)

        def build_app(site: hosting.Site) -> ASGIApp:
            site.admit(self._front.access.allowed_hosts)
            endpoint = RequestBodyLimitMiddleware(self._front.streams.around(self._serve), MAX_REQUEST_BYTES)
            app = surround.build_app(self._front, site, endpoint)
            self._front.inject_planned()
            # Clients that run in a web page need CORS. The site has refused every origin that it doesn't admit.
            return CORSMiddleware(
                app,
                allow_origins=["*"],
                allow_methods=["*"],
                allow_headers=["*"],
                expose_headers=["WWW-Authenticate", "Mcp-Session-Id", "Retry-After"],
            )

        self.site = await hosting.serve(build_app, port, around)
        self.url = surround.url
        if self._streamable:
            await self._streamable.start()

    async def stop(self) -> None:
        await self.site.stop()
        if self._streamable:
            await self._streamable.stop()

    async def recover(self) -> None:
        """Listens again after a crash. The sessions of Streamable HTTP are as they were."""
        await self.site.reopen()
        self._front.is_down = False
        self.crashed = asyncio.get_running_loop().create_future()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        if self._streamable and scope["path"] not in (SSE_PATH, SSE_POST_PATH):
            await self._streamable.take(request, body, send)
        else:
            await self._sse.take(request, body, send)

    def _note_crash(self, crash: Crash) -> None:
        self._front.is_down = True
        if not self.crashed.done():
            self.crashed.set_result(crash)


async def start(front: Front, port: int = 0, surround: Surround | None = None) -> HttpFront:
    running = HttpFront(front)
    await running.start(port, surround or _EndpointAlone())
    return running


def with_faults(front: Front, paths: Collection[str], app: ASGIApp) -> ASGIApp:
    """Returns `app` with the faults that are injected `on` one of `paths`, such as the token endpoint."""
    front.endpoints.update(paths)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        endpoint = received_in(scope).endpoint
        if endpoint in paths:
            await front.take_endpoint_request(endpoint, HttpExchange(Request(scope, receive), send, app))
        else:
            await app(scope, receive, send)

    return serve
