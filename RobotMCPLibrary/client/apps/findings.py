"""Keeps what has gone wrong with an app until a keyword, or the end of the test, reports it."""

from collections.abc import Collection

from ...errors import Breach
from ...protocol import breaches
from ...protocol.breaches import Kind
from ...runtime import transcript
from ...runtime.event import Event

_MOST_SHOWN = 10


class Findings:
    """Use it on the loop."""

    def __init__(self, label: str, tolerated: Collection[Kind]) -> None:
        self._label = label
        self._tolerated = tolerated
        self._texts: dict[str, None] = {}
        self._kinds: dict[Kind, None] = {}

    def tolerates(self, kind: Kind) -> bool:
        return kind in self._tolerated

    def add(self, kind: Kind | None, what: str) -> None:
        """`what` follows the app's name in a sentence. A finding of no kind can't be tolerated."""
        if kind in self._tolerated:
            self.warn(f"{what}\nTolerated: {kind}")
            return
        if len(self._texts) < _MOST_SHOWN:
            self._texts[f"The {self._label} {what}"] = None
        if kind:
            self._kinds[kind] = None

    def warn(self, what: str) -> None:
        transcript.record(Event("warning", self._label, transcript.CLIENT, f"The {self._label} {what}"))

    def raise_new(self) -> None:
        said = "\n".join(self._texts)
        kinds = list(self._kinds)
        self._texts.clear()
        self._kinds.clear()
        if said:
            # As a `Breach`, it isn't lost to Wait Until Keyword Succeeds.
            raise Breach(str(breaches.failure(said, *kinds)) if kinds else said)
