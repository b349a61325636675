"""All checks, in the order in which they run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from types import ModuleType
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from .check import Check, Verdict
from .probe import Probe
from .rules import authorization, features, http, messages, protocol, tool_definitions, tool_presentation, tool_schemas


def _defined_in(*modules: ModuleType) -> list[Check]:
    return [value for module in modules for value in vars(module).values() if isinstance(value, Check)]


_OF_TOOLS = (tool_definitions, tool_schemas, tool_presentation)
# Each of these spoils or ends the first connection.
_DISRUPTIVE = [protocol.malformed_json, messages.exits, protocol.negotiation, protocol.newest_revision]
CHECKS = [
    *(check for check in _defined_in(protocol, features, *_OF_TOOLS, http, authorization) if check not in _DISRUPTIVE),
    *_DISRUPTIVE,
    *(check for check in _defined_in(messages) if check not in _DISRUPTIVE),
]


def select(only: Sequence[str], skip: Sequence[str]) -> list[Check]:
    """By ids, groups such as `tools`, or globs. That the server answers at all is always checked."""
    chosen = (_matching(only) if only else {check.id for check in CHECKS}) - _matching(skip)
    if not chosen:
        raise UsageError("No check is left to run.")
    return [check for check in CHECKS if check.id in chosen or check is protocol.opens]


def _matching(patterns: Sequence[str]) -> set[str]:
    ids, found = [check.id for check in CHECKS], set()
    for pattern in (part.strip().lower() for text in patterns for part in text.split(",") if part.strip()):
        if not (matches := {id for id in ids if fnmatchcase(id, pattern) or id.startswith(f"{pattern}.")}):
            from ..client.tools import nearest

            raise UsageError(f"No check matches '{quote(pattern)}'. {nearest(pattern, ids)}")
        found |= matches
    return found


def is_auth_only(checks: Sequence[Check]) -> bool:
    return {check.id.partition(".")[0] for check in checks if check is not protocol.opens} == {"auth"}


def none_applies(verdicts: Mapping[str, Verdict]) -> bool:
    """Opening comes with every choice, so it counts only if it fails or is all that was chosen."""
    judged = {id for id, verdict in verdicts.items() if verdict.status != "SKIP"}
    if len(verdicts) > 1 and verdicts[protocol.opens.id].status == "PASS":
        judged.remove(protocol.opens.id)
    return not judged


async def run(checks: Sequence[Check], probe: Probe) -> dict[str, Verdict]:
    try:
        return {check.id: await check.run(probe) for check in checks}
    finally:
        await probe.close()


def tally(counts: Counter[Any]) -> str:
    words = {"PASS": "passed", "FAIL": "failed", "WARN": "warned", "SKIP": "skipped"}
    return f"{counts.total()} checks: " + ", ".join(f"{counts[status]} {word}" for status, word in words.items())
