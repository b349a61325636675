"""Compares names whatever their style, so that api_key, api-key and apiKey are the same."""

import re
from functools import lru_cache

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)[-_./ ]")


@lru_cache(maxsize=1024)
def without_style(name: str) -> str:
    """A leading underscore stays, as `_id` and `id` are often two fields."""
    return name[:1].lower() + name[1:].lower().replace("_", "").replace("-", "")


def in_snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()
