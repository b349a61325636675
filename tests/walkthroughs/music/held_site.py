"""Runs the stand-in music site so that a test can hold back its answers, and so put a race in its worst order.

After `/test/hold?PATH`, requests for PATH wait until `/test/release?PATH`.
"""

import asyncio
import sys

import uvicorn
from starlette.responses import PlainTextResponse

from fakes.music_site.app import build_app

port = int(sys.argv[1])
site = build_app(f"http://localhost:{port}")
released = {}


def uncached(send):
    """The browser doesn't ask for what it has cached, so that couldn't be held."""

    async def send_uncached(message):
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), (b"cache-control", b"no-store")]
        await send(message)

    return send_uncached


async def held_site(scope, receive, send):
    path = scope.get("path")
    if path == "/test/hold":
        released[scope["query_string"].decode()] = asyncio.Event()
    elif path == "/test/release":
        released.pop(scope["query_string"].decode()).set()
    else:
        if path in released:
            await released[path].wait()
        return await site(scope, receive, uncached(send))
    return await PlainTextResponse("done")(scope, receive, send)


uvicorn.run(held_site, host="127.0.0.1", port=port, log_level="warning", timeout_graceful_shutdown=1)
