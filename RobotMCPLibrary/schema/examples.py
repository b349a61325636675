"""Makes up data that fits a tool's output schema."""

import math
from typing import Any

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from ..values.json_values import Json
from .validation import problem

_MAX_EXAMPLE_VALUES = 10_000
_FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "email": "user@example.com",
    "time": "00:00:00Z",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def example(schema: Json) -> Any:
    """A small value that fits `schema`. Raises ValueError if none is found."""
    resolver = Registry().resolver_with_root(Resource.from_contents(schema, DRAFT202012))
    budget = iter(range(_MAX_EXAMPLE_VALUES))

    def make(part: Any) -> Any:
        next(budget)
        match part:
            case {"const": value} | {"examples": [value, *_]} | {"default": value} | {"enum": [value, *_]}:
                return value
            case {"$ref": reference}:
                return make(resolver.lookup(reference).contents)
            case {"anyOf": options} | {"oneOf": options} if "properties" not in part:
                # Null ends a schema that refers to itself.
                return None if {"type": "null"} in options else make(options[0])
            case {"allOf": parts}:
                made = [make(item) for item in [{k: v for k, v in part.items() if k != "allOf"}, *parts]]
                return {k: v for item in made if isinstance(item, dict) for k, v in item.items()} or made[1]
            case {"type": [first, *_]}:
                return make({**part, "type": first})
            case {"type": "object"} | {"required": _}:
                return {name: make(part.get("properties", {}).get(name)) for name in part.get("required", ())}
            case {"type": "array"}:
                items = [make(item) for item in part.get("prefixItems", ())]
                return items + [make(part.get("items")) for _ in range(part.get("minItems", 0) - len(items))]
            case {"type": "string"}:
                text = "example".ljust(min(part.get("minLength", 0), _MAX_EXAMPLE_VALUES), "x")
                return _FORMATS.get(part.get("format"), text[: part.get("maxLength")])
            case {"type": "integer" | "number"}:
                return _number(part)
            case {"type": "boolean"}:
                return False
        return None

    try:
        value = make(schema)
    except (RecursionError, StopIteration, Unresolvable, TypeError, AttributeError):
        raise ValueError("it is too large, invalid, or refers to what it doesn't hold") from None
    if found := problem(value, schema):
        raise ValueError(found)
    return value


def _number(schema: Json) -> float:
    low: Any = schema.get("minimum", schema.get("exclusiveMinimum", -1))
    high: Any = schema.get("maximum", schema.get("exclusiveMaximum", 1))
    guesses = [0, low, math.floor(low) + 1, high, math.ceil(high) - 1, (low + high) / 2]
    return next((guess for guess in guesses if not problem(guess, schema)), 0)
