"""What the `Start Fake ...` keywords return. Importing this loads nothing heavy."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import Failure
from ...runtime import loop, scopes
from ...runtime.scopes import Entry
from ...values.json_values import Json
from ..front.handle import FrontHandle

if TYPE_CHECKING:
    from .engine import Fake


@dataclass(eq=False, kw_only=True)
class FakeHandle(FrontHandle):
    """A running fake. Each change to it lasts until the current test or suite ends."""

    fake: "Fake" = field(repr=False)
    _restorers: list[Entry] = field(default_factory=list, init=False, repr=False)

    def add(self, noun: str, fields: Json) -> None:
        """Adds or replaces a tool, resource or prompt. A resource whose `uri` has variables is a template."""
        from . import catalog

        self._prepare_change()
        loop.run(self.fake.put(catalog.from_keyword(noun, fields)))

    def add_answer(self, noun: str, name: str, fields: Json) -> None:
        self._prepare_change()
        item = self.fake.item(noun, name).with_answer(fields, Path())
        loop.run(self.fake.put(item))

    def remove(self, noun: str, name: str) -> None:
        self._prepare_change()
        loop.run(self.fake.remove(noun, name))

    def raise_breaches(self, scope: scopes.Scope, *, at_its_end: bool = False) -> None:
        """A call that wasn't recorded fails its test too. That waits for the end, where nothing can swallow it."""
        replay = self.fake.replay
        missed = replay.take_failure(self.label, scope) if replay and at_its_end else None
        try:
            super().raise_breaches(scope, at_its_end=at_its_end)
        except Failure as breach:
            breach.add(str(missed or ""))
            raise
        if missed:
            raise missed

    def _prepare_change(self) -> None:
        """Has the fake go back to what it offers now when the current scope ends."""
        self.check_running()
        scope = scopes.current()
        self._restorers = [entry for entry in self._restorers if entry.pending]
        stops_with_scope = self.entry in scope.entries
        is_restored_already = any(entry.scope is scope for entry in self._restorers)
        if stops_with_scope or is_restored_already:
            return
        snapshot = self.fake.snapshot()
        restorer = scope.defer(f"changes to server '{self}'", lambda: loop.run(self.fake.restore(snapshot)))
        self._restorers.append(restorer)
