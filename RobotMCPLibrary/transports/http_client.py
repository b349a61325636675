"""Makes HTTP clients that reach loopback directly, whatever proxy the environment names."""

import ssl
from functools import cache
from typing import Any

import httpx2

from ..protocol import loopback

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
    return httpx2.AsyncClient(**defaults | options)
