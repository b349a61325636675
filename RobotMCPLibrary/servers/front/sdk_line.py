"""Runs a server of the SDK's for a client over stdio or HTTP+SSE."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from mcp.server.lowlevel.server import Server
from mcp.server.stdio import stdio_server

from .backend import Outlet
from .received import Received

_WINDING_UP_SECONDS = 0.5


class SdkLine:
    """To the SDK it is both stdin and stdout. What the SDK says as it winds up is not passed on."""

    def __init__(self, server: Server[Any], outlet: Outlet) -> None:
        self._outlet = outlet
        self._lines = asyncio.Queue[bytes]()
        self._is_closed = False
        self._task = asyncio.create_task(self._run(server))

    def take(self, data: bytes, received: Received) -> None:
        self._lines.put_nowait(data)

    async def take_posted(self, data: bytes, received: Received) -> None:
        self.take(data, received)

    async def close(self) -> None:
        self._is_closed = True
        self._lines.put_nowait(b"")
        await asyncio.wait([self._task], timeout=_WINDING_UP_SECONDS)
        self._task.cancel()

    async def _run(self, server: Server[Any]) -> None:
        file: Any = self
        async with stdio_server(file, file) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    # The SDK calls these three, as it would those of a file.

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._lines.get():
            yield line.decode(errors="replace")

    async def write(self, line: str) -> None:
        if not self._is_closed:
            self._outlet.pass_back(line.removesuffix("\n").encode())

    async def flush(self) -> None:
        pass
