"""Words the rules that one schema states itself, without looking into the schemas that it holds."""

from collections.abc import Iterator
from typing import Any

from ..masking.secrets import quote
from ..values.json_values import as_list
from . import parts
from .parts import Schema

MOST_CHOICES = 50
NOTHING = "no value"

_LONGEST_VALUE = 200
_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "more than",
    "maximum": "at most",
    "exclusiveMaximum": "less than",
    "multipleOf": "a multiple of",
}
_UNITS = {"Length": "character", "Items": "item", "Properties": "field"}
_TEXTS = {"format": "format", "pattern": "matches", "contentEncoding": "encoded as", "contentMediaType": "holds"}
_FLAGS = {
    "uniqueItems": "no item twice",
    "deprecated": "deprecated",
    "readOnly": "read-only",
    "writeOnly": "write-only",
}
# These are rare, and no short phrase would be true of them, so they are shown as they are written.
_AS_WRITTEN = (
    *("dependentRequired", "dependentSchemas", "dependencies", "unevaluatedProperties", "unevaluatedItems"),
    *("minContains", "maxContains", "contentSchema", "$dynamicRef", "$recursiveRef"),
)


def has_rules(schema: Schema, *besides: str) -> bool:
    rules = schema.keys() & {*parts.KEYWORDS, *_AS_WRITTEN}
    return bool(rules - parts.ANNOTATIONS - parts.DEFINITIONS - {"$schema", "$id", "$anchor", *besides})


def types_of(schema: Schema) -> list[str]:
    declared = schema.get("type")
    return [declared] if isinstance(declared, str) else [str(name) for name in as_list(declared)]


def kinds_of(schema: Schema) -> list[str]:
    """Returns the schema's choices, or else the names of its types. It is empty if it states neither."""
    if parts.allows_nothing(schema):
        return [NOTHING]
    if "const" in schema or "enum" in schema:
        return _choices(schema) or [NOTHING]
    names = ["list" if name == "array" else quote(name, 20) for name in types_of(schema)[:MOST_CHOICES]]
    return [*names, "null"] if names and schema.get("nullable") is True else names


def _choices(schema: Schema) -> list[str]:
    listed = [schema["const"]] if "const" in schema else as_list(schema["enum"])
    types = types_of(schema)
    words = [
        spelt(choice)
        for choice in listed[:MOST_CHOICES]
        if not types or any(parts.within(parts.type_of(choice), name) for name in types)
    ]
    if len(listed) > MOST_CHOICES:
        words.append(f"{len(listed) - MOST_CHOICES:,} more")
    return words


def rules_of(schema: Schema) -> Iterator[str]:
    yield from _bounds(schema)
    for ending, unit in _UNITS.items():
        yield from _size(schema.get(f"min{ending}"), schema.get(f"max{ending}"), unit)
    for keyword, words in _TEXTS.items():
        if keyword in schema:
            yield f"{words} {quote(schema[keyword], _LONGEST_VALUE)}"
    yield from (words for keyword, words in _FLAGS.items() if schema.get(keyword) is True)
    if schema.get("additionalProperties") is False:
        yield "no other fields"
    if parts.other_items(schema) is False:
        yield "no other items"
    yield from (f"{keyword} {spelt(schema[keyword])}" for keyword in _AS_WRITTEN if keyword in schema)
    if "default" in schema:
        yield f"default {spelt(schema['default'])}"
    yield from (f"such as {spelt(example)}" for example in as_list(schema.get("examples"))[:1])


def _bounds(schema: Schema) -> Iterator[str]:
    for keyword, words in _BOUNDS.items():
        if type(schema.get(keyword)) not in (int, float):
            continue
        # Draft 4 makes a bound exclusive with a flag beside it.
        twin = f"exclusive{keyword.title()}"
        yield f"{_BOUNDS[twin] if twin in _BOUNDS and schema.get(twin) is True else words} {spelt(schema[keyword])}"


def _size(least: Any, most: Any, unit: str) -> Iterator[str]:
    def counted(number: Any) -> str:
        return f"{spelt(number)} {unit}" if number == 1 else f"{spelt(number)} {unit}s"

    if least and most is not None:
        yield f"exactly {counted(most)}" if least == most else f"{spelt(least)} to {counted(most)}"
    elif least:
        yield f"at least {counted(least)}"
    elif most is not None:
        yield f"at most {counted(most)}"


def spelt(value: Any) -> str:
    """Returns the value as JSON, cut short. The list keeps `quote` from showing text without its quotes."""
    return quote([value], _LONGEST_VALUE).removeprefix("[").removesuffix("]")
