"""Proposes values that may fit two options of a `oneOf`, which forbids them. A validator then tells which do."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from ..values.json_values import as_dict, as_list
from . import examples, parts
from .parts import Schema
from .variants import have_a_tag, resolved, variants

_ALL_VALUES: dict[str, list[Any]] = {"null": [None], "boolean": [True, False]}
_EMPTY_VALUES: dict[str, list[Any]] = {"array": [[]], "object": [{}]}
_UNITS = {"string": "Length", "array": "Items", "object": "Properties"}


def all_values(variant: Schema) -> list[Any] | None:
    """Returns every value that a variant may allow, or None if they can't be listed."""
    return as_list(variant["enum"]) if "enum" in variant else _ALL_VALUES.get(variant["type"])


def unlisted_pairs(options: list[list[Schema]]) -> Iterator[tuple[Schema, Schema]]:
    """Yields the pairs of variants from different options, except where the values of one can be listed."""
    unlisted = [[variant for variant in option if all_values(variant) is None] for option in options]
    for first, second in itertools.combinations(filter(None, unlisted), 2):
        yield from itertools.product(first, second)


def are_apart(first: Schema, second: Schema, root: Any) -> bool:
    """Whether bounds, fields or a tag prove that no value fits both variants, which are of one type."""
    if first["type"] == "object":
        is_shut_out = _forbids_a_field_of(first, second) or _forbids_a_field_of(second, first)
        if is_shut_out or have_a_tag([first, second], root):
            return True
    (first_low, first_high), (second_low, second_high) = _span(first), _span(second)
    return first_high < second_low or second_high < first_low


def guesses(variant: Schema, first: Schema, second: Schema, root: Any) -> list[Any]:
    """`first` and `second` are from the `oneOf` of `variant`."""
    shared = parts.without(variant, "oneOf")
    mixtures = [first, second, first | second, second | first]
    samples = [examples.sample(shared | mixture, root) for mixture in mixtures]
    return samples + _EMPTY_VALUES.get(variant["type"], [])


def with_fields_of_another(variant: Schema, fields: dict[str, Any], root: Any) -> list[Any]:
    """Returns, for each option that requires a field which the object lacks, the object with those fields added."""
    found = []
    for written in as_list(variant.get("oneOf")):
        option = resolved(written, root)
        named = as_dict(variant.get("properties")) | as_dict(option.get("properties"))
        required = {name: variants(named.get(name), root) for name in parts.required(option)}
        added = {name: examples.sample(allowed[0], root) for name, allowed in required.items() if allowed}
        if added.keys() - fields.keys():
            found.append(added | fields)
    return found


def _forbids_a_field_of(variant: Schema, other: Schema) -> bool:
    is_closed = variant.get("additionalProperties") is False and "patternProperties" not in variant
    return is_closed and not set(parts.required(other)) <= as_dict(variant.get("properties")).keys()


def _span(variant: Schema) -> tuple[tuple[float, int], tuple[float, int]]:
    """Returns the lowest and highest number or length. The second part of each moves an exclusive bound inwards."""
    unit = _UNITS.get(variant["type"])
    lows = {f"min{unit}": 0} if unit else {"minimum": 0, "exclusiveMinimum": 1}
    highs = {f"max{unit}": 0} if unit else {"maximum": 0, "exclusiveMaximum": -1}

    def bounds(keywords: dict[str, int]) -> list[tuple[float, int]]:
        return [(variant[name], shift) for name, shift in keywords.items() if type(variant.get(name)) in (int, float)]

    return max(bounds(lows), default=(-math.inf, 0)), min(bounds(highs), default=(math.inf, 0))
