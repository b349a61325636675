"""Makes HTTP clients that reach loopback directly, and any other host through the proxy that the environment names."""

import importlib.util
from typing import Any

import httpx2

from ..protocol import loopback
from ..runtime import own_client
from . import tls, tunnels
from .certificates import NONE, Certificates

_LIMITS = httpx2.Limits(max_connections=None, keepalive_expiry=2)  # Servers usually allow 5 s.


def new_client(certificates: Certificates = NONE, *, marked: bool = True, **options: Any) -> httpx2.AsyncClient:
    """It has no timeout unless you give one: requests have deadlines of their own."""
    defaults: dict[str, Any] = {"timeout": None, "transport": _Routes(certificates)}
    client = httpx2.AsyncClient(**defaults | options)
    if marked:
        client.event_hooks["request"].append(_mark_as_ours)
    return client


class _Routes(httpx2.AsyncBaseTransport):
    """Sets a proxy up only when a request needs it. By itself, httpx2 fails on a bad one that nothing would use."""

    def __init__(self, certificates: Certificates) -> None:
        self._context = tls.context_for(certificates)
        self._by_proxy: dict[str, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            proxy = tunnels.proxy_for(request.url)
        except tunnels.ProxyRefusal as refusal:
            raise httpx2.ProxyError(str(refusal)) from None
        return await self._through(proxy).handle_async_request(request)

    def _through(self, proxy: httpx2.Proxy | None) -> httpx2.AsyncHTTPTransport:
        key = str(proxy.url) if proxy else ""
        if key.startswith("socks") and not importlib.util.find_spec("socksio"):
            raise httpx2.ProxyError("a SOCKS proxy needs the package socksio. Install it, or name the host in NO_PROXY")
        if key not in self._by_proxy:
            self._by_proxy[key] = httpx2.AsyncHTTPTransport(verify=self._context, limits=_LIMITS, proxy=proxy)
        return self._by_proxy[key]

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()


async def _mark_as_ours(request: httpx2.Request) -> None:
    # Fakes listen only on loopback, and no other server has a use for the mark.
    if request.url.port and loopback.is_loopback(request.url.host):
        request.headers[own_client.HEADER] = own_client.mark(request.url.port)
