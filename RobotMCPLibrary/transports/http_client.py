"""Makes HTTP clients that reach loopback directly, whatever proxy the environment names."""

from typing import Any

import httpx2

from ..protocol import loopback
from ..runtime import own_client
from . import tls
from .certificates import NONE, Certificates


def new_client(certificates: Certificates = NONE, **options: Any) -> httpx2.AsyncClient:
    """It has no timeout unless you give one: requests have deadlines of their own."""
    defaults: dict[str, Any] = {
        "timeout": None,
        "verify": tls.context_for(certificates),
        "limits": httpx2.Limits(max_connections=None, keepalive_expiry=2),  # Servers usually allow 5 s.
        "mounts": {f"all://{host}": None for host in loopback.PATTERNS},
    }
    client = httpx2.AsyncClient(**defaults | options)
    client.event_hooks["request"].append(_mark_as_ours)
    return client


async def _mark_as_ours(request: httpx2.Request) -> None:
    # Fakes listen only on loopback, and no other server has a use for the mark.
    if request.url.port and loopback.is_loopback(request.url.host):
        request.headers[own_client.HEADER] = own_client.mark(request.url.port)
