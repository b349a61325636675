"""The checks' own connection to a server, so that nothing they try can disturb a test's."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..client.connection import Connection
from ..client.cursors import MAX_PAGES, Cursors
from ..client.opening import open_session
from ..errors import Failure, HttpError, OverLimit, UsageError
from ..protocol import envelope
from ..protocol.headers import for_message
from ..protocol.lists import LISTS
from ..protocol.meta import PREFIX, Declared, initialize_params, stateless_stamp
from ..protocol.revisions import HANDSHAKE_REVISIONS, REVISIONS, STATELESS_REVISIONS
from ..runtime.stderr import Stderr
from ..runtime.waits import within
from ..transports.base import Transport
from ..values.json_values import Json, as_dict, as_list
from .lenient_dispatcher import LenientDispatcher, Record
from .reply import Reply
from .verdict import Skip, Undecided

if TYPE_CHECKING:
    from ..transports.streamable_http import StreamableHttpTransport

T = TypeVar("T")

# The names of methods, prompts and other things that a server can't have are made from this.
UNKNOWN = "rfmcp-no-such"
# A server may tell the eras apart by the date alone, so each era has an unknown revision of its own.
UNKNOWN_HANDSHAKE_REVISION = "1999-01-01"
UNKNOWN_STATELESS_REVISION = "2999-01-01"


class EndlessList(Failure):
    """The pages of a list don't come to an end."""


class OverlongList(EndlessList):
    """A list has more pages than we read. It may still have an end."""


class Probe:
    """It is what each check is given: the way to ask the server, and what is known of it so far."""

    dispatcher: LenientDispatcher

    def __init__(self, connection: Connection, seconds: float, *, auth_only: bool = False) -> None:
        """`connection` need not be open. It only says how to reach the server, and is never used to do so.

        With `auth_only`, the run is complete without a token.
        """
        if connection.transport.name not in ("stdio", "http", "sse"):
            raise UsageError("The checks need a server behind a transport. Connect to it with Connect To MCP Server.")
        self.transport = connection.transport
        self.label = connection.label
        self.protocol = connection.protocol
        self.seconds = seconds
        # Turning strict mode off excuses nothing here, or a suite could pass its checks without having asked for that.
        self.tolerated = connection.tolerated_by_id
        self.auth_only = auth_only
        self.revision = self.protocol if self.protocol in REVISIONS else HANDSHAKE_REVISIONS[-1]
        self.has_connected = False
        self.info: Json = {}
        self.capabilities: Json = {}
        self.record = Record()
        self.failure: Failure | None = None  # This is why it can't connect.
        self.exit_on_discovery: Failure | None = None
        self._max_bytes = connection.max_bytes
        self._stderr = Stderr()  # This is the newest process's.
        self._open_dispatcher = contextlib.AsyncExitStack()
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
        """This is the method of a request that asks nothing of the server."""
        return "server/discover" if self.is_stateless else "ping"

    @property
    def unknown_notification(self) -> Json:
        """It names a stateless revision, or a server of both eras could take it for the start of the older one."""
        params = {"_meta": stateless_stamp(self.revision, {})} if self.is_stateless else None
        return envelope.message(f"notifications/{UNKNOWN}", params)

    async def once(self, key: object, work: Callable[[], Awaitable[T]]) -> T:
        """Does the work only the first time, since several checks look at the same answer or the same failure."""
        if key not in self._known:
            try:
                self._known[key] = await work()
            except Failure as failure:
                self._known[key] = failure
        known = self._known[key]
        if isinstance(known, Failure):
            raise known
        return cast(T, known)

    async def start(self) -> None:
        """Finds out what the server speaks."""
        await self.once("start", self._start)

    async def _start(self) -> None:
        try:
            await self._open(self.protocol)
        except Failure as failure:
            self.failure = failure

    async def _open(self, protocol: str) -> None:
        opened = await open_session(self.transport, self._replace_dispatcher, protocol, {}, self.seconds)
        self.transport = opened.transport
        self.exit_on_discovery = self.exit_on_discovery or opened.gone_at_discovery
        self.has_connected = True
        self.revision = self.dispatcher.revision
        self.info = opened.session.info
        self.capabilities = as_dict(opened.session.greeting.get("capabilities"))

    async def _replace_dispatcher(self, like: Transport) -> LenientDispatcher:
        await self.close()
        self.dispatcher = await self._open_dispatcher.enter_async_context(self.another_dispatcher(like.another()))
        return self.dispatcher

    def require_opening(self) -> None:
        if self.is_locked_out:
            raise Skip("It needs credentials that the server accepts.")
        if self.failure:
            raise Skip("It needs a connection, and protocol.opens failed.")

    async def connect(self) -> None:
        """Makes sure of a connection. It connects again if an earlier check has ended the server."""
        self.require_opening()
        if self.dispatcher.lost:
            try:
                await self.once(self.dispatcher, lambda: self._open(self.revision))
            except Failure as failure:
                self._known[self.dispatcher] = failure
                await self.close()
                raise Undecided(f"The server ended, and does not come back. {self.explain(failure)}") from None

    async def close(self) -> None:
        await self._open_dispatcher.aclose()

    @contextlib.asynccontextmanager
    async def another_dispatcher(self, transport: Transport | None = None) -> AsyncIterator[LenientDispatcher]:
        """Yields an open dispatcher that has negotiated nothing. For stdio, it has a new process."""
        dispatcher = LenientDispatcher(transport or self.transport.another(), self.label, self._max_bytes, self.record)
        self._stderr = dispatcher.transport.stderr
        dispatcher.transport.rate_limit_seconds = self.seconds / 2  # The other half is left for the answer.
        try:
            async with within(
                self.seconds, f"{dispatcher.subject} did not open its {dispatcher.transport.name} transport"
            ):
                await dispatcher.transport.open(dispatcher)
            yield dispatcher
        finally:
            await dispatcher.close()

    @contextlib.asynccontextmanager
    async def fresh_start(self) -> AsyncIterator[LenientDispatcher]:
        """Yields a dispatcher to a server that has been asked nothing on it. For stdio, the first process ends."""
        self.require_opening()
        if self.transport.name == "stdio":
            await self.close()  # Two copies of a server may clash over a port or a file.
        async with self.another_dispatcher() as dispatcher:
            yield dispatcher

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
        dispatcher: LenientDispatcher | None = None,
    ) -> Reply:
        """Sends a request that is correct but for `meta` and `headers`, in which None leaves an entry out.

        `how` says what is odd about the request, in words that follow its method in a finding.
        """
        dispatcher = dispatcher or self.dispatcher
        params = dict(params or {})
        if self.is_stateless:
            stamp = stateless_stamp(self.revision, {})
            stamp |= {PREFIX + name: value for name, value in (meta or {}).items()}
            params["_meta"] = _without_none(stamp)
        message = envelope.message(method, params, dispatcher.next_id() if id is None else id)
        sent_headers = _without_none({**self.headers_for(method, params), **(headers or {})})
        reply = await dispatcher.ask(message, sent_headers, f"{method} {how}".strip(), self.seconds)
        if reply.status == 401 and dispatcher is self.dispatcher:
            reason = f"{reply} The server wants credentials that it accepts."
            raise Undecided(reason) if self.has_token else Skip(reason)
        return reply

    def headers_for(self, method: str, params: Json) -> dict[str, str]:
        return {} if method == "initialize" else for_message(self.revision, method, params)

    async def greet(
        self,
        dispatcher: LenientDispatcher,
        how: str = "",
        revision: str | None = None,
        declared: Declared | None = None,
    ) -> Reply:
        """Sends the opening request of this era. It finishes a handshake too, unless `revision` offers another."""
        if self.is_stateless:
            return await self.ask("server/discover", how=how, dispatcher=dispatcher)
        params = initialize_params(revision or self.revision, declared or {})
        reply = await self.ask("initialize", params, how, dispatcher=dispatcher)
        if reply.result and not revision:
            method = "notifications/initialized"
            with contextlib.suppress(HttpError):
                await dispatcher.notify(envelope.message(method, None), self.headers_for(method, {}), self.seconds)
        return reply

    def require(self, capability: str) -> None:
        if capability not in self.capabilities:
            raise Skip(f"The server declares no {capability}.")

    def declared_lists(self) -> list[str]:
        return [kind for kind, listing in LISTS.items() if listing.capability in self.capabilities]

    async def unknown_method_reply(self) -> Reply:
        return await self.once("unknown method", lambda: self.ask(f"{UNKNOWN}/method"))

    async def pages(self, kind: str) -> list[Reply]:
        """Returns the pages of a list, up to its last page or its first error. They are read only once."""
        return await self.once(kind, lambda: self.read_pages(kind))

    async def read_pages(self, kind: str) -> list[Reply]:
        await self.connect()
        method = LISTS[kind].method
        cursors = Cursors("It", method)
        pages = [await self.ask(method)]
        while (cursor := as_dict(pages[-1].result).get("nextCursor")) is not None:
            try:
                cursors.follow(cursor)
            except OverLimit:
                raise OverlongList(f"The checks read at most {MAX_PAGES:,} pages, and {method} has more.") from None
            except Failure as failure:
                raise EndlessList(str(failure)) from None
            pages.append(await self.ask(method, {"cursor": cursor}))
        return pages

    async def items(self, kind: str) -> list[Any]:
        """Returns what a list holds, or skips the check. That the list can be read at all is another check."""
        self.require(LISTS[kind].capability)
        with contextlib.suppress(Failure):
            items = items_of(await self.pages(kind), kind)
            if items:
                return items
        raise Skip(f"The server lists no {kind}.")

    async def everything(self) -> Record:
        """Returns all that the server has sent, once it has been asked for each list that it declares."""
        self.require_opening()
        for kind in LISTS:
            with contextlib.suppress(Skip):
                await self.items(kind)
        return self.record


def _without_none(entries: Mapping[str, T | None]) -> dict[str, T]:
    return {name: value for name, value in entries.items() if value is not None}


def items_of(pages: list[Reply], kind: str) -> list[Any]:
    return [item for page in pages for item in as_list(as_dict(page.result).get(kind))]
