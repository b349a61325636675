"""Recognises the credentials in a column of a table that has a secret-looking name."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from .credential import Credential, under_name
from .secret_names import is_secret_name

_NAME = r"""[ "'*`]*+[\w -]{0,40}+[ "'*`]*+"""
# These start with the line break before their line, since `re` would try `^` at every character.
_HEADER = rf"\n({_NAME}([,;|\t])(?:{_NAME}\2)*+{_NAME}\r?)(?=\n)"
_ALIGNED = r"\n\w[\w-]*+(?: {2,}+\w[\w-]*+)++\r?\n(?:[^\n]++\n?)++"
_DRESSING = " \r\"'*`"


def in_text(text: str) -> Iterator[Credential]:
    """Reads CSV, TSV, Markdown and the tables that commands print."""
    text = f"\n{text}"
    yield from _in_delimited(text)
    for table in re.findall(_ALIGNED, text):
        yield from _in_delimited(re.sub(r" {2,}", "\t", table))


def _in_delimited(text: str) -> Iterator[Credential]:
    """A row ends the table if it has another number of cells."""
    position = 0
    headers = re.compile(_HEADER)
    while header := headers.search(text, position):
        position = header.end()
        first_line, delimiter = header.groups()
        if ", " in first_line:  # In prose, a comma has a space after it.
            continue
        names = [cell.strip(_DRESSING) for cell in first_line.split(delimiter)]
        if not any(is_secret_name(name) for name in names if not name.isdigit()):
            continue
        for line in re.compile(r"[^\n]+").finditer(text, position):
            if not line[0].strip("-+=| \r"):
                continue
            cells = [cell.strip(_DRESSING) for cell in line[0].split(delimiter)]
            if len(cells) != len(names):
                break
            position = line.end()
            yield from in_rows(names, [cells])


def in_rows(columns: Sequence[Any], rows: Any) -> Iterator[Credential]:
    """Reads rows that are lists, under columns that are names or objects with a `name`."""
    names = [str(column.get("name") if isinstance(column, dict) else column) for column in columns]
    indexes = [index for index, name in enumerate(names) if is_secret_name(name)]
    for index, row in itertools.product(indexes, rows if isinstance(rows, list) else ()):
        cell = row[index] if isinstance(row, list) and index < len(row) else None
        is_rule_line = isinstance(cell, str) and not cell.strip("-: ")
        if isinstance(cell, str) and not is_rule_line:
            yield from under_name(names[index], cell)
            # An ordinary value is masked only beside a name. In a table, the cell before it stands there.
            if index and str(row[index - 1]):
                yield from under_name(str(row[index - 1]), cell)
