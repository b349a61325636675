"""A fake as the whole of a process. Each function returns the exit code."""

import asyncio
import contextlib
import os
import sys
import threading

from ..fake.engine import MAX_REQUEST_BYTES, Fake
from . import http, stdio


class _ThisProcess:
    def write(self, descriptor: int, data: bytes) -> None:
        with contextlib.suppress(BrokenPipeError), open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)


async def over_stdio(fake: Fake) -> int:
    fake.inject_planned()
    loop, stdin = asyncio.get_running_loop(), asyncio.StreamReader(MAX_REQUEST_BYTES)

    def read() -> None:
        # On a thread, because the loop can watch neither a file nor, on Windows, a pipe.
        with contextlib.suppress(RuntimeError):  # the loop has closed
            try:
                while data := os.read(0, 2**16):
                    loop.call_soon_threadsafe(stdin.feed_data, data)
            finally:
                loop.call_soon_threadsafe(stdin.feed_eof)

    threading.Thread(target=read, daemon=True).start()
    return await stdio.serve(fake, fake.environment, stdin, _ThisProcess())


async def over_http(fake: Fake, port: int, surround: http.Surround | None) -> int:
    running = await http.start(fake, port, surround)
    print(f"Fake MCP server listening on {running.url}", flush=True)
    try:
        crash = await running.crashed
    finally:
        await running.stop()
    print(crash.message, file=sys.stderr)
    return crash.code
