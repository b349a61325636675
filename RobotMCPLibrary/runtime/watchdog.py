"""The watchdog is a process that outlives us just long enough to end our children, should we be killed.

It reads lines from a pipe that only we hold. At end-of-file, the last line says what is left to end.
"""

import asyncio
import contextlib
import os
import subprocess
import sys
from typing import IO, Any, cast

GRACE_SECONDS = 2.0

# These options keep a child out of reach of the terminal's Ctrl-C, so that cleanups can still use it.
OWN_GROUP: dict[str, Any]
_WAITER: list[str]
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    _WAITER = []
else:
    OWN_GROUP = {"start_new_session": True}
    # A shell does the waiting, so a run that ends in order never pays for a second Python.
    _WAITER = ["/bin/sh", "-c", 'left=$(command -p tail -n 1); [ -z "$left" ] || echo "$left" | "$@"', "rfmcp-watchdog"]


class Watchdog:
    def __init__(self, *args: str, module: str = __name__) -> None:
        """If we die with something left, `module` is run with `args`. This module takes our children's marker."""
        self._program = [module, *args]
        self._told = ""
        self._process = self._start()

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*_WAITER, sys.executable, "-P", "-m", *self._program],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            cwd=os.path.sep,
            bufsize=0,
            **OWN_GROUP,
        )

    def tell(self, state: str) -> None:
        """Says what is left to end, in one line such as that of `ProcessTrees.dumps`. It is empty if nothing is."""
        if state == self._told:
            return
        self._told = state
        if self._process.poll() is not None:  # pabot stops a run by ending its children first.
            self.dismiss()
            self._process = self._start()
        with contextlib.suppress(OSError):
            cast(IO[bytes], self._process.stdin).write(f"{state}\n".encode())

    def dismiss(self) -> None:
        self._process.communicate()


async def _end_what_is_left(marker: str, state: str) -> None:
    from .descendants import ProcessTrees

    trees = ProcessTrees(marker)
    trees.loads(state)
    await trees.wait(None, GRACE_SECONDS)  # Our death was their end-of-file, so they may end by themselves.
    await trees.end(None, GRACE_SECONDS)


def last_told() -> str:
    """Waits, in the watchdog's process, until its parent has gone, and returns the last line that the parent told."""
    last = ""
    for line in sys.stdin:
        last = line.strip()
    return last


if __name__ == "__main__":
    told = last_told()
    if told:
        asyncio.run(_end_what_is_left(sys.argv[1], told))
