"""Keys that no name gives away, such as the one in https://host/s/KEY/mcp. They are told by looking random."""

import re
from collections.abc import Iterator

from . import secrets

_CURSOR = r"(?i)(?<=[?&])(?:\w*cursor|(?:page|next|continuation)_?token)=[^&# ]*"
_WORD = r"[a-z]{,20}\d{,4}|[A-Z]{,10}|[A-Z]?[a-z]{,12}(?:[A-Z][a-z]{2,12}){1,4}"


def learn(*texts: str) -> None:
    for text in texts:
        for key in found_in(text):
            secrets.add(key)


def found_in(text: str) -> Iterator[str]:
    """The random-looking parts of a URL after its host, or all of `text` if that looks random."""
    paths = " ".join(re.split(r"(?i)https?://[^/?#\s]*", text)[1:])
    paths = re.sub(_CURSOR, "", paths)
    parts_of_urls = re.findall(r"[^/?&=# ]{12,}", paths)
    whole_text = re.findall(r"^(?=.*\d)\w[\w-]{19,}$", text, re.ASCII)
    for part in parts_of_urls + whole_text:
        words = re.split(r"%20|[-_.,:@+]", part)
        if not all(re.fullmatch(_WORD, word) for word in words):
            yield part
