"""Writes what passes a front to a recording, each exchange before the client gets its answer."""

import contextlib
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import UsageError
from ...masking import secrets
from ...values import json_text
from ..front.received import Received
from ..front.record import Observer, Sent
from . import layout
from .assembler import Assembler
from .entries import Recorded
from .recording_file import RecordingFile

# Mending reads the whole file. If each call brings a new secret, it may take only this share of the time.
_SHARE_FOR_MENDING = 0.05
# Mending that is quicker than this is never put off.
_QUICK_SECONDS = 0.02


class Recorder(Observer):
    """Put it among a `Record`'s observers, and close it when the front has stopped."""

    def __init__(self, path: Path, *, adding: bool = False, on_failure: Callable[[str], None] | None = None) -> None:
        """Raises UsageError if the file can't be written, or is something other than a recording.

        Unless it is `adding`, its first call replaces what an earlier run has recorded. `on_failure` is told at once
        why the recording has stopped. The traffic goes on, and `close` raises the same.
        """
        self._path = path
        self._file = RecordingFile(path, adding=adding)
        self._assembler = Assembler()
        self._made_up = weakref.WeakSet[Received]()
        self._on_failure = on_failure
        self._failures: list[str] = []
        self._is_closed = False
        self._lock = threading.Lock()
        self._secrets_masked: int | None = None
        self._next_mending = 0.0
        self._timer: threading.Timer | None = None
        secrets.learn_environment()

    def leave_out(self, received: Received) -> None:
        """Call it before an answer that the server didn't give is sent. That of a fault is left out anyway."""
        self._made_up.add(received)

    def on_received(self, received: Received) -> None:
        received.learn_secrets()
        self._assembler.note_received(received)
        self._catch_up()

    def on_sent(self, sent: Sent) -> None:
        secrets.learn(sent.body)
        self._assembler.note_sent(sent)

    def on_answered(self, received: Received) -> None:
        secrets.learn(received.response)
        if received in self._made_up:
            self._assembler.forget(received)
            return
        entry = self._assembler.entry_for(received)
        if entry is not None and _is_well_formed(entry):
            with self._lock, self._noting_failure():
                if not self._failures and not self._is_closed:
                    if self._secrets_masked is None:
                        self._secrets_masked = secrets.count()
                    self._file.add(entry)
        self._catch_up()

    def close(self) -> None:
        """Raises UsageError if some exchange couldn't be written. Any thread may call this."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
            if self._timer:
                self._timer.cancel()
            # Another process may have written what only this one knows to be secret.
            if self._file.has_written and secrets.count():
                self._mend()
        if self._failures:
            raise UsageError("\n".join(self._failures))

    def _catch_up(self) -> None:
        """Masks in earlier entries what has since been learnt to be secret."""
        with self._lock:
            if self._is_closed or self._timer or not self._file.has_written or secrets.count() == self._secrets_masked:
                return
            seconds = self._next_mending - time.monotonic()
            if seconds <= 0:
                self._mend()
                return
            self._timer = threading.Timer(seconds, self._catch_up_late)
            self._timer.daemon = True
            self._timer.start()

    def _catch_up_late(self) -> None:
        self._timer = None
        self._catch_up()

    def _mend(self) -> None:
        self._secrets_masked = secrets.count()
        start = time.monotonic()
        with self._noting_failure("It may show a secret that was learnt late, so don't share it."):
            self._file.mend()
        seconds = time.monotonic() - start
        if seconds > _QUICK_SECONDS:
            self._next_mending = start + seconds / _SHARE_FOR_MENDING

    @contextlib.contextmanager
    def _noting_failure(self, consequence: str = "Nothing more was recorded.") -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self._stop(f"{error} {consequence}")
        except RecursionError:
            self._stop(f"Recording '{self._path}' can't hold a message: {json_text.TOO_DEEP}. {consequence}")

    def _stop(self, said: str) -> None:
        if said not in self._failures:
            self._failures.append(said)
            if self._on_failure:
                self._on_failure(said)


def _is_well_formed(entry: object) -> bool:
    """A call that names no tool, or a list that is none, would make the file unreadable."""
    try:
        if isinstance(entry, Recorded):
            layout.check(entry)
    except ValueError:
        return False
    return True
