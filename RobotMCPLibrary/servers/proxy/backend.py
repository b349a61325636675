"""Puts a real server behind a front."""

import contextlib
from collections.abc import AsyncIterator, Mapping

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from ...errors import Failure
from ...masking.secrets import quote
from ...runtime import loop
from ...values.json_values import Json
from ..front.backend import Client, Line, Outlet, RawBackend, StreamableServer
from ..front.core import Front
from ..front.received import SSE_PATH, SSE_POST_PATH
from ..front.web_recorder import received_in
from .bridge import Bridge
from .line import ProxyLine
from .parcel import Parcel
from .passthrough import HasOlderTransport, Passthrough
from .real_server import RealServer


class _Streamable:
    def __init__(self, server: RealServer) -> None:
        self._server = server
        self._passthrough = Passthrough(server)
        self._bridge = Bridge(server)

    @contextlib.asynccontextmanager
    async def run(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self._bridge.close()
            await self._passthrough.close()

    async def handle_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        parcel = Parcel(await Request(scope, receive).body(), received_in(scope))
        if not self._server.transport.has_one_stream:
            with contextlib.suppress(HasOlderTransport):
                await self._passthrough.serve(parcel, scope, receive, send)
                return
        await self._bridge.serve(parcel, scope, receive, send)


class _ProxyBackend(RawBackend):
    def __init__(self, server: RealServer) -> None:
        self._server = server

    @property
    def protocol(self) -> str:
        return "auto"

    def open_line(self, outlet: Outlet) -> Line:
        return ProxyLine(self._server, outlet)

    def new_streamable_server(self) -> StreamableServer:
        return _Streamable(self._server)

    async def on_listening(self, client: Client) -> None:
        pass

    def on_gone(self, client: Client) -> None:
        pass

    def tools(self) -> Mapping[str, Json]:
        return self._server.tools

    def capabilities_needed(self, tool: str, arguments: Json) -> list[Json]:
        return []

    def has_offered(self, tool: str) -> bool:
        """Asks the server about a tool that no client has been told of, so only the keyword thread may call this."""
        if tool not in self._server.tools:
            try:
                loop.run(self._server.ask_for_tools())
            except Failure as failure:
                said = f"No client has been told of a tool '{quote(tool)}', and the proxy could not ask its server."
                raise Failure(f"{said}\n{failure}") from None
        return tool in self._server.tools


class ProxyFront(Front):
    """Over HTTP it has both transports, and it may have stdio besides."""

    noun = "proxy's server"

    def __init__(self, server: RealServer, *, recording: bool) -> None:
        super().__init__(_ProxyBackend(server), "http", recording=recording)

    @property
    def paths(self) -> tuple[str, ...]:
        return *super().paths, SSE_PATH, SSE_POST_PATH
