"""Makes the plainest value for each part of an input schema. An edge is then put into one place of it."""

import contextlib
import json
from collections.abc import Sequence
from typing import Any

from ...schema import parts, references, validation, variants
from ...schema.parts import Schema
from ...schema.problems import BeyondOurLimits
from ...values.json_values import Json, as_dict, as_list
from . import random_values, scalars

LONGEST_LIST = 10_000
_MOST_PARTS = 50_000  # in one value
_DRAWS = 20
_PLAIN_RULES = {
    *("type", "properties", "required", "additionalProperties", "items", "prefixItems", "minItems", "maxItems"),
    *parts.ANNOTATIONS,
    *parts.DEFINITIONS,
}


class NoValue(Exception):
    """No value was found for a part of the schema."""


class PlainValues:
    """Nothing here depends on the seed. `schema` must be valid."""

    def __init__(self, schema: Schema, revision: str, seconds: float) -> None:
        self.top, self.root = references.detached(schema)
        self._revision = revision
        self._seconds = seconds
        # Each entry holds its schema too, so that no other object can get the same id.
        self._variants: dict[int, tuple[Any, list[Schema]]] = {}
        self._values: dict[int, tuple[Schema, Any]] = {}
        self._drawn: dict[str, list[Any]] = {}
        self._in_the_making: set[int] = set()

    def variants(self, schema: Any) -> list[Schema]:
        """Returns each arm of a union, with one type each. Null comes last, since a tool does the least with it."""
        if id(schema) not in self._variants:
            found = variants.with_choices_joined(variants.variants(schema, self.root))
            self._variants[id(schema)] = schema, sorted(found, key=lambda variant: variant["type"] == "null")
        return self._variants[id(schema)][1]

    def of(self, schema: Any) -> Any:
        """Raises NoValue."""
        for variant in self.variants(schema):
            with contextlib.suppress(NoValue):
                return self.of_variant(variant)
        raise NoValue

    def of_variant(self, variant: Schema) -> Any:
        """An object has only what it requires, and a list has an item if it can. Raises NoValue."""
        key = id(variant)
        if key in self._in_the_making:
            raise NoValue
        if key not in self._values:
            self._in_the_making.add(key)
            try:
                self._values[key] = variant, _unless_huge(self._make(variant))
            finally:
                self._in_the_making.remove(key)
        return self._values[key][1]

    def fitting(self, values: Sequence[Any], variant: Schema) -> list[Any]:
        has_references = '"$ref"' in json.dumps(variant)
        context = self.root if has_references else parts.without(self.root, "definitions")
        problems = validation.problems(values, variant | context, self._revision, self._seconds)
        return [value for value, problem in zip(values, problems, strict=True) if problem is None]

    def drawn(self, variant: Schema) -> list[Any]:
        """Returns values for rules that we can't build one for, such as a pattern."""
        key = json.dumps({keyword: rule for keyword, rule in variant.items() if keyword not in parts.ANNOTATIONS})
        if key not in self._drawn:
            self._drawn[key] = []
            with contextlib.suppress(BeyondOurLimits):
                self._drawn[key] = self.fitting(random_values.draw(variant, self.root, _DRAWS, seed=0), variant)
        return self._drawn[key]

    def list_of(self, variant: Schema, length: int) -> list[Any]:
        """Raises NoValue."""
        leading = [self.of(item) for item in parts.leading_items(variant)[:length]]
        missing = min(length, LONGEST_LIST) - len(leading)
        if missing <= 0:
            return leading
        item = parts.other_items(variant)
        if variant.get("uniqueItems") and missing > 1:
            return leading + self._unlike_items(item, missing)
        return _unless_huge(leading + [self.of(item)] * missing)  # type: ignore[no-any-return]

    def _unlike_items(self, item: Any, count: int) -> list[Any]:
        found = [self.of(item)]
        for variant in self.variants(item):
            proposed = variant.get("enum") or [_varied(found[0], number) for number in range(1, count)]
            found += self.fitting(proposed, variant) or self.drawn(variant)
        return list({parts.value_key(value): value for value in found}.values())[:count]

    def _make(self, variant: Schema) -> Any:
        suggested = [*as_list(variant.get("examples")), variant.get("default")]
        proposed = [value for value in suggested if value]
        if "enum" in variant:
            proposed += variant["enum"]
        elif variant["type"] in ("object", "array"):
            built = self._object(variant) if variant["type"] == "object" else self._array(variant)
            if variant.keys() <= _PLAIN_RULES and not proposed:
                return built
            proposed.append(built)
        else:
            proposed += scalars.plain(variant)
        found = self.fitting(proposed, variant) or self.drawn(variant)
        if not found:
            raise NoValue
        return found[0]

    def _object(self, variant: Schema) -> Json:
        properties = as_dict(variant.get("properties"))
        others = variant.get("additionalProperties")
        return {name: self.of(properties.get(name, others)) for name in parts.required(variant)}

    def _array(self, variant: Schema) -> list[Any]:
        shortest = int(variant.get("minItems", 0))
        wanted = max(shortest, len(parts.leading_items(variant)), 1)
        try:
            return self.list_of(variant, min(wanted, int(variant.get("maxItems", wanted))))
        except NoValue:
            return self.list_of(variant, shortest)  # An empty list ends a model that refers to itself.


def _varied(value: Any, number: int) -> Any:
    """Returns another value for each number, which may well fit where `value` does."""
    if isinstance(value, str):
        return f"{value}{number}"
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + number
    if isinstance(value, dict) and value:
        name = next(reversed(value))
        return value | {name: _varied(value[name], number)}
    return value


def _unless_huge(value: Any) -> Any:
    """Values share their parts, so one that is quickly made can take for ever to write."""
    waiting = [value]
    for _ in range(_MOST_PARTS):
        if not waiting:
            return value
        part = waiting.pop()
        if isinstance(part, dict | list):
            waiting += part.values() if isinstance(part, dict) else part
    raise NoValue
