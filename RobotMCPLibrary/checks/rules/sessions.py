"""Checks of the sessions and the GET stream that Streamable HTTP has in the handshake era."""

import contextlib
import re
from collections.abc import AsyncIterator
from typing import cast

from ...errors import NoAnswer
from ...masking.secrets import quote
from ...protocol.revisions import HANDSHAKE_REVISIONS
from ...runtime.waits import within
from .. import plain_http
from ..check import Check, Findings, Level, since
from ..lenient_dispatcher import LenientDispatcher
from ..probe import Probe
from ..verdict import Skip

_HTTP = ("http",)
_WITH_SESSIONS = since("2025-03-26", HANDSHAKE_REVISIONS)
_SHORTEST_SESSION_ID = 16
_STREAM_SECONDS = 2.0


@contextlib.asynccontextmanager
async def second_session(probe: Probe) -> AsyncIterator[LenientDispatcher]:
    async with probe.another_dispatcher() as dispatcher:
        reply = await probe.greet(dispatcher, "for a second session")
        if reply.result is None:
            raise Skip(f"It needs a second session. {reply}")
        yield dispatcher


@Check(
    "http.get",
    "MUST",
    "A GET gets an event stream or status 405",
    fix="Answer GET on the endpoint with 405 if the server sends nothing unasked.",
    clause="basic/transports#listening-for-messages-from-the-server",
    revisions=_WITH_SESSIONS,
    transports=_HTTP,
)
async def get(probe: Probe) -> Findings:
    async with second_session(probe) as dispatcher:
        try:
            async with within(_STREAM_SECONDS, "It did not answer a GET"):
                reply, _ = await plain_http.send(
                    dispatcher, "GET", "a GET", {"accept": "text/event-stream"}, probe.seconds
                )
        except NoAnswer as silence:
            raise Skip(f"{silence} Some servers hold a stream's headers back until its first event.") from None
    is_streaming = reply.status == 200 and reply.is_event_stream
    if reply.status != 405 and not is_streaming:
        yield f"{reply} Its content type was '{quote(reply.headers.get('content-type', ''))}'."


def _session_check(name: str, level: Level, rule: str, fix: str) -> Check:
    clause = "basic/transports#session-management"
    return Check(f"http.{name}", level, rule, fix=fix, clause=clause, revisions=_WITH_SESSIONS, transports=_HTTP)


@_session_check("session-id", "MUST", "A session id has only visible ASCII characters", "Use a random UUID.")
async def session_id(probe: Probe) -> Findings:
    forbidden = re.search("[^!-~]", plain_http.require_session_id(probe.dispatcher))
    if forbidden:
        yield f"Its session id holds U+{ord(forbidden[0]):04X}."


@_session_check("session-secrecy", "SHOULD", "A session id can't be guessed", "Use a random UUID for each session.")
async def session_secrecy(probe: Probe) -> Findings:
    first = plain_http.require_session_id(probe.dispatcher)
    if len(first) < _SHORTEST_SESSION_ID:
        yield f"Its session id has only {len(first)} characters."
        return
    async with second_session(probe) as dispatcher:
        second = plain_http.session_id(dispatcher) or ""
        if first == second:
            plain_http.disown_session(dispatcher)  # Ending it would end the first session.
    if len(first) != len(second):
        return
    differing = sum(one != other for one, other in zip(first, second, strict=True))
    if differing < _SHORTEST_SESSION_ID / 2:
        yield f"The ids of two sessions differ in {differing} of {len(first)} characters."


@_session_check(
    "session-required",
    "SHOULD",
    "A request that lacks a required session id gets status 400",
    "Answer 400, since 404 tells a client that its session has ended.",
)
async def session_required(probe: Probe) -> Findings:
    plain_http.require_session_id(probe.dispatcher)
    async with probe.another_dispatcher() as dispatcher:
        reply = await probe.ask("ping", how="without a session id", dispatcher=dispatcher)
    if reply.result is not None:
        raise Skip("The server doesn't require its session id.")
    if reply.status != 400:
        yield str(reply)


@_session_check(
    "session-ended",
    "MUST",
    "A request in a session that has ended gets status 404",
    "Answer 404 for a session id that you don't know. Only that makes a client start a new session.",
)
async def session_ended(probe: Probe) -> Findings:
    first = plain_http.require_session_id(probe.dispatcher)
    async with second_session(probe) as dispatcher:
        if plain_http.session_id(dispatcher) == first:
            plain_http.disown_session(dispatcher)
            raise Skip("The server gives all clients the same session.")
        ending, _ = await plain_http.send(dispatcher, "DELETE", "the DELETE of a session", {}, probe.seconds)
        if cast(int, ending.status) >= 300:
            raise Skip(f"The server doesn't let a client end a session. {ending}")
        reply = await probe.ask("ping", how="in a session that has ended", dispatcher=dispatcher)
    if reply.status != 404:
        yield str(reply)
