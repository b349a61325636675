"""Which hosts are this machine."""

import ipaddress

# These are the usual spellings, for the places that need a list. `is_loopback` knows them all.
HOSTS = ("localhost", "127.0.0.1", "::1")
# These are the same, as a list of hosts that need no proxy has them.
PATTERNS = ("*.localhost", "localhost", "127.0.0.1", "[::1]")


def is_loopback(host: str | None) -> bool:
    """`host` is as `urlsplit` gives it: in lower case, and with no port or brackets."""
    if host is None:
        return False
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
