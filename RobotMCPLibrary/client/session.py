"""Agrees on a revision with a server, and then addresses each message as that revision asks."""

import asyncio
from collections.abc import Mapping
from typing import Any

from ..errors import Breach, Disconnected, Failure, GoneAtDiscovery, HttpError, OverLimit, Refusal, RpcError, TlsRefused
from ..masking.secrets import quote
from ..protocol import breaches, envelope, headers, meta, shapes
from ..protocol.error_codes import UNSUPPORTED_REVISION
from ..protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ..runtime.loop import Deadline
from ..values.json_values import Json, as_dict, as_list
from . import queued_answers
from .dispatcher import Dispatcher
from .results import unreadable

# After this long, a silent server is offered the handshake as well. A slow starter can still answer the probe.
_PROBE_PATIENCE_SECONDS = 2.5
_NEWEST = STATELESS_REVISIONS[-1]


class InBothEras(Exception):
    """A server that was slow to start has been offered both eras, and has not refused the older."""


class Session:
    """`greeting` is the result of initialize or server/discover, and `info` is what it says of the server."""

    def __init__(self, dispatcher: Dispatcher, declared: meta.Declared) -> None:
        self._dispatcher = dispatcher
        self._declared = declared
        self._stamp = meta.stateless_stamp(_NEWEST, declared)
        self.info: Json = {}
        self.greeting: Json = {}

    async def request(
        self,
        method: str,
        params: Json | None,
        seconds: float | None,
        more_headers: Mapping[str, str] | None = None,
        id: int | None = None,
        *,
        with_tools: bool = True,
    ) -> Json:
        """Returns the result as it came, once it has been checked. `with_tools` is that of `shapes.result_flaws`."""
        message, usual_headers = self._address(
            self._dispatcher.revision, method, params, id or self._dispatcher.next_id()
        )
        result = await self._dispatcher.request(message, {**usual_headers, **(more_headers or {})}, seconds)
        self.check(method, params, result, with_tools=with_tools)
        return result

    async def notify(self, method: str, params: Json | None, seconds: float) -> None:
        message, usual_headers = self._address(self._dispatcher.revision, method, params)
        await self._dispatcher.notify(message, usual_headers, seconds)

    def check(
        self, method: str, params: Json | None, result: Json, revision: str | None = None, *, with_tools: bool = True
    ) -> None:
        revision = revision or self._dispatcher.revision
        flaws = shapes.result_flaws(method, revision, result, with_tools=with_tools)
        if not flaws:
            return
        title = quote(envelope.title_of(method, params), 200)
        try:
            self._reject(title, revision, flaws)
            doubt = shapes.doubt_about_outcome(method, revision, result)
            if doubt:
                raise unreadable(f"{title} on server '{self._dispatcher.label}'", doubt, result)
        except Failure:
            queued_answers.forfeit(as_dict(result.get("inputRequests")).values())
            raise

    def _reject(self, title: str, revision: str, flaws: list[breaches.Flaw]) -> None:
        self._dispatcher.reject(f"answered {title} with a result that breaks MCP {revision}:", flaws)

    def _address(
        self, revision: str, method: str, params: Json | None, id: int | None = None
    ) -> tuple[Json, dict[str, str]]:
        if revision in STATELESS_REVISIONS:
            params = dict(params or {})
            params["_meta"] = {**as_dict(params.get("_meta")), **self._stamp}
        return envelope.message(method, params, id), headers.for_message(revision, method, params)

    async def negotiate(self, protocol: str, seconds: float) -> None:
        """`protocol` is a revision, `auto`, or `handshake` for whichever revision the handshake agrees on."""
        # The HTTP+SSE transport is older than the stateless era.
        only_handshakes = self._dispatcher.transport.name == "sse"
        if protocol == "handshake" or (protocol == "auto" and only_handshakes):
            result = await self._initialize(HANDSHAKE_REVISIONS[-1], seconds)
            await self._finish_handshake(result, None, seconds)
        elif protocol in HANDSHAKE_REVISIONS:
            result = await self._initialize(protocol, seconds)
            await self._finish_handshake(result, protocol, seconds)
        elif protocol in STATELESS_REVISIONS:
            try:
                self._adopt_discovery(await self._discover(seconds))
            except Refusal as refusal:
                if _tells_the_era(refusal):
                    refusal.add(f"It may not speak {protocol}. With protocol=auto, older revisions are tried too.")
                raise
        else:
            await self._find_era(seconds)

    async def _find_era(self, seconds: float) -> None:
        probe = asyncio.create_task(self._discover(None))
        impatient = asyncio.get_running_loop().create_future()
        patience = Deadline(min(_PROBE_PATIENCE_SECONDS, seconds / 2), lambda: impatient.set_result(None))
        waits: list[asyncio.Future[Any]] = [probe, impatient]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            if probe.done() and self._settles_the_era(probe):
                return
            handshake = asyncio.create_task(self._initialize(HANDSHAKE_REVISIONS[-1], seconds))
            waits = [probe, handshake]
            if not probe.done():
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                if not probe.done():
                    self._dispatcher.note("No answer to server/discover, so the handshake is used.")
                elif self._settles_the_era(probe):
                    await self._require_one_era(handshake)
                    return
            try:
                result = await handshake
            except Failure as failure:
                raise failure.add(_what_discovery_gave(probe, failure)) from None
            await _call_off(probe)
            await self._finish_handshake(result, None, seconds)
            # Older Python servers answer the probe with pages of stderr, which would bury a later failure's cause.
            stderr = self._dispatcher.transport.stderr
            stderr.quote_from = stderr.written
        finally:
            patience.cancel()
            for wait in waits:
                wait.cancel()
            await asyncio.gather(*waits, return_exceptions=True)

    async def _require_one_era(self, handshake: "asyncio.Task[Json]") -> None:
        """Over stdio, a server of both eras that accepts initialize may hold its process to the older from then on."""
        if self._dispatcher.transport.name != "stdio":
            return
        await asyncio.wait([handshake], timeout=_PROBE_PATIENCE_SECONDS)
        error = handshake.exception() if handshake.done() else None
        if isinstance(error, Breach):
            raise error
        if not isinstance(error, Refusal):
            raise InBothEras

    def _settles_the_era(self, probe: "asyncio.Task[Json]") -> bool:
        try:
            result = probe.result()
        except TlsRefused:
            raise
        except Disconnected as failure:
            raise GoneAtDiscovery(str(failure)) from None
        except Refusal as refusal:
            if not _tells_the_era(refusal):
                raise
            why = quote(refusal.reason.partition("\n")[0], 200)
        else:
            if _NEWEST in as_list(result.get("supportedVersions")):
                self._adopt_discovery(result)
                return True
            if shapes.is_discovery(result):
                self._reject("server/discover", _NEWEST, shapes.offer_flaws(result))
            why = "no stateless revision is offered"
        self._dispatcher.note(f"The handshake is used, since server/discover gave: {why}")
        return False

    async def _discover(self, seconds: float | None) -> Json:
        async def ask() -> Json:
            message, usual_headers = self._address(_NEWEST, "server/discover", None, self._dispatcher.next_id())
            return await self._dispatcher.request(message, usual_headers, seconds)

        try:
            return await ask()
        except RpcError as refusal:
            # Refusing a revision while naming it as supported asks for one more try.
            supported = as_list(as_dict(refusal.error.get("data")).get("supported"))
            if refusal.code != UNSUPPORTED_REVISION or _NEWEST not in supported:
                raise
        return await ask()

    def _adopt_discovery(self, result: Json) -> None:
        offered = result.get("supportedVersions")
        if _NEWEST not in as_list(offered):
            flaws = shapes.offer_flaws(result)
            self._reject("server/discover", _NEWEST, flaws)
            if flaws:
                raise unreadable(f"server/discover on server '{self._dispatcher.label}'", str(flaws[0]), result)
            raise Failure(f"{self._dispatcher.subject} does not speak {_NEWEST}. It offers: {quote(offered)}")
        self.check("server/discover", None, result, _NEWEST)
        self._agree(_NEWEST, result, as_dict(result.get("_meta")).get(meta.SERVER_INFO))

    async def _initialize(self, revision: str, seconds: float) -> Json:
        params = meta.initialize_params(revision, self._declared)
        # No header names a revision before one is agreed.
        result = await self._dispatcher.request(
            envelope.message("initialize", params, self._dispatcher.next_id()), {}, seconds
        )
        named = result.get("protocolVersion")
        self.check("initialize", params, result, named if named in HANDSHAKE_REVISIONS else revision)
        return result

    async def _finish_handshake(self, result: Json, pinned: str | None, seconds: float) -> None:
        subject = self._dispatcher.subject
        revision = result.get("protocolVersion")
        if pinned and revision != pinned:
            raise Failure(f"{subject} does not speak {pinned}: it answered initialize with {quote(revision)}.")
        if revision not in HANDSHAKE_REVISIONS:
            said = f"{subject} answered initialize with {quote(revision)}, no revision that we know to have one."
            raise breaches.failure(said, breaches.Kind.UNKNOWN_REVISION)
        self._agree(revision, result, result.get("serverInfo"))
        await self.notify("notifications/initialized", None, seconds)
        await self._dispatcher.transport.listen()

    def _agree(self, revision: str, greeting: Json, info: Any) -> None:
        self.greeting = greeting
        self.info = as_dict(info)
        self._dispatcher.revision = revision
        self._dispatcher.server_name = str(self.info.get("name", ""))
        early_flaws = self._dispatcher.expectations.agree(revision, as_dict(greeting.get("capabilities")))
        self._dispatcher.reject("opened the connection and", early_flaws)


async def _call_off(probe: "asyncio.Task[Json]") -> None:
    """Ends the wait for server/discover. A breach that came meanwhile has failed that request, and no other."""
    probe.cancel()
    await asyncio.wait([probe])
    error = None if probe.cancelled() else probe.exception()
    if isinstance(error, Breach | OverLimit):
        raise error


def _what_discovery_gave(probe: "asyncio.Task[Json]", of_handshake: Failure) -> str:
    """If a server has no handshake, the cause lies in its answer to server/discover, and not in that to initialize."""
    if not probe.done():
        return ""
    of_probe = probe.exception()
    if of_probe is None:
        return f"Before that, server/discover gave a result that doesn't offer {_NEWEST}: {quote(probe.result(), 300)}"
    # It may have refused our credentials.
    statuses = [error.status if isinstance(error, HttpError) else None for error in (of_probe, of_handshake)]
    return f"Before that: {of_probe}" if statuses[0] == 403 and statuses[1] != 403 else ""


def _tells_the_era(refusal: Refusal) -> bool:
    """Old servers refuse the probe in any way they like, even with a 500, and a gateway may forbid a method that
    it doesn't know. Only two statuses say nothing of the era, since they are about our credentials or the load."""
    if isinstance(refusal, HttpError):
        return refusal.status not in (401, 429)
    return isinstance(refusal, RpcError)
