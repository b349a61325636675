"""Reads a text without its escapes and colours. Each encoder escapes other characters, so no list of spellings does."""

import bisect
import re
from functools import lru_cache
from urllib.parse import unquote

from .search import Span

_ESCAPE = (
    r"\\++u[dD][89abAB][\da-fA-F]{2}\\++u[\da-fA-F]{4}|\\++u(?!001[bB]\[)[\da-fA-F]{4}"
    r"|%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}"
    r"|\x1b\[[\d;]{,30}m|\\++(?:x1b|u001[bB])\[[\d;]{,30}m"
    r"|\\{2,}+"  # Each level of quoting doubles the backslashes, so any number of them is read as one.
)


def decoded(text: str) -> str:
    if "%" in text or "\x1b" in text or "\\u" in text or "\\x1b" in text or "\\\\" in text:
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
        return unquote(escape)
    if escape.endswith("m"):
        return ""
    if escape.endswith("\\"):
        return "\\"
    units = bytes.fromhex(re.sub(r"[\\u]", "", escape))
    return units.decode("utf-16-be", "replace")
