"""What a client without a token can learn about a server's authorization. No credential is sent for any of it."""

import ipaddress
import socket
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..values import json_text
from ..values.json_values import Json, as_list
from .lenient_dispatcher import Reply
from .probe import Probe
from .rules.http import send

if TYPE_CHECKING:
    from ..transports.streamable_http import StreamableHttpTransport

_MOST_ISSUERS = 5


@dataclass
class Document:
    """`misses` says what came from each address that didn't have it."""

    content: Json | None = None
    misses: list[str] = field(default_factory=list)
    is_unreachable: bool = False


@dataclass
class Discovery:
    anonymous: Reply  # the first refusal, or else the last answer
    challenge: dict[str, str]
    resource: Document
    issuers: dict[str, Document]  # under "" if only the server's own origin can be tried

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
    anonymous = await knock(probe, "without a token", None)
    challenge = Challenge.from_response(httpx2.Response(401, headers=anonymous.headers), url)
    assert challenge
    named = challenge.resource_metadata_url
    resource = await _first(
        probe, [named] if named else utils.build_protected_resource_metadata_discovery_urls(None, url)
    )
    listed = as_list((resource.content or {}).get("authorization_servers"))
    names = [name for name in listed if is_url(name)][:_MOST_ISSUERS]
    issuers = {
        name: await _first(probe, utils.build_oauth_authorization_server_metadata_discovery_urls(name, url))
        for name in names or ([""] if anonymous.result is None and resource.content is None else [])
    }
    return Discovery(anonymous, challenge.params, resource, issuers)


async def knock(probe: Probe, how: str, token: str | None) -> Reply:
    """Open a connection and list its tools. Some servers ask for a token only at the second step."""
    async with probe.another_line(without_credentials(probe, token)) as line:
        reply = await probe.greet(line, how)
        if reply.result is not None and "tools" in probe.capabilities:
            listing = await probe.ask("tools/list", how=how, line=line)
            return listing if listing.status in (401, 403) else reply
        return reply


def without_credentials(probe: Probe, token: str | None = None) -> "StreamableHttpTransport":
    from ..transports.streamable_http import StreamableHttpTransport

    headers = {name: value for name, value in probe.http.headers.items() if name.lower() != "authorization"}
    return StreamableHttpTransport(probe.http.url, headers | ({"authorization": f"Bearer {token}"} if token else {}))


async def _first(probe: Probe, urls: list[str]) -> Document:
    from ..transports.streamable_http import StreamableHttpTransport

    document = Document()
    for url in urls:
        title = f"GET {quote(url)}"
        if not may_fetch(url, probe.http.url):
            document.misses.append(f"{quote(url)} was not fetched: it is not a public https:// URL.")
            continue
        try:
            async with probe.another_line(StreamableHttpTransport(url)) as line:
                reply, body = await send(probe, line, "GET", title, {"accept": "application/json"})
            if reply.status != 200:
                document.misses.append(f"{title} gave HTTP {reply.status}.")
            elif isinstance(content := json_text.parse(body.decode()), dict):
                return Document(content)
            else:
                document.misses.append(f"{title} gave no JSON object.")
        except ValueError:
            document.misses.append(f"{title} gave no JSON.")
        except Failure as failure:
            document.misses.append(str(failure))
            document.is_unreachable = True
    return document


def is_url(value: object) -> bool:
    from ..protocol.urls import check_url

    try:
        check_url(value if isinstance(value, str) else "")
    except UsageError:
        return False
    return True


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return f".{host}".endswith(".localhost") or bool((address := _address(host)) and address.is_loopback)


def may_fetch(url: str, server_url: str) -> bool:
    """A server names these addresses, and must not steer the checks to the tester's own machine or network."""
    if not is_url(url):
        return False
    parts, server = urlsplit(url), urlsplit(server_url)
    if parts.hostname == server.hostname or is_loopback(url):
        return parts.hostname == server.hostname or is_loopback(server_url)
    address = _address(parts.hostname or "")
    return parts.scheme == "https" and (address is None or address.is_global)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        # inet_aton also reads the short forms that a resolver would, such as 127.1.
        return ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (ValueError, OSError):
        return None
