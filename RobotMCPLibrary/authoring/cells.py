"""Writes text into the cells and rows of a Robot file, so that it stays text."""

import re
import textwrap
from collections.abc import Iterable

from ..masking.secrets import quote

# This is Robocop's default limit.
WIDTH = 120
_LONGEST_DOCUMENTATION = 4000
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def cell(text: str) -> str:
    """A cell that Robot reads back as exactly `text`."""
    escaped = re.sub(r"\\|=|[$@&%*](?=\{)|^#|^(?=\.\.\.$)", r"\\\g<0>", text)
    # Robot's parser replaces this variable even after a backslash.
    escaped = escaped.replace("${CURDIR}", "$\\{CURDIR}")
    return re.sub(r"^ | (?= |$)|[^ -~]", _code_point, escaped) or "${EMPTY}"


def _code_point(match: re.Match[str]) -> str:
    character = match[0]
    number = ord(character)
    if character.isprintable() and not character.isspace():
        return character
    if number < 0x100:
        return _SHORT_ESCAPES.get(character, f"\\x{number:02x}")
    if number < 0x10000:
        return f"\\u{number:04x}"
    return f"\\U{number:08x}"


def wrapped(text: str, width: int, bullet: str = "") -> list[str]:
    """Returns the cells for some lines of documentation."""
    text = " ".join(quote(text, _LONGEST_DOCUMENTATION).split())
    # Robot makes links and images of [a|b] and of URLs, and the log would fetch those images.
    text = re.sub(r"\S{,200}://\S*", r"<\g<0>>", text.replace("|", "¦"))
    lines = textwrap.wrap(text, width, initial_indent=bullet, break_on_hyphens=False) or ["."]
    # At the start of a line, `Tags:` would tag the keyword and `*DEPRECATED*` would make it warn.
    return [
        cell(re.sub(r"(?i)^(?=[\W_]*(tags[\W_]*:|deprecated))", "Note: ", line)).replace("\\=", "=") for line in lines
    ]


def bullet(text: str, width: int) -> list[str]:
    """Returns the cells for an item of a list. Escapes make a line longer, so such a line is wrapped sooner."""
    for narrower in (width, width * 3 // 4, width // 2, width // 10):
        lines = wrapped(text, narrower, "- ")
        if max(map(len, lines)) <= width:
            break
    return lines


def row(cells: Iterable[str], indent: str = "    ") -> list[str]:
    """Puts the cells on one line if they fit, or else each on a line of its own."""
    first, *rest = cells
    if first.endswith("}=") and rest:
        first += f"    {rest.pop(0)}"
    one_line = indent + "    ".join([first, *rest])
    if len(one_line) <= WIDTH:
        return [one_line]
    lines = [indent + first, *(f"{indent}...    {text}" for text in rest)]
    # Robocop excuses a line with a URL, and reports an exemption that isn't needed. One holds for the whole row.
    too_long = [index for index, line in enumerate(lines) if len(line) > WIDTH and "://" not in line[: WIDTH + 2]]
    for index in too_long[:1]:
        # It would measure this line only up to what looks like a comment.
        lines[index] = re.sub(r"(\\\\)|\\?#(?= |$)", lambda found: found[1] or "\\x23", lines[index])
        lines[index] += "    # robocop: off=line-too-long"
    return lines
