"""Finds secrets in JSON that is to be stored. An ordinary word is a secret only beside its name, so names count."""

from collections.abc import Iterator
from typing import Any

from . import secrets
from .search import Span


def shows_secret(value: Any) -> bool:
    """One search of the whole is many times quicker than one for each part."""
    return bool(secrets.count() and secrets.find("\n".join(_leaves(value, ""))))


def spans(text: str, name: str, shortest: int = 1) -> list[Span]:
    """Where a text that stands under this name shows a secret."""
    label = _label(name)
    found = secrets.find(label + text, shortest)
    return [(max(start - len(label), 0), end - len(label)) for start, end in found if end > len(label)]


def _leaves(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield key
            yield from _leaves(member, key)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(member, name)
    elif value is not None and not isinstance(value, bool):
        yield f"{_label(name)}{value}"


def _label(name: str) -> str:
    return f'"{name}": '
