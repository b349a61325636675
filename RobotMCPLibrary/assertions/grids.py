"""Reads data whose rows are lists, as databases and spreadsheets give it. The names of its fields are no keys."""

from collections.abc import Iterator
from typing import Any

from ..values.json_values import Json, as_dict, as_list

_LISTS_OF_COLUMNS = ("columns", "cols", "column_names", "columnNames", "header", "headers")


def is_grid(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, list) for row in value)


def headers_in(value: Any) -> Iterator[list[str]]:
    """Yields each list that may name columns: one beside the rows, or the first row."""
    grids = _grids_in(value)
    for key, child in as_dict(value).items():
        # With no rows beside it, `fields` is more often what a query asked for.
        if key in _LISTS_OF_COLUMNS or (key == "fields" and grids):
            yield [str(as_dict(column).get("name", column)) for column in as_list(child)]
    for first, *others in grids:
        if others and all(isinstance(cell, str) for cell in first):
            yield first


def records_in(value: Any) -> Iterator[Json]:
    """Yields each row as an object, under each header that it may have. A name with its value is one too."""
    fields = {key.lower(): child for key, child in as_dict(value).items() if isinstance(key, str)}
    label = fields.get("name", fields.get("key"))
    if isinstance(label, str) and "value" in fields:
        yield {label: fields["value"]}
    for grid in _grids_in(value):
        for header in headers_in(value):
            for row in grid:
                if row is not header:
                    yield dict(zip(header, row, strict=False))


def _grids_in(value: Any) -> list[list[list[Any]]]:
    candidates = value.values() if isinstance(value, dict) else [value]
    return [candidate for candidate in candidates if is_grid(candidate)]
