"""Starts child processes. Each ends with all its descendants, at the latest when this process does."""

import asyncio
import itertools
import os
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, cast

from . import loop
from .watchdog import GRACE_SECONDS, OWN_GROUP, Watchdog

if TYPE_CHECKING:
    from .descendants import ProcessTrees

__all__ = ["GRACE_SECONDS", "Child", "start", "stop_all"]

# Descendants inherit this variable, wherever they move. The name is unique, since a child may use this library too.
_MARKER = f"RFMCP_CHILD_{os.urandom(6).hex().upper()}"
_SCAN_SECONDS = 1.0
# A grandchild may hold the pipes open for ever, so output is awaited only this long after an exit.
_LAST_OUTPUT_SECONDS = 0.1

_numbers = itertools.count(1)
_children: set["Child"] = set()


class Child(asyncio.SubprocessProtocol):
    """This is one child process. `exited` gets its exit code, once what it wrote has been passed on."""

    def __init__(self, on_stdout: Callable[[bytes], None], on_stderr: Callable[[bytes], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._readers = {1: on_stdout, 2: on_stderr}
        self._tree = str(next(_numbers))
        self._reaped: asyncio.Future[None] = self._loop.create_future()
        self._stopping: asyncio.Task[None] | None = None
        self.exited: asyncio.Future[int] = self._loop.create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        self.pid = self._transport.get_pid()
        _children.add(self)
        _trees().add_root(self.pid, self._tree)
        _tell_watchdog()
        self._timer = self._loop.call_later(_SCAN_SECONDS, self._note_descendants)

    def _note_descendants(self) -> None:
        # A descendant with its own session and environment can be recognised only while its parent lives.
        if time.monotonic() - _trees().scanned_at > _SCAN_SECONDS / 2:
            _trees().scan()
            _tell_watchdog()
        self._timer = self._loop.call_later(_SCAN_SECONDS, self._note_descendants)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._readers[fd](data)

    def process_exited(self) -> None:
        self._reaped.set_result(None)
        self._loop.call_later(_LAST_OUTPUT_SECONDS, self.connection_lost, None)
        _trees().root_exited(self.pid)
        _tell_watchdog()

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.exited.done():
            self.exited.set_result(cast(int, self._transport.get_returncode()))

    @property
    def is_gone(self) -> bool:
        """This is true a moment before `exited` is done."""
        return self._reaped.done()

    def write(self, data: bytes) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(data)

    def close_stdin(self) -> None:
        self._stdin.close()

    async def stop(self, *, exits_at_eof: bool = True) -> None:
        """Ends the whole tree with end-of-file, then SIGTERM, then SIGKILL, and time to finish between them.

        It goes on to the end even if the caller is cancelled.
        """
        if self._stopping is None:
            self._stopping = self._loop.create_task(self._stop(exits_at_eof))
        await asyncio.shield(self._stopping)

    async def _stop(self, exits_at_eof: bool) -> None:
        _trees().scan()
        _tell_watchdog()
        self.close_stdin()
        if exits_at_eof:
            await asyncio.wait([self._reaped], timeout=GRACE_SECONDS)
        await _trees().end(self._tree, GRACE_SECONDS)
        await asyncio.wait([self.exited], timeout=GRACE_SECONDS)
        self._timer.cancel()
        self._transport.close()
        _children.discard(self)
        _tell_watchdog()


async def start(
    command: Sequence[str],
    env: Mapping[str, str],
    cwd: str | None,
    on_stdout: Callable[[bytes], None],
    on_stderr: Callable[[bytes], None],
) -> Child:
    child = Child(on_stdout, on_stderr)
    if not _children:
        # Should we die while the child starts, this is enough for the watchdog to find it by its marker.
        _watchdog().tell("{}")
    try:
        await asyncio.get_running_loop().subprocess_exec(
            lambda: child, *command, env={**env, _MARKER: child._tree}, cwd=cwd, **OWN_GROUP
        )
    finally:
        _tell_watchdog()
    return child


def stop_all() -> None:
    """Stops, side by side, the children that nobody has stopped, and then the watchdog."""

    async def stop() -> None:
        await asyncio.gather(*(child.stop() for child in list(_children)))
        _watchdog().dismiss()
        _watchdog.cache_clear()

    if _watchdog.cache_info().currsize:
        loop.run(stop())


@cache
def _watchdog() -> Watchdog:
    return Watchdog(_MARKER)


@cache
def _trees() -> "ProcessTrees":
    from .descendants import ProcessTrees

    return ProcessTrees(_MARKER)


def _tell_watchdog() -> None:
    _watchdog().tell(_trees().dumps() if _children else "")
