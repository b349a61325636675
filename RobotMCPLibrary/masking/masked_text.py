"""Compares a text that was stored with its secrets masked with one that is whole."""

from .secrets import MASK


def fits(masked: str, text: str) -> bool:
    """Whether masking some parts of `text` could give `masked`."""
    if MASK not in masked:
        return False
    first, *middle, last = masked.split(MASK)
    position = len(first)
    for part in middle:
        position = text.find(part, position + 1)
        if position < 0:
            return False
        position += len(part)
    return text.startswith(first) and text.endswith(last) and position < len(text) - len(last)
