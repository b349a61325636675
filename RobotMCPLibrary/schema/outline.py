"""Says what a schema allows at most: which types, which names, and which schema applies to a part of a value."""

import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from ..values import json_text
from ..values.json_values import as_dict, as_list
from . import parts, references
from .parts import Schema
from .problems import BeyondOurLimits, Undecided

T = TypeVar("T")

ANY_TYPE = frozenset({*parts.TYPES, "integer"})


class Outline:
    """Each answer is worked out once, since references can lead to one schema by millions of paths."""

    def __init__(self, root: Any, seconds: float | None = None) -> None:
        self.root = references.localized(root) if references.needs_localizing(root) else root
        self._ends = None if seconds is None else time.monotonic() + seconds
        # Each entry holds its schema too, so that no other object can get the same id.
        self._answers: dict[tuple[Any, ...], tuple[Schema, Any]] = {}
        self._matches: dict[tuple[str, str], bool] = {}

    def types(self, schema: Any, text: str) -> frozenset[str]:
        """Returns the types that `text` may be read as."""
        if not isinstance(schema, dict):
            return frozenset() if schema is False else ANY_TYPE
        return self._once(schema, ("types", text), frozenset(), lambda: self._types(schema, text))

    def part(self, schema: Any, key: str | int) -> Any:
        """Returns the schema of a property or an item."""
        if not isinstance(schema, dict):
            return schema is not False
        return self._once(schema, ("part", key), cast(Any, False), lambda: self._part(schema, key))

    def names(self, schema: Any) -> set[str]:
        """Returns the names of properties that a schema mentions."""
        return {name for inner in self._applied(schema) for name in (*_properties(inner), *parts.required(inner))}

    def matches_a_pattern(self, schema: Any, name: str) -> bool:
        return any(self._is_match(pattern, name) for pattern in self._name_patterns(schema))

    def prepare(self, schema: Any, names: Iterable[str]) -> None:
        """Matches all the names of an object in one go, as each go may start a process."""
        for pattern in self._name_patterns(schema):
            self._match(pattern, names)

    def _once(self, schema: Schema, question: tuple[Any, ...], in_a_circle: T, work_out: Callable[[], T]) -> T:
        key = id(schema), *question
        if key not in self._answers:
            self._answers[key] = schema, in_a_circle
            self._answers[key] = schema, work_out()
        return cast(T, self._answers[key][1])

    def _types(self, schema: Schema, text: str) -> frozenset[str]:
        types = ANY_TYPE
        declared = schema.get("type")
        if isinstance(declared, str | list):
            names = {declared} if isinstance(declared, str) else set(map(str, declared))
            if schema.get("nullable"):
                names.add("null")
            types &= _with_integer(names)
        choices = [schema["const"]] if "const" in schema else schema.get("enum")
        if isinstance(choices, list):
            # In ["auto", 1, 2] the text `1` can only mean the number.
            possible = [choice for choice in choices if not isinstance(choice, str) or choice == text]
            types &= _with_integer(set(map(json_text.type_of, possible)))
        for inner in self._all_of(schema):
            types &= self.types(inner, text)
        for options in _alternatives(schema):
            types &= frozenset().union(*(self.types(option, text) for option in options))
        return types

    def _part(self, schema: Schema, key: str | int) -> Any:
        found = [self._own_part(schema, key), *(self.part(inner, key) for inner in self._all_of(schema))]
        for options in _alternatives(schema):
            # Only the options that speak of this key count: the others are for null, or for another shape.
            speaking = _objects(self.part(option, key) for option in options)
            if speaking:
                found.append({"anyOf": speaking})
        found = _objects(found)
        if len(found) > 1:
            return {"allOf": found}
        return found[0] if found else True

    def _own_part(self, schema: Schema, key: str | int) -> Any:
        if isinstance(key, int):
            leading = as_list(schema.get("prefixItems")) or as_list(schema.get("items"))
            if key < len(leading):
                return leading[key]
            return schema.get("additionalItems" if isinstance(schema.get("items"), list) else "items")
        if key in _properties(schema):
            return schema["properties"][key]
        for pattern, inner in as_dict(schema.get("patternProperties")).items():
            if self._is_match(pattern, key):
                return inner
        return schema.get("additionalProperties")

    def _all_of(self, schema: Schema) -> list[Any]:
        # A remote or broken reference gives None, which allows anything.
        referred = [references.target(schema, self.root)] if "$ref" in schema else []
        return [*as_list(schema.get("allOf")), *referred]

    def _applied(self, schema: Any) -> list[Schema]:
        """Returns `schema`, and each that it combines or refers to."""
        found: dict[int, Schema] = {}
        waiting = [schema]
        while waiting:
            inner = waiting.pop()
            if isinstance(inner, dict) and id(inner) not in found:
                found[id(inner)] = inner
                waiting += self._all_of(inner)
                waiting += [option for options in _alternatives(inner) for option in options]
        return list(found.values())

    def _name_patterns(self, schema: Any) -> list[str]:
        return [pattern for inner in self._applied(schema) for pattern in as_dict(inner.get("patternProperties"))]

    def _is_match(self, pattern: str, name: str) -> bool:
        self._match(pattern, [name])
        return self._matches[pattern, name]

    def _match(self, pattern: str, names: Iterable[str]) -> None:
        from . import validation  # It loads the validator, which few calls need.

        fresh = [name for name in names if (pattern, name) not in self._matches]
        if not fresh:
            return
        seconds = None if self._ends is None else self._ends - time.monotonic()
        for name, problem in zip(fresh, validation.problems(fresh, {"pattern": pattern}, seconds=seconds), strict=True):
            if type(problem) is Undecided:
                raise BeyondOurLimits(f"we can't match the names against patternProperties ({problem})")
            self._matches[pattern, name] = problem is None


def _properties(schema: Schema) -> Schema:
    return as_dict(schema.get("properties"))


def _objects(schemas: Iterable[Any]) -> list[Any]:
    return [schema for schema in schemas if isinstance(schema, dict)]


def _with_integer(types: set[str]) -> set[str]:
    return types | {"integer"} if "number" in types else types


def _alternatives(schema: Schema) -> list[list[Any]]:
    return [schema[keyword] for keyword in ("anyOf", "oneOf") if as_list(schema.get(keyword))]
