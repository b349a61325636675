"""Holds a live server's contract to the one in a file, or writes it there."""

from collections.abc import Sequence
from pathlib import Path

from ..assertions.time_limit import TimeLimit
from ..errors import Failure, UsageError
from ..masking.secrets import MASK, quote
from . import capture, compare, contract_file, hidden, ignoring
from .contract_file import Contract, Origin

_HOW_TO_UPDATE = "run with -v RFMCP_UPDATE_CONTRACTS:True"


def stored_at(path: Path) -> Contract:
    if not path.exists():
        raise Failure(f"Contract '{path}' does not exist. To write it, {_HOW_TO_UPDATE}.")
    try:
        return contract_file.read(path)
    except UsageError as error:
        raise UsageError(f"{error} It is left as it is: to have it written anew, delete it first.") from None


def changes_between(stored: Contract, live: Contract, ignore: Sequence[str], seconds: float) -> list[compare.Change]:
    if not ignore:
        return compare.compare(stored, live, seconds)
    limit = TimeLimit(seconds)
    kept = ignoring.to_compare(stored, ignore, limit)
    if any(stored.values()) and not any(kept.values()):
        raise UsageError(f"ignore={quote(', '.join(ignore))} leaves nothing to compare.")
    return compare.compare(kept, ignoring.to_compare(live, ignore, limit), limit.seconds_left())


def update(
    path: Path, live: Contract, label: str, ignore: Sequence[str], seconds: float, origin: Origin | None = None
) -> str:
    """Writes the file. Returns a warning, so that a run which compares nothing is never taken for one that does."""
    changes = []
    if path.exists():
        stored = stored_at(path)
        changes = changes_between(stored, hidden.aligned(stored, live)[0], ignore, seconds)
    written = _without_ignored_suspects(capture.masked(live), ignore, seconds)
    unknown = _not_compared(written, hidden.aligned(written, live)[1], ignore, seconds)
    contract_file.write(path, written, origin)
    lines = [f"Contract '{path}' is written from server '{label}'.", compare.describe(changes)]
    lines += [_describe_unknown(unknown), capture.caution(written)]
    return "\n".join(line for line in lines if line)


def judge(
    path: Path, live: Contract, subject: str, ignore: Sequence[str], seconds: float, *, exact: bool
) -> str | None:
    """Fails on a breaking change, and with `exact` on any. Returns a warning about other changes.

    A place that the file masks may have changed, so it counts as much as a change there would.
    """
    stored = stored_at(path)
    live, guessed = hidden.aligned(stored, live)
    changes = changes_between(stored, live, ignore, seconds)
    unknown = _not_compared(stored, guessed, ignore, seconds)
    if not changes and not unknown:
        return None
    kinds = {change.kind for change in changes}
    if changes:
        verb = "breaks" if "breaking" in kinds else "differs from"
        lines = [f"{subject} {verb} the contract '{path}'.", compare.describe(changes)]
    else:
        lines = [f"{subject} can't be compared with all of the contract '{path}'."]
    if unknown:
        lines.append(_describe_unknown(unknown))
    for idle in ignoring.unmatched(ignore, TimeLimit(seconds), stored, live):
        lines.append(f"ignore={quote(idle)} matches nothing.")
    if changes:
        lines.append(f"If that is intended, {_HOW_TO_UPDATE}.")
    message = "\n".join(lines)
    may_be_broken = not all(place.endswith((".description", ".title")) for place in unknown)
    if exact or may_be_broken or kinds & {"breaking", "undecided"}:
        raise Failure(message)
    return message


def _without_ignored_suspects(contract: Contract, ignore: Sequence[str], seconds: float) -> Contract:
    """No verdict needs a place that is ignored, so what may be a key there isn't stored."""
    limit = TimeLimit(seconds)
    count = len(capture.suspected_in(contract))
    if not count:
        return contract
    paths = [path for path in ignore if len(capture.suspected_in(ignoring.without(contract, [path], limit))) < count]
    return ignoring.without(contract, paths, limit)


def _not_compared(stored: Contract, guessed: set[str], ignore: Sequence[str], seconds: float) -> list[str]:
    if not guessed:
        return []
    return hidden.paths_to(guessed, ignoring.to_compare(stored, ignore, TimeLimit(seconds)))


def _describe_unknown(paths: list[str]) -> str:
    if not paths:
        return ""
    heading = f"The file holds {MASK} in these places, so a change there can't be seen. To accept that, use ignore=:"
    return "\n  ".join([heading, *map(quote, paths)])
