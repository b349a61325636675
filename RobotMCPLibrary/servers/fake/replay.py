"""A recording as a fake has it: the items that it offers, the calls that it can answer, and those that it couldn't."""

import dataclasses
import threading
import weakref
from collections.abc import Callable
from pathlib import Path

from mcp import MCPError, types

from ...errors import Failure, UsageError
from ...masking import secrets
from ...runtime import scopes
from ...values.json_values import Json, as_dict
from ..recordings import call_index, carrying, reading, stand_ins
from ..recordings.entries import PROMPT_GET, RESOURCE_READ, TOOL_CALL, Recorded
from . import catalog
from .catalog import KINDS, PROMPT, RESOURCE, TEMPLATE, TOOL, Item, Kind

KIND_OF_CALL = {TOOL_CALL: TOOL, RESOURCE_READ: RESOURCE, PROMPT_GET: PROMPT}

_SHOWN_MISSES = 3


class Replay:
    def __init__(self, path: Path) -> None:
        """Raises UsageError if the file is no recording, or lists what no server may."""
        recording = reading.read(path)
        if not recording.exchanges:
            raise UsageError(f"Recording '{path}' has no list and no call, so there is nothing to replay.")
        self._path = path
        self._server = carrying.sendable(recording.server)
        self.items: dict[Kind, dict[str, Item]] = {kind: {} for kind in KINDS}
        self.page_sizes: dict[Kind, int] = {}
        self._wholly_listed: set[Kind] = set()
        for page in recording.exchanges:
            if not page.is_call and page.result:
                self._offer_page(page)
        for call in recording.calls:
            self._offer_unlisted(call)
        self._calls = [self._fitting_its_schema(call) for call in recording.calls]
        self.index = call_index.CallIndex(self._calls)
        # If it is set, it hears of each miss, and none is kept.
        self.on_miss: Callable[[str], None] | None = None
        self._misses: dict[tuple[str, object], list[weakref.ref[scopes.Scope]]] = {}
        self._lock = threading.Lock()

    def identity(self) -> Json:
        """Returns what the server said of itself, by the names that a `Fake` has for it."""
        info = as_dict(self._server.get("serverInfo"))
        said = {key: info.get(key) for key in ("name", "version", "title")}
        said["instructions"] = self._server.get("instructions")
        identity: Json = {key: value for key, value in said.items() if isinstance(value, str)}
        if "capabilities" in self._server:
            called = [KIND_OF_CALL[call.method].capability for call in self._calls if call.method in KIND_OF_CALL]
            identity["declared"] = {*as_dict(self._server["capabilities"]), *called}
        return identity

    def has_offered(self, kind: Kind, name: str) -> bool:
        is_of_template = kind is RESOURCE and catalog.find_template(self.items[TEMPLATE].values(), name) is not None
        return is_of_template or name in self.items[kind]

    def miss(self, asked: Recorded, explanation: str, circumstance: str = "") -> MCPError:
        """Notes a call that has no recorded answer, and returns the error for the client."""
        secrets.learn(asked.params)
        said = f"Recording '{self._path}' has no {call_index.title_of(asked)}{circumstance}.\n{explanation}"
        if self.on_miss:
            self.on_miss(said)
        else:
            during = [weakref.ref(scope) for scope in scopes.stack]
            with self._lock:
                self._misses.setdefault((said, during[-1]), during)
        return MCPError(types.INVALID_PARAMS, carrying.sendable(said))

    def take_failure(self, server: str, scope: scopes.Scope) -> Failure | None:
        """Returns the failure for the misses during `scope`. Each is reported once. Any thread may call this."""
        reference = weakref.ref(scope)
        with self._lock:
            taken = [key for key, during in self._misses.items() if reference in during]
            for key in taken:
                del self._misses[key]
        if not taken:
            return None
        failure = Failure(f"A client of server '{server}' made a call that wasn't recorded.")
        for said, _ in taken[:_SHOWN_MISSES]:
            failure.add(said)
        if len(taken) > _SHOWN_MISSES:
            failure.add(f"There were {len(taken) - _SHOWN_MISSES:,} more such calls.")
        return failure.add("Record the session again, or give the call an answer with Add Fake Answer.")

    def _offer_page(self, page: Recorded) -> None:
        """A list that changed in the session is offered with all that it ever had."""
        kind = next(kind for kind in KINDS if kind.list_method == page.method)
        definitions = carrying.sendable(as_dict(page.result)[kind.field])
        for definition in definitions:
            self._offer(kind, definition, page.line)
        if not page.more:
            self._wholly_listed.add(kind)
        elif definitions:
            self.page_sizes.setdefault(kind, len(definitions))

    def _offer_unlisted(self, call: Recorded) -> None:
        """A client may call what it has never asked the list of."""
        kind = KIND_OF_CALL.get(call.method)
        if not kind or call.error or kind in self._wholly_listed or self.has_offered(kind, call.name):
            return
        definition: Json = {"name": call.name, kind.key: call.name}
        if kind is TOOL:
            definition["inputSchema"] = {"type": "object"}
        self._offer(kind, definition, call.line)

    def _offer(self, kind: Kind, definition: Json, line: int) -> None:
        try:
            item = catalog.listed(kind, definition)
        except UsageError as error:
            raise UsageError(f"Recording '{self._path}' can't be replayed, for line {line}. {error}") from None
        self.items[kind][item.name] = dataclasses.replace(item, is_replayed=True)

    def _fitting_its_schema(self, call: Recorded) -> Recorded:
        tool = self.items[TOOL].get(call.name) if call.method == TOOL_CALL else None
        if not tool or not tool.definition.get("outputSchema"):
            return call
        fitted = stand_ins.fitted(call, tool.definition["outputSchema"])
        if not fitted:
            # A client would refuse the result, and blame the server for what our mask has done.
            del tool.definition["outputSchema"]
        return fitted or call
