"""The SDK's ClientSession over our wire. It negotiates and addresses each request; we keep the raw answer."""

import asyncio
import contextlib
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, cast

import mcp_types as types
from mcp import ClientSession
from mcp.shared.dispatcher import CallOptions
from pydantic import TypeAdapter, ValidationError

from ..errors import Breach, Failure, HttpError, Refusal, RpcError
from ..masking.secrets import quote
from ..protocol import envelope, shapes
from ..protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ..runtime.loop import Deadline
from ..values.json_values import Json
from ..version import __version__
from .dispatcher import Wire

TASKS_EXTENSION = "io.modelcontextprotocol/tasks"
# After this long, a silent server is offered the handshake as well. A slow starter can still answer the probe.
_PROBE_PATIENCE_SECONDS = 2.5
_CLIENT = types.Implementation(name="RobotMCPLibrary", version=__version__)
_UNCHANGED = TypeAdapter[Any](Any)


class _Request(types.Request[Any, Any]):
    pass


class _Notification(types.Notification[Any, Any]):
    pass


@dataclass(slots=True)
class _Call:
    """What passes around the session, which has no place for it."""

    seconds: float | None
    headers: Mapping[str, str] = field(default_factory=dict)
    id: int | None = None
    result: Json | None = None


_call: ContextVar[_Call] = ContextVar("call")


class Session:
    def __init__(self, wire: Wire, declared: Collection[str]) -> None:
        self._wire = wire
        self._declared = declared
        self.info: Json = {}
        self.greeting: Json = {}  # the result of initialize or server/discover
        # It is never entered: the wire itself takes what the server sends, so that nothing is tidied or dropped.
        self._sdk = ClientSession(dispatcher=cast(Any, self), client_info=_CLIENT)
        self._stateless_offer = capabilities_for(declared, STATELESS_REVISIONS[-1])

    async def send_raw_request(self, method: str, params: Json | None, opts: CallOptions) -> Json:
        call = _call.get()
        message: Json = {"jsonrpc": "2.0", "id": call.id or self._wire.next_id(), "method": method}
        if params is not None:
            message["params"] = params
            if types.CLIENT_CAPABILITIES_META_KEY in params.get("_meta", ()):
                params["_meta"][types.CLIENT_CAPABILITIES_META_KEY] = self._stateless_offer
        call.result = await self._wire.request(message, {**opts.get("headers", {}), **call.headers}, call.seconds)
        return dict(call.result)  # the session tidies what it gets

    async def notify(self, method: str, params: Json | None, opts: CallOptions) -> None:
        message = {"jsonrpc": "2.0", "method": method, **({} if params is None else {"params": params})}
        await self._wire.notify(message, opts.get("headers", {}), cast(float, _call.get().seconds))

    async def request(
        self, method: str, params: Json | None, seconds: float | None, headers: Mapping[str, str], id: int | None = None
    ) -> Json:
        _call.set(call := _Call(seconds, headers, id))
        # The session's own check of the result is laxer than `check`, and says less.
        with contextlib.suppress(ValidationError):
            await self._sdk.send_request(_Request.model_construct(method=method, params=params), _UNCHANGED)
        assert call.result is not None
        self.check(method, params, call.result)
        return call.result

    async def send_notification(self, method: str, params: Json | None, seconds: float) -> None:
        _call.set(_Call(seconds))
        await self._sdk.send_notification(cast(Any, _Notification.model_construct(method=method, params=params)))

    def check(self, method: str, params: Json | None, result: Json, revision: str | None = None) -> None:
        revision = revision or self._wire.revision
        if problem := shapes.result_problem(method, revision, result):
            title = quote(envelope.title_of(method, params), 200)
            self._wire.reject(f"answered {title} with a result that breaks MCP {revision}: {problem}.")

    async def negotiate(self, protocol: str, seconds: float) -> None:
        """`protocol` is a revision, `auto`, or `handshake` for whichever revision the handshake agrees on."""
        if protocol == "handshake":
            await self._finish_handshake(await self._initialize(HANDSHAKE_REVISIONS[-1], seconds), None, seconds)
        elif protocol in HANDSHAKE_REVISIONS:
            await self._finish_handshake(await self._initialize(protocol, seconds), protocol, seconds)
        elif protocol in STATELESS_REVISIONS:
            try:
                self._adopt_discovery(await self._discover(protocol, seconds))
            except Refusal as refusal:
                if _tells_the_era(refusal):
                    refusal.add(f"It may not speak {protocol}. With protocol=auto, older revisions are tried too.")
                raise
        else:
            await self._find_era(seconds)

    async def _find_era(self, seconds: float) -> None:
        probe = asyncio.create_task(self._discover(STATELESS_REVISIONS[-1], None))
        impatient = asyncio.get_running_loop().create_future()
        patience = Deadline(min(_PROBE_PATIENCE_SECONDS, seconds / 2), lambda: impatient.set_result(None))
        waits: list[asyncio.Future[Any]] = [probe, impatient]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            if probe.done() and self._settles_the_era(probe):
                return
            waits[1] = handshake = asyncio.create_task(self._initialize(HANDSHAKE_REVISIONS[-1], seconds))
            if not probe.done():
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                if not probe.done():
                    self._wire.note("No answer to server/discover, so the handshake is used.")
                elif self._settles_the_era(probe):
                    return
            await self._finish_handshake(await handshake, None, seconds)
            # Older Python servers answer the probe with pages of stderr, which would bury a later failure's cause.
            self._wire.transport.stderr.quote_from = self._wire.transport.stderr.written
        finally:
            patience.cancel()
            for wait in waits:
                wait.cancel()
            await asyncio.gather(*waits, return_exceptions=True)

    def _settles_the_era(self, probe: "asyncio.Task[Json]") -> bool:
        try:
            result = probe.result()
        except Refusal as refusal:
            if not _tells_the_era(refusal):
                raise
            why = quote(refusal.reason.partition("\n")[0], 200)
        else:
            if isinstance(offered := result.get("supportedVersions"), list) and STATELESS_REVISIONS[-1] in offered:
                self._adopt_discovery(result)
                return True
            why = "no stateless revision is offered"
        self._wire.note(f"The handshake is used, since server/discover gave: {why}")
        return False

    async def _discover(self, revision: str, seconds: float | None) -> Json:
        _call.set(call := _Call(seconds))
        try:
            await self._sdk.send_discover(revision)
        except RpcError as refusal:
            # Refusing a revision while naming it as supported asks for one more try.
            data = refusal.error.get("data")
            supported = data.get("supported") if isinstance(data, dict) else None
            if refusal.code != types.UNSUPPORTED_PROTOCOL_VERSION or revision not in str(supported):
                raise
            await self._sdk.send_discover(revision)
        return cast(Json, call.result)

    def _adopt_discovery(self, result: Json) -> None:
        revision = STATELESS_REVISIONS[-1]
        if not isinstance(offered := result.get("supportedVersions"), list) or revision not in offered:
            raise Failure(f"{self._wire.subject} does not speak {revision}. It offers: {quote(offered)}")
        self.check("server/discover", None, result, revision)
        self._sdk.adopt(types.DiscoverResult(supported_versions=[revision], capabilities=types.ServerCapabilities()))
        meta = result.get("_meta")
        self._agree(revision, result, meta.get(types.SERVER_INFO_META_KEY) if isinstance(meta, dict) else None)

    async def _initialize(self, revision: str, seconds: float) -> Json:
        params = {
            "protocolVersion": revision,
            "capabilities": capabilities_for(self._declared, revision),
            "clientInfo": {"name": _CLIENT.name, "version": _CLIENT.version},
        }
        return await self.request("initialize", params, seconds, {})

    async def _finish_handshake(self, result: Json, pinned: str | None, seconds: float) -> None:
        revision = result.get("protocolVersion")
        if pinned and revision != pinned:
            raise Failure(
                f"{self._wire.subject} does not speak {pinned}: it answered initialize with {quote(revision)}."
            )
        if revision not in HANDSHAKE_REVISIONS:
            raise Breach(f"{self._wire.subject} answered initialize with {quote(revision)}, no revision that has one.")
        self._sdk.adopt(types.InitializeResult.model_construct(protocol_version=revision))
        self._agree(revision, result, result.get("serverInfo"))
        await self.send_notification("notifications/initialized", None, seconds)
        await self._wire.transport.listen()

    def _agree(self, revision: str, greeting: Json, info: Any) -> None:
        self._wire.revision, self.greeting = revision, greeting
        self.info = info if isinstance(info, dict) else {}
        self._wire.server_name = str(self.info.get("name", ""))


def capabilities_for(declared: Collection[str], revision: str) -> Json:
    """`declared` holds names, or maps each to exactly what to offer, or to None for the usual."""
    usual: Json = {
        "sampling": {},
        "elicitation": {"form": {}, "url": {}} if revision >= "2025-11-25" else {},
        "roots": {} if revision in STATELESS_REVISIONS else {"listChanged": True},
    }
    exact = declared if isinstance(declared, Mapping) else {}
    offers = {name: usual.get(name) if exact.get(name) is None else exact[name] for name in sorted(declared)}
    if "tasks" in declared and revision in STATELESS_REVISIONS:
        offers |= {"tasks": None, "extensions": {**(offers.get("extensions") or {}), TASKS_EXTENSION: {}}}
    return {name: offer for name, offer in offers.items() if offer is not None}


def _tells_the_era(refusal: Refusal) -> bool:
    """Old servers refuse the probe in any way they like, a 500 included. But these are about us, or about the load."""
    return isinstance(refusal, RpcError) or (isinstance(refusal, HttpError) and refusal.status not in (401, 403, 429))
