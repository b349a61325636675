"""What the front can do with one HTTP request."""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Send

from ...protocol.headers import SESSION
from . import dry_run
from .exchange import WebExchange
from .streams import READING_SECONDS, AnswerAmender, AnswerCutter
from .web_recorder import received_in, record_of

_STATUSES_WITHOUT_BODY = (204, 304)


class Crash(NamedTuple):
    code: int
    message: str


class HttpExchange(WebExchange):
    """A request on its way to `app`. If `body` is None, it has not been read, and `app` reads it."""

    def __init__(
        self,
        request: Request,
        send: Send,
        app: ASGIApp,
        body: bytes | None = None,
        *,
        in_session: bool = False,
        on_crash: Callable[[Crash], None] | None = None,
    ) -> None:
        super().__init__(received_in(request.scope), body or b"", in_session=in_session)
        self._scope = request.scope
        self._receive = request.receive
        self._send = send
        self._app = app
        self._body_was_read = body is not None
        self._on_crash = on_crash
        self._opened_session: str | None = None

    async def refusal_by_transport(self) -> str | None:
        return await dry_run.refusal_of(self.message, self._scope, self._app)

    async def open_session(self) -> None:
        async def keep_session(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 200:
                self._opened_session = Headers(raw=message["headers"]).get(SESSION)

        await self._app(self._scope, replay(self.body, self._receive), keep_session)

    async def pass_on(self) -> None:
        receive = replay(self.body, self._receive) if self._body_was_read else self._receive
        send = AnswerAmender(self.amendment, self._send).send if self.amendment else self._send
        await self._app(self._scope, receive, send)

    async def proceed_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        await self.proceed()

    async def answer(self, value: Any, status: int = 200) -> None:
        await self._respond(Response(json.dumps(value), status, media_type="application/json"))

    async def send_junk(self, text: str) -> None:
        await self._open_session_if_asked()
        await self._respond(HTMLResponse(text))

    async def hang(self) -> None:
        await until_disconnect(self._receive)

    async def crash(self, code: int, message: str) -> None:
        self._scope["site"].close()
        if self._on_crash:
            self._on_crash(Crash(code, message))
        await until_disconnect(self._receive)

    async def send_status(self, status: int, text: str, headers: Mapping[str, str]) -> None:
        body = "" if status in _STATUSES_WITHOUT_BODY else text
        await self._respond(PlainTextResponse(body, status, headers))

    async def drop_connection(self) -> None:
        self._scope["site"].drop(self._scope)
        await until_disconnect(self._receive)

    async def cut_stream(self) -> None:
        self._send = AnswerCutter(self._send).send
        await self.proceed()
        await asyncio.sleep(READING_SECONDS)
        record_of(self._scope).note_cut(self.received)
        await self.drop_connection()

    async def end_session(self) -> None:
        deletion = {**self._scope, "method": "DELETE"}
        await self._app(deletion, replay(b"", self._receive), _discard)

    async def _respond(self, response: Response) -> None:
        if self._opened_session:
            response.headers[SESSION] = self._opened_session
        await response(self._scope, self._receive, self._send)


def replay(body: bytes, receive: Receive) -> Receive:
    """Returns a `receive` from which the next app gets a body that has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again


async def until_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _discard(message: Message) -> None:
    pass
