"""The checks' own connection to a server, so that nothing they try can disturb a test's."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..client.connection import Connection
from ..client.cursors import Cursors
from ..client.opening import open_session
from ..errors import Breach, Failure, HttpError, UsageError
from ..protocol import envelope
from ..protocol.headers import for_message
from ..protocol.lists import LISTS
from ..protocol.meta import PREFIX, initialize_params, stateless_stamp
from ..protocol.revisions import HANDSHAKE_REVISIONS, REVISIONS, STATELESS_REVISIONS
from ..runtime.stderr import Stderr
from ..runtime.waits import within
from ..transports.base import Transport
from ..values.json_values import Json, as_dict, as_list
from .check import Skip, Undecided
from .lenient_dispatcher import LenientDispatcher, Record, Reply

if TYPE_CHECKING:
    from ..transports.streamable_http import StreamableHttpTransport

T = TypeVar("T")

UNKNOWN = "rfmcp-no-such"
UNKNOWN_REVISION = "1999-01-01"


class Probe:
    line: LenientDispatcher

    def __init__(self, connection: Connection, seconds: float, *, auth_only: bool = False) -> None:
        """`connection` need not be open. It is only a pattern: each line gets a transport of its own.

        With `auth_only`, the run is complete without a token.
        """
        if connection.transport.name not in ("stdio", "http", "sse"):
            raise UsageError("The checks need a server behind a transport. Connect to it with Connect To MCP Server.")
        self.transport = connection.transport
        self.label = connection.label
        protocol = connection.protocol
        self.seconds = seconds
        self.auth_only = auth_only
        self.revision = protocol if protocol in REVISIONS else HANDSHAKE_REVISIONS[-1]
        self.has_connected = False
        self.info: Json = {}
        self.capabilities: Json = {}
        self.record = Record()
        self.failure: Failure | None = None  # why it can't connect
        self.exit_on_discovery: Failure | None = None
        self.protocol = protocol
        self._max_bytes = connection.max_bytes
        self._stderr = Stderr()  # of the newest process
        self._lines = contextlib.AsyncExitStack()
        self._known: dict[object, Any] = {}

    @property
    def is_stateless(self) -> bool:
        return self.revision in STATELESS_REVISIONS

    @property
    def http(self) -> "StreamableHttpTransport":
        return cast("StreamableHttpTransport", self.transport)

    @property
    def has_token(self) -> bool:
        return bool(self.http.auth) or any(name.lower() == "authorization" for name in self.http.headers)

    @property
    def is_locked_out(self) -> bool:
        return isinstance(self.failure, HttpError) and self.failure.status in (401, 403)

    @property
    def idle_method(self) -> str:
        """A request that asks nothing of the server."""
        return "server/discover" if self.is_stateless else "ping"

    async def once(self, key: object, work: Callable[[], Awaitable[T]]) -> T:
        """Several checks look at the same answer, or the same lack of one."""
        if key not in self._known:
            try:
                self._known[key] = await work()
            except Failure as failure:
                self._known[key] = failure
        if isinstance(known := self._known[key], Failure):
            raise known
        return cast(T, known)

    async def start(self) -> None:
        """Find out what the server speaks."""
        await self.once("start", self._start)

    async def _start(self) -> None:
        try:
            await self._open(self.protocol)
        except Failure as failure:
            self.failure = failure

    async def _open(self, protocol: str) -> None:
        opened = await open_session(self.transport, self._replace_line, protocol, {}, self.seconds)
        self.transport = opened.transport
        self.exit_on_discovery = self.exit_on_discovery or opened.gone_at_discovery
        self.has_connected = True
        self.revision = self.line.revision
        self.info = opened.session.info
        self.capabilities = as_dict(opened.session.greeting.get("capabilities"))

    async def _replace_line(self, pattern: Transport) -> LenientDispatcher:
        await self.close()
        self.line = await self._lines.enter_async_context(self.another_line(pattern.another()))
        return self.line

    def require_opening(self) -> None:
        if self.is_locked_out:
            raise Skip("It needs credentials that the server accepts.")
        if self.failure:
            raise Skip("It needs a connection, and protocol.opens failed.")

    async def connect(self) -> None:
        """Again, if an earlier check has ended the server."""
        self.require_opening()
        if self.line.lost:
            try:
                await self.once(self.line, lambda: self._open(self.revision))
            except Failure as failure:
                self._known[self.line] = failure
                await self.close()
                raise Undecided(f"The server ended, and does not come back. {self.explain(failure)}") from None

    async def close(self) -> None:
        await self._lines.aclose()

    @contextlib.asynccontextmanager
    async def another_line(self, transport: Transport | None = None) -> AsyncIterator[LenientDispatcher]:
        """Open, with nothing negotiated. For stdio, it is a new process."""
        line = LenientDispatcher(transport or self.transport.another(), self.label, self._max_bytes, self.record)
        self._stderr = line.transport.stderr
        try:
            async with within(self.seconds, f"{line.subject} did not open its {line.transport.name} transport"):
                await line.transport.open(line)
            yield line
        finally:
            await line.close()

    def explain(self, failure: Failure) -> str:
        return "\n".join(filter(None, [str(failure), self._stderr.last_lines()]))

    async def ask(
        self,
        method: str,
        params: Json | None = None,
        how: str = "",
        *,
        id: int | str | None = None,
        meta: Json | None = None,
        headers: Mapping[str, str | None] | None = None,
        line: LenientDispatcher | None = None,
    ) -> Reply:
        """A correct request, but for `meta` and `headers`, in which None leaves one out. `how` says what is odd."""
        line, params = line or self.line, dict(params or {})
        if self.is_stateless:
            stamp = stateless_stamp(self.revision, {})
            stamp |= {PREFIX + name: value for name, value in (meta or {}).items()}
            params["_meta"] = {name: value for name, value in stamp.items() if value is not None}
        message = envelope.message(method, params, line.next_id() if id is None else id)
        sent = {**self.headers_for(method, params), **(headers or {})}
        present = {name: value for name, value in sent.items() if value is not None}
        reply = await line.ask(message, present, f"{method} {how}".strip(), self.seconds)
        if reply.status == 401 and line is self.line:
            raise (Undecided if self.has_token else Skip)(f"{reply} The server wants credentials that it accepts.")
        return reply

    def headers_for(self, method: str, params: Json) -> dict[str, str]:
        return {} if method == "initialize" else for_message(self.revision, method, params)

    async def greet(self, line: LenientDispatcher, how: str = "", revision: str | None = None) -> Reply:
        """The opening request of this era, and the end of the handshake if that agrees on this run's revision."""
        if self.is_stateless:
            return await self.ask("server/discover", how=how, line=line)
        params = initialize_params(revision or self.revision, {})
        reply = await self.ask("initialize", params, how, line=line)
        if reply.result and not revision:
            method = "notifications/initialized"
            with contextlib.suppress(HttpError):
                await line.notify(envelope.message(method, None), self.headers_for(method, {}), self.seconds)
        return reply

    def require(self, capability: str) -> None:
        if capability not in self.capabilities:
            raise Skip(f"The server declares no {capability}.")

    async def pages(self, kind: str) -> list[Reply]:
        """Up to the last page of a list, or to its first error."""
        return await self.once(kind, lambda: self.read_pages(kind))

    async def read_pages(self, kind: str) -> list[Reply]:
        await self.connect()
        method = LISTS[kind][1]
        cursors = Cursors("It", method)
        pages = [await self.ask(method)]
        while (cursor := as_dict(pages[-1].result).get("nextCursor")) is not None:
            try:
                cursors.follow(cursor)
            except Breach as breach:
                raise EndlessList(str(breach)) from None
            pages.append(await self.ask(method, {"cursor": cursor}))
        return pages

    async def items(self, kind: str) -> list[Any]:
        """For checks of what a list holds. That it can be read at all is another check."""
        self.require(LISTS[kind][0])
        with contextlib.suppress(Failure):
            if items := items_of(await self.pages(kind), kind):
                return items
        raise Skip(f"The server lists no {kind}.")

    async def everything(self) -> Record:
        """All that the server has sent, once it has been asked for each list that it declares."""
        self.require_opening()
        for kind in LISTS:
            with contextlib.suppress(Skip):
                await self.items(kind)
        return self.record


class EndlessList(Failure):
    pass


def items_of(pages: list[Reply], kind: str) -> list[Any]:
    return [item for page in pages for item in as_list(as_dict(page.result).get(kind))]
