"""Starts Browser's Node process as a child of ours, so that it outlives Ctrl-C and not the run."""

import asyncio
import os
import socket
import time
from pathlib import Path

from ..errors import Failure
from ..masking.secrets import quote
from ..runtime import processes
from . import browser_internals

_HOST = "127.0.0.1"
_START_SECONDS = 60
_POLL_SECONDS = 0.01


class Node:
    """What the process writes goes to `log`, as with one that Browser starts."""

    def __init__(self, log: Path | None) -> None:
        with socket.create_server((_HOST, 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self._log_path = log or Path(os.devnull)
        self._first_output = b""
        self._listening = False

    async def start(self) -> None:
        command = browser_internals.node_command(_HOST, self.port)
        folder = str(Path(command[1]).parent)
        env = browser_internals.node_environment()
        self._log = self._log_path.open("ab", buffering=0)
        self._child = await processes.start(command, env, folder, self._write, self._write)
        deadline = time.monotonic() + _START_SECONDS
        while not await self._accepts_connections():
            if self._child.exited.done() or time.monotonic() > deadline:
                await self.stop()
                output = self._first_output.decode(errors="replace")
                raise Failure(f"Browser's Node process did not start.\n{quote(output)}")
            await asyncio.sleep(_POLL_SECONDS)
        self._listening = True

    async def stop(self) -> None:
        await self._child.stop(exits_at_eof=False)
        self._log.close()

    async def _accepts_connections(self) -> bool:
        try:
            _, writer = await asyncio.open_connection(_HOST, self.port)
        except OSError:
            return False
        writer.close()
        return True

    def _write(self, data: bytes) -> None:
        self._log.write(data)
        if not self._listening:
            self._first_output += data
