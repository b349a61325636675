"""Keeps `leftovers-<run id>.json`, the list of what has been made and not yet removed, valid after every write."""

import json
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import Any

from ..masking import secrets
from ..runtime import atomic_file, loop

PATTERN = "leftovers-*.json"
_HEAD = b'{"leftovers": [\n'
_FOOT = b"]}\n"
_REMASK_SECONDS = 0.2
_SHOWN_CHARACTERS = 200
_WRITTEN_CHARACTERS = 1_000_000


@dataclass(eq=False)
class Leftover:
    """A leftover is something that exists, known by the keyword that would remove it."""

    keyword: str
    args: Sequence[Any]
    named: Mapping[str, Any]
    server: str | None
    made_in: str
    reason: str = "The run ended before this cleanup was done."

    def cells(self, limit: int) -> list[str]:
        """Returns the call as a suite would write it."""
        named = (f"{secrets.quote(k)}={secrets.quote(v, limit)}" for k, v in self.named.items())
        return [*(secrets.quote(cell, limit) for cell in (self.keyword, *self.args)), *named]

    def __str__(self) -> str:
        return "    ".join(self.cells(_SHOWN_CHARACTERS))


class LeftoversFile:
    """Each leftover has a line, so adding or removing one is a single small write, however long the file is."""

    def __init__(self, folder: Path) -> None:
        run_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.path = folder / PATTERN.replace("*", run_id)
        self._lines: OrderedDict[Leftover, range] = OrderedDict()  # A range is the offsets of a line's bytes.
        self._file: FileIO | None = None
        self._lock = threading.Lock()
        self._secrets_masked = 0
        self._watched = False

    def add(self, leftover: Leftover) -> None:
        with self._lock:
            if self._file:
                start = self._end()
                line = _line(leftover, b",")
                self._write(start, line + _FOOT)
                self._lines[leftover] = range(start, start + len(line))
            else:
                if not self._watched:
                    self._watched = True
                    loop.get().call_soon_threadsafe(self._remask)
                self._lines[leftover] = range(0)
                self._rewrite()

    def remove(self, leftover: Leftover) -> None:
        with self._lock:
            line = self._lines.pop(leftover, None)
            if line is None:
                return
            if not (self._lines and self._file):
                self._rewrite()
                return
            end = self._end()
            was_last = line.start >= end
            if was_last:
                # Spaces cover the rest of the line, so that the file is valid before it is cut, too.
                self._write(end, _FOOT.ljust(line.stop + len(_FOOT) - end))
                self._file.truncate(end + len(_FOOT))
            else:
                # If it was the first line, the next one's comma goes with it.
                first = next(iter(self._lines.values()))
                stop = max(line.stop, first.start + 1)
                self._write(line.start, b" " * (stop - line.start))

    @property
    def leftovers(self) -> list[Leftover]:
        return list(self._lines)

    def close(self) -> None:
        """Writes down why each one remains."""
        with self._lock:
            try:
                self._rewrite()
            finally:
                self._release()
                self._watched = False

    def _end(self) -> int:
        return next(reversed(self._lines.values())).stop

    def _write(self, offset: int, data: bytes) -> None:
        assert self._file
        self._file.seek(offset)
        self._file.write(data)

    def _release(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _rewrite(self) -> None:
        self._release()
        if not self._lines:
            self.path.unlink(missing_ok=True)
            return
        self._secrets_masked = secrets.count()
        text = bytearray(_HEAD)
        for number, leftover in enumerate(self._lines):
            start = len(text)
            text += _line(leftover, b"," if number else b" ")
            self._lines[leftover] = range(start, len(text))
        # This runs in each test that registers a cleanup, which is too often to wait for the disk.
        with atomic_file.replacing(self.path, sync=False) as draft:
            draft.write(text + _FOOT)
        self._file = FileIO(self.path, "r+")

    def _remask(self) -> None:
        """A value that is in the file may turn out later to be a secret."""
        with self._lock:
            if not self._watched:
                return
            started = time.monotonic()
            if self._file and self._secrets_masked != secrets.count():
                self._rewrite()
            # However large the file, this takes at most a twentieth of the time.
            loop.get().call_later(max(_REMASK_SECONDS, 20 * (time.monotonic() - started)), self._remask)


def _line(leftover: Leftover, separator: bytes) -> bytes:
    record = {
        "cleanup": secrets.mask("\0".join(leftover.cells(_WRITTEN_CHARACTERS))).split("\0"),
        "server": leftover.server and secrets.mask(secrets.quote(leftover.server)),
        "made_in": secrets.mask_known(secrets.quote(leftover.made_in)),
        "reason": secrets.mask(secrets.quote(leftover.reason, _WRITTEN_CHARACTERS)),
    }
    return separator + json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
