"""Takes a JSON Schema apart. A server wrote it, so any part may be of the wrong kind."""

import json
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
UNEVALUATED = {"unevaluatedProperties", "unevaluatedItems"}
DEFINITIONS = {"$defs", "definitions"}
# The schemas under these keywords judge the value itself, and not its properties or items.
IN_PLACE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"}


def type_of(value: Any) -> str:
    return "integer" if isinstance(value, float) and value.is_integer() else json_text.type_of(value)


def value_key(value: Any) -> str:
    """Returns text that is equal for the values that JSON Schema takes for equal, such as 1 and 1.0."""
    return canonical(json.loads(json.dumps(value), parse_float=_whole_if_possible))


def _whole_if_possible(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number


def within(kind: str, other: str) -> bool:
    return kind == other or (kind, other) == ("integer", "number")


def required(schema: Schema) -> list[str]:
    return [name for name in as_list(schema.get("required")) if isinstance(name, str)]


def children(schema: Schema, keyword: str) -> dict[Place, Any]:
    """Returns the schemas under one keyword, by their place."""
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
