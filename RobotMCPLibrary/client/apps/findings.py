"""Keeps what has gone wrong with an app until a keyword, or the end of the test, reports it."""

from collections.abc import Collection

from ...errors import Breach
from ...protocol.breaches import Flaw, Kind
from ...protocol.client_breach import ClientBreach
from ...runtime import transcript
from ...runtime.event import Event

_MOST_KEPT = 10


class Findings:
    """Use it on the loop."""

    def __init__(self, label: str, tolerated: Collection[Kind]) -> None:
        self._label = label
        self._tolerated = tolerated
        self._found: dict[str, Kind | None] = {}

    def tolerates(self, kind: Kind) -> bool:
        return kind in self._tolerated

    def add(self, kind: Kind | None, what: str) -> None:
        """`what` follows the app's name in a sentence. A finding of no kind can't be tolerated."""
        if kind in self._tolerated:
            self.warn(f"{what}\nTolerated: {kind}")
            return
        if len(self._found) < _MOST_KEPT or kind not in self._found.values():
            self._found[what] = kind

    def warn(self, what: str) -> None:
        transcript.record(Event("warning", self._label, transcript.CLIENT, f"The {self._label} {what}"))

    def raise_new(self) -> None:
        found, self._found = self._found, {}
        texts = {what: f"The {self._label} {what}" for what in found}
        flaws = [(Flaw(kind, what), texts[what]) for what, kind in found.items() if kind]
        if len(flaws) < len(found):
            raise Breach("\n".join(texts.values()))
        if flaws:
            raise ClientBreach(flaws)
