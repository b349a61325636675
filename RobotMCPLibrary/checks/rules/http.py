"""Checks of the Streamable HTTP transport, apart from its sessions."""

from collections.abc import AsyncIterator
from typing import cast

from ...masking.secrets import quote
from ...protocol import envelope
from ...protocol.error_codes import HEADER_MISMATCH, METHOD_NOT_FOUND, UNSUPPORTED_REVISION
from ...protocol.headers import METHOD, NAME, SESSION, VERSION
from ...protocol.meta import initialize_params
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...transports.base import Outgoing
from ...values.json_values import as_dict
from .. import plain_http
from ..check import Check, Findings, since
from ..probe import UNKNOWN, UNKNOWN_HANDSHAKE_REVISION, UNKNOWN_STATELESS_REVISION, Probe
from ..reply import Reply
from ..verdict import Skip
from .sessions import second_session

_HTTP = ("http",)
_PAGE = "basic/transports/streamable-http"
_LAST_WITHOUT_VERSION_HEADER = "2025-03-26"
# For each capability, this has a request that carries Mcp-Name, and that names nothing which the server has.
_NAMING_REQUESTS = {
    "prompts": ("prompts/get", {"name": UNKNOWN}),
    "resources": ("resources/read", {"uri": f"{UNKNOWN}://resource"}),
    "tools": ("tools/call", {"name": UNKNOWN}),
}


@Check(
    "http.origin",
    "MUST",
    "A request from a foreign web page is refused",
    fix="Answer 403 if Origin is present and not one that you allow, for each verb. That guards against DNS rebinding.",
    clause="basic/transports#security-warning",
    stateless_clause=f"{_PAGE}#security--endpoint",
    transports=_HTTP,
)
async def origin(probe: Probe) -> Findings:
    # The later ones get past a server that compares only the start of an origin.
    for start in ("", "localhost.", "127.0.0.1."):
        foreign = f"http://{start}{UNKNOWN}.invalid"
        reply = await probe.ask(probe.idle_method, how=f"from the origin {foreign}", headers={"origin": foreign})
        # The status was left open before 2025-11-25.
        is_refused = reply.status == 403 if probe.revision >= "2025-11-25" else reply.status != 200
        if not is_refused:
            yield str(reply)
            return
    async for finding in _other_verbs_from_a_foreign_origin(probe):
        yield finding


async def _other_verbs_from_a_foreign_origin(probe: Probe) -> Findings:
    """Only a success counts, since a server need not have these verbs at all."""
    headers = {"origin": f"http://{UNKNOWN}.invalid", "accept": "text/event-stream"}
    how = f"from the origin {headers['origin']}"
    first_session = plain_http.session_id(probe.dispatcher)
    async with second_session(probe) as dispatcher:
        session = plain_http.session_id(dispatcher)
        if session and session == first_session:
            plain_http.disown_session(dispatcher)  # Ending it would end the first session.
            headers[SESSION] = session
        reply, _ = await plain_http.send(dispatcher, "GET", f"a GET {how}", headers, probe.seconds)
        if reply.status == 200 and reply.is_event_stream:
            yield str(reply)
        if session not in (None, first_session):
            reply, _ = await plain_http.send(dispatcher, "DELETE", f"a DELETE {how}", headers, probe.seconds)
            if cast(int, reply.status) < 300:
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
    title = "a notification"
    message = probe.unknown_notification
    headers = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
    headers |= probe.headers_for(message["method"], {})
    outgoing = Outgoing(envelope.dump(message), message, title, {})
    reply, body = await plain_http.send(probe.dispatcher, "POST", title, headers, probe.seconds, outgoing)
    if reply.status == 202 and body:
        yield f"It answered {title} with the body: {quote(body.decode(errors='replace'), 200)}"
    elif reply.status != 202 and cast(int, reply.status) < 400:
        yield str(reply)


@Check(
    "http.version-header",
    "MUST",
    "An unsupported MCP-Protocol-Version header gets status 400, and one that contradicts _meta error -32020 too",
    fix="Check the header of each request. From 2026-07-28, compare it with the revision in _meta.",
    clause="basic/transports#protocol-version-header",
    stateless_clause=f"{_PAGE}#protocol-version-header",
    revisions=since("2025-06-18"),
    transports=_HTTP,
)
async def version_header(probe: Probe) -> Findings:
    if not probe.is_stateless:
        how = f"with MCP-Protocol-Version: {UNKNOWN_HANDSHAKE_REVISION}"
        reply = await probe.ask("ping", how=how, headers={VERSION: UNKNOWN_HANDSHAKE_REVISION})
        if reply.status != 400:
            yield str(reply)
        return
    # A server that doesn't compare the two may believe either, and may well support an older revision.
    for other in (UNKNOWN_STATELESS_REVISION, HANDSHAKE_REVISIONS[-1]):
        for in_header, in_meta in ((other, probe.revision), (probe.revision, other)):
            how = f"with {in_header} in MCP-Protocol-Version and {in_meta} in _meta"
            reply = await probe.ask(
                "server/discover", how=how, meta={"protocolVersion": in_meta}, headers={VERSION: in_header}
            )
            if _refuses_contradiction(reply, other):
                continue
            # A server that speaks the header's older revision may go by its rules, in which _meta names no revision.
            if in_header in HANDSHAKE_REVISIONS and await _handshake_agrees_on(probe, in_header) == in_header:
                continue
            yield f"{reply} HTTP 400 and error {HEADER_MISMATCH} are due."


def _refuses_contradiction(reply: Reply, other_revision: str) -> bool:
    """If the other revision is also unsupported, two errors are due, and the specification puts neither first."""
    if reply.is_error(UNSUPPORTED_REVISION, 400):
        return other_revision not in reply.supported_revisions
    return reply.is_error(HEADER_MISMATCH, 400)


@Check(
    "http.version-required",
    "MUST",
    "A request without MCP-Protocol-Version gets status 400 and error -32020",
    fix=f"Refuse it. Only a server that speaks {_LAST_WITHOUT_VERSION_HEADER} may take it to be of that revision.",
    clause=f"{_PAGE}#protocol-version-header",
    revisions=STATELESS_REVISIONS,
    transports=_HTTP,
)
async def version_required(probe: Probe) -> Findings:
    reply = await probe.ask("server/discover", how="without MCP-Protocol-Version", headers={VERSION: None})
    if reply.is_error(HEADER_MISMATCH, 400):
        return
    if await _serves_clients_without_the_header(probe):
        raise Skip("The server also serves clients that are older than the header.")
    yield str(reply)


async def _serves_clients_without_the_header(probe: Probe) -> bool:
    agreed = await _handshake_agrees_on(probe, _LAST_WITHOUT_VERSION_HEADER)
    return agreed is not None and agreed <= _LAST_WITHOUT_VERSION_HEADER


async def _handshake_agrees_on(probe: Probe, offered: str) -> str | None:
    """Returns the revision that the server agrees on, or None if it has no handshake."""
    params = initialize_params(offered, {})
    async with probe.another_dispatcher() as dispatcher:
        dispatcher.forgive()  # The answer is of another revision than the one that this run judges.
        request = envelope.message("initialize", params, dispatcher.next_id())
        reply = await dispatcher.ask(request, {}, f"initialize for {offered}", probe.seconds)
    agreed = as_dict(reply.result).get("protocolVersion")
    return agreed if agreed in HANDSHAKE_REVISIONS else None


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
    async for reply in _replies_to_misrouted_requests(probe):
        if reply.status == 403:
            raise Skip(f"{reply} The server wants credentials that allow it.")
        if not reply.is_error(HEADER_MISMATCH, 400):
            yield str(reply)


async def _replies_to_misrouted_requests(probe: Probe) -> AsyncIterator[Reply]:
    yield await probe.ask("server/discover", how="without Mcp-Method", headers={METHOD: None})
    yield await probe.ask("server/discover", how="with Mcp-Method: tools/list", headers={METHOD: "tools/list"})
    for capability, (method, params) in _NAMING_REQUESTS.items():
        if capability in probe.capabilities:
            yield await probe.ask(method, params, "without Mcp-Name", headers={NAME: None})
            # A gateway may route by the header, so that names nothing real either.
            yield await probe.ask(method, params, "with a wrong Mcp-Name", headers={NAME: f"{UNKNOWN}-other"})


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
    reply = await probe.unknown_method_reply()
    if not reply.is_error(METHOD_NOT_FOUND, 404):
        yield str(reply)
