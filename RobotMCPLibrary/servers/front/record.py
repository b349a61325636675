"""The record of all that clients have sent to one server, and of what it answered.

A transport tells the record what passes. The record keeps that for a test's questions, and tells its observers, such as
the log. It needs no `Front`: `WebRecorder` puts one around any web app.
"""

import asyncio
import bisect
import contextlib
import time
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from ...protocol import client_shapes, envelope
from ...runtime import scopes
from ...runtime.own_client import Sender
from ...values.json_values import as_dict
from .received import LOGIN_PAGES, NO_BATCHES, Received

FIRST_REFUSING_STATUS = 300
_REDIRECTS = range(300, 400)
# A server takes or refuses a request within moments. One that doesn't say which is given this long to answer.
_SETTLING_SECONDS = 1.0


class Sent(NamedTuple):
    """What the server has sent other than as an answer: its own request, a notification, or junk."""

    body: Any
    size: int
    session: str
    client: Sender
    # This is the request on whose stream it came, where that is known.
    request: Received | None = None


class Observer:
    """Hears of the traffic as it passes, on the server's loop. Override what you need."""

    def on_received(self, received: Received) -> None:
        """Is called before the server sees the request."""

    def on_settled(self, received: Received) -> None:
        """Is called, perhaps more than once, when the server has taken or refused the request."""

    def on_answered(self, received: Received) -> None:
        """Is called before the client gets the answer. Some requests get none, nor does a notification over stdio."""

    def on_cut(self, received: Received) -> None:
        """Is called when a fault, or the server behind a proxy, cuts the stream that answers the request."""

    def on_sent(self, sent: Sent) -> None:
        """Is called for all else that the server sends."""


class Record:
    """Grows on the server's loop. Any thread may read it."""

    def __init__(self, *, keeping: bool = True, takes_batches: bool = False) -> None:
        """Without `keeping`, only the observers hear of the traffic, and the record stays empty."""
        self.received: list[Received] = []
        self.observers: list[Observer] = []
        # These show that a client is still there: its `Channel`, by its session, and its open HTTP requests.
        self.open_channels: set[str] = set()
        self.open_requests: set[Received] = set()
        self._keeping = keeping
        self._takes_batches = takes_batches
        self._change = asyncio.Event()

    def add(self, received: Received) -> None:
        received.refused = _refusal_on_sight(received)
        if received.batched_requests and not self._takes_batches:
            received.refused = NO_BATCHES
        if self._keeping:
            self.received.append(received)
        for observer in self.observers:
            observer.on_received(received)
        self._change.set()

    def settle(self, received: Received, refused: str | None = None) -> None:
        """Notes that the server has taken the request, or why it hasn't. The first reason stays."""
        received.refused = received.refused or refused
        received.is_settled = True
        for observer in self.observers:
            observer.on_settled(received)
        self._change.set()

    def answer(self, received: Received, response: Any, size: int) -> None:
        """Notes the answer. Over HTTP, `received` has its status by now."""
        received.response = response
        received.response_size = size
        refuses_nothing = _is_login_redirect(received) or _confirms_cancellation(received)
        self.settle(received, None if refuses_nothing else refusal_in(received.status, response))
        for observer in self.observers:
            observer.on_answered(received)

    def note_cut(self, received: Received) -> None:
        received.is_cut = True
        self.settle(received)
        for observer in self.observers:
            observer.on_cut(received)

    def add_sent(self, sent: Sent) -> None:
        for observer in self.observers:
            observer.on_sent(sent)

    def during(self, scope: scopes.Scope) -> list[Received]:
        """Returns what has come since `scope`, which is still open, began."""
        return self.received[self._first_during(scope) :]

    def still_connected(self, requests: list[Received]) -> bool:
        """Tells whether a client that sent one of these is known to be there.

        An HTTP session alone doesn't show that, since many clients leave without ending theirs.
        """
        held = self.open_requests.copy()
        sessions = self.open_channels | {received.session for received in held if received.session}
        return any(received in held or received.client_session in sessions for received in requests)

    async def wait_for(self, fits: Callable[[Received], bool], scope: scopes.Scope, seconds: float) -> Received | None:
        """Returns the oldest request in `scope` that fits, and that no earlier wait has returned."""
        position = self._first_during(scope)

        def has_come() -> bool:
            nonlocal position
            while position < len(self.received):
                received = self.received[position]
                if not received.waited_for and fits(received):
                    return True
                position += 1
            return False

        if not await self._until(has_come, seconds):
            return None
        found = self.received[position]
        found.waited_for = True
        await self.wait_until_settled([found])
        return found

    async def wait_for_more(self, count: int, deadline: float) -> bool:
        """Tells whether the record has grown past `count` before that time, in seconds since 1970."""
        seconds = deadline - time.time()
        return seconds > 0 and await self._until(lambda: len(self.received) > count, seconds)

    async def wait_until_settled(self, requests: list[Received]) -> None:
        """A request that has only just come must not pass for one that the server has taken."""
        await self._until(lambda: all(received.is_settled for received in requests), _SETTLING_SECONDS)

    async def _until(self, holds: Callable[[], bool], seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds():
                    self._change.clear()
                    await self._change.wait()
                return True
        return False

    def _first_during(self, scope: scopes.Scope) -> int:
        reference = weakref.ref(scope)
        return bisect.bisect_left(self.received, True, key=lambda received: reference in received.during)


def _confirms_cancellation(received: Received) -> bool:
    """The Python SDK ends a request that the client has cancelled with this error. Its code differs by version."""
    error = as_dict(as_dict(received.response).get("error"))
    return error.get("message") == "Request cancelled" and received.fault != "rpc_error"


def _is_login_redirect(received: Received) -> bool:
    """A login's pages redirect when they have done their work. Any other redirect leaves the request undone."""
    is_for_page = received.path.startswith(LOGIN_PAGES) and not received.message
    return is_for_page and received.status in _REDIRECTS and received.fault != "http_status"


def _refusal_on_sight(received: Received) -> str | None:
    """Returns why no tool will run for it, where the answer wouldn't tell: a request with no id gets 202 or nothing."""
    if not received.may_hold_message and "method" in as_dict(received.body):
        return f"It was sent with {received.verb}, and a message takes POST"
    message = received.message
    if message and client_shapes.needs_id(message["method"]) and not envelope.is_id(message.get("id")):
        return "It has no valid id, so it is no request"
    return None


def refusal_in(status: int | None, response: Any) -> str | None:
    """Returns the reason, if the answer is a redirect, an HTTP error or a JSON-RPC error."""
    answer = as_dict(response)
    rpc_error = as_dict(answer.get("error"))
    if status and status >= FIRST_REFUSING_STATUS:
        heading = f"HTTP {status}"
    elif rpc_error:
        heading = f"JSON-RPC error {rpc_error.get('code')}"
    else:
        return None
    said = rpc_error.get("message") or answer.get("error_description") or response
    return f"{heading}: {said}" if said and isinstance(said, str) else heading
