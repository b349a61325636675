"""Sorts what a server says on its one stream into the many responses of Streamable HTTP."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

from ...client.receiver import key_of
from ...protocol import envelope, meta
from ...runtime.own_client import Sender
from ...values.json_values import Json, as_dict
from ..front.faults import LISTEN
from .aliases import Alias, progress_token_of
from .opening import open_upstream
from .parcel import Parcel, ids_answered_by
from .real_server import RealServer

_MAX_HELD = 1000


class Outflow:
    """What is to go into one HTTP response: messages, then perhaps a failure, or None for its end."""

    def __init__(self, parcel: Parcel | None = None, alias: Alias | None = None) -> None:
        """The GET stream has no `parcel`."""
        self.parcel = parcel
        self.alias = alias
        self.items = asyncio.Queue[bytes | Exception | None]()
        self.awaited = set(parcel.awaited) if parcel else set()
        self.token = key_of(progress_token_of(parcel.message)) if parcel else None
        # This is the answer, if it was the first thing that came.
        self.lone_answer: Any = None
        self.is_used = False


class Lane:
    """One process or HTTP+SSE session of the server's. It serves one session, or else all stateless requests."""

    def __init__(self, server: RealServer, sender: Sender, on_end: Callable[["Lane"], None]) -> None:
        self.is_shared = False
        # This is true while the server has done nothing but refuse server/discover.
        self.is_untouched = True
        self.standalone: Outflow | None = None
        self._server = server
        self._on_end = on_end
        # A request whose client has left stays in these two until it is answered, so that its names aren't used again.
        self._by_id: dict[Any, deque[Outflow]] = {}
        self._by_token: dict[Any, Outflow] = {}
        # The client is reading these, and hasn't cancelled them. The newest is last.
        self._open: dict[Outflow, None] = {}
        self._held: deque[bytes] = deque(maxlen=_MAX_HELD)
        self.upstream = open_upstream(server, self, sender)

    @property
    def is_read(self) -> bool:
        return bool(self._open or self.standalone)

    @property
    def awaits_answers(self) -> bool:
        return bool(self._by_id)

    def tell(self, parcel: Parcel) -> None:
        """Sends what has no answer."""
        self.is_untouched = False
        if parcel.method == "notifications/cancelled":
            for outflow in self._by_id.get(key_of(parcel.params.get("requestId")), ()):
                self._open.pop(outflow, None)
        self.upstream.send(parcel)

    def ask(self, parcel: Parcel) -> Outflow:
        outflow = Outflow(parcel)
        clashes = not outflow.awaited.isdisjoint(self._by_id) or outflow.token in self._by_token
        if self.is_shared and clashes:
            alias = Alias(parcel.message)
            parcel = Parcel(alias.for_server(), parcel.received)
            outflow = Outflow(parcel, alias)
        for request_id in outflow.awaited:
            self._by_id.setdefault(request_id, deque()).append(outflow)
        if outflow.token is not None:
            self._by_token[outflow.token] = outflow
        self.is_untouched &= parcel.method == "server/discover"
        self._open[outflow] = None
        self._release_held(outflow)
        self.upstream.send(parcel)
        return outflow

    def listen(self) -> Outflow:
        self.standalone = Outflow()
        self._release_held(self.standalone)
        return self.standalone

    def leave(self, outflow: Outflow) -> None:
        """The response has ended. A stateless client cancels a request in that way."""
        self._open.pop(outflow, None)
        if outflow is self.standalone:
            self.standalone = None
        parcel = outflow.parcel
        # An older server that is silent at server/discover wouldn't know what is being cancelled.
        if self.is_shared and parcel and outflow.awaited and parcel.method != "server/discover":
            cancellation = envelope.message("notifications/cancelled", {"requestId": parcel.message["id"]})
            self.upstream.send(Parcel(envelope.dump(cancellation), parcel.received))
        outflow.items = asyncio.Queue()

    def close(self) -> None:
        self._finish(None)
        self.upstream.close()

    def deliver(self, data: bytes, body: Any, carrier: Parcel | None) -> None:
        answered = [self._take_awaiting(request_id) for request_id in ids_answered_by(body)]
        outflow = next(filter(None, answered), None)
        if outflow:
            self.is_untouched &= "result" not in as_dict(body)
            outflow.lone_answer = None if outflow.is_used or outflow.awaited else body
        else:
            outflow = self._outflow_for(as_dict(body))
        if outflow is None:
            self._hold(data)
            return
        outflow.is_used = True
        outflow.items.put_nowait(outflow.alias.for_client(body) if outflow.alias and isinstance(body, dict) else data)
        if any(answered) and not outflow.awaited:
            self._open.pop(outflow, None)
            outflow.items.put_nowait(None)

    def fail(self, parcel: Parcel, failure: Exception) -> None:
        for request_id in parcel.awaited:
            outflow = self._take_awaiting(request_id)
            if outflow:
                outflow.items.put_nowait(failure)

    def end(self, failure: Exception, exit_code: int | None) -> None:
        self._finish(failure)

    def write_stderr(self, lines: str) -> None:
        """HTTP has no way to carry it."""

    def _finish(self, failure: Exception | None) -> None:
        waiting = {outflow for outflows in self._by_id.values() for outflow in outflows}
        for outflow in waiting:
            outflow.awaited.clear()
            outflow.items.put_nowait(failure)
        if self.standalone:
            self.standalone.items.put_nowait(None)
        self._by_id.clear()
        self._on_end(self)

    def _take_awaiting(self, request_id: Any) -> Outflow | None:
        outflows = self._by_id.get(request_id)
        if not outflows:
            return None
        outflow = outflows.popleft()
        if not outflows:
            del self._by_id[request_id]
        outflow.awaited.discard(request_id)
        if self._by_token.get(outflow.token) is outflow:
            del self._by_token[outflow.token]
        return outflow

    def _outflow_for(self, message: Json) -> Outflow | None:
        """What names no request goes on the newest one's stream, where it keeps its place before the answer."""
        params = as_dict(message.get("params"))
        named = as_dict(params.get("_meta")).get(meta.SUBSCRIPTION_ID)
        if self.is_shared and message.get("method") == "notifications/cancelled":
            named = params.get("requestId")
        if key_of(named) in self._by_id:
            return self._by_id[named][0]
        if key_of(params.get("progressToken")) in self._by_token:
            return self._by_token[params["progressToken"]]
        calls = [outflow for outflow in self._open if outflow.parcel and outflow.parcel.method != LISTEN]
        if self.is_shared and message.get("method") == "notifications/message":
            # A stateless client gets log messages only while it has asked for them.
            given_up = (outflows[0] for outflows in self._by_id.values())
            calls = list(filter(_asks_for_logs, calls)) or list(filter(_asks_for_logs, given_up)) or calls
        return calls[-1] if calls else self.standalone

    def _hold(self, data: bytes) -> None:
        if len(self._held) == _MAX_HELD:
            self._server.note(f"The client has no stream open, and the proxy keeps only {_MAX_HELD:,} messages for it.")
        self._held.append(data)

    def _release_held(self, outflow: Outflow) -> None:
        while self._held:
            outflow.is_used = True
            outflow.items.put_nowait(self._held.popleft())


def _asks_for_logs(outflow: Outflow) -> bool:
    return bool(outflow.parcel and meta.LOG_LEVEL in as_dict(outflow.parcel.params.get("_meta")))
