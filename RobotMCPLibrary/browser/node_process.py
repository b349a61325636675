"""Starts Browser's Node process as a child of ours, so that it outlives Ctrl-C and not the run."""

import asyncio
import importlib.util
import os
import shutil
from pathlib import Path
from typing import Any

from Browser.entry.constant import ensure_playwright_browsers_path
from Browser.utils import find_free_port

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..runtime import processes

_START_SECONDS = 60


class Node:
    """What it writes goes to `log`, as with a process that Browser starts."""

    def __init__(self, log: Path | None) -> None:
        self.port = find_free_port()
        self._log_path = log or Path(os.devnull)
        self._first_output = b""
        self._listening = asyncio.Event()

    async def start(self) -> None:
        command = [*_program(), "127.0.0.1", str(self.port)]
        env = {"PLAYWRIGHT_BROWSERS_PATH": "0", **os.environ, "ROBOT_FRAMEWORK_BROWSER_PINO_LOG_LEVEL": "info"}
        self._log = self._log_path.open("ab", buffering=0)
        self._child = await processes.start(command, env, str(Path(command[1]).parent), self._write, self._write)
        listening = asyncio.ensure_future(self._listening.wait())
        either: list[asyncio.Future[Any]] = [listening, self._child.exited]
        await asyncio.wait(either, timeout=_START_SECONDS, return_when="FIRST_COMPLETED")
        if listening.cancel():
            await self.stop()
            raise Failure(
                f"Browser's Node process did not start.\n{quote(self._first_output.decode(errors='replace'))}"
            )

    async def stop(self) -> None:
        await self._child.stop(exits_at_eof=False)
        self._log.close()

    def _write(self, data: bytes) -> None:
        self._log.write(data)
        if not self._listening.is_set():
            self._first_output += data
            if b"Listening on" in self._first_output:
                self._listening.set()


def _program() -> list[str]:
    if batteries := _folder_of("BrowserBatteries"):
        ensure_playwright_browsers_path()
        node, wrapper = shutil.which("node", path=batteries / "bin"), batteries / "bin" / "wrapper"
    else:
        node, wrapper = shutil.which("node"), Path(_folder_of("Browser") or "", "wrapper")
    if not node or not (wrapper / "node_modules").is_dir():
        raise UsageError('Browser has no Node process to run. Run: pip install "robotframework-robotmcp[browser]"')
    return [node, str(wrapper / "index.js")]


def _folder_of(package: str) -> Path | None:
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None
