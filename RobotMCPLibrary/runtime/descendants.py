"""Finds and ends the descendants of our children, also those that have left their group or lost their parent."""

import asyncio
import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable

import psutil

# Only a parent is told when a process exits.
_POLL_SECONDS = 0.005
# POSIX hands out ids in turn, so one that we have seen needs no second look. Windows reuses them at once.
_IDS_RISE = sys.platform != "win32"


class Census:
    """Which process belongs to which tree. A tree's name is the value of `marker` in its root's environment.

    A `psutil.Process` knows its start time, and refuses to signal another process that has been given its id.
    """

    def __init__(self, marker: str) -> None:
        self.taken = 0.0
        self._marker = marker
        self._since = 0.0  # when the oldest root started
        self._seen: set[int] = set()
        self._members: dict[psutil.Process, str] = {}
        self._roots: dict[int, str] = {}  # also session ids, which can't be reused until the root is reaped

    def add_root(self, pid: int, tree: str) -> None:
        root = _oldest_first([pid])
        if not (self._members or self._roots):
            self._since = root[0].create_time() if root else 0
            self._seen = {other for other in psutil.pids() if other < pid}
        self._roots[pid] = tree
        self._members |= dict.fromkeys(root, tree)

    def root_exited(self, pid: int) -> None:
        self.take()
        self._roots.pop(pid, None)

    def take(self) -> None:
        """Look at each process that has appeared since the last time."""
        self.taken = time.monotonic()
        pids = set(psutil.pids())
        self._members = {process: tree for process, tree in self._members.items() if process.pid in pids}
        for process in _oldest_first(pids - self._seen if _IDS_RISE else pids):
            with contextlib.suppress(psutil.Error, OSError):
                is_candidate = _IDS_RISE or process.create_time() >= self._since
                if is_candidate and process not in self._members and (tree := self._tree_of(process)):
                    self._members[process] = tree
        self._seen = pids

    def _tree_of(self, process: psutil.Process) -> str | None:
        if sys.platform != "win32" and (tree := self._roots.get(os.getsid(process.pid))):
            return tree
        if (parent := process.parent()) and parent in self._members:
            return self._members[parent]
        return process.environ().get(self._marker)

    def alive(self, tree: str | None) -> list[psutil.Process]:
        """The processes of one tree, or of all."""
        self.take()
        return [process for process, name in self._members.items() if tree in (None, name) and _is_alive(process)]

    async def wait(
        self, tree: str | None, seconds: float, meanwhile: Callable[[psutil.Process], None] | None = None
    ) -> None:
        due = time.monotonic() + seconds
        while (alive := self.alive(tree)) and time.monotonic() < due:
            if meanwhile:
                _signal(alive, meanwhile)
            await asyncio.sleep(_POLL_SECONDS)

    async def end(self, tree: str | None, grace: float) -> None:
        """SIGTERM, time to finish, SIGKILL. Windows has only the last."""
        if alive := self.alive(tree):
            _signal(alive, psutil.Process.terminate)
            await self.wait(tree, grace)
            await self.wait(tree, grace, psutil.Process.kill)
        self._members = {process: name for process, name in self._members.items() if name != tree}

    def dumps(self) -> str:
        members = {process.pid: process.create_time() for process in self._members}  # cached when it joined
        return json.dumps({"since": self._since, "roots": list(self._roots), "members": members})

    def loads(self, text: str) -> None:
        """Take over from another process's `dumps`, as one tree."""
        state = json.loads(text)
        self._since = state.get("since", 0)
        for process in _oldest_first(map(int, state.get("members", ()))):
            if process.create_time() == state["members"][str(process.pid)]:
                self._members[process] = "all"
        known = {process.pid for process in self._members}
        self._roots = {pid: "all" for pid in state.get("roots", ()) if pid in known or not psutil.pid_exists(pid)}
        self.take()
        self._roots.clear()


def _oldest_first(pids: Iterable[int]) -> list[psutil.Process]:
    started = {}
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            started[process] = (process.create_time(), pid)
    return sorted(started, key=started.__getitem__)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _signal(processes: list[psutil.Process], send: Callable[[psutil.Process], None]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            send(process)
