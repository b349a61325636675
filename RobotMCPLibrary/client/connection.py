"""One connection to one server, in either era and over any transport."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import Breach, Disconnected, Failure, NoAnswer, Refusal, RpcError, UsageError
from ..masking.secrets import quote
from ..protocol.envelope import title_of
from ..protocol.error_codes import MISSING_CAPABILITY
from ..protocol.revisions import STATELESS_REVISIONS
from ..runtime import scopes, sdk
from ..runtime.handles import ServerHandle
from ..runtime.stderr import Stderr
from ..runtime.waits import within
from ..transports.base import Transport
from ..values.json_values import Json
from .dispatcher import Wire
from .inbound import Inbound
from .results import ToolResult
from .started_server import StartedServer
from .subscriptions import Subscriptions

if TYPE_CHECKING:
    from .session import Session
    from .tools import Tools

T = TypeVar("T")

MAX_PAGES = 10_000
MAX_INPUT_ROUNDS = 20
_LOG_LEVEL = "io.modelcontextprotocol/logLevel"

request_meta = scopes.ScopedValue[Json]()


class Connection:
    """Its coroutines run on the library's loop. Where they take `seconds`, that is for each request."""

    session: "Session"
    open_seconds: float

    def __init__(
        self,
        transport: Transport,
        label: str,
        *,
        protocol: str = "auto",
        strict: bool = True,
        max_bytes: int = 64 * 2**20,
        declared: Collection[str] = (),
        seconds: float | None = None,
        server: ServerHandle | None = None,
        fallback: Callable[[Failure], Transport | None] | None = None,
    ) -> None:
        """`declared` names the client's capabilities. `fallback` may offer another transport if the first fails."""
        self.transport = transport
        self.label = quote(label, 200)
        self.protocol = protocol
        self.strict = strict
        self.max_bytes = max_bytes
        self.declared = declared
        self.seconds = seconds
        self.server = server
        self.inbound = Inbound(self)
        self.notifications = self.inbound.notifications
        self.subscriptions = Subscriptions(self)
        self.log_level: str | None = None
        self._fallback = fallback
        self._wire: Wire | None = None

    @property
    def subject(self) -> str:
        return f"Server '{self.label}'"

    @property
    def wire(self) -> Wire:
        if not self._wire:
            raise UsageError(f"The connection to server '{self.label}' is closed.")
        return self._wire

    @property
    def is_connected(self) -> bool:
        """Not closed by us. The server may have died."""
        return self._wire is not None

    @property
    def is_open(self) -> bool:
        return self._wire is not None and not self._wire.lost

    @property
    def stderr(self) -> Stderr:
        return self.transport.stderr

    @property
    def revision(self) -> str:
        return self._latest_wire.revision

    @property
    def is_stateless(self) -> bool:
        return self.revision in STATELESS_REVISIONS

    @property
    def server_info(self) -> Json:
        return self.session.info

    @property
    def capabilities(self) -> Json:
        return found if isinstance(found := self.session.greeting.get("capabilities"), dict) else {}

    @property
    def instructions(self) -> str | None:
        return self.session.greeting.get("instructions")

    @cached_property
    def tools(self) -> "Tools":
        from .tools import Tools

        return Tools(self)

    async def open(self, seconds: float) -> None:
        """Connect, or connect again. If it fails, `close` is still due."""
        self.open_seconds = seconds
        with contextlib.suppress(Failure):
            await self.close()
        with self.explaining():
            try:
                await self._connect(self.protocol, seconds)
            except Failure as failure:
                await self._try_again(failure, seconds)
            self.tools.forget()
            self.log_level = "debug" if self.is_stateless and "logging" in self.capabilities else None
            await self.subscriptions.watch_lists(seconds)

    async def _connect(self, protocol: str, seconds: float) -> None:
        if self._wire:
            await self._wire.close()
        wire = self._wire = self._latest_wire = Wire(
            self.transport, self.label, strict=self.strict, max_bytes=self.max_bytes
        )
        wire.on_notification, wire.on_request = self.inbound.on_notification, self.inbound.on_request
        async with within(seconds, f"{self.subject} did not open its {self.transport.name} transport"):
            await self.transport.open(wire)
        # Only now, so that the server starts while the SDK loads.
        sdk.load()
        from .session import Session

        self.session = Session(wire, self.declared)
        if protocol == "auto" and self.transport.name == "sse":
            protocol = "handshake"
        await self.session.negotiate(protocol, seconds)

    async def _try_again(self, failure: Failure, seconds: float) -> None:
        if self._fallback and (other := self._fallback(failure)):
            first, other.stderr = self.transport, self.stderr
            self.wire.note(f"The POST was refused, so the {other.name} transport is tried.")
            self.transport = other
            try:
                await self._connect(self.protocol, seconds)
            except Failure:
                await self.wire.close()
                self._wire, self.transport = None, first
                raise failure from None
        elif isinstance(failure, Disconnected) and self.protocol == "auto" and "server/discover" in str(failure):
            self.wire.note(f"{failure} It is tried again, with the handshake.")
            self.stderr.quote_from = self.stderr.written if self.transport.name == "stdio" else 0
            await self._connect("handshake", seconds)
        else:
            raise failure

    async def close(self) -> None:
        """Raises a breach that no request has met, such as junk on stdout at exit."""
        if wire := self._wire:
            with self.explaining():
                try:
                    await self.subscriptions.close()
                    await wire.close()
                finally:
                    self._wire = None
                wire.raise_unreported()

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Adds the server's stderr to a failure. For a refusal, only what it wrote meanwhile."""
        before = self.stderr.written
        try:
            yield
        except Failure as failure:
            if "\nLast stderr:\n" not in str(failure):
                failure.add(self.stderr.last_lines(before if isinstance(failure, Refusal) else 0))
            raise

    def require(self, method: str, keyword: str) -> None:
        from ..protocol.shapes import exists

        if not exists(method, self.revision):
            raise UsageError(
                f"{keyword} needs {method}, which MCP {self.revision} lacks. {self.subject} speaks that one."
            )

    async def request(
        self,
        method: str,
        params: Json | None,
        seconds: float | None,
        headers: Mapping[str, str] | None = None,
        *,
        id: int | None = None,
    ) -> Json:
        """The raw result, once the server has had all the input that it asks for."""
        with self.explaining():
            retry: Json = {}
            for _ in range(MAX_INPUT_ROUNDS):
                sent = self._with_meta(method, {**params, **retry} if params else retry or params)
                try:
                    result = await self.session.request(method, sent, seconds, headers or {}, id)
                except Disconnected as failure:
                    if isinstance(self.server, StartedServer):
                        failure.add(await self.server.ending_soon())
                    raise
                except RpcError as error:
                    if error.code == MISSING_CAPABILITY:
                        error.add("Declare it when you connect, as in: capabilities=sampling,elicitation,roots,tasks")
                    raise
                if result.get("resultType") != "input_required" or not self.is_stateless:
                    return result
                retry = {"requestState": result["requestState"]} if "requestState" in result else {}
                if asked := result.get("inputRequests"):
                    retry["inputResponses"] = self.inbound.supply(asked, title_of(method, params))
                else:
                    await asyncio.sleep(0.1)  # the server is only asking for time
            raise Breach(f"{self.subject} still wants input for {quote(method)} after {MAX_INPUT_ROUNDS} rounds.")

    def _with_meta(self, method: str, params: Json | None) -> Json | None:
        meta = dict(request_meta.get() or {})
        if self.log_level and self.is_stateless:
            meta.setdefault(_LOG_LEVEL, self.log_level)
        if not isinstance(own := (params or {}).get("_meta", {}), dict):
            raise UsageError("_meta must be an object. To send anything else, use Send Raw MCP Message.")
        meta |= own
        if method == "tools/call" or "progressToken" in meta:
            meta["progressToken"] = self.inbound.expect_progress(meta.get("progressToken"))
        return {**(params or {}), "_meta": meta} if meta else params

    async def notify(self, method: str, params: Json | None, seconds: float) -> None:
        self.wire.raise_if_broken(f"before {method}")
        await self.session.send_notification(method, params, seconds)

    async def list_all(self, method: str, key: str, seconds: float | None) -> list[Any]:
        items: list[Any] = []
        cursors = Cursors(self.subject, method)
        params = None
        while True:
            page = await self.request(method, params, seconds)
            items += page[key] if isinstance(page.get(key), list) else []
            if page.get("nextCursor") is None:
                return items
            params = {"cursor": cursors.follow(page["nextCursor"])}

    async def call_tool(self, name: str, arguments: Any, seconds: float | None) -> ToolResult:
        """Sends `arguments` as they are. An error result is returned, not raised."""
        return await self.tools.call(name, arguments, seconds)

    async def wait_for(
        self, find: Callable[[], T | None], what: str, seconds: float, instead: Callable[[], str] = str
    ) -> T:
        """Try `find` each time that the server has sent or written something."""
        with self.explaining():
            self.wire.raise_unreported()
            try:
                async with within(seconds, f"{self.subject} did not {what}"):
                    return await self.stderr.until(find, lambda: self.wire.raise_if_broken(f"and did not {what}"))
            except NoAnswer as failure:
                raise failure.add(instead()) from None


class Cursors:
    """Keeps paging from going round in circles, or on for ever."""

    def __init__(self, subject: str, what: str) -> None:
        self._subject, self._what = subject, what
        self._seen: set[str] = set()

    def follow(self, cursor: T) -> T:
        if repr(cursor) in self._seen:
            raise Breach(
                f"{self._subject} repeats the cursor '{quote(cursor)}' in {self._what}, so it would never end."
            )
        self._seen.add(repr(cursor))
        if len(self._seen) >= MAX_PAGES:
            raise Breach(f"{self._subject} has more than the limit of {MAX_PAGES:,} pages in {self._what}.")
        return cursor
