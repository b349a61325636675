"""Chooses checks from the catalog, runs them, and sums up their verdicts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from ..client.tools import nearest
from ..errors import UsageError
from ..masking.secrets import quote
from .check import Check
from .probe import Probe
from .rules.catalog import CHECKS, OPENS
from .verdict import Verdict


def select(only: Sequence[str] = (), skip: Sequence[str] = ()) -> list[Check]:
    """Chooses by ids, groups such as `tools`, or globs. That the server answers at all is always checked."""
    wanted = _ids_matching(only or ["*"]) - _ids_matching(skip)
    if not wanted:
        raise UsageError("No check is left to run.")
    return [check for check in CHECKS if check.id in wanted or check is OPENS]


def _ids_matching(texts: Sequence[str]) -> set[str]:
    """Each text may hold several patterns, with commas between."""
    patterns = [part.strip().lower() for text in texts for part in text.split(",")]
    found = set()
    for pattern in filter(None, patterns):
        matches = {check.id for check in CHECKS if fnmatchcase(check.id, pattern) or check.group == pattern}
        if not matches:
            hint = nearest(pattern, [check.id for check in CHECKS])
            raise UsageError(f"No check matches '{quote(pattern)}'. {hint}")
        found |= matches
    return found


def is_auth_only(checks: Sequence[Check]) -> bool:
    return {check.group for check in checks if check is not OPENS} == {"auth"}


async def run(checks: Sequence[Check], probe: Probe) -> dict[str, Verdict]:
    try:
        return {check.id: await check.run(probe) for check in checks}
    finally:
        await probe.close()


def none_applies(verdicts: Mapping[str, Verdict]) -> bool:
    """The check of opening comes with every choice, so it counts only if it fails or is all that was chosen."""
    judged = {id for id, verdict in verdicts.items() if verdict.status != "SKIP"}
    if len(verdicts) > 1 and verdicts[OPENS.id].status == "PASS":
        judged.remove(OPENS.id)
    return not judged


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter[str](verdict.status for verdict in verdicts)
    words = {"PASS": "passed", "FAIL": "failed", "WARN": "warned", "SKIP": "skipped"}
    return f"{counts.total()} checks: " + ", ".join(f"{counts[status]} {word}" for status, word in words.items())
