"""Runs a front as the whole of a process. Each function returns the exit code."""

import asyncio
import contextlib
import os
import sys
import threading

import psutil

from . import http, stdio
from .core import Front
from .received import MAX_REQUEST_BYTES


class _ThisProcess:
    def write(self, descriptor: int, data: bytes) -> None:
        with contextlib.suppress(BrokenPipeError), open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)


def given_environment() -> dict[str, str]:
    """Returns the variables that this process was started with. Python may have set LC_CTYPE since."""
    try:
        return psutil.Process().environ()
    except psutil.Error:
        return dict(os.environ)


async def over_stdio(front: Front) -> int:
    front.inject_planned()
    loop = asyncio.get_running_loop()
    stdin = asyncio.StreamReader(MAX_REQUEST_BYTES)

    def read() -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            try:
                while data := os.read(0, 2**16):
                    loop.call_soon_threadsafe(stdin.feed_data, data)
            finally:
                loop.call_soon_threadsafe(stdin.feed_eof)

    # It takes a thread, because the loop can watch neither a file nor, on Windows, a pipe.
    threading.Thread(target=read, daemon=True).start()
    return await stdio.serve(front, given_environment(), stdin, _ThisProcess())


async def over_http(front: Front, port: int, surround: http.Surround | None) -> int:
    running = await http.start(front, port, surround)
    print(f"Fake MCP server listening on {running.url}", flush=True)
    try:
        crash = await running.crashed
    finally:
        await running.stop()
    print(crash.message, file=sys.stderr)
    return crash.code
