"""Checks of the documents by which a client finds the authorization server, and learns what it offers."""

from typing import Any
from urllib.parse import urlsplit

from ...masking.secrets import quote
from ...protocol.revisions import STATELESS_REVISIONS
from ...values.json_values import Json, as_list
from ..check import Findings, since
from ..discovery import OWN_ORIGIN, Document, is_on_loopback, is_url
from ..probe import Probe
from ..verdict import Skip, Undecided
from .auth_basis import auth_check, require_oauth, require_resource_metadata

_DISCOVERY = "/authorization-server-discovery"
_SECURITY = "/security-considerations"


async def _require_issuers(probe: Probe) -> dict[str, Json]:
    """Returns the metadata of each authorization server that publishes any, by the name that led to it."""
    found = await require_oauth(probe)
    issuers = {name: document.content for name, document in found.issuers.items() if document.content is not None}
    if not issuers:
        raise Skip("It needs the authorization server's metadata.")
    return issuers


def _misses(document: Document) -> list[str]:
    if document.is_unreachable:
        raise Undecided(" ".join(document.misses))
    return document.misses


@auth_check(
    "resource-metadata",
    "MUST",
    "Protected resource metadata names an authorization server",
    fix="Serve RFC 9728's document, with authorization_servers, at the challenge's URL or the well-known one.",
    heading="authorization-server-location",
    page=_DISCOVERY,
)
async def resource_metadata(probe: Probe) -> Findings:
    found = await require_oauth(probe)
    for miss in _misses(found.resource):
        yield miss
    if found.resource.content is None:
        return
    listed = found.resource.content.get("authorization_servers")
    names = as_list(listed)
    if not names or not all(is_url(name) for name in names):
        yield f"Its authorization_servers is {quote(listed)}."


@auth_check(
    "resource",
    "MUST",
    "The resource metadata is for this server",
    fix="Set resource to the URL that clients connect to. They refuse metadata that names another.",
    heading="canonical-server-uri",
)
async def resource(probe: Probe) -> Findings:
    named = (await require_resource_metadata(probe)).get("resource")
    if not _covers(named, probe.http.url):
        yield f"Its resource is {quote([named])[1:-1]}, and the server is at {quote(probe.http.url)}."


@auth_check(
    "resource-exact",
    "portability",
    "The resource metadata names the server's own URL, not a parent of it",
    fix="Set resource to exactly the URL that clients connect to. Those that follow RFC 9728, 3.3 refuse any other.",
    heading="canonical-server-uri",
)
async def resource_exact(probe: Probe) -> Findings:
    named = (await require_resource_metadata(probe)).get("resource", "")
    if not _covers(named, probe.http.url):
        raise Skip("It needs metadata for this server, and auth.resource found none.")
    if _path_of(named) != _path_of(probe.http.url):
        yield f"Its resource is {quote(named)}, and the server is at {quote(probe.http.url)}."


def _covers(resource: object, server_url: str) -> bool:
    """Tells whether the resource is the server's URL or a parent of it, which the official SDKs accept too."""
    from mcp.shared.auth_utils import check_resource_allowed

    if not is_url(resource) or "#" in str(resource):
        return False
    return check_resource_allowed(_normalized(server_url), _normalized(str(resource)))


def _normalized(url: str) -> str:
    import httpx2

    return str(httpx2.URL(url).copy_with(userinfo=b""))


def _path_of(url: str) -> str:
    return urlsplit(_normalized(url)).path or "/"


@auth_check(
    "server-metadata",
    "MUST",
    "Each authorization server publishes its metadata",
    fix="Serve the document of RFC 8414 or of OpenID Connect at the issuer's well-known URL, with its endpoints.",
    heading="overview",
)
async def server_metadata(probe: Probe) -> Findings:
    found = await require_oauth(probe)
    if not found.issuers or OWN_ORIGIN in found.issuers:
        raise Skip("It needs resource metadata that names an authorization server.")
    for name, document in found.issuers.items():
        for miss in _misses(document):
            yield miss
        if document.content is None:
            continue
        needed = ["token_endpoint"]
        if _has_logins(document.content):
            needed.append("authorization_endpoint")
        for endpoint in needed:
            if not is_url(document.content.get(endpoint)):
                yield f"The metadata of {quote(name)} has no valid {endpoint}."


def _has_logins(metadata: Json) -> bool:
    return "authorization_code" in as_list(metadata.get("grant_types_supported", ["authorization_code"]))


@auth_check(
    "issuer",
    "MUST",
    "An authorization server's metadata names the issuer that led to it",
    fix="Make issuer and the entry in authorization_servers identical. Clients refuse metadata that names another.",
    heading="authorization-server-discovery",
)
async def issuer(probe: Probe) -> Findings:
    for name, metadata in (await _require_issuers(probe)).items():
        named = metadata.get("issuer")
        if name == OWN_ORIGIN or named == name:
            continue
        finding = f"The metadata of {quote(name)} has the issuer {quote([named])[1:-1]}."
        if str(named).rstrip("/") == name.rstrip("/"):
            finding += " They differ by a trailing slash, and clients compare them as text."
        yield finding


@auth_check(
    "pkce",
    "MUST",
    "The authorization server offers PKCE with S256",
    fix='Put "S256" in code_challenge_methods_supported. Clients refuse to sign in without it.',
    heading="authorization-code-protection",
    page=_SECURITY,
    level_since="2025-11-25",
)
async def pkce(probe: Probe) -> Findings:
    for metadata in (await _require_issuers(probe)).values():
        offered = metadata.get("code_challenge_methods_supported")
        if _has_logins(metadata) and "S256" not in as_list(offered):
            yield f"Its code_challenge_methods_supported is {'missing' if offered is None else quote(offered)}."


@auth_check(
    "https",
    "MUST",
    "The authorization server's endpoints use HTTPS, or are on loopback",
    fix="Serve each endpoint over HTTPS. Behind a proxy, configure the public URL.",
    heading="communication-security",
    page=_SECURITY,
    heading_in_2025_03_26="security-considerations",
    revisions=since("2025-03-26"),
)
async def https(probe: Probe) -> Findings:
    found = await require_oauth(probe)
    for name in found.issuers:
        if _is_unencrypted(name):
            yield f"Its authorization server is {quote(name)}."
    for metadata in (await _require_issuers(probe)).values():
        for field, url in metadata.items():
            if field.endswith("_endpoint") and _is_unencrypted(url):
                yield f"Its {quote(field)} is {quote(url)}."


def _is_unencrypted(url: Any) -> bool:
    return is_url(url) and urlsplit(url).scheme == "http" and not is_on_loopback(url)


@auth_check(
    "registration",
    "SHOULD",
    "A client that the authorization server has never seen can sign in",
    fix="Support client ID metadata documents or dynamic registration. Otherwise each host needs a client id by hand.",
    heading="overview",
)
async def registration(probe: Probe) -> Findings:
    for metadata in (await _require_issuers(probe)).values():
        if not metadata.get("registration_endpoint") and not metadata.get("client_id_metadata_document_supported"):
            yield "Its metadata has neither client_id_metadata_document_supported nor a registration_endpoint."


@auth_check(
    "issuer-in-redirect",
    "SHOULD",
    "The authorization server names itself in its redirects",
    fix="Add iss to each authorization response, and set authorization_response_iss_parameter_supported.",
    heading="authorization-response-validation",
    revisions=STATELESS_REVISIONS,
)
async def issuer_in_redirect(probe: Probe) -> Findings:
    for metadata in (await _require_issuers(probe)).values():
        if _has_logins(metadata) and not metadata.get("authorization_response_iss_parameter_supported"):
            yield "Its metadata lacks authorization_response_iss_parameter_supported."
