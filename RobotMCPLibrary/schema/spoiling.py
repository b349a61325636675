"""Spoils a valid example of a tool's arguments in one way at a time."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..masking.secrets import quote
from ..values.json_values import as_dict, as_list, canonical
from . import parts, references, validation
from .parts import Schema
from .problems import BeyondOurLimits, Mismatch, Undecided
from .variants import variants

_MOST_CASES = 5000
_MOST_CHARACTERS = 50_000_000
# A longer text or list would test the size of messages, not the tool.
_LONGEST = 100_000
# The first that a schema forbids is used. No server would convert it to a valid value, as many turn "1" into 1.
_OF_OTHER_TYPES: tuple[Any, ...] = ("wrong type", {"wrong": "type"}, ["wrong type"], 12345, None)
_UNKNOWN = "rfmcp_unknown"


class Case(NamedTuple):
    what: str  # An example is: items[0].count above its maximum (11)
    arguments: Any


def cases(
    schema: Schema, example: dict[str, Any], revision: str | None = None, seconds: float | None = None
) -> list[Case]:
    """Each differs from `example` in one place, and the whole schema forbids it. Raises BeyondOurLimits."""
    root = references.localized(schema)
    unique: dict[str, Case] = {}
    characters = 0
    for number, case in enumerate(_inside(root, example, "", root)):
        text = canonical(case.arguments)
        characters += len(text)
        if number >= _MOST_CASES or characters > _MOST_CHARACTERS:
            raise BeyondOurLimits("there are more ways to spoil the example than we can try")
        unique.setdefault(text, case)
    found = validation.problems([case.arguments for case in unique.values()], schema, revision, seconds)
    for problem in found:
        if isinstance(problem, Undecided):
            raise BeyondOurLimits(problem.text)
    return [case for case, problem in zip(unique.values(), found, strict=True) if isinstance(problem, Mismatch)]


def _spoiled(schema: Any, value: Any, path: str, root: Schema) -> Iterator[Case]:
    options = _variants(schema, root)
    kinds = {variant["type"] for variant in options}
    for wrong in _OF_OTHER_TYPES:
        if not any(parts.within(parts.type_of(wrong), kind) for kind in kinds):
            yield Case(f"{path} of the wrong type ({canonical(wrong)})", wrong)
            break
    if kinds & {"integer", "number"} and "boolean" not in kinds:
        # Python takes True for the number 1, so this slips through many a check of the type.
        yield Case(f"{path} a boolean for a number (true)", True)
    for variant in options:
        for fault, wrong in _out_of_range(variant, value):
            yield Case(f"{path} {fault} ({quote(canonical(wrong), 40)})", wrong)
    yield from _inside(schema, value, path, root)


def _inside(schema: Any, value: Any, path: str, root: Schema) -> Iterator[Case]:
    for variant in _variants(schema, root):
        if variant["type"] == "array" and as_list(value):
            leading = as_list(variant.get("prefixItems")) or as_list(variant.get("items"))
            item = leading[0] if leading else variant.get("items")
            for what, wrong in _spoiled(item, value[0], f"{path}[0]", root):
                yield Case(what, [wrong, *value[1:]])
        elif variant["type"] == "object" and isinstance(value, dict):
            prefix = f"{path}." if path else ""
            for name in parts.required(variant):
                yield Case(f"{prefix}{quote(name)} missing", {key: value[key] for key in value if key != name})
            schemas = dict.fromkeys(value, variant.get("additionalProperties")) | as_dict(variant.get("properties"))
            for name, inner in schemas.items():
                for what, wrong in _spoiled(inner, value.get(name), prefix + quote(name), root):
                    yield Case(what, value | {name: wrong})


def _variants(schema: Any, root: Schema) -> list[Schema]:
    found = variants(schema, root)
    combined = [inner for variant in found for inner in as_list(variant.get("allOf"))]
    return found + [variant for inner in combined for variant in variants(inner, root)]


def _out_of_range(schema: Schema, value: Any) -> Iterator[tuple[str, Any]]:
    kind = schema["type"]
    limits = {name: limit for name, limit in schema.items() if parts.type_of(limit) in ("integer", "number")}
    if kind in ("integer", "number"):
        yield from _wrong_numbers(schema, limits, value if type(value) in (int, float) else 0)
    elif kind == "string":
        yield from _wrong_lengths(limits, "Length", value if isinstance(value, str) and value else "a")
        if "enum" in schema:
            yield "not among its choices", _UNKNOWN
        if "pattern" in schema:
            yield "against its pattern", "~ ~"
    elif kind == "array":
        yield from _wrong_lengths(limits, "Items", as_list(value))
        if schema.get("uniqueItems") and as_list(value):
            yield "with a repeated item", [*value, value[0]]


def _wrong_numbers(schema: Schema, limits: dict[str, Any], number: float) -> Iterator[tuple[str, Any]]:
    is_whole = schema["type"] == "integer"
    if "minimum" in limits:
        yield "below its minimum", math.ceil(limits["minimum"]) - 1
    if "exclusiveMinimum" in limits:
        yield "at its exclusive minimum", limits["exclusiveMinimum"]
    if "maximum" in limits:
        yield "above its maximum", math.floor(limits["maximum"]) + 1
    if "exclusiveMaximum" in limits:
        yield "at its exclusive maximum", limits["exclusiveMaximum"]
    if "enum" in schema:
        yield "not among its choices", max(schema["enum"]) + 1
    elif is_whole:
        yield "not a whole number", number + 0.5
    if "multipleOf" in limits:
        yield "not a multiple", number + (1 if is_whole else limits["multipleOf"] / 2)


def _wrong_lengths(limits: dict[str, Any], unit: str, sample: str | list[Any]) -> Iterator[tuple[str, Any]]:
    for name, fault, step in ((f"min{unit}", "too short", -1), (f"max{unit}", "too long", 1)):
        if name not in limits:
            continue
        length = int(limits[name]) + step
        if 0 <= length <= _LONGEST:
            repeats = length // max(len(sample), 1) + 1
            yield fault, (sample * repeats)[:length]
