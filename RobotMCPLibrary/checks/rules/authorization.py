"""Checks of how a server treats tokens. They sign nobody in and register no client."""

from ...masking.secrets import quote
from ...protocol.headers import SESSION
from ...protocol.revisions import HANDSHAKE_REVISIONS
from .. import plain_http
from ..check import Check, Findings, since
from ..discovery import Discovery, is_on_loopback, try_to_enter, without_credentials
from ..probe import UNKNOWN, Probe
from ..verdict import Skip
from .auth_basis import auth_check, require_discovery, require_oauth, require_resource_metadata


async def _require_challenge(probe: Probe) -> Discovery:
    found = await require_oauth(probe)
    if found.anonymous.status != 401:
        raise Skip("The server sends no challenge.")
    return found


@Check(
    "auth.required",
    "SHOULD",
    "A remote server, or one that is given a token, asks for one",
    fix="Authenticate each request, unless the server is meant to be public.",
    clause="basic/transports#security-warning",
    stateless_clause="basic/transports/streamable-http#security--endpoint",
    transports=("http",),
    needs_connection=False,
)
async def required(probe: Probe) -> Findings:
    found = await require_discovery(probe)
    if found.is_protected:
        return
    if probe.http.headers and not probe.has_token:
        raise Skip("The credentials may be in another header than Authorization.")
    if is_on_loopback(probe.http.url) and not probe.has_token and not found.uses_oauth:
        raise Skip("The server is local, and has no authorization.")
    yield "It lets a client without a token connect and list."


@auth_check(
    "oauth",
    "SHOULD",
    "A protected server uses OAuth",
    fix="Publish resource metadata and an authorization server, so that hosts can sign users in.",
    heading="protocol-requirements",
    revisions=since("2025-03-26"),
)
async def oauth(probe: Probe) -> Findings:
    found = await require_discovery(probe)
    if found.uses_oauth:
        return
    if not found.is_protected:
        raise Skip("The server is not protected.")
    for miss in found.resource.misses:
        yield miss


@auth_check(
    "missing-token",
    "MUST",
    "A request without a token is refused with status 401",
    fix="Answer 401. Only that makes a host start a login.",
    heading="error-handling",
    revisions=since("2025-03-26"),
)
async def missing_token(probe: Probe) -> Findings:
    found = await require_oauth(probe)
    if not found.is_protected:
        raise Skip("The server lists without a token.")
    if found.anonymous.status != 401:
        yield str(found.anonymous)


@auth_check(
    "bad-token",
    "MUST",
    "An invalid token is refused with status 401",
    fix="Validate each token, and answer 401 for one that is unknown, expired or meant for another server.",
    heading="token-handling",
    revisions=since("2025-03-26"),
)
async def bad_token(probe: Probe) -> Findings:
    found = await require_discovery(probe)
    if not found.is_protected and not found.uses_oauth:
        raise Skip("The server is not protected.")
    reply = await try_to_enter(probe, "with a made-up token", f"{UNKNOWN}-token")
    # A scheme other than OAuth may refuse in its own way.
    is_refused = reply.status == 401 if found.uses_oauth else reply.result is None
    if not is_refused:
        yield str(reply)


@auth_check(
    "session-is-no-token",
    "MUST",
    "A session id doesn't stand in for the token",
    fix="Check the token on each request, not only on initialize.",
    heading="token-requirements",
    revisions=since("2025-03-26", HANDSHAKE_REVISIONS),
)
async def session_is_no_token(probe: Probe) -> Findings:
    found = await require_discovery(probe)
    if not found.is_protected:
        raise Skip("The server is not protected.")
    await probe.connect()
    probe.require("tools")
    headers = {SESSION: plain_http.require_session_id(probe.dispatcher)}
    async with probe.another_dispatcher(without_credentials(probe)) as dispatcher:
        reply = await probe.ask(
            "tools/list", how="with a session id and no token", headers=headers, dispatcher=dispatcher
        )
    if reply.result is not None:
        yield str(reply)


@auth_check(
    "challenge",
    "MUST",
    "Status 401 comes with a challenge",
    fix='Send WWW-Authenticate: Bearer resource_metadata="URL". In 2025-06-18 the URL is required.',
    heading="token-handling",
    revisions=since("2025-03-26"),
)
async def challenge(probe: Probe) -> Findings:
    found = await _require_challenge(probe)
    header = found.anonymous.headers.get("www-authenticate")
    if not header:
        yield "It sends no WWW-Authenticate header."
    elif probe.revision == "2025-06-18" and "resource_metadata" not in found.challenge:
        yield f"Its challenge names no resource_metadata: {quote(header)}"


@auth_check(
    "challenge-scope",
    "SHOULD",
    "The challenge names the scopes that are needed",
    fix='Add scope="..." to the challenge. Without it, hosts ask users for every scope that you list.',
    heading="scope-selection-strategy",
    revisions=since("2025-11-25"),
)
async def challenge_scope(probe: Probe) -> Findings:
    found = await _require_challenge(probe)
    if "scope" in found.challenge:
        return
    metadata = await require_resource_metadata(probe)
    if not metadata.get("scopes_supported"):
        raise Skip("The server lists no scopes.")
    yield f"Its challenge is: {quote(found.anonymous.headers.get('www-authenticate', ''))}"
