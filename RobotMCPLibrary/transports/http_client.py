"""Makes HTTP clients that reach loopback directly, whatever proxy the environment names."""

import ssl
from functools import cache
from typing import Any

import httpx2

from ..protocol import loopback
from ..runtime import own_client

_DIRECT = ["*.localhost", *(f"[{host}]" if ":" in host else host for host in loopback.HOSTS)]


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def new_client(**options: Any) -> httpx2.AsyncClient:
    """It has no timeout unless you give one: requests have deadlines of their own."""
    defaults: dict[str, Any] = {
        "timeout": None,
        "verify": _tls(),
        "limits": httpx2.Limits(max_connections=None, keepalive_expiry=2),  # Servers usually allow 5 s.
        "mounts": {f"all://{host}": None for host in _DIRECT},
    }
    client = httpx2.AsyncClient(**defaults | options)
    client.event_hooks["request"].append(_mark_as_ours)
    return client


async def _mark_as_ours(request: httpx2.Request) -> None:
    # Fakes listen only on loopback, and no other server has a use for the mark.
    if request.url.port and loopback.is_loopback(request.url.host):
        request.headers[own_client.HEADER] = own_client.mark(request.url.port)
