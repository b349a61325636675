"""Says what a schema allows at most: which types, which names, and which schema applies to a part of a value."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

from ..values import json_text
from ..values.json_values import as_dict, as_list, canonical
from . import parts, references
from .parts import Schema
from .problems import BeyondOurLimits, FormatMismatch, Mismatch, Undecided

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

    def types(self, schema: Any, text: str, *, strict: bool = False) -> frozenset[str]:
        """Returns the types that `text` may be read as. With `strict`, a string must fit its pattern and format."""
        if not isinstance(schema, dict):
            return frozenset() if schema is False else ANY_TYPE
        return self._once(schema, ("types", text, strict), frozenset(), lambda: self._types(schema, text, strict))

    def part(self, schema: Any, key: str | int, ruled_out: frozenset[int] = frozenset()) -> Any:
        """Returns the schema of a property or an item. `ruled_out` is what the method of that name returned."""
        if not isinstance(schema, dict):
            return schema is not False
        question = "part", key, ruled_out
        return self._once(schema, question, cast(Any, False), lambda: self._part(schema, key, ruled_out))

    def ruled_out(self, schema: Any, fields: Mapping[Any, Any]) -> frozenset[int]:
        """Returns the ids of the branches that an object isn't meant for, going by a tag such as `kind`."""
        found: set[int] = set()
        for inner in self._applied(schema):
            for options in _alternatives(inner):
                others = [option for option in options if self._has_another_tag(option, fields)]
                if len(others) < len(options):
                    found.update(map(id, others))
            condition = inner.get("if")
            if not isinstance(condition, dict):
                continue
            tags = self._tags(condition)
            if self._has_another_tag(condition, fields):
                found.add(id(inner.get("then", condition)))
            elif tags and self.names(condition) <= tags.keys() <= fields.keys():
                found.add(id(inner.get("else", condition)))
        return frozenset(found)

    def invites_other_names(self, schema: Any) -> bool:
        return any(inner.get("additionalProperties", False) is not False for inner in self._applied(schema))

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

    def _has_another_tag(self, option: Any, fields: Mapping[Any, Any]) -> bool:
        given = [(fields[name], choices) for name, choices in self._tags(option).items() if name in fields]
        return any(not any(_may_mean(value, choice) for choice in choices) for value, choices in given)

    def _tags(self, option: Any) -> dict[str, list[Any]]:
        """Returns the choices of each property that has only a few."""

        def work_out() -> dict[str, list[Any]]:
            properties = [item for inner in self._always_applied(option) for item in _properties(inner).items()]
            rules = [(name, _choices(rule)) for name, inner in properties for rule in self._always_applied(inner)]
            return {name: choices for name, choices in rules if choices is not None}

        return self._once(option, ("tags",), {}, work_out)

    def _types(self, schema: Schema, text: str, strict: bool) -> frozenset[str]:
        if parts.allows_nothing(schema):
            return frozenset()
        types = ANY_TYPE
        declared = schema.get("type")
        if isinstance(declared, str | list):
            types &= _with_integer({declared} if isinstance(declared, str) else set(map(str, declared)))
        else:
            types &= _implied_types(schema, text)
        if strict and "string" in types and self._is_misfit(text, schema):
            types -= {"string"}
        choices = _choices(schema)
        if choices is not None:
            # In ["auto", 1, 2] the text `1` can only mean the number.
            possible = [choice for choice in choices if not isinstance(choice, str) or choice == text]
            types &= _with_integer(set(map(json_text.type_of, possible)))
        for inner in self._all_of(schema):
            types &= self.types(inner, text, strict=strict)
        for options in _alternatives(schema):
            types &= frozenset().union(*(self.types(option, text, strict=strict) for option in options))
        return types | {"null"} if schema.get("nullable") else types

    def _is_misfit(self, text: str, schema: Schema) -> bool:
        rules = {keyword: schema[keyword] for keyword in ("pattern", "format") if keyword in schema}
        if not rules:
            return False
        from . import validation  # It loads the validator, which few calls need.

        return isinstance(validation.problem(text, rules, seconds=self._seconds_left()), Mismatch | FormatMismatch)

    def _seconds_left(self) -> float | None:
        return None if self._ends is None else self._ends - time.monotonic()

    def _part(self, schema: Schema, key: str | int, ruled_out: frozenset[int]) -> Any:
        found = [self._own_part(schema, key), *(self.part(inner, key, ruled_out) for inner in self._all_of(schema))]
        groups = _alternatives(schema)
        # A branch that may not apply is heard only where nothing else speaks of the key.
        is_decided = any(id(schema[keyword]) in ruled_out for keyword in ("if", "then", "else") if keyword in schema)
        if is_decided or not _objects(found):
            groups.append(_conditionals(schema))
        for options in groups:
            # Only the options that speak of this key count: the others are for null, or for another shape.
            speaking = _objects(self.part(option, key, ruled_out) for option in options if id(option) not in ruled_out)
            if speaking:
                found.append({"anyOf": speaking})
        found = _objects(found)
        if len(found) > 1:
            return {"allOf": found}
        return found[0] if found else True

    def _own_part(self, schema: Schema, key: str | int) -> Any:
        if isinstance(key, int):
            leading = parts.leading_items(schema)
            return leading[key] if key < len(leading) else parts.other_items(schema)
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

        def inner_schemas(outer: Schema) -> list[Any]:
            options = [option for options in _alternatives(outer) for option in options]
            return [*self._all_of(outer), *options, *_conditionals(outer)]

        return self._once(schema, ("applied",), [], lambda: _reached(schema, inner_schemas))

    def _always_applied(self, schema: Any) -> list[Schema]:
        return _reached(schema, self._all_of)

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
        seconds = self._seconds_left()
        for name, problem in zip(fresh, validation.problems(fresh, {"pattern": pattern}, seconds=seconds), strict=True):
            if type(problem) is Undecided:
                raise BeyondOurLimits(f"we can't match the names against patternProperties ({problem})")
            self._matches[pattern, name] = problem is None


def _reached(schema: Any, inner_schemas: Callable[[Schema], list[Any]]) -> list[Schema]:
    found: dict[int, Schema] = {}
    waiting = [schema]
    while waiting:
        inner = waiting.pop()
        if isinstance(inner, dict) and id(inner) not in found:
            found[id(inner)] = inner
            waiting += inner_schemas(inner)
    return list(found.values())


def _implied_types(schema: Schema, text: str) -> frozenset[str]:
    """A schema with no `type` that describes properties or items takes JSON of that kind for what it looks like."""
    opening = text.lstrip()[:1]
    if opening == "{" and schema.keys() & {"properties", "additionalProperties", "patternProperties"}:
        return frozenset({"object"})
    if opening == "[" and schema.keys() & {"items", "prefixItems"}:
        return frozenset({"array"})
    return ANY_TYPE


def _choices(schema: Schema) -> list[Any] | None:
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    return choices if isinstance(choices, list) else None


def _may_mean(value: Any, choice: Any) -> bool:
    if isinstance(value, str) and not isinstance(choice, str):
        return value.strip().lower() in (canonical(choice), str(choice).lower())
    return bool(value == choice)


def _conditionals(schema: Schema) -> list[Any]:
    dependent = [*as_dict(schema.get("dependentSchemas")).values(), *as_dict(schema.get("dependencies")).values()]
    return _objects([schema.get("then"), schema.get("else"), *dependent])


def _properties(schema: Schema) -> Schema:
    return as_dict(schema.get("properties"))


def _objects(schemas: Iterable[Any]) -> list[Any]:
    return [schema for schema in schemas if isinstance(schema, dict)]


def _with_integer(types: set[str]) -> set[str]:
    return types | {"integer"} if "number" in types else types


def _alternatives(schema: Schema) -> list[list[Any]]:
    return [schema[keyword] for keyword in ("anyOf", "oneOf") if as_list(schema.get(keyword))]
