"""Checks of the Streamable HTTP transport, apart from its sessions."""

from typing import cast

from ...masking.secrets import quote
from ...protocol import envelope
from ...protocol.error_codes import HEADER_MISMATCH, METHOD_NOT_FOUND
from ...protocol.headers import METHOD, NAME, VERSION
from ...protocol.revisions import STATELESS_REVISIONS
from ...transports.base import Outgoing
from .. import plain_http
from ..check import Check, Findings, since
from ..probe import UNKNOWN, UNKNOWN_NOTIFICATION, UNKNOWN_REVISION, Probe

_HTTP = ("http",)
_PAGE = "basic/transports/streamable-http"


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
    is_refused = reply.status == 403 if probe.revision >= "2025-11-25" else reply.status != 200
    if not is_refused:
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
    headers = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
    headers |= probe.headers_for(UNKNOWN_NOTIFICATION["method"], {})
    outgoing = Outgoing(envelope.dump(UNKNOWN_NOTIFICATION), UNKNOWN_NOTIFICATION, title, {})
    reply, body = await plain_http.send(probe.dispatcher, "POST", title, headers, probe.seconds, outgoing)
    if reply.status == 202 and body:
        yield f"It answered {title} with the body: {quote(body.decode(errors='replace'), 200)}"
    elif reply.status != 202 and cast(int, reply.status) < 400:
        yield str(reply)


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
    reply = await probe.ask(probe.idle_method, how=how, headers={VERSION: UNKNOWN_REVISION})
    if reply.status != 400:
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
        await probe.ask("server/discover", how="without Mcp-Method", headers={METHOD: None}),
        await probe.ask("server/discover", how="with Mcp-Method: tools/list", headers={METHOD: "tools/list"}),
    ]
    if "prompts" in probe.capabilities:
        replies.append(await probe.ask("prompts/get", {"name": UNKNOWN}, "with a wrong Mcp-Name", headers={NAME: "x"}))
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
    reply = await probe.unknown_method_reply()
    if not reply.is_error(METHOD_NOT_FOUND, 404):
        yield str(reply)
