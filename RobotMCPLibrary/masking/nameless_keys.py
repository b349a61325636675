"""Keys that no name gives away, such as the one in https://host/s/KEY/mcp. They are told by looking random."""

import re
from collections.abc import Iterator

from . import secrets

_WORD = r"[a-z]{,20}\d{,4}|[A-Z]{,10}|[A-Z]?[a-z]{,12}(?:[A-Z][a-z]{2,12}){1,4}"


def learn(*texts: str) -> None:
    for text in texts:
        for key in found_in(text):
            secrets.add(key)


def found_in(text: str) -> Iterator[str]:
    """Parts of a URL after its host, or all of `text`."""
    paths = " ".join(re.split(r"(?i)https?://[^/?#\s]*", text)[1:])
    for part in re.findall(r"[^/?&=# ]{12,}", paths) + re.findall(r"^(?=.*\d)\w[\w-]{19,}$", text, re.ASCII):
        if not all(re.fullmatch(_WORD, word) for word in re.split(r"%20|[-_.,:@+]", part)):
            yield part
