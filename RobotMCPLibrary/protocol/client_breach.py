"""The failure for a client's breaches, which can tell those that a suite has expected from the others."""

import itertools
import re
from collections.abc import Sequence

from ..errors import Breach
from . import breaches
from .breaches import Flaw

_SHOWN = 5


class ClientBreach(Breach):
    def __init__(self, described: Sequence[tuple[Flaw, str]]) -> None:
        """Each flaw comes with the whole text that reports it."""
        said = "\n".join(text for _, text in described[:_SHOWN])
        kinds = dict.fromkeys(flaw.kind for flaw, _ in described)
        super().__init__(str(breaches.failure(said, *kinds)))
        self._described = described

    def not_named_by(self, patterns: Sequence[str]) -> "ClientBreach | None":
        """Returns the failure for the breaches that none of the patterns is about, if there are any."""
        left = [(flaw, text) for flaw, text in self._described if not any(_names(it, flaw) for it in patterns)]
        return ClientBreach(left) if left else None


def _names(pattern: str, flaw: Flaw) -> bool:
    """A pattern may fit by the quoted request or by another breach, so it needs the id, or words of the sentence."""
    if flaw.kind in pattern:
        return True
    return bool(_word_pairs(pattern) & _word_pairs(str(flaw)))


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(itertools.pairwise(re.findall(r"\w+(?:[-/]\w+)*", text)))
