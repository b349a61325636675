"""Keeps secrets out of all that one run of Robot writes, and fails the run if it can't.

Results are masked as they are written. When the output is closed, and before the log and the report are made from it, a
final pass masks the secrets that were learnt later.
"""

import atexit
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..lifetime import robot_internals
from ..masking import secrets
from ..runtime import tool_usage
from . import browser_secrets, masked_writer, variables
from .masked_writer import MaskedWriter
from .watcher import Watcher

_UNFLUSHED_BYTES = 2**18  # Robot may have written this much more than its file shows.
# Browser's Node process and the console under pabot write on until Python exits.
_BROWSER_LOGS = "playwright-log*.txt"
_PABOT_FILES = ("*_argfile.txt", "*_stdout.out", "*_stderr.out")


class Masking:
    """A listener for Robot's command line, which masks the run from its first suite on."""

    ROBOT_LISTENER_API_VERSION = 3

    def start_suite(self, data: Any, result: Any) -> None:
        start()


def start() -> None:
    """Starts to mask the current run, unless that has been done."""
    if not _MaskedRun.current:
        _MaskedRun.current = _MaskedRun()


class _MaskedRun(robot_internals.RunHooks):
    current: "_MaskedRun | None" = None

    def __init__(self) -> None:
        self._output = _file_in("OUTPUT_FILE")
        self._debug_file = _file_in("DEBUG_FILE")
        self._folder = Path(robot_internals.variable("OUTPUT_DIR"))
        self._in_pabot = robot_internals.variable("PABOTQUEUEINDEX") is not None
        self._unheard_bytes = _UNFLUSHED_BYTES + (self._output.stat().st_size if self._output else 0)
        self._top_suite: Any = None
        self._has_passed_over_output = False
        self._watcher = Watcher()
        tool_usage.servers.clear()
        tool_usage.requirements.clear()
        robot_internals.wrap_writers(
            wrap_console=partial(MaskedWriter, before=self._watcher.hear, shows_keywords=False),
            wrap_file=partial(MaskedWriter, before=self._watcher.hear, shows_keywords=True),
        )
        self._stop_watching_secrets = robot_internals.watch_new_secrets(variables.learn_secret)
        robot_internals.add_hooks(self)
        atexit.register(self._at_exit)
        variables.learn_all()

    def end_suite(self, data: Any, result: Any) -> None:
        self._top_suite = result

    def output_file(self, path: Path | None) -> None:
        if not self._mask_files(is_complete=True):
            # Robot then builds no other file, and exits with an error.
            raise robot_internals.DataError("No log or report is written, because masking the secrets failed.")

    def close(self) -> None:
        """This is the only call that follows a second Ctrl-C."""
        _MaskedRun.current = None
        self._stop_watching_secrets()
        self._mask_files(is_complete=False)
        syslog = Path(os.environ.get("ROBOT_SYSLOG_FILE", "NONE"))
        if syslog.name.upper() != "NONE":
            self._mask_late_files([syslog])

    def _at_exit(self) -> None:
        self._mask_files(is_complete=False)  # On a full disk, Robot fails before it calls any hook.
        patterns = [_BROWSER_LOGS, *_PABOT_FILES] if self._in_pabot else [_BROWSER_LOGS]
        self._mask_late_files([path for pattern in patterns for path in self._folder.glob(pattern)])

    def _mask_files(self, *, is_complete: bool) -> bool:
        """Does the final pass unless it has been done, and returns whether all went well."""
        if self._has_passed_over_output:
            return True
        with _signals_held():
            self._has_passed_over_output = True
            states = browser_secrets.saved_states(self._folder) if self._watcher.has_users else []
            # Each of these steps learns from its file, so they come before any file is masked.
            outcomes = [_attempt(browser_secrets.learn_saved_state, path) for path in states]
            outcomes.append(_attempt(partial(self._mask_output, is_complete=is_complete), self._output))
            for path in (self._debug_file, *states, *self._folder.glob(_BROWSER_LOGS)):
                outcomes.append(_attempt(_mask_text_file, path))
            if self._top_suite and secrets.count():
                masked_writer.mask_for_good(self._top_suite)
            return all(outcomes)

    def _mask_output(self, path: Path, *, is_complete: bool) -> None:
        from . import final_pass

        final_pass.learn_from_output(path, self._unheard_bytes)
        if secrets.count():
            final_pass.mask_output(path, is_complete=is_complete)

    def _mask_late_files(self, paths: list[Path]) -> None:
        with _signals_held():
            for path in paths:
                _attempt(_mask_text_file, path)


def _file_in(variable: str) -> Path | None:
    """Robot gives the word NONE for a file that it doesn't write."""
    path = Path(robot_internals.variable(variable))
    return path if path.is_absolute() and path.is_file() else None


def _mask_text_file(path: Path) -> None:
    from . import final_pass

    if secrets.count():
        final_pass.mask_text_file(path)


def _attempt(step: Callable[[Path], None], path: Path | None) -> bool:
    """Does `step` on a file that exists. If that fails, takes the file away from where CI collects it, and says so."""
    if not (path and path.is_file()):
        return True
    try:
        step(path)
    except Exception as error:
        cause = secrets.mask(str(error) or type(error).__name__).rstrip(".")
        # Robot's console may be off, and may be gone by now.
        print(f"[ ERROR ] Masking the secrets in '{path}' failed: {cause}. {_withhold(path)}", file=sys.__stderr__)
        return False
    return True


def _withhold(path: Path) -> str:
    from . import final_pass

    try:
        kept = final_pass.withhold(path)
    except OSError as error:
        return f"It may hold some, and could not be removed: {error}. Do not publish it."
    if kept:
        return f"It may hold some, so it is moved to '{kept}'. Do not publish it."
    return "It may have held some, and there was no room for it elsewhere, so it is emptied."


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """Delays Ctrl-C, SIGTERM and SIGHUP until the block has ended."""
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    received: list[int] = []
    handlers = {number: signal.signal(number, lambda number, frame: received.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
        for number in dict.fromkeys(received):
            signal.raise_signal(number)
