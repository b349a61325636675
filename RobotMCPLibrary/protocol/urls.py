"""Tells whether a server can have a given URL."""

from urllib.parse import urlsplit

from ..errors import UsageError
from ..masking import secrets


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise UsageError(f"'{secrets.quote(url)}' is not a valid http:// or https:// URL.")
