"""Finds and ends the descendants of our children, also those that have left their group or lost their parent."""

import asyncio
import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable

import psutil

# Only a parent is told when a process exits, so we have to poll.
_POLL_SECONDS = 0.005
# POSIX hands out ids in turn, so one that we have seen needs no second look. Windows reuses them at once.
_IDS_RISE = sys.platform != "win32"


class ProcessTrees:
    """Knows which process belongs to which tree. A tree's name is the value of `marker` in its environment.

    A `psutil.Process` knows its start time, and refuses to signal another process that has been given its id.
    """

    def __init__(self, marker: str) -> None:
        self.scanned_at = 0.0
        self._marker = marker
        self._since = 0.0  # The oldest root started at this time.
        self._seen: set[int] = set()
        self._members: dict[psutil.Process, str] = {}
        self._roots: dict[int, str] = {}  # A root's id is also its session's, and isn't reused until it is reaped.

    def add_root(self, pid: int, tree: str) -> None:
        root = _oldest_first([pid])
        if not (self._members or self._roots):
            self._since = root[0].create_time() if root else 0
            self._seen = {other for other in psutil.pids() if other < pid}
        self._roots[pid] = tree
        self._members |= dict.fromkeys(root, tree)

    def root_exited(self, pid: int) -> None:
        self.scan()
        self._roots.pop(pid, None)

    def scan(self) -> None:
        """Looks at each process that has appeared since the last time."""
        self.scanned_at = time.monotonic()
        pids = set(psutil.pids())
        self._members = {process: tree for process, tree in self._members.items() if process.pid in pids}
        for process in _oldest_first(pids - self._seen if _IDS_RISE else pids):
            with contextlib.suppress(psutil.Error, OSError):
                is_candidate = _IDS_RISE or process.create_time() >= self._since
                if not is_candidate or process in self._members:
                    continue
                tree = self._tree_of(process)
                if tree:
                    self._members[process] = tree
        self._seen = pids

    def _tree_of(self, process: psutil.Process) -> str | None:
        """Tells a process's tree by its session, else by its parent, else by the marker that it has inherited."""
        if sys.platform != "win32":
            session = os.getsid(process.pid)
            if session in self._roots:
                return self._roots[session]
        parent = process.parent()
        if parent in self._members:
            return self._members[parent]
        return process.environ().get(self._marker)

    def alive(self, tree: str | None) -> list[psutil.Process]:
        """Returns the living processes of one tree, or of all trees if `tree` is None."""
        self.scan()
        return [process for process, name in self._members.items() if tree in (None, name) and _is_alive(process)]

    async def wait(
        self, tree: str | None, seconds: float, meanwhile: Callable[[psutil.Process], None] | None = None
    ) -> None:
        """Waits up to `seconds` for a tree to end, and keeps calling `meanwhile` on each process that is left."""
        due = time.monotonic() + seconds
        while True:
            alive = self.alive(tree)
            if not alive or time.monotonic() >= due:
                return
            if meanwhile:
                _signal(alive, meanwhile)
            await asyncio.sleep(_POLL_SECONDS)

    async def end(self, tree: str | None, grace: float) -> None:
        """Sends SIGTERM, gives the tree `grace` seconds to finish, and sends SIGKILL. Windows has only the last."""
        alive = self.alive(tree)
        if alive:
            _signal(alive, psutil.Process.terminate)
            await self.wait(tree, grace)
            await self.wait(tree, grace, psutil.Process.kill)
        self._members = {process: name for process, name in self._members.items() if name != tree}

    def dumps(self) -> str:
        """Returns what is known as one line, for the watchdog."""
        # psutil cached each start time when the process joined, so this works for one that has exited.
        members = {process.pid: process.create_time() for process in self._members}
        return json.dumps({"since": self._since, "roots": list(self._roots), "members": members})

    def loads(self, text: str) -> None:
        """Takes over from another process's `dumps`, as one tree."""
        state = json.loads(text)
        self._since = state.get("since", 0)
        for process in _oldest_first(map(int, state.get("members", ()))):
            if process.create_time() == state["members"][str(process.pid)]:
                self._members[process] = "all"
        known = {process.pid for process in self._members}
        self._roots = {pid: "all" for pid in state.get("roots", ()) if pid in known or not psutil.pid_exists(pid)}
        self.scan()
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
