"""What a client without a token can learn about a server's authorization. No token is sent for any of it."""

import ipaddress
import socket
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..protocol import loopback
from ..protocol.urls import check_url
from ..values import json_text
from ..values.json_values import Json, as_dict, as_list
from . import plain_http
from .probe import Probe
from .reply import Reply

if TYPE_CHECKING:
    from ..transports.streamable_http import StreamableHttpTransport

_MOST_ISSUERS = 5
_ACCEPT_JSON = {"accept": "application/json"}
# This stands for the issuer where no metadata names one, so that only the server's own origin can be tried.
OWN_ORIGIN = ""


@dataclass
class Document:
    """It is a JSON document that was looked for. `misses` says what came from each address that didn't have it."""

    content: Json | None = None
    misses: list[str] = field(default_factory=list)
    is_unreachable: bool = False


@dataclass
class Discovery:
    """`anonymous` is the first refusal that a client without a token got, or else the answer to its opening."""

    anonymous: Reply
    challenge: dict[str, str]
    resource: Document
    issuers: dict[str, Document]

    @property
    def is_protected(self) -> bool:
        return self.anonymous.result is None

    @property
    def uses_oauth(self) -> bool:
        documents = [self.resource, *self.issuers.values()]
        return "resource_metadata" in self.challenge or any(document.content for document in documents)


async def discover(probe: Probe) -> Discovery:
    return await probe.once("discovery", lambda: _discover(probe))


async def _discover(probe: Probe) -> Discovery:
    import httpx2
    from mcp.client.auth import utils
    from mcp.client.oauth import Challenge

    url = probe.http.url
    anonymous = await try_to_enter(probe, "without a token", None)
    challenge = Challenge.from_response(httpx2.Response(401, headers=anonymous.headers), url)
    assert challenge
    if challenge.resource_metadata_url:
        resource_urls = [challenge.resource_metadata_url]
    else:
        resource_urls = utils.build_protected_resource_metadata_discovery_urls(None, url)
    # Headers that don't let a client in are no login, but may be what a gate in front of the site wants.
    gate = without_credentials(probe).headers if anonymous.result is None else {}
    resource = await _first_document(probe, resource_urls, gate)

    listed = as_list(as_dict(resource.content).get("authorization_servers"))
    names = [name for name in listed if is_url(name)][:_MOST_ISSUERS]
    if anonymous.result is None and resource.content is None:
        names = [OWN_ORIGIN]
    issuers = {}
    for name in names:
        issuer_urls = utils.build_oauth_authorization_server_metadata_discovery_urls(name, url)
        issuers[name] = await _first_document(probe, issuer_urls, gate)
    return Discovery(anonymous, challenge.params, resource, issuers)


async def try_to_enter(probe: Probe, how: str, token: str | None) -> Reply:
    """Opens a connection and lists its tools, because some servers ask for a token only at the second step."""
    async with probe.another_dispatcher(without_credentials(probe, token)) as dispatcher:
        reply = await probe.greet(dispatcher, how)
        if reply.result is not None and "tools" in probe.capabilities:
            listing = await probe.ask("tools/list", how=how, dispatcher=dispatcher)
            return listing if listing.status in (401, 403) else reply
        return reply


def without_credentials(probe: Probe, token: str | None = None) -> "StreamableHttpTransport":
    from ..transports.streamable_http import StreamableHttpTransport

    headers = {name: value for name, value in probe.http.headers.items() if name.lower() != "authorization"}
    if token:
        headers["authorization"] = f"Bearer {token}"
    return StreamableHttpTransport(probe.http.url, headers, certificates=probe.http.certificates)


async def _first_document(probe: Probe, urls: list[str], gate: dict[str, str]) -> Document:
    import httpx2

    from ..transports.http import same_origin
    from ..transports.streamable_http import StreamableHttpTransport

    document = Document()
    for url in urls:
        title = f"GET {quote(url)}"
        if not may_fetch(url, probe.http.url):
            document.misses.append(f"{quote(url)} was not fetched: it is not a public https:// URL.")
            continue
        try:
            headers = gate if same_origin(httpx2.URL(url), httpx2.URL(probe.http.url)) else None
            transport = StreamableHttpTransport(url, headers, certificates=probe.http.certificates)
            async with probe.another_dispatcher(transport) as dispatcher:
                reply, body = await plain_http.send(dispatcher, "GET", title, _ACCEPT_JSON, probe.seconds)
            if reply.status != 200:
                document.misses.append(f"{title} gave HTTP {reply.status}.")
                continue
            content = json_text.parse(body.decode())
            if isinstance(content, dict):
                return Document(content)
            document.misses.append(f"{title} gave no JSON object.")
        except ValueError:
            document.misses.append(f"{title} gave no JSON.")
        except Failure as failure:
            document.misses.append(str(failure))
            document.is_unreachable = True
    return document


def is_url(value: object) -> bool:
    try:
        check_url(value if isinstance(value, str) else "")
    except UsageError:
        return False
    return True


def is_on_loopback(url: str) -> bool:
    return loopback.is_loopback(_host_of(url))


def may_fetch(url: str, server_url: str) -> bool:
    """A server names these addresses, and must not steer the checks to the tester's own machine or network."""
    if not is_url(url):
        return False
    host = _host_of(url)
    if host == _host_of(server_url):
        return True
    if is_on_loopback(url):
        return is_on_loopback(server_url)
    return urlsplit(url).scheme == "https" and _may_be_public(host)


def _host_of(url: str) -> str:
    """Returns the host, with an IPv4 address written in full: a resolver also reads short forms such as 127.1."""
    host = urlsplit(url).hostname or ""
    try:
        return socket.inet_ntoa(socket.inet_aton(host))
    except (ValueError, OSError):
        return host


def _may_be_public(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return True  # It is a name.
