"""Checks of opening a connection, and of agreeing on a revision."""

from ...errors import Failure, HttpError, OverLimit
from ...masking.secrets import quote
from ...protocol.error_codes import UNSUPPORTED_REVISION
from ...protocol.headers import VERSION
from ...protocol.revisions import HANDSHAKE_REVISIONS, REVISIONS, STATELESS_REVISIONS
from ..check import Check, Findings
from ..probe import UNKNOWN_HANDSHAKE_REVISION, UNKNOWN_STATELESS_REVISION, Probe
from ..reply import Reply
from ..verdict import Skip, Undecided


@Check(
    "protocol.opens",
    "MUST",
    "The server answers the opening request",
    fix="If the server can't be reached, mend the way to it. Otherwise answer initialize, or server/discover in the "
    "stateless era, with a revision that the server speaks.",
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
    is_rate_limited = isinstance(probe.failure, HttpError) and probe.failure.status == 429
    if is_rate_limited or isinstance(probe.failure, OverLimit):
        raise Undecided(str(probe.failure))
    if probe.failure:
        yield probe.explain(probe.failure)


async def _lacks_token(probe: Probe) -> bool:
    if probe.transport.name == "stdio" or probe.has_token:
        return False
    if probe.failure:
        return isinstance(probe.failure, HttpError) and probe.failure.status == 401
    # Some servers ask for it only once they are asked for a list.
    for kind in probe.declared_lists():
        try:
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
    "protocol.unsupported-revision",
    "MUST",
    "An unknown revision gets error -32022, which lists the supported ones",
    fix="Answer with error -32022 and data.supported. Over HTTP, the status is 400.",
    clause="basic/versioning#protocol-version-negotiation",
    revisions=STATELESS_REVISIONS,
    needs_connection=False,
)
async def unsupported_revision(probe: Probe) -> Findings:
    # It is the first request, because that is when a client learns which revisions it can use.
    async with probe.fresh_start() as dispatcher:
        reply = await probe.ask(
            "server/discover",
            how=f"in revision {UNKNOWN_STATELESS_REVISION}",
            meta={"protocolVersion": UNKNOWN_STATELESS_REVISION},
            headers={VERSION: UNKNOWN_STATELESS_REVISION},
            dispatcher=dispatcher,
        )
    if not reply.is_error(UNSUPPORTED_REVISION, 400):
        yield str(reply)
    elif probe.revision not in reply.supported_revisions:
        yield f"Its data.supported lacks {probe.revision}: {quote(reply.error)}"


async def _offer_unknown_revision(probe: Probe) -> Reply:
    async def offer() -> Reply:
        async with probe.fresh_start() as dispatcher:
            return await probe.greet(
                dispatcher, f"for revision {UNKNOWN_HANDSHAKE_REVISION}", UNKNOWN_HANDSHAKE_REVISION
            )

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
    if reply.result is not None and reply.result.get("protocolVersion") == UNKNOWN_HANDSHAKE_REVISION:
        yield f"It agreed to revision {UNKNOWN_HANDSHAKE_REVISION}."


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
        return
    offered = reply.result.get("protocolVersion")
    if offered not in REVISIONS:
        raise Skip("It countered with no known revision.")
    if offered < probe.revision:
        yield f"It countered with {offered}, though it speaks {probe.revision}."
