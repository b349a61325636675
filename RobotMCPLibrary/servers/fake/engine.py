"""A fake's state: what it offers, the faults that wait, who is connected and what they sent. Use it on its loop."""

import asyncio
import bisect
import contextlib
import json
import weakref
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from mcp import types
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.shared import subscriptions
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent
from mcp_types.methods import SPEC_CLIENT_METHODS, SPEC_CLIENT_NOTIFICATION_METHODS

from ...errors import UsageError
from ...masking import secrets
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...runtime import scopes
from ...values.json_values import Json
from ...version import __version__
from ..front.faults import Fault, error_reply, params_of
from ..models import check_sendable, explained
from .catalog import KINDS, RESOURCE, TOOL, Item, Kind

MAX_REQUEST_BYTES = 64 * 2**20
LIST_CHANGED: dict[str, ServerEvent] = {
    "tools": subscriptions.ToolsListChanged(),
    "resources": subscriptions.ResourcesListChanged(),
    "resourceTemplates": subscriptions.ResourcesListChanged(),
    "prompts": subscriptions.PromptsListChanged(),
}
_NOTIFY_SECONDS = 1.0

Catalog = dict[Kind, dict[str, Item]]


@dataclass(eq=False)
class Received:
    """A request or notification as it arrived."""

    message: Json
    headers: Mapping[str, str]
    # Not the time: on Windows the clock can't tell the end of one test from the start of the next.
    during: list[weakref.ref[scopes.Scope]] = field(default_factory=lambda: [*map(weakref.ref, scopes.stack)])

    @property
    def names(self) -> tuple[str, ...]:
        """Its method, and the tool that it calls."""
        method, tool = self.message["method"], params_of(self.message).get("name")
        return (method, tool) if method == "tools/call" and isinstance(tool, str) else (method,)


class Peer:
    """One client. In the stateless era it has no `session`, and hears of changes only if it asks to."""

    def __init__(self, environment: Mapping[str, str], *, listening: bool) -> None:
        self.environment = environment
        self.session: ServerSession | None = None
        self.log_level: types.LoggingLevel = "debug"
        self.subscriptions: set[str] = set()
        self.listening = listening
        self._news: dict[ServerEvent, None] = {}

    def write_stderr(self, line: str) -> None:
        """Only a client over stdio sees a server's stderr."""

    async def tell(self, *events: ServerEvent) -> None:
        """An HTTP client opens its stream some time after the handshake, and what it would miss is kept for it."""
        wanted = [e for e in events if not isinstance(e, ResourceUpdated) or e.uri in self.subscriptions]
        self._news |= dict.fromkeys(wanted if self.session else ())
        while self._news and self.listening and self.session:
            del self._news[event := next(iter(self._news))]
            notification: Any = subscriptions.event_to_notification(event, {})
            notification.params.meta = None
            with contextlib.suppress(TimeoutError):  # a client that doesn't read
                await asyncio.wait_for(self.session.send_notification(notification), _NOTIFY_SECONDS)


@dataclass(eq=False, kw_only=True)
class Fake:
    transport: Literal["stdio", "http"]
    environment: Mapping[str, str]
    name: str = "rfmcp-fake"
    version: str = __version__
    instructions: str | None = None
    protocol: str = "auto"
    page_size: int | None = None
    recording: bool = True

    def __post_init__(self) -> None:
        self.catalog: Catalog = {kind: {} for kind in KINDS}
        self.tools_ever: set[str] = set()
        self.faults: list[Fault] = []
        self.planned_faults: list[Json] = []  # from a config file: they may name endpoints that don't exist yet
        self.endpoints: set[str] = set()  # the paths, besides MCP's, that a fault can be put on
        self.peers: dict[object, Peer] = {}
        self.received: list[Received] = []
        self.arrival = asyncio.Event()
        self.bus = InMemorySubscriptionBus()

    def load(self, *items: Item) -> None:
        """Offer `items`, and tell nobody."""
        for item in items:
            self.catalog[item.kind][item.name] = item
            if item.kind is TOOL:
                self.tools_ever.add(item.name)

    def item(self, noun: str, name: str) -> Item:
        items = ChainMap(*(self.catalog[kind] for kind in KINDS if kind.noun == noun))
        if name not in items:
            others = secrets.quote(", ".join(items)) or "none"
            raise UsageError(f"The fake has no {noun} '{secrets.quote(name)}'. Its {noun}s: {others}.")
        return items[name]

    async def put(self, item: Item) -> None:
        old = self.catalog[item.kind].get(item.name)
        self.load(item)
        await self.announce(*_changes(old, item))

    async def remove(self, noun: str, name: str) -> None:
        kind = self.item(noun, name).kind
        del self.catalog[kind][name]
        await self.announce(LIST_CHANGED[kind.field])

    def snapshot(self) -> Catalog:
        return {kind: dict(items) for kind, items in self.catalog.items()}

    async def restore(self, snapshot: Catalog) -> None:
        before, self.catalog = self.catalog, snapshot
        pairs = [(before[k].get(name), snapshot[k].get(name)) for k in KINDS for name in before[k] | snapshot[k]]
        await self.announce(*dict.fromkeys(event for old, new in pairs for event in _changes(old, new)))

    async def announce(self, *events: ServerEvent) -> None:
        for event in events:
            await self.bus.publish(event)
        for peer in list(self.peers.values()):
            await peer.tell(*events)

    def inject(self, fields: Json) -> Fault:
        with explained(f"The fault '{secrets.quote(fields.get('kind'))}'"):
            check_sendable(fields)
            fault = Fault.model_validate(fields)
            if fault.kind == "token_error" and not self.endpoints:
                raise ValueError("Only the OAuth fake has a token endpoint")
            if fault.kind == "expire_session" and self.protocol in STATELESS_REVISIONS:
                raise ValueError(f"Revision {self.protocol} has no sessions")
            fault.check_place("oauth" if fault.on in self.endpoints else self.transport)
            if fault.on and fault.on not in self.endpoints:
                self.check_name(fault.on)
        self.faults = [*self.faults, fault]  # a new list, so that any thread can do this
        return fault

    def withdraw(self, fault: Fault) -> None:
        self.faults = [other for other in self.faults if other is not fault]

    def inject_planned(self) -> None:
        for fields in self.planned_faults:
            self.inject(fields)

    def check_name(self, name: str, *, notifications: bool = False) -> None:
        """A misspelt name would match nothing, and a check that nothing came would pass."""
        methods = SPEC_CLIENT_METHODS | SPEC_CLIENT_NOTIFICATION_METHODS if notifications else SPEC_CLIENT_METHODS
        if name not in methods and name not in self.tools_ever:
            known = secrets.quote(", ".join([*self.catalog[TOOL], *sorted(self.endpoints)])) or "none"
            raise ValueError(f"'{secrets.quote(name)}' is no method of MCP, nor one of this fake's own: {known}")

    def fault_for(self, *names: str | None, in_session: bool = False) -> Fault | None:
        return next((fault for fault in self.faults if fault.strikes(names, in_session)), None)

    def receive(self, raw: bytes, headers: Mapping[str, str]) -> tuple[Json | None, Fault | None]:
        """Record a message. If it is a request, return it, with the fault that strikes it."""
        try:
            message = json.loads(raw)
        except (ValueError, RecursionError):
            return None, None  # the SDK answers it
        if not isinstance(message, dict) or not isinstance(message.get("method"), str):
            return None, None
        received = Received(message, headers)
        if self.recording:
            self.received.append(received)
            self.arrival.set()
        if "id" not in message:
            return None, None
        return message, self.fault_for(None, *received.names, in_session=headers.get("mcp-session-id") in self.peers)

    def first_during(self, scope: scopes.Scope) -> int:
        """Where in `received` a scope that is still open begins."""
        return bisect.bisect_left(self.received, True, key=lambda received: weakref.ref(scope) in received.during)

    def refusal(self, request: Json) -> Json | None:
        """What a server that has only the pinned revision says to a request of the other era."""
        params = params_of(request)
        stateless = isinstance(meta := params.get("_meta"), dict) and types.PROTOCOL_VERSION_META_KEY in meta
        if self.protocol in STATELESS_REVISIONS and request["method"] == "initialize":
            data = {"supported": [self.protocol], "requested": str(params.get("protocolVersion"))}
            return error_reply(request, types.UNSUPPORTED_PROTOCOL_VERSION, "Unsupported protocol version", data)
        if self.protocol in HANDSHAKE_REVISIONS and stateless and request["method"] != "initialize":
            return error_reply(request, types.INVALID_REQUEST, f"Revision {self.protocol} starts with initialize")
        return None


def _changes(old: Item | None, new: Item | None) -> list[ServerEvent]:
    if old is new or not (item := old or new):
        return []
    events: list[ServerEvent] = []
    if not old or not new or old.definition != new.definition:
        events.append(LIST_CHANGED[item.kind.field])
    if old and new and item.kind is RESOURCE:
        events.append(ResourceUpdated(item.name))
    return events
