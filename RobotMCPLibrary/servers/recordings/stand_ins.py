"""Puts made-up values where a mask would make a recorded result break its tool's output schema."""

import contextlib
import copy
import dataclasses
from collections.abc import Iterator
from typing import Any

from ...masking.secrets import MASK
from ...schema import examples, references, validation, variants
from ...schema.problems import BeyondOurLimits
from ...values.json_values import Json, as_dict, as_list
from . import layout
from .entries import Place, Recorded, masked_places

_STRUCTURED = "structuredContent"


def fitted(call: Recorded, schema: Json) -> Recorded | None:
    """Returns None if the result has masks and can't be made to fit. One with none stays as it came."""
    data = as_dict(call.result).get(_STRUCTURED)
    places = list(masked_places(data))
    if not places or not validation.problem(data, schema):
        return call
    try:
        root = references.localized(schema)
        # The list is there so that even the whole of the data has a parent.
        holder = [copy.deepcopy(data)]
        for place in places:
            _stand_in(holder, place, root)
    except (BeyondOurLimits, RecursionError):
        return None
    if validation.problem(holder[0], schema):
        return None
    # A text that repeats the structured content is stored as a reference to it, and so changes with it.
    entry = layout.stored(call)
    entry["result"] = entry["result"] | {_STRUCTURED: holder[0]}
    return dataclasses.replace(call, result=layout.exchange_in(entry).result)


def _stand_in(holder: list[Any], place: Place, root: Json) -> None:
    parent: Any = holder
    last: str | int = 0
    for step in place:
        parent = parent[last]
        last = step
    if MASK in str(last):
        return
    # With these, a part of the schema can stand alone.
    definitions = {key: root[key] for key in ("$schema", "$defs", "definitions") if key in root}
    options = [definitions | variant for variant in _variants_at(place, root)]
    for candidate in _candidates(parent[last], options):
        if any(not validation.problem(candidate, option) for option in options):
            parent[last] = candidate
            return


def _candidates(masked: str, options: list[Json]) -> Iterator[Any]:
    yield masked
    yield masked.replace(MASK, "secret")
    for option in options:
        with contextlib.suppress(ValueError):
            yield examples.example(option)


def _variants_at(place: Place, root: Json) -> list[Json]:
    found = variants.variants(root, root)
    for step in place:
        kind = "object" if isinstance(step, str) else "array"
        inner = [_member_schema(variant, step) for variant in found if variant["type"] == kind]
        found = [variant for schema in inner for variant in variants.variants(schema, root)]
    return found


def _member_schema(variant: Json, step: str | int) -> Any:
    if isinstance(step, str):
        return as_dict(variant.get("properties")).get(step, variant.get("additionalProperties", True))
    leading = as_list(variant.get("prefixItems", variant.get("items")))
    return leading[step] if step < len(leading) else variant.get("items", True)
