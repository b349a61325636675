"""The secrets that this process knows, and masking them."""

import re
from typing import Any

MASK = "<secret>"

_SECRET_NAME = re.compile(r"token|secret|password|authorization|api.?key", re.IGNORECASE)
_known: set[str] = set()


def add(value: str) -> None:
    """Mask `value` wherever it turns up, earlier or later."""
    if value:
        _known.add(value)


def learn(data: Any) -> None:
    """Note the secrets in JSON-like data (arguments, results, `env`, headers), going by the names above them."""
    if isinstance(data, dict):
        for name, value in data.items():
            if isinstance(value, str) and len(value) >= 8 and _SECRET_NAME.search(name):
                add(value)
            learn(value)
    elif isinstance(data, list):
        for item in data:
            learn(item)


def learn_command(words: list[str]) -> None:
    """Note the credentials in a command line or a URL."""
    learn(dict(word.split("=", 1) for word in words if "=" in word))


def mask(text: str) -> str:
    for value in _known:
        text = text.replace(value, MASK)
    return text


def quote(value: Any, limit: int = 500) -> str:
    """A server's or user's text or JSON, fit for a failure message: masked, then cut, control characters visible."""
    import json

    text = mask(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=repr))
    return text if len(text) <= limit else f"{text[:limit]}... ({len(text):,} characters)"
