"""Holds a result to the snapshot in a file, or writes it there."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ...client.results import Result
from ...errors import Failure, UsageError
from ...masking import secrets
from ...masking.secrets import quote
from ...runtime import scopes
from ..time_limit import TimeLimit
from . import differences, ignoring, nodes, snapshot_file, taking, withholding, writers
from .taking import WHOLE_RESULT, Snapshot

_HOW_TO_UPDATE = "run with -v RFMCP_UPDATE_SNAPSHOTS:True"
_SHOWN_LINES = 20


def judge(path: Path, result: Result, ignore: Sequence[str], limit: TimeLimit) -> None:
    live = taking.take(result)
    unmatched = ignoring.apply(live, result, ignore, limit)
    if not path.exists():
        raise Failure(f"Snapshot '{path}' does not exist. To write it, {_HOW_TO_UPDATE}.")
    stored = _stored_at(path)
    if not nodes.agree(stored, live.tree):
        heading = f"The result of {result.origin} differs from the snapshot '{path}':"
        failure = Failure(_listed(heading, differences.between(stored, live)))
        failure.add(_describe_unmatched(unmatched, result))
        raise failure.add(f"If that is intended, {_HOW_TO_UPDATE}.")
    if unmatched:
        raise Failure(_describe_unmatched(unmatched, result))


def update(
    path: Path, result: Result, ignore: Sequence[str], limit: TimeLimit, pabot_output: Path | None = None
) -> str:
    """Writes the file. Returns a warning, so that a run which compares nothing is never taken for one that does.

    Only a run's first result is written to a file. A later one must match it, as it will have to in the next run.
    """
    live = taking.take(result)
    unmatched = ignoring.apply(live, result, ignore, limit)
    if unmatched:
        raise Failure(f"Snapshot '{path}' is not written.").add(_describe_unmatched(unmatched, result))
    with writers.turn_at(path, pabot_output) as turn:
        if turn.writer and path.exists():
            _hold_to_first(path, live, result, turn.writer)
            return f"Snapshot '{path}' is compared only with what {turn.writer} wrote in this run."
        warning = _write(path, live, result)
        turn.writer = secrets.mask(f"{scopes.current().kind} '{quote(scopes.current().name)}'")
    return warning


def _write(path: Path, live: Snapshot, result: Result) -> str:
    written = withholding.without_secrets(live.tree)
    lines = [f"Snapshot '{path}' is written from {result.origin}, and not compared."]
    if path.exists():
        lines.append(_listed("It has changed:", differences.between(_stored_at(path), live)))
    snapshot_file.write(path, written)
    _withhold_later_secrets(path, written)
    heading = "These places show a secret, so their values aren't stored. The test fails until ignore= has them:"
    lines.append(_listed(heading, map(live.path_to, withholding.places_in(written))))
    return "\n".join(filter(None, lines))


def _hold_to_first(path: Path, live: Snapshot, result: Result, writer: str) -> None:
    stored = _stored_at(path)
    heading = f"Snapshot '{path}' was written by {writer} in this run, and the result of {result.origin} differs:"
    found = _listed(heading, differences.between(stored, live))
    if found:
        raise Failure(found).add("Give each result a file of its own, or ignore what varies.")


def _withhold_later_secrets(path: Path, written: Any) -> None:
    """A value may turn out to be a secret only later in the run, as when a test sends it as a token."""
    known = secrets.count()

    def write_again() -> None:
        if secrets.count() == known or not path.exists():
            return
        safer = withholding.without_secrets(written)
        if safer != written:
            snapshot_file.write(path, safer)

    scopes.stack[0].defer(f"the secrets in snapshot '{path}'", write_again)


def _stored_at(path: Path) -> Any:
    try:
        return snapshot_file.read(path)
    except UsageError as error:
        advice = " It is left as it is: to have it written anew, delete it first." if path.is_file() else ""
        raise UsageError(f"{error}{advice}") from None


def _listed(heading: str, lines: Iterable[str]) -> str:
    """Returns nothing if there are no lines."""
    shown = list(itertools.islice(lines, _SHOWN_LINES + 1))
    if len(shown) > _SHOWN_LINES:
        shown[-1] = "and more"
    return "\n  ".join([heading, *shown]) if shown else ""


def _describe_unmatched(paths: Sequence[str], result: Result) -> str:
    lines = [f"ignore={quote(path)} matches nothing in the result of {result.origin}." for path in paths]
    if not all(path.startswith(WHOLE_RESULT) for path in paths):
        lines.append(f"A path looks in the data, as in Get Result Value. Outside it, write {WHOLE_RESULT}$._meta.id.")
    return "\n".join(lines)
