"""Makes an HTTP response of what a server says on its one stream."""

import asyncio
from collections.abc import Callable

from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ...protocol.headers import SESSION
from ...values.json_values import Json, as_dict
from ..front.http_exchange import until_disconnect
from ..front.streams import KEEP_ALIVE, KEEP_ALIVE_SECONDS, READING_SECONDS, as_event
from ..front.web_recorder import received_in, record_of
from . import refusals
from .lane import Outflow

# Most answers come sooner, and are spared the cost of a task.
_UNWATCHED_SECONDS = 0.02


class _Watch:
    """Adds empty bytes to `items` now and then, for a sign of life, and None when the client has left."""

    def __init__(self, items: "asyncio.Queue[bytes | Exception | None]", receive: Receive) -> None:
        self.client_has_left = False
        self._items = items
        self._receive = receive
        self._pending: asyncio.TimerHandle | asyncio.Task[None]
        self._pending = asyncio.get_running_loop().call_later(_UNWATCHED_SECONDS, self._start)

    def stop(self) -> None:
        self._pending.cancel()

    def _start(self) -> None:
        self._pending = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while not self.client_has_left:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await until_disconnect(self._receive)
                self.client_has_left = True
            except TimeoutError:
                self._items.put_nowait(b"")
        self._items.put_nowait(None)


async def respond(
    outflow: Outflow, opened: str, status_of: Callable[[Json], int] | None, scope: Scope, receive: Receive, send: Send
) -> bool:
    """A lone answer goes as JSON, and anything else as events. Tells whether the session `opened` has been named."""
    items = outflow.items
    watch = _Watch(items, receive)
    try:
        item = await items.get() if outflow.parcel else b""
        if watch.client_has_left:
            return False
        if item is None:
            await refusals.own_response(received_in(scope), 404, "The session has ended.")(scope, receive, send)
            return False
        if isinstance(item, Exception):
            await refusals.as_response(received_in(scope), item)(scope, receive, send)
            return False
        if item and outflow.lone_answer is not None:
            answer = as_dict(outflow.lone_answer)
            named = {SESSION: opened} if opened and "error" not in answer else {}
            status = status_of(answer) if status_of else 200
            await Response(item, status, named, "application/json")(scope, receive, send)
            return bool(named)
        await send(_start_of_stream(opened))
        while isinstance(item, bytes):
            await send(chunk(as_event(item) if item else KEEP_ALIVE))
            item = await items.get()
        if item is None:
            await send({"type": "http.response.body", "body": b""})
        else:
            await cut(scope, receive)
        return True
    finally:
        watch.stop()


def _start_of_stream(opened: str) -> Message:
    headers = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache")]
    if opened:
        headers.append((SESSION.encode(), opened.encode()))
    return {"type": "http.response.start", "status": 200, "headers": headers}


def chunk(data: bytes) -> Message:
    return {"type": "http.response.body", "body": data, "more_body": True}


async def cut(scope: Scope, receive: Receive) -> None:
    """Breaks the client's connection, since the server has broken off what it was to carry."""
    record_of(scope).note_cut(received_in(scope))
    await asyncio.sleep(READING_SECONDS)
    scope["site"].drop(scope)
    await until_disconnect(receive)
