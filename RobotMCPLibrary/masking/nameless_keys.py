"""Keys that no name gives away, such as the one in https://host/s/KEY/mcp. They are told by looking random.

That is a guess, since the id of a workspace looks the same. So what is found here is only ever suspected.
"""

import re
from collections.abc import Iterator

_CURSOR = r"(?i)(?<=[?&])(?:\w*cursor|(?:page|next|continuation)_?token)=[^&# ]*"
_WORD = r"[a-z]{,20}\d{,4}|[A-Z]{,10}|[A-Z]?[a-z]{,12}(?:[A-Z][a-z]{2,12}){1,4}"
# These are short names such as neo4j, k8s, EC2 and Auth0. Four hexadecimal digits are a part of a UUID instead.
_SHORT_NAME = r"(?![\da-f]{4}$|[\dA-F]{4}$)(?:[a-z]{1,4}\d{1,2}[a-z]|[A-Z]{1,4}\d{1,3}|[A-Z][a-z]{2,12}\d{1,4})"
_SYLLABLES = r"(?i)(?=.{3})(?:[^aeiouy]{,4}[aeiouy]{1,3})++[^aeiouy]{,4}"
_MOST_NUMBERS = 2
_MOST_ABBREVIATIONS = 2
_SHORTEST_NAME = 7
_LONGEST_NAME = 60
_ENDPOINT = r"https?://[^\s\"'<>]{1,500}/(?:mcp|sse)\b"
_WEBHOOK = r"(?:hooks\.(?:slack|zapier)\.com|webhook\.office\.com|/api/webhooks)(/[\w/@-]++)"


def found_in(text: str) -> Iterator[str]:
    """The random-looking parts of a URL after its host, or all of `text` if that looks random."""
    yield from in_urls(text)
    if re.fullmatch(r"(?=.*\d)\w[\w-]{19,}", text, re.ASCII) and _looks_random(text):
        yield text


def in_urls(text: str) -> Iterator[str]:
    for path in re.findall(r"""(?i)https?://[^/?#\s"'<>]*+([^\s"'<>]*)""", text):
        yield from _in_path(path)


def in_endpoints(text: str) -> Iterator[str]:
    """The same for only those URLs that end as an MCP server's do. Most others hold the id of a page."""
    if "://" in text:
        for url in re.findall(_ENDPOINT, text):
            yield from in_urls(url)


def in_webhooks(text: str) -> Iterator[str]:
    for path in re.findall(_WEBHOOK, text):
        yield from _in_path(path)


def _in_path(path: str) -> Iterator[str]:
    parts = re.findall(r"[^/?&=#]{12,}", re.sub(_CURSOR, "", path))
    return (part for part in parts if "{" not in part and _looks_random(part))


def _looks_random(part: str) -> bool:
    return not all(map(_is_name, re.split(r"%20|[-_.,:@+]", part)))


def _is_name(word: str) -> bool:
    """Whether `word` is made of words, with few numbers and abbreviations, as `Office365Mail` and `S3Tools` are."""
    if re.fullmatch(_WORD, word) or re.fullmatch(_SHORT_NAME, word):
        return True
    is_hexadecimal = re.fullmatch(r"(?i)[\da-f]+", word)
    if is_hexadecimal or not word.isalnum() or not _SHORTEST_NAME <= len(word) <= _LONGEST_NAME:
        return False
    if len(re.findall(r"\d{1,4}", word)) > _MOST_NUMBERS:
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", word)
    abbreviations = [piece for piece in pieces if piece.isupper() or not re.fullmatch(_SYLLABLES, piece)]
    is_mostly_words = 3 * len("".join(abbreviations)) <= len("".join(pieces))
    return bool(pieces) and is_mostly_words and len(abbreviations) <= _MOST_ABBREVIATIONS
