"""Opens a TCP connection by the way that our HTTP clients would take: directly, or through the environment's proxy."""

import asyncio
import base64
import contextlib
from typing import NamedTuple

import httpx2
from httpx2._utils import URLPattern, get_environment_proxies  # No public function says which proxy a URL gets.

from ..masking.secrets import quote
from ..protocol import loopback
from . import tls
from .certificates import NONE

END_OF_HEAD = b"\r\n\r\n"


class Stream(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class ProxyRefusal(OSError):
    """The proxy that the environment names gave no way through."""


def proxy_for(url: httpx2.URL) -> httpx2.Proxy | None:
    if loopback.is_loopback(url.host):
        return None
    rules = {URLPattern(pattern): proxy for pattern, proxy in get_environment_proxies().items()}
    chosen = next((rules[pattern] for pattern in sorted(rules) if pattern.matches(url)), None)
    if not chosen:
        return None
    with contextlib.suppress(ValueError, httpx2.InvalidURL):
        proxy = httpx2.Proxy(chosen)
        # An @ that is left over means that a part of the password was read as the address.
        if "@" not in str(proxy.url):
            return proxy
    raise ProxyRefusal(
        "the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY has no valid URL. In a password, write # as %23 and / as %2F"
    )


def route_to(url: str) -> str:
    """Returns a sentence for a failure, if the way to the URL leads through a proxy."""
    with contextlib.suppress(ProxyRefusal, httpx2.InvalidURL):
        proxy = proxy_for(httpx2.URL(url))
        if proxy:
            return f"The way there leads through the proxy {proxy.url}, which the environment names."
    return ""


def has_proxy_for_plain_http() -> bool:
    rules = get_environment_proxies()
    return bool(rules.get("http://") or rules.get("all://"))


def credentials_for(proxy: httpx2.Proxy) -> list[bytes]:
    """Returns the header line that signs in at the proxy, if its URL has a user."""
    if not proxy.raw_auth:
        return []
    return [b"Proxy-Authorization: Basic " + base64.b64encode(b":".join(proxy.raw_auth))]


async def open_direct(url: httpx2.URL) -> Stream:
    # Browsers take every name under localhost for this machine, which not every resolver does.
    host = "localhost" if url.host.endswith(".localhost") else url.raw_host.decode()
    return Stream(*await asyncio.open_connection(host, _port_of(url), happy_eyeballs_delay=0.25))


async def open_proxy(proxy: httpx2.Proxy) -> Stream:
    if proxy.url.scheme not in ("http", "https"):
        raise ProxyRefusal(f"the browser can use only an HTTP proxy, and the environment names {proxy.url}")
    context = tls.context_for(NONE) if proxy.url.scheme == "https" else None
    try:
        return Stream(*await asyncio.open_connection(proxy.url.host, _port_of(proxy.url), ssl=context))
    except OSError as error:
        raise ProxyRefusal(f"the proxy {proxy.url} can't be reached: {error}") from None


async def open_tunnel(url: httpx2.URL) -> Stream:
    """Returns a stream of bytes to the URL's host and port."""
    proxy = proxy_for(url)
    if not proxy:
        return await open_direct(url)
    host = b"[%s]" % url.raw_host if ":" in url.host else url.raw_host
    address = b"%s:%d" % (host, _port_of(url))
    stream = await open_proxy(proxy)
    with contextlib.ExitStack() as undo:
        undo.callback(stream.writer.close)
        lines = [b"CONNECT %s HTTP/1.1" % address, b"Host: " + address, *credentials_for(proxy)]
        stream.writer.write(b"\r\n".join(lines) + END_OF_HEAD)
        try:
            head = await stream.reader.readuntil(END_OF_HEAD)
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            raise ProxyRefusal(f"the proxy {proxy.url} gave no answer in HTTP") from None
        status = head.splitlines()[0].partition(b" ")[2].decode(errors="replace")
        if not status.startswith("2"):
            raise ProxyRefusal(f"the proxy {proxy.url} answered HTTP {quote(status)}")
        undo.pop_all()
    return stream


def _port_of(url: httpx2.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)
