"""Reads what YAML puts below a secret-looking name, line by line, since a text is rarely YAML as a whole."""

import re
from collections.abc import Iterator

from . import markers
from .secret_names import is_secret_name

_LONGEST_BLOCK = 20_000

# An anchor or a tag may stand before a value.
_MARKS = r"(?:[&!]\S*+ *+)*+"
# This starts with the line break before its line, since `re` would try `^` at every character.
_NAME_ALONE = rf"\n( *+)(?:- )?([\w.-]++): *+{_MARKS}\r?(?=\n)"
_NAME_AND_MARKED_VALUE = r"(?m)^ *+(?:- )?([\w.-]++): ++(?:[&!]\S*+ ++)++(\S++) *+\r?$"
_ENTRY = rf" *+(?:- ++)?(?:([\w.-]++): ++)?{_MARKS}(\S++) *+"


def entries(text: str) -> Iterator[tuple[str, str | dict[str, str]]]:
    """Yields each secret-looking name with each value, or each key and value, that stands under it."""
    present = markers.of(text)
    if ": &" in present or ": !" in present:
        for name, value in re.findall(_NAME_AND_MARKED_VALUE, text):
            if is_secret_name(name):
                yield name, value.strip("\"'")
    if ":\n" not in present and ":\r\n" not in present:
        return
    text = f"\n{text}"
    for heading in re.finditer(_NAME_ALONE, text):
        indent, name = heading.groups()
        if is_secret_name(name):
            for key, value in _block(text, heading.end() + 1, indent):
                yield name, {key: value} if key else value


def _block(text: str, start: int, indent: str) -> Iterator[tuple[str | None, str]]:
    below = re.compile(rf"(?:{indent}(?: |- )[^\n]*+\n?)*+").match(text, start, start + _LONGEST_BLOCK)
    for line in below[0].splitlines() if below else ():
        entry = re.fullmatch(_ENTRY, line)
        if entry and not entry[2].endswith(":"):
            yield entry[1], entry[2].strip("\"'")
