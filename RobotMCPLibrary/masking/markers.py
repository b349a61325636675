"""Tells quickly whether a text holds a marker, such as `Bearer `. Each message is asked for dozens of them."""

from collections.abc import Container
from functools import cache
from typing import Any, AnyStr

_LONG = 20_000


def of(text: AnyStr) -> Container[object]:
    """Returns something for which `marker in ...` gives the same answer as for `text`."""
    return text if len(text) < _LONG else _LongText(text)


class _LongText:
    """Python finds one character many times faster than a word, and a missing character rules out all its markers."""

    def __init__(self, text: Any) -> None:
        self._text = text
        self._has_character = cache(text.__contains__)

    def __contains__(self, marker: Any) -> bool:
        return all(map(self._has_character, marker)) and marker in self._text
