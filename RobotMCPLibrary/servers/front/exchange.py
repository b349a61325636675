"""Carries out faults, in terms of the few things that a transport can do with a request."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from ...values.json_values import Json
from . import cursor_loop
from .faults import Fault
from .received import WELL_KNOWN, Received

Amendment = Callable[[Json], Json]


class Exchange(ABC):
    """One thing that a client has sent, and the way back to that client."""

    def __init__(self, received: Received, body: bytes, *, in_session: bool = False) -> None:
        self.received = received
        self.body = body
        self.in_session = in_session
        # It is empty unless the body is a request or a notification.
        self.message = received.message
        # If the front sets this, it is sent in place of the backend's answer.
        self.refusal: Json | None = None
        # If the front sets this, the client gets what it makes of the backend's answer.
        self.amendment: Amendment | None = None
        # It names an HTTP session that has ended, or that never was.
        self.has_dead_session = False

    @property
    def is_request(self) -> bool:
        return "id" in self.message

    async def proceed(self) -> None:
        """Does what would be done with no fault."""
        if self.refusal:
            await self.answer(self.refusal, status=400)
        else:
            await self.pass_on()

    async def replace_answer(self, value: Any) -> None:
        """Sends JSON as the answer of a server that has taken the request."""
        await self._open_session_if_asked()
        await self.answer(value)

    async def _open_session_if_asked(self) -> None:
        """Without its session, a client that goes on after a spoilt greeting would fail for another reason."""
        if self.received.names == ("initialize",) and not self.refusal:
            await self.open_session()

    async def refusal_by_transport(self) -> str | None:
        """Returns why this call would not get as far as the backend. The client notices nothing of the question."""
        return None

    @abstractmethod
    async def open_session(self) -> None:
        """Lets the backend take this `initialize`, and keeps its answer from the client, who gets another."""

    @abstractmethod
    async def pass_on(self) -> None:
        """Lets the backend answer `body`."""

    @abstractmethod
    async def proceed_after(self, seconds: float) -> None:
        """Proceeds late, without holding up the client's other requests."""

    @abstractmethod
    async def answer(self, value: Any, status: int = 200) -> None:
        """Sends JSON in place of the backend's answer. Only HTTP has a use for `status`."""

    @abstractmethod
    async def send_junk(self, text: str) -> None:
        """Sends what is not JSON, and proceeds if the transport has room for an answer after that."""

    @abstractmethod
    async def hang(self) -> None:
        """Leaves the request unanswered."""

    @abstractmethod
    async def crash(self, code: int, message: str) -> None:
        """Ends the server as this client sees it."""


class WebExchange(Exchange):
    """An exchange over HTTP, which can go wrong in more ways."""

    @abstractmethod
    async def send_status(self, status: int, text: str, headers: Mapping[str, str]) -> None:
        """Sends plain text in place of the backend's answer."""

    @abstractmethod
    async def drop_connection(self) -> None:
        """Cuts the connection that the request came on."""

    @abstractmethod
    async def cut_stream(self) -> None:
        """Proceeds, and cuts the connection that carries the answer when half of the answer has gone."""

    @abstractmethod
    async def end_session(self) -> None:
        """Ends the request's session, unknown to the client."""


async def carry_out(fault: Fault, exchange: Exchange) -> None:
    match fault.kind, exchange:
        case "crash", _:
            await exchange.crash(fault.code, fault.message)
        case "hang", _:
            await exchange.hang()
        case "delay", _:
            await exchange.proceed_after(fault.delay)
        case "junk", _:
            await exchange.send_junk(fault.message)
        case "malformed", _:
            await exchange.replace_answer(_malformed_answer(exchange, fault.data))
        case "rpc_error", _:
            await exchange.answer(error_reply(exchange.message, fault.code, fault.message, fault.data))
        case "cursor_loop", _:
            exchange.body = json.dumps(cursor_loop.for_first_page(exchange.message)).encode()
            exchange.amendment = cursor_loop.leading_into_loop
            await exchange.proceed()
        case "http_status", WebExchange() as web:
            await web.send_status(fault.status, fault.message, fault.headers)
        case "drop_connection", WebExchange() as web:
            await web.drop_connection()
        case "cut_stream", WebExchange() as web:
            await web.cut_stream()
        case "expire_session", WebExchange() as web:
            await web.end_session()
            await web.proceed()
        case "token_error", WebExchange() as web:
            await web.answer({"error": fault.error, "error_description": fault.message}, fault.status)
        case _:
            raise NotImplementedError(f"The fault '{fault.kind}' was let in where it can't be carried out.")


def error_reply(request: Json, code: int, message: str, data: Any = None) -> Json:
    error = {"code": code, "message": message}
    if data is not None:
        error["data"] = data
    return {"jsonrpc": "2.0", "id": request["id"], "error": error}


def _malformed_answer(exchange: Exchange, data: Any) -> Any:
    if exchange.received.path.startswith(WELL_KNOWN):
        return {} if data is None else data
    if not exchange.is_request:
        # It is for an OAuth endpoint, so the default is a token response that has no token.
        return {"token_type": "Bearer"} if data is None else data
    request_id = exchange.message["id"]
    if data is None:
        return {"id": request_id, "result": {}}
    return {"jsonrpc": "2.0", "id": request_id, "result": data}
