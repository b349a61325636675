"""Checks of opening a connection, and of requests that any server has to cope with."""

import contextlib

from ...errors import Failure, HttpError
from ...masking.secrets import quote
from ...protocol.error_codes import INVALID_PARAMS, METHOD_NOT_FOUND, UNSUPPORTED_REVISION
from ...protocol.lists import LISTS
from ...protocol.revisions import HANDSHAKE_REVISIONS, REVISIONS, STATELESS_REVISIONS
from ...transports.base import Outgoing
from ...values.json_values import as_dict, as_list, canonical
from ..check import Check, Findings, Skip, Undecided
from ..lenient_dispatcher import Reply, refusal
from ..probe import UNKNOWN, UNKNOWN_REVISION, Probe

UNKNOWN_NOTIFICATION = {"jsonrpc": "2.0", "method": f"notifications/{UNKNOWN}"}


@Check(
    "protocol.opens",
    "MUST",
    "The server answers the opening request",
    fix="Answer initialize, or server/discover in the stateless era, with a revision that the server speaks.",
    clause="basic/lifecycle#initialization",
    stateless_clause="basic/versioning#protocol-version-negotiation",
    needs_connection=False,
)
async def opens(probe: Probe) -> Findings:
    if await _lacks_token(probe):
        if probe.auth_only:
            raise Skip("It needs a token, and the auth checks don't.")
        raise Undecided(
            "The server wants a token, and the checks that need one are skipped.\n"
            "Give one with --token-env, or check only authorization with --only auth. "
            "In a suite, connect with token= or user=."
        )
    if isinstance(probe.failure, HttpError) and probe.failure.status == 429:
        raise Undecided(str(probe.failure))
    if probe.failure:
        yield probe.explain(probe.failure)


async def _lacks_token(probe: Probe) -> bool:
    if probe.transport.name == "stdio" or probe.has_token:
        return False
    if probe.failure:
        return isinstance(probe.failure, HttpError) and probe.failure.status == 401
    # Some servers ask for it only once they are asked for a list.
    for kind, (capability, _) in LISTS.items():
        try:
            if capability in probe.capabilities:
                await probe.pages(kind)
        except Skip:
            return True
        except Failure:
            continue
    return False


@Check(
    "protocol.survives-discovery",
    "portability",
    "A server of the handshake era survives server/discover",
    fix="Answer an unknown first request with an error and go on, or upgrade the SDK. Newer clients open with it.",
    clause="basic/lifecycle#error-handling",
    revisions=HANDSHAKE_REVISIONS,
    transports=("stdio", "http"),
)
async def survives_discovery(probe: Probe) -> Findings:
    if probe.protocol != "auto":
        raise Skip("It needs protocol=auto.")
    if probe.exit_on_discovery:
        yield str(probe.exit_on_discovery)


@Check(
    "protocol.server-info",
    "SHOULD",
    "The server gives its name and version",
    fix="Put io.modelcontextprotocol/serverInfo in the _meta of each result.",
    clause="server/discover#discoverresult",
    revisions=STATELESS_REVISIONS,
)
async def server_info(probe: Probe) -> Findings:
    if not probe.info.get("name") or "version" not in probe.info:
        yield f"Its serverInfo is {quote(probe.info) if probe.info else 'missing'}."


@Check(
    "protocol.ping",
    "MUST",
    "A ping gets an empty result",
    fix="Answer ping with {}.",
    clause="basic/utilities/ping#behavior-requirements",
    revisions=HANDSHAKE_REVISIONS,
)
async def ping(probe: Probe) -> Findings:
    if (reply := await probe.ask("ping")).result is None or reply.result.keys() - {"_meta"}:
        yield str(reply)


async def unknown_method_reply(probe: Probe) -> Reply:
    return await probe.once("unknown method", lambda: probe.ask(f"{UNKNOWN}/method"))


@Check(
    "protocol.unknown-method",
    "MUST",
    "An unknown method gets an error",
    fix="Answer each request, and one that you don't know with error -32601.",
    clause="basic#responses",
)
async def unknown_method(probe: Probe) -> Findings:
    if (reply := await unknown_method_reply(probe)).result is not None:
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
    with contextlib.suppress(Failure):
        if (reply := await unknown_method_reply(probe)).result is None:
            if reply.code != METHOD_NOT_FOUND:
                yield str(reply)
            return
    raise Skip("It needs an error, and protocol.unknown-method got none.")


@Check(
    "protocol.request-ids",
    "MUST",
    "An answer carries the id of its request, be it text or 0",
    fix="Copy the id unchanged, and test for its presence, not its truth.",
    clause="basic#responses",
)
async def request_ids(probe: Probe) -> Findings:
    for key in ("900001", 0):
        reply = await probe.ask(probe.idle_method, how=f"with the id {canonical(key)}", id=key)
        if reply.status not in (None, 200):
            if reply.status != (await probe.ask(probe.idle_method)).status:
                yield str(reply)
        elif canonical(reply.message.get("id")) != canonical(key):
            yield f"It answered {reply.title} with the id {quote(canonical(reply.message.get('id')))}."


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
    if reply.code != INVALID_PARAMS or reply.status not in (None, 400):
        yield str(reply)


@Check(
    "protocol.unsupported-revision",
    "MUST",
    "An unknown revision gets error -32022, which lists the supported ones",
    fix="Answer with error -32022 and data.supported. Over HTTP, the status is 400.",
    clause="basic/versioning#protocol-version-negotiation",
    revisions=STATELESS_REVISIONS,
)
async def unsupported_revision(probe: Probe) -> Findings:
    reply = await probe.ask(
        "server/discover",
        how=f"in revision {UNKNOWN_REVISION}",
        meta={"protocolVersion": UNKNOWN_REVISION},
        headers={"mcp-protocol-version": UNKNOWN_REVISION},
    )
    if reply.code != UNSUPPORTED_REVISION or reply.status not in (None, 400):
        yield str(reply)
    elif probe.revision not in as_list(as_dict(reply.error.get("data")).get("supported")):
        yield f"Its data.supported lacks {probe.revision}: {quote(reply.error)}"


@Check(
    "protocol.notifications",
    "MUST",
    "A notification gets no answer",
    fix="Send nothing for a message without an id, even if you don't know its method.",
    clause="basic#notifications",
    transports=("stdio", "sse"),
)
async def notifications(probe: Probe) -> Findings:
    with probe.line.catching_strays() as strays:
        with contextlib.suppress(HttpError):
            await probe.line.notify(UNKNOWN_NOTIFICATION, {}, probe.seconds)
        await probe.ask(probe.idle_method, how="after an unknown notification")
    for stray in strays:
        yield f"It answered an unknown notification: {quote(stray, 200)}"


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
    probe.line.forgive()
    try:
        await probe.line.tell(broken, probe.seconds)
    except HttpError as error:
        if error.status >= 500:
            yield str(refusal(broken.title, error))
    await probe.ask(probe.idle_method, how=f"after {broken.title}")


async def _offer_unknown_revision(probe: Probe) -> Reply:
    async def offer() -> Reply:
        if probe.transport.name == "stdio":
            await probe.close()  # two copies of a server may clash over a port or a file
        async with probe.another_line() as line:
            return await probe.greet(line, f"for revision {UNKNOWN_REVISION}", UNKNOWN_REVISION)

    probe.require_opening()
    return await probe.once("unknown revision", offer)


@Check(
    "protocol.negotiation",
    "MUST",
    "The server doesn't agree to a revision that it can't know",
    fix="If the client's protocolVersion is not one of yours, answer with the newest that is.",
    clause="basic/lifecycle#version-negotiation",
    revisions=HANDSHAKE_REVISIONS,
    needs_connection=False,
)
async def negotiation(probe: Probe) -> Findings:
    # The specification shows an error as one possible answer, so that is left to the next check.
    reply = await _offer_unknown_revision(probe)
    if reply.result is not None and reply.result.get("protocolVersion") == UNKNOWN_REVISION:
        yield f"It agreed to revision {UNKNOWN_REVISION}."


@Check(
    "protocol.newest-revision",
    "SHOULD",
    "An unknown revision is countered with the server's newest",
    fix="Answer with the newest revision that the server speaks, and let the client decide.",
    clause="basic/lifecycle#version-negotiation",
    revisions=HANDSHAKE_REVISIONS,
    needs_connection=False,
)
async def newest_revision(probe: Probe) -> Findings:
    reply = await _offer_unknown_revision(probe)
    if reply.result is None:
        yield str(reply)
    elif (offered := reply.result.get("protocolVersion")) not in REVISIONS:
        raise Skip("It countered with no known revision.")
    elif offered < probe.revision:
        yield f"It countered with {offered}, though it speaks {probe.revision}."
