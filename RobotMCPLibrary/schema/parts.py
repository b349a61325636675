"""Takes a JSON Schema apart. A server wrote it, so any part may be of the wrong kind."""

from collections.abc import Iterator
from typing import Any

from ..values import json_text
from ..values.json_values import as_dict, as_list, canonical

Schema = dict[str, Any]
Place = tuple[str, ...]

TYPES = ("string", "number", "boolean", "array", "object", "null")
ANNOTATIONS = {"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "$comment"}
MAPS_OF_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
HOLDERS_OF_SCHEMAS = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
DEFINITIONS = {"$defs", "definitions"}
# The schemas under these keywords judge the value itself, and not its properties or items.
IN_PLACE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"}


def type_of(value: Any) -> str:
    return "integer" if isinstance(value, float) and value.is_integer() else json_text.type_of(value)


def within(kind: str, other: str) -> bool:
    return kind == other or (kind, other) == ("integer", "number")


def required(schema: Schema) -> list[str]:
    return [name for name in as_list(schema.get("required")) if isinstance(name, str)]


def children(schema: Schema, keyword: str) -> dict[tuple[str, ...], Any]:
    """The schemas under one keyword, by their place."""
    value = schema[keyword]
    if keyword in MAPS_OF_SCHEMAS:
        return {(keyword, name): child for name, child in as_dict(value).items()}
    if keyword not in HOLDERS_OF_SCHEMAS:
        return {}
    if isinstance(value, list):
        return {(keyword, str(index)): child for index, child in enumerate(value)}
    return {(keyword,): value}


def patterns(schema: Schema) -> list[str]:
    written = [schema.get("pattern"), *as_dict(schema.get("patternProperties"))]
    return [pattern for pattern in written if isinstance(pattern, str)]


def walk(root: Any, start: Place = ()) -> Iterator[tuple[Place, Schema]]:
    """Yields `root` and each schema written inside it, with its place."""
    waiting = [(start, root)]
    while waiting:
        place, schema = waiting.pop()
        if isinstance(schema, dict):
            yield place, schema
            inner = [(place + steps, child) for keyword in schema for steps, child in children(schema, keyword).items()]
            waiting += reversed(inner)


def resolved(written: Any, root: Any) -> Schema:
    """A schema with its `$ref`, or its `allOf` of one, merged in where that keeps its meaning."""
    schema = {"enum": []} if written is False else as_dict(written)
    followed = []
    while True:
        if "$ref" in schema and schema["$ref"] not in followed:
            followed.append(schema["$ref"])
            keyword, inner = "$ref", json_text.pointed_at(schema["$ref"], root)
        elif len(as_list(schema.get("allOf"))) == 1:
            keyword, inner = "allOf", schema["allOf"][0]
        else:
            return schema
        if (merged := _merged(schema, keyword, inner)) is None:
            return schema
        schema = merged


def variants(schema: Any, root: Any) -> list[Schema]:
    """Schemas of one `type` each, that together allow what `schema` allows."""
    found, waiting, seen = [], [schema], set()
    while waiting:
        schema = resolved(waiting.pop(), root)
        if (key := canonical(schema)) in seen:
            continue
        seen.add(key)
        if options := _options(schema, root):
            waiting += reversed(options)
        else:
            found += _by_type(schema)
    return found


def _merged(outer: Schema, keyword: str, inner: Any) -> Schema | None:
    rest = {name: value for name, value in outer.items() if name != keyword}
    if not isinstance(inner, dict):
        return None
    clashes = any(canonical(rest[name]) != canonical(inner[name]) for name in rest.keys() & inner.keys() - ANNOTATIONS)
    # additionalProperties sees only the properties that stand beside it.
    blinds = any(
        "additionalProperties" in one and "properties" not in one and "properties" in other
        for one, other in ((rest, inner), (inner, rest))
    )
    return None if clashes or blinds else inner | rest


def _options(schema: Schema, root: Any) -> list[Any]:
    for keyword in ("anyOf", "oneOf"):
        options = [_merged(schema, keyword, resolved(option, root)) for option in as_list(schema.get(keyword))]
        if options and None not in options and (keyword == "anyOf" or _exclusive(options, root)):
            return options
    return []


def _exclusive(options: list[Any], root: Any) -> bool:
    """Whether no value fits two options, going by types, constants, or a tag such as `kind`."""
    parts = [part for option in options for part in _by_type(option)]
    for kind in TYPES:
        rivals = [part for part in parts if within(part["type"], kind)]
        tags = [rivals]
        if rivals and kind == "object":
            for name in required(rivals[0]):
                tags.append([resolved(as_dict(rival.get("properties")).get(name), root) for rival in rivals])
        if len(rivals) > 1 and not any(map(_distinct, tags)):
            return False
    return True


def _distinct(schemas: list[Schema]) -> bool:
    choices = list(map(_choices, schemas))
    values = [canonical(value) for each in choices for value in each or ()]
    return None not in choices and len(set(values)) == len(values)


def _choices(schema: Schema) -> list[Any] | None:
    return [schema["const"]] if "const" in schema else as_list(schema["enum"]) if "enum" in schema else None


def _by_type(schema: Schema) -> list[Schema]:
    declared = schema.get("type", TYPES)
    kinds = [str(kind) for kind in (declared if isinstance(declared, list | tuple) else [declared])]
    if (choices := _choices(schema)) is None:
        return [schema | {"type": kind} for kind in kinds]
    rest = {name: value for name, value in schema.items() if name != "const"}
    fitting = {kind: [value for value in choices if within(type_of(value), kind)] for kind in kinds}
    if fitting.get("number") and all(type_of(value) == "integer" for value in fitting["number"]):
        fitting["integer"] = fitting.pop("number")
    return [rest | {"type": kind, "enum": values} for kind, values in fitting.items() if values]
