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
KEYWORDS = {
    *("type", "enum", "const", "format", "pattern", "required", "dependentRequired", "nullable", "discriminator"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems", "example"),
    *(f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")),
    *("$schema", "$id", "$ref", "$anchor", "contentEncoding", "contentMediaType", "contentSchema"),
    *ANNOTATIONS,
    *MAPS_OF_SCHEMAS,
    *HOLDERS_OF_SCHEMAS,
}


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


def without(schema: Schema, keyword: str) -> Schema:
    return {name: rule for name, rule in schema.items() if name != keyword}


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


def leading_items(schema: Schema) -> list[Any]:
    """Returns the schemas of a tuple's positions."""
    return as_list(schema.get("prefixItems")) or as_list(schema.get("items"))


def other_items(schema: Schema) -> Any:
    """Returns the schema of the items that come after a tuple's positions, which in a plain list are all."""
    return schema.get("additionalItems" if isinstance(schema.get("items"), list) else "items")


def allows_any_name(keyword: str, value: Any) -> bool:
    """Whether this is a `propertyNames` that only says what is always so, as zod 4 writes for a record."""
    return keyword == "propertyNames" and value in (True, {}, {"type": "string"})


def allows_nothing(schema: Schema) -> bool:
    """zod 3 writes `{"not": {}}` for a value that is left out."""
    return schema.get("not") in (True, {})
