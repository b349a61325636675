"""Checks of the requests and notifications that any server has to cope with."""

import contextlib

from ...errors import Failure, HttpError
from ...masking.secrets import quote
from ...protocol.breaches import Flaw, Kind
from ...protocol.error_codes import INVALID_PARAMS, METHOD_NOT_FOUND
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...transports.base import Outgoing
from ...values.json_values import canonical
from ..check import Check, Findings
from ..probe import Probe
from ..reply import Reply
from ..verdict import Skip


@Check(
    "protocol.ping",
    "MUST",
    "A ping gets an empty result",
    fix="Answer ping with {}.",
    clause="basic/utilities/ping#behavior-requirements",
    revisions=HANDSHAKE_REVISIONS,
)
async def ping(probe: Probe) -> Findings:
    reply = await probe.ask("ping")
    is_empty = reply.result is not None and reply.result.keys() <= {"_meta"}
    if not is_empty:
        yield str(reply)


@Check(
    "protocol.unknown-method",
    "MUST",
    "An unknown method gets an error",
    fix="Answer each request, and one that you don't know with error -32601.",
    clause="basic#responses",
)
async def unknown_method(probe: Probe) -> Findings:
    reply = await probe.unknown_method_reply()
    if reply.result is not None:
        yield str(reply)


@Check(
    "protocol.unknown-method-code",
    "SHOULD",
    "The error for an unknown method is -32601",
    fix="Use JSON-RPC's code for it. Clients read that code as 'not supported', and others as a fault.",
    clause="basic#messages",
    stateless_clause="basic#error-codes",
)
async def unknown_method_code(probe: Probe) -> Findings:
    no_error = Skip("It needs an error, and protocol.unknown-method got none.")
    try:
        reply = await probe.unknown_method_reply()
    except Failure:
        raise no_error from None
    if reply.result is not None:
        raise no_error
    if reply.code != METHOD_NOT_FOUND:
        yield str(reply)


@Check(
    "protocol.request-ids",
    "MUST",
    "An answer carries the id of its request, be it text or 0",
    fix="Copy the id unchanged, and test for its presence, not its truth.",
    clause="basic#responses",
)
async def request_ids(probe: Probe) -> Findings:
    for id in ("900001", 0):
        reply = await probe.ask(probe.idle_method, how=f"with the id {canonical(id)}", id=id)
        answered_id = canonical(reply.message.get("id"))
        if reply.status not in (None, 200):
            # An HTTP error is about the id only if the same request fares otherwise with a usual one.
            usual = await probe.ask(probe.idle_method)
            if reply.status != usual.status:
                yield str(reply)
        elif answered_id != canonical(id):
            yield f"It answered {reply.title} with the id {quote(answered_id)}."


@Check(
    "protocol.required-meta",
    "MUST",
    "A request without the required _meta gets error -32602",
    fix="Refuse a request that lacks clientCapabilities in its _meta. Over HTTP, the status is 400.",
    clause="basic#_meta",
    revisions=STATELESS_REVISIONS,
)
async def required_meta(probe: Probe) -> Findings:
    reply = await probe.ask("server/discover", how="without clientCapabilities", meta={"clientCapabilities": None})
    if not reply.is_error(INVALID_PARAMS, 400):
        yield str(reply)


@Check(
    "protocol.notifications",
    "MUST",
    "A notification gets no answer",
    fix="Send nothing for a message without an id, even if you don't know its method.",
    clause="basic#notifications",
    transports=("stdio", "sse"),
)
async def notifications(probe: Probe) -> Findings:
    with probe.dispatcher.catching_strays() as strays:
        with contextlib.suppress(HttpError):
            await probe.dispatcher.notify(probe.unknown_notification, {}, probe.seconds)
        await probe.ask(probe.idle_method, how="after an unknown notification")
    for stray in strays:
        yield Flaw(Kind.STRAY_ANSWER, f"It answered an unknown notification: {quote(stray, 200)}")


@Check(
    "protocol.malformed-json",
    "portability",
    "The server survives a message that is not JSON",
    fix="Answer with error -32700 (over HTTP, with status 400), and go on serving.",
    clause="basic#messages",
    transports=("stdio", "http"),
)
async def malformed_json(probe: Probe) -> Findings:
    broken = Outgoing(b'{"jsonrpc": ', {}, "a message that is not JSON", probe.headers_for(probe.idle_method, {}))
    await probe.everything()
    probe.dispatcher.forgive()
    try:
        await probe.dispatcher.tell(broken, probe.seconds)
    except HttpError as error:
        if error.status >= 500:
            yield str(Reply.from_http_error(broken.title, error))
    await probe.ask(probe.idle_method, how=f"after {broken.title}")
