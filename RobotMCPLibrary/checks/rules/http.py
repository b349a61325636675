"""Checks of the Streamable HTTP transport."""

import contextlib
import re
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from ...errors import HttpError, NoAnswer
from ...masking.secrets import quote
from ...protocol import envelope
from ...protocol.error_codes import HEADER_MISMATCH, METHOD_NOT_FOUND
from ...protocol.headers import SESSION
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...runtime import transcript
from ...runtime.event import Event
from ...runtime.waits import within
from ...transports.base import Outgoing
from ..check import Check, Findings, Level, Skip, since
from ..lenient_dispatcher import LenientDispatcher, Reply, refusal
from ..probe import UNKNOWN, UNKNOWN_REVISION, Probe
from .protocol import UNKNOWN_NOTIFICATION, unknown_method_reply

if TYPE_CHECKING:
    from ...transports.streamable_http import StreamableHttpTransport

_HTTP = ("http",)
_PAGE = "basic/transports/streamable-http"
_WITH_SESSIONS = since("2025-03-26", HANDSHAKE_REVISIONS)
_SHORTEST_SESSION_ID = 16
_STREAM_SECONDS = 2.0


def session_headers(line: LenientDispatcher) -> dict[str, str]:
    return cast("StreamableHttpTransport", line.transport).session_headers


async def send(
    probe: Probe, line: LenientDispatcher, verb: str, title: str, headers: dict[str, str], body: Outgoing | None = None
) -> tuple[Reply, bytes]:
    """A plain HTTP request to the line's URL. An event stream is not read."""
    from ...transports.http import read_body

    transport, content = cast("StreamableHttpTransport", line.transport), b""
    asked = transcript.record(Event("request", transcript.CLIENT, line.label, title, body and body.message))
    try:
        async with (
            within(probe.seconds, f"{line.subject} did not answer {title}"),
            transport.exchange(verb, transport.url, title, transport.session_headers | headers, body) as response,
        ):
            reply = Reply(title, {}, response.status_code, response.headers)
            if not _is_stream(reply):
                content = bytes(await read_body(response, 2**20))
    except HttpError as error:
        reply = refusal(title, error)
    details = {"status": reply.status, "body": content.decode(errors="replace")}
    transcript.record(Event("response", line.label, transcript.CLIENT, title, details, request=asked))
    return reply, content


def _is_stream(reply: Reply) -> bool:
    return reply.headers.get("content-type", "").lower().startswith("text/event-stream")


@contextlib.asynccontextmanager
async def _second_session(probe: Probe) -> AsyncIterator[LenientDispatcher]:
    async with probe.another_line() as line:
        if (reply := await probe.greet(line, "for a second session")).result is None:
            raise Skip(f"It needs a second session. {reply}")
        yield line


def require_session(probe: Probe) -> str:
    if SESSION not in session_headers(probe.line):
        raise Skip("The server uses no sessions.")
    return session_headers(probe.line)[SESSION]


@Check(
    "http.origin",
    "MUST",
    "A request from a foreign web page is refused",
    fix="Answer 403 if Origin is present and not one that you allow. That guards against DNS rebinding.",
    clause="basic/transports#security-warning",
    stateless_clause=f"{_PAGE}#security--endpoint",
    transports=_HTTP,
)
async def origin(probe: Probe) -> Findings:
    foreign = f"http://{UNKNOWN}.invalid"
    reply = await probe.ask(probe.idle_method, how=f"from the origin {foreign}", headers={"origin": foreign})
    # The status was left open before 2025-11-25.
    if reply.status != 403 and (probe.revision >= "2025-11-25" or reply.status == 200):
        yield str(reply)


@Check(
    "http.notification",
    "MUST",
    "A notification gets status 202 and no body, or an error status",
    fix="Answer a notification that you accept with 202 and an empty body.",
    clause="basic/transports#sending-messages-to-the-server",
    stateless_clause=f"{_PAGE}#sending-messages",
    revisions=since("2025-03-26"),
    transports=_HTTP,
)
async def notification(probe: Probe) -> Findings:
    title, message = "a notification", UNKNOWN_NOTIFICATION
    headers = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
    headers |= probe.headers_for(message["method"], {})
    reply, body = await send(
        probe, probe.line, "POST", title, headers, Outgoing(envelope.dump(message), message, title, {})
    )
    if reply.status == 202 and body:
        yield f"It answered {title} with the body: {quote(body.decode(errors='replace'), 200)}"
    elif reply.status != 202 and cast(int, reply.status) < 400:
        yield str(reply)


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
    async with _second_session(probe) as line:
        try:
            async with within(_STREAM_SECONDS, "It did not answer a GET"):
                reply, _ = await send(probe, line, "GET", "a GET", {"accept": "text/event-stream"})
        except NoAnswer as silence:
            raise Skip(f"{silence} Some servers hold a stream's headers back until its first event.") from None
    if reply.status != 405 and not (reply.status == 200 and _is_stream(reply)):
        yield f"{reply} Its content type was '{quote(reply.headers.get('content-type', ''))}'."


@Check(
    "http.version-header",
    "MUST",
    "An unsupported or contradicting MCP-Protocol-Version header gets status 400",
    fix="Check the header of each request. In the stateless era it has to match _meta, or the error is -32020.",
    clause="basic/transports#protocol-version-header",
    stateless_clause=f"{_PAGE}#protocol-version-header",
    revisions=since("2025-06-18"),
    transports=_HTTP,
)
async def version_header(probe: Probe) -> Findings:
    how = f"with MCP-Protocol-Version: {UNKNOWN_REVISION}"
    if (
        reply := await probe.ask(probe.idle_method, how=how, headers={"mcp-protocol-version": UNKNOWN_REVISION})
    ).status != 400:
        yield str(reply)


@Check(
    "http.routing-headers",
    "MUST",
    "A missing or wrong Mcp-Method or Mcp-Name header gets status 400 and error -32020",
    fix="Compare these headers with the body. Gateways route and authorize by them.",
    clause=f"{_PAGE}#server-validation",
    revisions=STATELESS_REVISIONS,
    transports=_HTTP,
)
async def routing_headers(probe: Probe) -> Findings:
    replies = [
        await probe.ask("server/discover", how="without Mcp-Method", headers={"mcp-method": None}),
        await probe.ask("server/discover", how="with Mcp-Method: tools/list", headers={"mcp-method": "tools/list"}),
    ]
    if "prompts" in probe.capabilities:
        replies.append(
            await probe.ask("prompts/get", {"name": UNKNOWN}, "with a wrong Mcp-Name", headers={"mcp-name": "x"})
        )
    for reply in replies:
        if (reply.status, reply.code) != (400, HEADER_MISMATCH):
            yield str(reply)


@Check(
    "http.unknown-method",
    "MUST",
    "An unknown method gets status 404 and error -32601",
    fix="Send error -32601 with status 404.",
    clause=f"{_PAGE}#protocol-version-header",
    revisions=STATELESS_REVISIONS,
    transports=_HTTP,
)
async def unknown_method(probe: Probe) -> Findings:
    if ((reply := await unknown_method_reply(probe)).status, reply.code) != (404, METHOD_NOT_FOUND):
        yield str(reply)


def _session_check(name: str, level: Level, rule: str, fix: str) -> Check:
    clause = "basic/transports#session-management"
    return Check(f"http.{name}", level, rule, fix=fix, clause=clause, revisions=_WITH_SESSIONS, transports=_HTTP)


@_session_check("session-id", "MUST", "A session id has only visible ASCII characters", "Use a random UUID.")
async def session_id(probe: Probe) -> Findings:
    if found := re.search("[^!-~]", require_session(probe)):
        yield f"Its session id holds U+{ord(found[0]):04X}."


@_session_check("session-secrecy", "SHOULD", "A session id can't be guessed", "Use a random UUID for each session.")
async def session_secrecy(probe: Probe) -> Findings:
    if len(first := require_session(probe)) < _SHORTEST_SESSION_ID:
        yield f"Its session id has only {len(first)} characters."
        return
    async with _second_session(probe) as line:
        second = session_headers(line).get(SESSION, "")
        if first == second:
            session_headers(line).clear()  # or closing this line would end the first session
    if len(first) == len(second) and (differing := sum(map(str.__ne__, first, second))) < _SHORTEST_SESSION_ID / 2:
        yield f"The ids of two sessions differ in {differing} of {len(first)} characters."


@_session_check(
    "session-required",
    "SHOULD",
    "A request that lacks a required session id gets status 400",
    "Answer 400, since 404 tells a client that its session has ended.",
)
async def session_required(probe: Probe) -> Findings:
    require_session(probe)
    async with probe.another_line() as line:
        reply = await probe.ask("ping", how="without a session id", line=line)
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
    first = require_session(probe)
    async with _second_session(probe) as line:
        if session_headers(line).get(SESSION) == first:
            session_headers(line).clear()
            raise Skip("The server gives all clients the same session.")
        ending, _ = await send(probe, line, "DELETE", "the DELETE of a session", {})
        if cast(int, ending.status) >= 300:
            raise Skip(f"The server doesn't let a client end a session. {ending}")
        if (reply := await probe.ask("ping", how="in a session that has ended", line=line)).status != 404:
            yield str(reply)
