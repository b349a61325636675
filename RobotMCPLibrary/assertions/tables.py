"""Reads the tables in a text, such as CSV, Markdown or aligned columns, as lists of objects."""

import csv
import itertools
import re
from collections.abc import Iterator

_DELIMITERS = "|│,\t;"
_RULE = re.compile(r"[-=+:|\s\u2500-\u257f]*")
_HTML_CELL_EDGE = re.compile(r"</t[dh]> ?(?=<t[dh])")
_HTML_TAG = re.compile(r"<[^<>]*>")
_PADDING = re.compile(r" {2,}")
_TOON_HEADER = re.compile(r"^ *[\w-]*\[\d+.?\]\{(.*)\}:$")
_LONGEST_NAME = 60
_DRESSING = " \t\ufeff*`\"'"

Row = dict[str, str]


def tables_in(text: str) -> list[list[Row]]:
    """A table of two columns may list one object's fields, so it is also returned as that one row."""
    if "</tr>" in text:
        text = _HTML_TAG.sub("", _HTML_CELL_EDGE.sub("\t", " ".join(text.split()).replace("<tr", "\n<tr")))
    if "\n" not in text:
        return []
    lines = [line for line in text.replace("┃", "│").splitlines() if not line or not _RULE.fullmatch(line)]
    tables = []
    lines = [_PADDING.sub("\t", _TOON_HEADER.sub(r"\1", line).strip(" ")) for line in lines]
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in lines):
            for header, *rows in _grids(lines, delimiter):
                tables.append([dict(zip(header, row, strict=False)) for row in rows])
                if len(header) == 2 and delimiter != ",":
                    tables.append([{row[0]: row[1] for row in [header, *rows] if len(row) == 2}])
    return tables


def _grids(lines: list[str], delimiter: str) -> Iterator[list[list[str]]]:
    """Yields the cells of each run of lines, from its header on."""
    for has_delimiter, run in itertools.groupby(lines, lambda line: delimiter in line):
        grid = [_cells(line, delimiter) for line in run] if has_delimiter else []
        # A sentence above the table may have the delimiter too, and be taken for the header.
        for index, header in enumerate(grid[:-1][:2]):
            is_like_next = len(header) == len(grid[index + 1])
            if all(len(cell) <= _LONGEST_NAME for cell in header):
                yield grid[index:]
                if is_like_next:
                    break


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter in "|│":
        line = line.strip().removeprefix(delimiter).removesuffix(delimiter)
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        # The module refuses a very long cell.
        cells = line.split(delimiter)
    return [cell.strip(_DRESSING).replace("\\_", "_") for cell in cells]
