"""Judges arguments by a tool's input schema, and makes up data that fits its output schema."""

import math
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from .models import Json

_MAX_EXAMPLE_VALUES = 10_000
_FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "email": "user@example.com",
    "time": "00:00:00Z",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def validator(schema: Json) -> Validator:
    # With an empty registry, a remote $ref is never fetched.
    return validator_for(schema, Draft202012Validator)(schema, registry=Registry())


def check(schema: Json, name: str) -> None:
    try:
        validator(schema).check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"Its {name} is wrong at {error.json_path}: {error.message}") from None


def problem(judge: Validator, value: Any) -> str | None:
    try:
        error = best_match(judge.iter_errors(value))
    except Unresolvable as unresolvable:
        return f"the schema refers to {unresolvable.ref}, which it doesn't hold"
    return f"{error.json_path}: {error.message}" if error else None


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
    except (RecursionError, StopIteration, Unresolvable):
        raise ValueError("it is too large, or refers to what it doesn't hold") from None
    if found := problem(validator(schema), value):
        raise ValueError(found)
    return value


def _number(schema: Json) -> float:
    low: float = schema.get("minimum", schema.get("exclusiveMinimum", -1))
    high: float = schema.get("maximum", schema.get("exclusiveMaximum", 1))
    judge = validator(schema)
    guesses = [0, low, math.floor(low) + 1, high, math.ceil(high) - 1, (low + high) / 2]
    return next((guess for guess in guesses if judge.is_valid(guess)), 0)
