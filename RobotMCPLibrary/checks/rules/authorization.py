"""Checks of authorization. They sign nobody in and register no client."""

from collections.abc import Collection

from ...errors import Failure
from ...masking.secrets import quote
from ...protocol.headers import SESSION
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...values.json_values import Json, as_list
from ..check import Check, Findings, Level, Skip, Undecided, since
from ..discovery import Discovery, Document, discover, is_loopback, is_url, knock, without_credentials
from ..probe import UNKNOWN, Probe
from .http import require_session

_DISCOVERY = "/authorization-server-discovery"
_SECURITY = "/security-considerations"
_WITH_RESOURCE_METADATA = since("2025-06-18")


def _check(
    name: str,
    level: Level,
    rule: str,
    *,
    fix: str,
    heading: str,
    page: str = "",
    revisions: Collection[str] = _WITH_RESOURCE_METADATA,
    level_since: str = "",
) -> Check:
    """`page` is where the stateless era has the heading."""
    return Check(
        f"auth.{name}",
        level,
        rule,
        fix=fix,
        clause=f"basic/authorization#{heading}",
        stateless_clause=f"basic/authorization{page}#{heading}",
        revisions=revisions,
        level_since=level_since,
        transports=("http",),
        needs_connection=False,
    )


async def _discovery(probe: Probe) -> Discovery:
    if not probe.is_locked_out:
        await probe.connect()
    try:
        return await discover(probe)
    except Failure as failure:
        raise Undecided(str(failure)) from None


async def _oauth(probe: Probe) -> Discovery:
    if not (found := await _discovery(probe)).uses_oauth:
        raise Skip("The server doesn't use OAuth.")
    return found


async def _challenged(probe: Probe) -> Discovery:
    if (found := await _oauth(probe)).anonymous.status != 401:
        raise Skip("The server sends no challenge.")
    return found


async def _resource_metadata(probe: Probe) -> Json:
    if (content := (await _oauth(probe)).resource.content) is None:
        raise Skip("It needs the resource metadata.")
    return content


async def _issuers(probe: Probe) -> dict[str, Json]:
    issuers = (await _oauth(probe)).issuers
    if found := {name: document.content for name, document in issuers.items() if document.content is not None}:
        return found
    raise Skip("It needs the authorization server's metadata.")


def _misses(document: Document) -> list[str]:
    if document.is_unreachable:
        raise Undecided(" ".join(document.misses))
    return document.misses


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
    if (found := await _discovery(probe)).is_protected:
        return
    if probe.http.headers and not probe.has_token:
        raise Skip("The credentials may be in another header than Authorization.")
    if is_loopback(probe.http.url) and not probe.has_token and not found.uses_oauth:
        raise Skip("The server is local, and has no authorization.")
    yield "It lets a client without a token connect and list."


@_check(
    "oauth",
    "SHOULD",
    "A protected server uses OAuth",
    fix="Publish resource metadata and an authorization server, so that hosts can sign users in.",
    heading="protocol-requirements",
    revisions=since("2025-03-26"),
)
async def oauth(probe: Probe) -> Findings:
    if not (found := await _discovery(probe)).uses_oauth:
        if not found.is_protected:
            raise Skip("The server is not protected.")
        for miss in found.resource.misses:
            yield miss


@_check(
    "missing-token",
    "MUST",
    "A request without a token is refused with status 401",
    fix="Answer 401. Only that makes a host start a login.",
    heading="error-handling",
    revisions=since("2025-03-26"),
)
async def missing_token(probe: Probe) -> Findings:
    if not (found := await _oauth(probe)).is_protected:
        raise Skip("The server lists without a token.")
    if found.anonymous.status != 401:
        yield str(found.anonymous)


@_check(
    "bad-token",
    "MUST",
    "An invalid token is refused with status 401",
    fix="Validate each token, and answer 401 for one that is unknown, expired or meant for another server.",
    heading="token-handling",
    revisions=since("2025-03-26"),
)
async def bad_token(probe: Probe) -> Findings:
    if not (found := await _discovery(probe)).is_protected and not found.uses_oauth:
        raise Skip("The server is not protected.")
    reply = await knock(probe, "with a made-up token", f"{UNKNOWN}-token")
    # A scheme of its own may refuse in its own way.
    if reply.status != 401 and (found.uses_oauth or reply.result is not None):
        yield str(reply)


@_check(
    "session-is-no-token",
    "MUST",
    "A session id doesn't stand in for the token",
    fix="Check the token on each request, not only on initialize.",
    heading="token-requirements",
    revisions=since("2025-03-26", HANDSHAKE_REVISIONS),
)
async def session_is_no_token(probe: Probe) -> Findings:
    if not (await _discovery(probe)).is_protected:
        raise Skip("The server is not protected.")
    await probe.connect()
    probe.require("tools")
    headers = {SESSION: require_session(probe)}
    async with probe.another_line(without_credentials(probe)) as line:
        reply = await probe.ask("tools/list", how="with a session id and no token", headers=headers, line=line)
    if reply.result is not None:
        yield str(reply)


@_check(
    "challenge",
    "MUST",
    "Status 401 comes with a challenge",
    fix='Send WWW-Authenticate: Bearer resource_metadata="URL". In 2025-06-18 the URL is required.',
    heading="token-handling",
    revisions=since("2025-03-26"),
)
async def challenge(probe: Probe) -> Findings:
    found = await _challenged(probe)
    if not (header := found.anonymous.headers.get("www-authenticate")):
        yield "It sends no WWW-Authenticate header."
    elif probe.revision == "2025-06-18" and "resource_metadata" not in found.challenge:
        yield f"Its challenge names no resource_metadata: {quote(header)}"


@_check(
    "challenge-scope",
    "SHOULD",
    "The challenge names the scopes that are needed",
    fix='Add scope="..." to the challenge. Without it, hosts ask users for every scope that you list.',
    heading="scope-selection-strategy",
    revisions=since("2025-11-25"),
)
async def challenge_scope(probe: Probe) -> Findings:
    if "scope" not in (found := await _challenged(probe)).challenge:
        if not (await _resource_metadata(probe)).get("scopes_supported"):
            raise Skip("The server lists no scopes.")
        yield f"Its challenge is: {quote(found.anonymous.headers.get('www-authenticate', ''))}"


@_check(
    "resource-metadata",
    "MUST",
    "Protected resource metadata names an authorization server",
    fix="Serve RFC 9728's document, with authorization_servers, at the challenge's URL or the well-known one.",
    heading="authorization-server-location",
    page=_DISCOVERY,
)
async def resource_metadata(probe: Probe) -> Findings:
    resource = (await _oauth(probe)).resource
    for miss in _misses(resource):
        yield miss
    listed = (resource.content or {}).get("authorization_servers")
    if resource.content is not None and not (as_list(listed) and all(map(is_url, as_list(listed)))):
        yield f"Its authorization_servers is {quote(listed)}."


@_check(
    "resource",
    "MUST",
    "The resource metadata is for this server",
    fix="Set resource to the URL that clients connect to. They refuse metadata that names another.",
    heading="canonical-server-uri",
)
async def resource(probe: Probe) -> Findings:
    from mcp.shared.auth_utils import check_resource_allowed

    named = (await _resource_metadata(probe)).get("resource")
    if not is_url(named) or not check_resource_allowed(_normal(probe.http.url), _normal(str(named))):
        yield f"Its resource is {quote([named])[1:-1]}, and the server is at {quote(probe.http.url)}."


def _normal(url: str) -> str:
    import httpx2

    return str(httpx2.URL(url).copy_with(userinfo=b""))


@_check(
    "server-metadata",
    "MUST",
    "Each authorization server publishes its metadata",
    fix="Serve the document of RFC 8414 or of OpenID Connect at the issuer's well-known URL, with its endpoints.",
    heading="overview",
)
async def server_metadata(probe: Probe) -> Findings:
    if not (issuers := {name: found for name, found in (await _oauth(probe)).issuers.items() if name}):
        raise Skip("It needs resource metadata that names an authorization server.")
    for name, document in issuers.items():
        for miss in _misses(document):
            yield miss
        if document.content is not None:
            for endpoint in ["token_endpoint"] + ["authorization_endpoint"] * _has_logins(document.content):
                if not is_url(document.content.get(endpoint)):
                    yield f"The metadata of {quote(name)} has no valid {endpoint}."


def _has_logins(metadata: Json) -> bool:
    return "authorization_code" in as_list(metadata.get("grant_types_supported", ["authorization_code"]))


@_check(
    "issuer",
    "MUST",
    "An authorization server's metadata names the issuer that led to it",
    fix="Make issuer and the entry in authorization_servers identical. Clients refuse metadata that names another.",
    heading="authorization-server-discovery",
)
async def issuer(probe: Probe) -> Findings:
    for name, metadata in (await _issuers(probe)).items():
        # Both spellings lead to the same well-known URL.
        if name and str(metadata.get("issuer")).removesuffix("/") != name.removesuffix("/"):
            yield f"The metadata of {quote(name)} has the issuer {quote([metadata.get('issuer')])[1:-1]}."


@_check(
    "pkce",
    "MUST",
    "The authorization server offers PKCE with S256",
    fix='Put "S256" in code_challenge_methods_supported. Clients refuse to sign in without it.',
    heading="authorization-code-protection",
    page=_SECURITY,
    level_since="2025-11-25",
)
async def pkce(probe: Probe) -> Findings:
    for metadata in (await _issuers(probe)).values():
        if _has_logins(metadata) and "S256" not in as_list(offered := metadata.get("code_challenge_methods_supported")):
            yield f"Its code_challenge_methods_supported is {'missing' if offered is None else quote(offered)}."


@_check(
    "https",
    "MUST",
    "The authorization server's endpoints use HTTPS, or are on loopback",
    fix="Serve each endpoint over HTTPS. Behind a proxy, configure the public URL.",
    heading="communication-security",
    page=_SECURITY,
)
async def https(probe: Probe) -> Findings:
    for metadata in (await _issuers(probe)).values():
        for name, url in metadata.items():
            if name.endswith("_endpoint") and is_url(url) and url.lower().startswith("http:") and not is_loopback(url):
                yield f"Its {quote(name)} is {quote(url)}."


@_check(
    "registration",
    "SHOULD",
    "A client that the authorization server has never seen can sign in",
    fix="Support client ID metadata documents or dynamic registration. Otherwise each host needs a client id by hand.",
    heading="overview",
)
async def registration(probe: Probe) -> Findings:
    for metadata in (await _issuers(probe)).values():
        if not metadata.get("registration_endpoint") and not metadata.get("client_id_metadata_document_supported"):
            yield "Its metadata has neither client_id_metadata_document_supported nor a registration_endpoint."


@_check(
    "issuer-in-redirect",
    "SHOULD",
    "The authorization server names itself in its redirects",
    fix="Add iss to each authorization response, and set authorization_response_iss_parameter_supported.",
    heading="authorization-response-validation",
    revisions=STATELESS_REVISIONS,
)
async def issuer_in_redirect(probe: Probe) -> Findings:
    for metadata in (await _issuers(probe)).values():
        if _has_logins(metadata) and not metadata.get("authorization_response_iss_parameter_supported"):
            yield "Its metadata lacks authorization_response_iss_parameter_supported."
