"""Holds a live server's contract to the one in a file, or writes it there."""

from collections.abc import Sequence
from pathlib import Path

from ..assertions.time_limit import TimeLimit
from ..errors import Failure, UsageError
from ..masking.secrets import quote
from . import capture, compare, contract_file, ignoring
from .contract_file import Contract

_HOW_TO_UPDATE = "run with -v RFMCP_UPDATE_CONTRACTS:True"


def stored_at(path: Path) -> Contract:
    if not path.exists():
        raise Failure(f"Contract '{path}' does not exist. To write it, {_HOW_TO_UPDATE}.")
    try:
        return capture.masked(contract_file.read(path))
    except UsageError as error:
        raise UsageError(f"{error} It is left as it is: to have it written anew, delete it first.") from None


def changes_between(stored: Contract, live: Contract, ignore: Sequence[str], seconds: float) -> list[compare.Change]:
    if not ignore:
        return compare.compare(stored, live, seconds)
    limit = TimeLimit(seconds)
    kept = ignoring.without(stored, ignore, limit)
    if any(stored.values()) and not any(kept.values()):
        raise UsageError(f"ignore={quote(', '.join(ignore))} leaves nothing to compare.")
    return compare.compare(kept, ignoring.without(live, ignore, limit), limit.seconds_left())


def update(path: Path, live: Contract, label: str, ignore: Sequence[str], seconds: float) -> str:
    """Writes the file. Returns a warning, so that a run which compares nothing is never taken for one that does."""
    changes = changes_between(stored_at(path), live, ignore, seconds) if path.exists() else []
    contract_file.write(path, live)
    lines = [f"Contract '{path}' is written from server '{label}'.", compare.describe(changes), capture.caution(live)]
    return "\n".join(line for line in lines if line)


def judge(
    path: Path, live: Contract, subject: str, ignore: Sequence[str], seconds: float, *, exact: bool
) -> str | None:
    """Fails on a breaking change, and with `exact` on any. Returns a warning about other changes."""
    stored = stored_at(path)
    changes = changes_between(stored, live, ignore, seconds)
    if not changes:
        return None
    kinds = {change.kind for change in changes}
    verb = "breaks" if "breaking" in kinds else "differs from"
    lines = [f"{subject} {verb} the contract '{path}'.", compare.describe(changes)]
    for idle in ignoring.unmatched(ignore, TimeLimit(seconds), stored, live):
        lines.append(f"ignore={quote(idle)} matches nothing.")
    message = "\n".join([*lines, f"If that is intended, {_HOW_TO_UPDATE}."])
    if exact or kinds & {"breaking", "undecided"}:
        raise Failure(message)
    return message
