"""Makes up data that fits a tool's output schema."""

import contextlib
import math
from typing import Any

from ..values.json_values import Json
from . import parts, references, validation

_MOST_VALUES = 10_000
_EMPTY: Json = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "duration": "P1D",
    "email": "user@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "json-pointer": "/example",
    "relative-json-pointer": "0",
    "time": "00:00:00Z",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def example(schema: Json, revision: str | None = None) -> Any:
    """Returns a small value that fits `schema`. Raises ValueError if none is found."""
    try:
        root = references.localized(schema)
        value = _Maker(root).make(root)
    except (RecursionError, OverflowError, TypeError, AttributeError):
        raise ValueError("it is too large or invalid") from None
    problem = validation.problem(value, schema, revision)
    if problem:
        raise ValueError(problem.text)
    return value


def sample(variant: Json, root: Json) -> Any:
    """Returns a value of the variant's one type that may well fit it. A list has an item. `root` is localized."""
    rules = {keyword: rule for keyword, rule in variant.items() if keyword not in parts.ANNOTATIONS}
    if variant["type"] == "array":
        variant = rules = rules | {"minItems": max(rules.get("minItems", 0), 1)}
    # The default comes first, but it may be for another option of a union.
    for schema in (variant, rules):
        with contextlib.suppress(RecursionError, OverflowError, TypeError, AttributeError):
            value = _Maker(root).make(schema)
            if parts.within(parts.type_of(value), variant["type"]):
                return value
    return _EMPTY.get(variant["type"])


class _Maker:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._made = 0

    def make(self, part: Any) -> Any:
        self._made += 1
        if self._made > _MOST_VALUES:
            raise OverflowError
        match part:
            case {"const": value} | {"examples": [value, *_]} | {"default": value} | {"enum": [value, *_]}:
                return value
            case {"$ref": _}:
                return self.make(references.target(part, self._root))
            case {"anyOf": [_, *_] as options} | {"oneOf": [_, *_] as options} if "properties" not in part:
                # Null ends a schema that refers to itself.
                return None if {"type": "null"} in options else self.make(options[0])
            case {"allOf": [_, *_]}:
                return self._fitting_all(part)
            case {"type": [first, *_]}:
                return self.make({**part, "type": first})
            case {"type": "object"} | {"required": _}:
                return {name: self.make(part.get("properties", {}).get(name)) for name in part.get("required", ())}
            case {"type": "array"}:
                return self._array(part)
            case {"type": "string"}:
                text = "example".ljust(min(part.get("minLength", 0), _MOST_VALUES), "x")
                return FORMATS.get(part.get("format"), text[: part.get("maxLength")])
            case {"type": "integer" | "number"}:
                return _number(part)
            case {"type": "boolean"}:
                return False
        return None

    def _fitting_all(self, schema: Json) -> Any:
        own = self.make({keyword: value for keyword, value in schema.items() if keyword != "allOf"})
        others = [self.make(inner) for inner in schema["allOf"]]
        merged: Json = {}
        for made in [own, *others]:
            if isinstance(made, dict):
                merged |= made
        return merged or others[0]

    def _array(self, schema: Json) -> list[Any]:
        leading, rest = schema.get("prefixItems", ()), schema.get("items")
        if isinstance(rest, list):  # Drafts before 2020 write a tuple so.
            leading, rest = rest, schema.get("additionalItems")
        items = [self.make(item) for item in leading]
        return items + [self.make(rest) for _ in range(schema.get("minItems", 0) - len(items))]


def _number(schema: Json) -> Any:
    low: Any = schema.get("minimum", schema.get("exclusiveMinimum", -1))
    high: Any = schema.get("maximum", schema.get("exclusiveMaximum", 1))
    guesses = [0, low, math.floor(low) + 1, high, math.ceil(high) - 1, (low + high) / 2]
    if schema.get("multipleOf"):
        guesses.append((low // schema["multipleOf"] + 1) * schema["multipleOf"])
    for guess, problem in zip(guesses, validation.problems(guesses, schema), strict=True):
        if not problem:
            return guess
    return 0
