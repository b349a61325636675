"""Serves Streamable HTTP for a server that has stdio or HTTP+SSE, and so neither sessions nor statuses of its own."""

import asyncio
import uuid

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..front.received import Received
from . import refusals, stateless
from .lane import Lane, Outflow
from .outflows import respond
from .parcel import Parcel
from .real_server import RealServer

MAX_LANES = 100
# Many clients leave without ending their session. One that has closed its GET stream has most likely gone.
IDLE_SECONDS = 600.0
SECONDS_AFTER_STREAM = 10.0


class Bridge:
    def __init__(self, server: RealServer) -> None:
        self._server = server
        self._sessions: dict[str, Lane] = {}
        # Nothing tells one stateless client from another, so they share a lane, unless their credentials differ.
        self._shared: dict[object, Lane] = {}
        self._timers: dict[Lane, asyncio.TimerHandle] = {}

    def close(self) -> None:
        for lane in [*self._sessions.values(), *self._shared.values()]:
            lane.close()

    async def serve(self, parcel: Parcel, scope: Scope, receive: Receive, send: Send) -> None:
        received = parcel.received
        verb = scope["method"]
        refusal = self._refusal(parcel, verb)
        if refusal:
            await refusal(scope, receive, send)
            return
        if verb == "DELETE":
            self._sessions[received.session].close()
            await Response()(scope, receive, send)
            return
        opened = "" if received.session or parcel.method != "initialize" else uuid.uuid4().hex
        lane = self._lane_for(parcel, opened)
        self._stop_timer(lane)
        try:
            if verb == "GET":
                await self._stream(lane, lane.listen(), "", scope, receive, send)
            elif parcel.awaited:
                await self._stream(lane, lane.ask(parcel), opened, scope, receive, send)
            else:
                response = await self._tell(lane, parcel)
                await response(scope, receive, send)
        finally:
            has_left = verb == "GET" and not received.is_cut and not scope["site"].is_closed
            self._start_timer(lane, SECONDS_AFTER_STREAM if has_left else IDLE_SECONDS)

    def _refusal(self, parcel: Parcel, verb: str) -> Response | None:
        """Returns what the transport itself has to say, where the server can't be asked."""
        received = parcel.received
        lane = self._sessions.get(received.session)
        is_stateless = verb == "POST" and stateless.is_claimed_by(parcel)
        is_greeting = verb == "POST" and parcel.method == "initialize" and bool(parcel.awaited)
        if verb not in ("GET", "POST", "DELETE") or (verb != "POST" and not received.session):
            return refusals.own_response(received, 405, "Outside a session, it takes only POST.")
        if received.session and not lane and not is_stateless:
            return refusals.own_response(received, 404, "The session has ended, or never was.")
        if verb == "GET" and lane and lane.standalone:
            return refusals.own_response(received, 409, "The session has a GET stream already.")
        if not lane and not is_stateless and not is_greeting:
            return refusals.own_response(received, 400, "Send initialize first, and then its Mcp-Session-Id.")
        needs_lane = not lane and (is_greeting or _sharing_key(received) not in self._shared)
        if needs_lane and len(self._sessions) + len(self._shared) >= MAX_LANES:
            return refusals.own_response(received, 503, f"It serves at most {MAX_LANES} sessions at a time.")
        return stateless.refusal_of(parcel) if is_stateless else None

    def _lane_for(self, parcel: Parcel, opened: str) -> Lane:
        received = parcel.received
        if received.session in self._sessions:
            return self._sessions[received.session]
        key = _sharing_key(received)
        lane = self._shared.get(key)
        if not opened:
            lane = lane or Lane(self._server, received.sender, self._forget)
            lane.is_shared = True
            self._shared[key] = lane
            return lane
        # The process that has refused a client's server/discover gets its initialize, as it would over stdio.
        if lane and lane.is_untouched and not lane.awaits_answers:
            del self._shared[key]
        else:
            lane = Lane(self._server, received.sender, self._forget)
        lane.is_shared = False
        self._sessions[opened] = lane
        return lane

    async def _tell(self, lane: Lane, parcel: Parcel) -> Response:
        # Here only closing cancels a request. The id in a notification might be another client's.
        if lane.is_shared and parcel.method == "notifications/cancelled":
            return Response(status_code=202)
        lane.tell(parcel)
        failure = await asyncio.shield(parcel.receipt)
        return refusals.as_response(parcel.received, failure) if failure else Response(status_code=202)

    async def _stream(
        self, lane: Lane, outflow: Outflow, opened: str, scope: Scope, receive: Receive, send: Send
    ) -> None:
        status_of = stateless.status_of if lane.is_shared else None
        has_begun = False
        try:
            has_begun = await respond(outflow, opened, status_of, scope, receive, send)
        finally:
            lane.leave(outflow)
            is_silent_at_probe = lane.is_shared and lane.is_untouched and lane.awaits_answers and not lane.is_read
            if is_silent_at_probe or (opened and not has_begun):
                lane.close()

    def _start_timer(self, lane: Lane, seconds: float) -> None:
        self._stop_timer(lane)
        if lane in self._sessions.values() and not lane.is_read:
            self._timers[lane] = asyncio.get_running_loop().call_later(seconds, lane.close)

    def _stop_timer(self, lane: Lane) -> None:
        if lane in self._timers:
            self._timers.pop(lane).cancel()

    def _forget(self, lane: Lane) -> None:
        self._stop_timer(lane)
        self._sessions = {session: other for session, other in self._sessions.items() if other is not lane}
        self._shared = {key: other for key, other in self._shared.items() if other is not lane}


def _sharing_key(received: Received) -> object:
    return received.sender, received.headers.get("authorization")
