"""Reads a text without its escapes and colours. Each encoder escapes other characters, so no list of spellings does."""

import bisect
import html
import re
import sys
from functools import lru_cache
from urllib.parse import unquote

from .search import Span

# This is a terminal's colour code, as it is or escaped.
COLOUR = r"(?:\x1b|(?<!\\)\\++(?:x1b|u001[bB]))\[[\d;]{,30}m"

_ESCAPE = (
    r"\\++u[dD][89abAB][\da-fA-F]{2}\\++u[\da-fA-F]{4}|\\++u(?!001[bB]\[)[\da-fA-F]{4}"
    r"|%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}"
    f"|{COLOUR}"
    r"|\\++x[\da-fA-F]{2}|\\++U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|%[89a-fA-F][\da-fA-F]"
    r"|&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,9});"
    r"|\\{2,}+"  # Each level of quoting doubles the backslashes, so any number of them is read as one.
)


_MARKS = ("%", "&", "\x1b", "\\u", "\\U", "\\x", "\\\\")


def decoded(text: str) -> str:
    if any(mark in text for mark in _MARKS):
        return re.sub(_ESCAPE, lambda found: _meaning(found[0]), text)
    return text


def in_original(text: str, spans: list[Span]) -> list[Span]:
    """Where these parts of `decoded(text)` are in `text`."""
    if not spans:
        return []
    # From each of these positions in the decoded text on, the original is so many characters ahead.
    positions = [0]
    shifts = [0]
    for found in re.finditer(_ESCAPE, text):
        shift = shifts[-1] + len(found[0]) - len(_meaning(found[0]))
        positions.append(found.end() - shift)
        shifts.append(shift)

    def original(position: int) -> int:
        return position + shifts[bisect.bisect_right(positions, position) - 1]

    return [(original(start), original(end)) for start, end in spans]


@lru_cache(maxsize=4096)
def _meaning(escape: str) -> str:
    if escape.startswith("%"):
        # A single byte is no UTF-8 unless it is ASCII, so an older encoder wrote it.
        return unquote(escape, "latin-1" if len(escape) == len("%FC") else "utf-8")
    if escape.startswith("&#"):
        # Python's own function drops control characters, which a secret may have.
        number = int(escape[3:-1], 16) if escape[2] in "xX" else int(escape[2:-1])
        return chr(min(number, sys.maxunicode))
    if escape.startswith("&"):
        return html.unescape(escape)
    if escape.endswith("m"):
        return ""
    code = escape.lstrip("\\")
    if not code:
        return "\\"
    if code.startswith(("x", "U")):
        return chr(int(code[1:], 16))
    units = bytes.fromhex(re.sub(r"[\\u]", "", code))
    return units.decode("utf-16-be", "replace")
