"""Sends what handlers print and log to their connection, and nobody else's output with it.

Left alone, Robot would capture their prints, and read `*HTML*` or `*ERROR*` in them as orders.
"""

import builtins
import contextlib
import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TextIO

from . import crashes

# This is set on the handlers' thread. Their tasks and worker threads inherit it.
_streams: ContextVar[dict[str, TextIO]] = ContextVar("streams")
_NAMES = ("stdin", "stdout", "stderr")
_print = builtins.print


class _Sink(io.RawIOBase):
    def __init__(self, receive: Callable[[bytes], None]) -> None:
        self._receive = receive

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._receive(bytes(data))
        return len(data)

    def close(self) -> None:
        """Stays open, because a server may wrap `sys.stdout.buffer` anew, and drop the wrapper."""


class _Switch:
    """Stands in for a standard stream: the handlers' own in their code, and `usual` elsewhere."""

    def __init__(self, name: str, usual: TextIO) -> None:
        self._name = name
        self.usual = usual

    def __getattr__(self, attribute: str) -> Any:
        return getattr(_streams.get({}).get(self._name, self.usual), attribute)

    def __iter__(self) -> Iterator[str]:
        return iter(self.readline, "")


class _Logs(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        streams = _streams.get(None)
        if streams:
            try:
                text = record.getMessage() if crashes.logs_a_crash(record) else self.format(record)
                streams["stderr"].write(f"{record.levelname} {record.name}: {text}\n")
            except Exception:
                self.handleError(record)


_logs = _Logs()


def own(receive: Callable[[bytes], None]) -> None:
    """From here on, this context writes to `receive` and reads end-of-file."""
    out = io.TextIOWrapper(_Sink(receive), "utf-8", "backslashreplace", "\n", write_through=True)  # type: ignore[type-var]
    _streams.set({"stdin": io.TextIOWrapper(io.BytesIO(), "utf-8"), "stdout": out, "stderr": out})


def divert() -> None:
    """Puts the switches in place. Robot replaces the streams for each keyword, so call this before each message."""
    for name in _NAMES:
        stream = getattr(sys, name)
        if not isinstance(stream, _Switch):
            setattr(sys, name, _Switch(name, stream))
    builtins.print = _print_own
    logging.root.addHandler(_logs)


def restore() -> None:
    for name in _NAMES:
        stream = getattr(sys, name)
        if isinstance(stream, _Switch):
            setattr(sys, name, stream.usual)
    builtins.print = _print
    logging.root.removeHandler(_logs)


def _print_own(*values: object, file: Any = None, **options: Any) -> None:
    """Catches the prints of a handler that works on while later keywords run."""
    streams = _streams.get(None)
    if streams and file in (None, sys.stdout, sys.stderr):
        file = streams["stdout"]
    _print(*values, file=file, **options)


@contextlib.contextmanager
def root_logger_kept() -> Iterator[None]:
    """Undoes what a server's start-up does to the root logger, through which Robot logs for other libraries."""
    level = logging.root.level
    handlers = logging.root.handlers[:]
    try:
        yield
    finally:
        logging.root.setLevel(level)
        logging.root.handlers[:] = handlers
