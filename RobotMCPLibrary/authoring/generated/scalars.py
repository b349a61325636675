"""Proposes texts and numbers for a schema of one type. The caller keeps those that fit."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from ...schema.examples import FORMATS
from ...schema.parts import Schema

PLAIN_TEXT = "example"
LONGEST_TEXT = 100_000
_LONG_TEXT = 10_000  # This stands in for a `maxLength` that isn't given.
_ODD_TEXTS = ("é日😀", " ", "two\nlines", "'\"\\%{<&", "0", "İß\u0301\u202e", "\x00")
# These are just past what 32 bits, a JavaScript number and 64 bits hold.
_HUGE = (2**31, 2**53 + 1, 2**64)
_EDGES_OF_FORMATS = {
    "date": ("9999-12-31", "0001-01-01", "2024-02-29", "1969-12-31"),
    "date-time": ("9999-12-31T23:59:59Z", "0001-01-01T00:00:00Z", "2024-02-29T23:59:59.999-12:00"),
    "time": ("23:59:59.999Z", "12:00:00+14:00"),
    "duration": ("PT0S", "P9999Y"),
    "uuid": ("00000000-0000-0000-0000-000000000000", "FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF"),
}


def plain(variant: Schema) -> list[Any]:
    """Returns values that a tool is likely to accept, the likeliest first."""
    match variant["type"]:
        case "string":
            of_format = [FORMATS[variant["format"]]] if variant.get("format") in FORMATS else []
            return [*of_format, _sized(PLAIN_TEXT, variant)]
        case "integer" | "number":
            return [1, *_between_bounds(variant), *_at_bounds(variant), 0]
        case "boolean":
            return [False, True]
    return [None]


def edges(variant: Schema) -> list[Any]:
    """Returns the values at which tools tend to break, the most telling first."""
    match variant["type"]:
        case "string":
            return _edges_of_text(variant)
        case "integer":
            return [0, *_at_bounds(variant), -1, *_HUGE, -(2**31) - 1]
        case "number":
            return [0, *_at_bounds(variant), -1, 0.5, 1e308, -1e308, 5e-324, _HUGE[1]]
    return plain(variant)


def _edges_of_text(variant: Schema) -> list[str]:
    if variant.get("format") in _EDGES_OF_FORMATS:
        return list(_EDGES_OF_FORMATS[variant["format"]])
    shortest = min(int(variant.get("minLength", 0)), LONGEST_TEXT)
    longest = min(int(variant.get("maxLength", _LONG_TEXT)), LONGEST_TEXT)
    beyond_ascii, *others = (_sized(text, variant) for text in _ODD_TEXTS)
    texts = ["a" * shortest, beyond_ascii, "a" * longest, *others]
    if "pattern" in variant:
        texts += [letter * length for letter in "A9" for length in (shortest, longest)]
    return texts


def _sized(text: str, variant: Schema) -> str:
    shortest = min(int(variant.get("minLength", 0)), LONGEST_TEXT)
    return text.ljust(shortest, text[-1])[: int(variant.get("maxLength", LONGEST_TEXT))]


def _at_bounds(variant: Schema) -> Iterator[int | float]:
    """Yields the least and the greatest number that is allowed."""
    step = variant.get("multipleOf", 1 if variant["type"] == "integer" else None)
    for keyword, inward in (("minimum", 1), ("exclusiveMinimum", 1), ("maximum", -1), ("exclusiveMaximum", -1)):
        bound = variant.get(keyword)
        if not isinstance(bound, int | float) or isinstance(bound, bool):
            continue
        is_exclusive = keyword.startswith("exclusive")
        with contextlib.suppress(OverflowError, ValueError):
            if step is None:
                yield math.nextafter(bound, inward * math.inf) if is_exclusive else bound
                continue
            steps = int(-(-bound * inward // step)) * inward
            is_on_the_bound = is_exclusive and steps * step == bound
            yield round((steps + inward if is_on_the_bound else steps) * step, 12)


def _between_bounds(variant: Schema) -> list[float]:
    bounds = list(_at_bounds(variant))
    return [sum(bounds) / 2] if len(bounds) == 2 and variant["type"] == "number" else []
