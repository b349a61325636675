"""HTTP clients that reach loopback directly, whatever proxy the environment names."""

import ssl
from functools import cache
from typing import Any

import httpx2

_LOOPBACK = ("localhost", "*.localhost", "127.0.0.1", "[::1]")


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def new_client(**options: Any) -> httpx2.AsyncClient:
    """It has no timeout unless you give one: requests have deadlines of their own."""
    defaults: dict[str, Any] = {
        "timeout": None,
        "verify": _tls(),
        "limits": httpx2.Limits(max_connections=None, keepalive_expiry=2),  # under the servers' usual 5 s
        "mounts": {f"all://{host}": None for host in _LOOPBACK},
    }
    return httpx2.AsyncClient(**defaults | options)
