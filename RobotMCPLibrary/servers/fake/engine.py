"""A fake's state: what it offers, and who is to be told when that changes. Change it on its loop."""

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.shared import subscriptions
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent

from ...errors import UsageError
from ...masking import secrets
from ...values.json_values import Json
from ...version import __version__
from ..front.access import Access
from ..front.backend import Client, Context
from .catalog import KINDS, RESOURCE, TEMPLATE, TOOL, Item, Kind, find_template
from .peers import Peer
from .replay import Replay

LIST_CHANGED: dict[str, ServerEvent] = {
    "tools": subscriptions.ToolsListChanged(),
    "resources": subscriptions.ResourcesListChanged(),
    "resourceTemplates": subscriptions.ResourcesListChanged(),
    "prompts": subscriptions.PromptsListChanged(),
}

Catalog = dict[Kind, dict[str, Item]]


@dataclass(eq=False, kw_only=True)
class Fake:
    # `print_envs` shows these on top of what a client gave the process.
    environment: Mapping[str, str]
    name: str = "rfmcp-fake"
    version: str = __version__
    title: str | None = None
    instructions: str | None = None
    protocol: str = "auto"
    page_size: int | None = None
    # It has these capabilities even while it has no such items.
    declared: Collection[str] = ("tools", "resources", "prompts")
    # A config file asks for these. The front checks them and carries them out.
    planned_faults: Sequence[Json] = ()
    # The front acts on this too.
    access: Access = field(default_factory=Access)
    replay: Replay | None = None

    def __post_init__(self) -> None:
        self.catalog: Catalog = {kind: {} for kind in KINDS}
        self.tools_ever: set[str] = set()
        # Clients hear of changes as peers after a handshake, and through the bus in the stateless era.
        self.peers: dict[Client, Peer] = {}
        self.bus = InMemorySubscriptionBus()

    def load(self, *items: Item) -> None:
        """Offers `items`, and tells nobody."""
        for item in items:
            self.catalog[item.kind][item.name] = item
            if item.kind is TOOL:
                self.tools_ever.add(item.name)

    def lacks(self, capability: str) -> bool:
        """Tells whether it does without tools, resources or prompts, as the server of its contract did."""
        kinds = [kind for kind in KINDS if kind.capability == capability]
        return bool(kinds) and capability not in self.declared and not any(self.catalog[kind] for kind in kinds)

    def find(self, kind: Kind, name: str) -> tuple[Item, Json] | None:
        """Returns the item. For a URI that may be a template, which comes with the values of its variables."""
        if name in self.catalog[kind]:
            return self.catalog[kind][name], {}
        return find_template(self.catalog[TEMPLATE].values(), name) if kind is RESOURCE else None

    def replay_for(self, kind: Kind, name: str, arguments: Json) -> Replay | None:
        """Returns the recording if the call is left to it. What a test has added or removed comes first."""
        if not self.replay:
            return None
        found = self.find(kind, name)
        if not found:
            was_removed = self.replay.has_offered(kind, name) or (kind is TOOL and name in self.tools_ever)
            return None if was_removed else self.replay
        item, variables = found
        return self.replay if item.is_replayed and not item.coming_answer(arguments | variables) else None

    def peer_of(self, client: Client, context: Context) -> Peer:
        """A client that has not shaken hands, or has gone, gets a peer that nobody keeps."""
        return self.peers.get(client) or Peer(client, context.session)

    def page_size_of(self, kind: Kind) -> int | None:
        return self.page_size or (self.replay.page_sizes.get(kind) if self.replay else None)

    def item(self, noun: str, name: str) -> Item:
        items = ChainMap(*(self.catalog[kind] for kind in KINDS if kind.noun == noun))
        if name not in items:
            others = secrets.quote(", ".join(items)) or "none"
            raise UsageError(f"The fake has no {noun} '{secrets.quote(name)}'. Its {noun}s: {others}.")
        return items[name]

    async def put(self, item: Item) -> None:
        old = self.catalog[item.kind].get(item.name)
        self.load(item)
        await self.announce(*_changes(item.kind, old, item))

    async def remove(self, noun: str, name: str) -> None:
        kind = self.item(noun, name).kind
        del self.catalog[kind][name]
        await self.announce(LIST_CHANGED[kind.field])

    def snapshot(self) -> Catalog:
        return {kind: dict(items) for kind, items in self.catalog.items()}

    async def restore(self, snapshot: Catalog) -> None:
        before = self.catalog
        self.catalog = snapshot
        events: list[ServerEvent] = []
        for kind in KINDS:
            for name in before[kind] | snapshot[kind]:
                events += _changes(kind, before[kind].get(name), snapshot[kind].get(name))
        await self.announce(*dict.fromkeys(events))

    async def announce(self, *events: ServerEvent) -> None:
        for event in events:
            await self.bus.publish(event)
        for peer in list(self.peers.values()):
            await peer.tell(*events)


def _changes(kind: Kind, old: Item | None, new: Item | None) -> list[ServerEvent]:
    if old is new:
        return []
    if old is None or new is None:
        return [LIST_CHANGED[kind.field]]
    events: list[ServerEvent] = []
    if old.definition != new.definition:
        events.append(LIST_CHANGED[kind.field])
    if kind is RESOURCE:
        events.append(ResourceUpdated(new.name))
    return events
