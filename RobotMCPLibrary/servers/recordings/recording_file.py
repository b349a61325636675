"""Adds entries to a recording, which other processes may be adding to as well."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from ...errors import UsageError
from ...masking.secrets import quote
from ...runtime import atomic_file
from ...values.json_values import Json, as_dict
from . import hiding, layout, reading
from .entries import Recorded

Entry = Recorded | Json

_LONGEST_WAIT_SECONDS = 60
_POLL_SECONDS = 0.005

# A suite may record to one file in each of its tests, and then a test must not cost the one before.
_begun_by_this_process: set[Path] = set()


class RecordingFile:
    """Each method raises UsageError if the file can't be written. Only one thread may use it at a time."""

    def __init__(self, path: Path, *, adding: bool) -> None:
        self._path = path.resolve()
        self._adding = adding
        self._lock_path = self._path.with_name(f".{self._path.name}.lock")
        self._lock = filelock.FileLock(self._lock_path, thread_local=False)
        self.has_written = False
        # These tell of the server and its lists. They wait for a call, if they would cost or change a file with calls.
        self._waiting: dict[bytes, Entry] = {}
        # The file has these entries that aren't calls, unless it has changed since we left it.
        self._described: set[bytes] | None = None
        self._server_names: set[str] = set()
        self._has_calls = False
        with self._explaining():
            self._check_target()
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._locked():
                self._as_left = self._state()
                self._as_found = self._as_left
                self._has_calls = self._holds_calls()

    def add(self, entry: Entry) -> None:
        is_call = _is_call(entry)
        if not is_call:
            self._waiting[_as_bytes(entry)] = entry
            if self._has_calls and not self.has_written:
                return
        with self._explaining(), self._locked():
            self._prepare()
            news = self._take_news()
            if is_call:
                news.append(_as_bytes(hiding.hidden(entry)))
            self._append(b"".join(news))

    def mend(self) -> None:
        """Masks what has turned out to be secret since it was written."""
        with self._explaining(), self._locked():
            if self._is_empty():
                return
            entries = list(reading.entries(self._path))
            masked = [hiding.hidden(entry) for entry in entries]
            if any(new is not old for new, old in zip(masked, entries, strict=True)):
                self._rewrite(masked)

    def _check_target(self) -> None:
        if self._is_empty():
            return
        try:
            reading.check_header(self._path)
        except UsageError as error:
            raise UsageError(f"{error} It is left as it is, so record to another file.") from None
        if not os.access(self._path, os.W_OK):
            raise UsageError(f"Recording '{self._path}' can't be written: it is read-only.")

    def _is_empty(self) -> bool:
        return not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size)

    def _holds_calls(self) -> bool:
        if self._is_empty():
            return False
        try:
            return bool(reading.read(self._path).calls)
        except UsageError:
            if self._is_adding:
                raise
            # To record afresh is the way to mend a damaged recording.
            return True

    @property
    def _is_adding(self) -> bool:
        return self._adding or self._path in _begun_by_this_process

    def _prepare(self) -> None:
        """Leaves the file ready for another entry at its end."""
        state = self._state()
        if self.has_written and state == self._as_left:
            return
        self._described = None
        self._check_target()
        # If it has changed since we found it, another process is recording to it.
        starts_afresh = not self._is_adding and state == self._as_found
        if starts_afresh or self._is_empty():
            self._rewrite([])
        elif not self._is_as_we_write():
            self._rewrite(list(reading.entries(self._path)))
        _begun_by_this_process.add(self._path)
        self.has_written = True

    def _is_as_we_write(self) -> bool:
        """It isn't if a process was killed as it wrote, or if an editor has changed its encoding or line ends."""
        with self._path.open("rb") as file:
            header = layout.as_bytes(layout.HEADER)
            starts_so = file.read(len(header)) == header
            file.seek(max(0, self._path.stat().st_size - layout.ENDING_BYTES))
            return starts_so and layout.has_whole_ending(file.read())

    def _take_news(self) -> list[bytes]:
        if not self._waiting:
            return []
        if self._described is None:
            described = [entry for entry in reading.entries(self._path) if not _is_call(entry)]
            self._described = set(map(_as_bytes, described))
            self._server_names = _names_in(described)
        waiting = [hiding.hidden(entry) for entry in self._waiting.values()]
        self._check_same_server(_names_in(waiting))
        masked = dict.fromkeys(map(_as_bytes, waiting))
        news = [data for data in masked if data not in self._described]
        self._described.update(news)
        self._waiting.clear()
        return news

    def _check_same_server(self, names: set[str]) -> None:
        """A replay would offer the tools of both as those of one."""
        others = names - self._server_names
        if others and self._server_names:
            raise UsageError(
                f"Recording '{self._path}' is of server '{quote(min(self._server_names))}', and this is "
                f"'{quote(min(others))}'. Give each server a file of its own."
            )
        self._server_names |= names

    def _append(self, data: bytes) -> None:
        with self._path.open("ab") as file:
            if file.tell() + len(data) > reading.MAX_MIB * 2**20:
                raise UsageError(f"Recording '{self._path}' would pass the limit of {reading.MAX_MIB} MiB.")
            file.write(data)
        self._as_left = self._state()

    def _rewrite(self, entries: Iterable[Entry]) -> None:
        with atomic_file.replacing(self._path, sync=False) as file:
            file.write(layout.as_bytes(layout.HEADER))
            file.writelines(map(_as_bytes, entries))
        self._as_left = self._state()
        self._described = None

    def _state(self) -> tuple[int, ...]:
        """Returns what changes whenever the file does."""
        if not self._path.exists():
            return ()
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock.acquire(_LONGEST_WAIT_SECONDS, _POLL_SECONDS):
            try:
                yield
            finally:
                # `filelock` tries again if the file that it waited for is gone. On Windows it removes the file itself.
                with contextlib.suppress(OSError):
                    self._lock_path.unlink()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            raise UsageError(f"A process has kept recording '{self._path}' locked for a minute.") from None
        except OSError as error:
            raise UsageError(f"Recording '{self._path}' can't be written: {error.strerror}.") from None


def _is_call(entry: Entry) -> bool:
    return isinstance(entry, Recorded) and entry.is_call


def _names_in(entries: Iterable[Entry]) -> set[str]:
    infos = [as_dict(entry.get("serverInfo")) for entry in entries if not isinstance(entry, Recorded)]
    return {str(info["name"]) for info in infos if "name" in info}


def _as_bytes(entry: Entry) -> bytes:
    return layout.as_bytes(layout.stored(entry) if isinstance(entry, Recorded) else {"server": entry})
