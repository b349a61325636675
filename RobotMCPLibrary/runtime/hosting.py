"""Serves an ASGI app on the running loop, on a loopback port.

It drives uvicorn's protocol directly: uvicorn's own `Server` takes over the signals, exits the process when the port is
taken, and needs 0.2 s to stop.
"""

import asyncio
import contextlib
import os
import re
from collections.abc import Callable, Collection
from typing import Any, cast

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from ..errors import UsageError
from ..protocol import loopback

_HOSTS_AS_IN_URLS = [f"[{host}]" if ":" in host else host for host in loopback.HOSTS]
_STOP_SECONDS = 2.0
# This is longer than any client keeps an idle connection, so none is closed just as a request sets out on it.
_IDLE_SECONDS = 3600


class _JoiningTransport:
    """Sends a response's head together with the start of its body. uvicorn's two writes would wake the client twice."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""

    def __getattr__(self, name: str) -> Any:
        self._flush()
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._head and data.startswith(b"HTTP/1.1 "):
            self._head = data
            asyncio.get_running_loop().call_soon(self._flush)
        else:
            self._flush(data)

    def _flush(self, more: bytes = b"") -> None:
        data = self._head + more
        self._head = b""
        if data:
            self._transport.write(data)


class _Protocol(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _JoiningTransport(transport)))


class Site:
    """An app at `url`. It gets HTTP requests only, no lifespan events, and finds its site in `scope["site"]`."""

    port: int
    _app: ASGIApp
    _listener: asyncio.Server

    def __init__(self, around: Callable[[ASGIApp], ASGIApp] | None = None) -> None:
        self._around = around
        self._state = ServerState()
        self._stopping = False
        self.admit(())

    def admit(self, names: Collection[str]) -> None:
        """Takes these names in `Host` and `Origin`, besides those of loopback. It still listens on loopback only."""
        choices = "|".join(map(re.escape, [*_HOSTS_AS_IN_URLS, *names]))
        self._host = re.compile(rf"({choices})(:\d+)?", re.IGNORECASE)
        self._origin = re.compile(f"https?://{self._host.pattern}", re.IGNORECASE)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def is_closed(self) -> bool:
        return self._stopping

    async def start(self, build_app: Callable[["Site"], ASGIApp], port: int) -> None:
        if not 0 <= port <= 65535:
            raise UsageError(f"Port {port} is not between 0 and 65535.")
        await self._listen(port)
        try:
            self._app = build_app(self)
        except BaseException:
            self._listener.close()
            raise

    async def reopen(self) -> None:
        """Listens on the same port again, after `close`."""
        await self._listen(self.port)
        self._stopping = False

    async def _listen(self, port: int) -> None:
        config = Config(
            self._serve,
            interface="asgi3",
            http=H11Protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=_IDLE_SECONDS,
        )
        try:
            self._listener = await asyncio.get_running_loop().create_server(
                lambda: _Protocol(config, self._state, {}), "127.0.0.1", port, backlog=config.backlog
            )
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise UsageError(f"Can't listen on port {port}: {reason}. Port 0 picks a free one.") from None
        self.port = self._listener.sockets[0].getsockname()[1]

    def drop(self, scope: Scope) -> None:
        """Cuts the connection that carries this request."""
        for connection in self._connections():
            if connection.client == scope["client"]:
                connection.transport.abort()

    def close(self) -> None:
        """Stops listening and cuts every connection."""
        self._stopping = True
        self._listener.close()
        for connection in self._connections():
            connection.transport.abort()

    async def stop(self) -> None:
        """Closes, and ends the requests that are still being served."""
        self.close()
        await asyncio.sleep(0)  # This lets each request find out that its client has gone.
        tasks = set(self._state.tasks)
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=_STOP_SECONDS)

    def _connections(self) -> list[H11Protocol]:
        # WebSockets are off. A filter by type would hide it if uvicorn came to keep something else here.
        return cast(list[H11Protocol], list(self._state.connections))

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A web page can reach loopback, by DNS rebinding or a cross-site request, but it can't forge these two.
        headers = Headers(scope=scope)
        app = self._app
        if not self._host.fullmatch(headers.get("host", "")):
            app = PlainTextResponse("The Host header must name localhost.", 421)
        elif not all(map(self._origin.fullmatch, headers.getlist("origin"))):
            app = PlainTextResponse("The Origin header must name localhost.", 403)
        elif self._stopping:
            self.drop(scope)  # It was accepted just before the listener closed.
        scope["site"] = self
        if self._around:
            app = self._around(app)
        with contextlib.suppress(asyncio.CancelledError):  # Otherwise uvicorn logs it as the app's failure.
            await app(scope, receive, send)


async def serve(
    build_app: Callable[[Site], ASGIApp], port: int = 0, around: Callable[[ASGIApp], ASGIApp] | None = None
) -> Site:
    """Listens on `port`, or on a free one, then builds the app, which may need to know its own address.

    `around` wraps whatever answers a request: the app, or the refusal of a host or origin that isn't local.
    """
    site = Site(around)
    await site.start(build_app, port)
    return site
