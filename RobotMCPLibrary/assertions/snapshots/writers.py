"""Remembers which test of this run has written a snapshot, so that no other replaces it with a different result."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import UsageError
from ...runtime import pabot, scopes

_LONGEST_WAIT_SECONDS = 60

_by_file = scopes.ScopedValue[dict[str, str]]()


@dataclass
class Turn:
    """`writer` names the test or suite that has written the file, and is empty until one has."""

    writer: str


@contextlib.contextmanager
def turn_at(path: Path, output_folder: Path | None) -> Iterator[Turn]:
    """Keeps what the block sets `writer` to. Under pabot, given its `output_folder`, other processes wait meanwhile."""
    key = os.path.normcase(path.resolve())
    shared = pabot.shared_folder(output_folder) if output_folder else None
    if shared:
        with _among_processes(shared / "rfmcp-snapshots" / hashlib.sha256(os.fsencode(key)).hexdigest(), path) as turn:
            yield turn
    else:
        writers = scopes.stack[0].values.setdefault(_by_file, {})
        turn = Turn(writers.get(key, ""))
        yield turn
        writers[key] = turn.writer


@contextlib.contextmanager
def _among_processes(note: Path, path: Path) -> Iterator[Turn]:
    import filelock

    try:
        note.parent.mkdir(exist_ok=True)
        with filelock.FileLock(note.with_suffix(".lock"), timeout=_LONGEST_WAIT_SECONDS):
            turn = Turn(note.read_text("utf-8") if note.exists() else "")
            yield turn
            note.write_text(turn.writer, "utf-8")
    except filelock.Timeout:
        raise UsageError(f"Another process has been writing snapshot '{path}' for a minute.") from None
    except OSError as error:
        raise UsageError(f"Snapshot '{path}' can't be noted in '{note.parent}': {error.strerror}.") from None
