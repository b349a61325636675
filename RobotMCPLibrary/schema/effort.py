"""Bounds the work of validating against a schema, so that only work known to be short is done in this process."""

import math
from typing import Any

from ..values import json_text
from ..values.json_values import as_dict, as_list
from . import parts, references
from .parts import Schema

_LONGEST_SCHEMA = 200_000  # characters
_MOST_REFERENCES = 300
_MOST_PATTERNS = 50
_DEEPEST_VALUE = 16
# The steps that a keyword may take for each byte of a value, where that is far more than one.
_COSTLY = {"pattern": 1000, "multipleOf": 10, "format": 5}
# These make the validator go over a value again, or resolve references in ways that the estimate doesn't follow.
_UNBOUNDED = ("$anchor", "$dynamicRef", "$recursiveRef", *parts.UNEVALUATED)


class Effort:
    """The most work that a value can cause under one schema, which is given both parsed and as JSON text."""

    def __init__(self, root: Any, text: str) -> None:
        self._root = root
        self._known: dict[tuple[int, int], float] = {}
        self._goes_deeper = False
        try:
            self._steps_per_byte = self._steps(root, _DEEPEST_VALUE) if _is_plain(root, text) else math.inf
        except RecursionError:
            self._steps_per_byte = math.inf

    @property
    def is_bounded(self) -> bool:
        return self._steps_per_byte < 100_000

    def steps(self, value: Any, size: int) -> float:
        """`size` is the length of the value as JSON."""
        if self._goes_deeper and json_text.is_deeper(value, _DEEPEST_VALUE):
            return math.inf
        return self._steps_per_byte * size

    def _steps(self, schema: Any, depth: int) -> float:
        if not isinstance(schema, dict):
            return 1
        if depth < 0:
            self._goes_deeper = True
            return 1
        key = id(schema), depth
        if key not in self._known:
            self._known[key] = math.inf  # This stands if the schema meets itself at the same depth.
            self._known[key] = self._own_steps(schema) + self._inner_steps(schema, depth)
        return self._known[key]

    def _own_steps(self, schema: Schema) -> float:
        if "$ref" in schema and references.target(schema, self._root) is None:
            return math.inf
        steps = 1 + sum(cost for keyword, cost in _COSTLY.items() if keyword in schema)
        steps += _COSTLY["pattern"] * len(as_dict(schema.get("patternProperties")))
        for keyword in ("enum", "required", "allOf", "anyOf", "oneOf"):
            steps += len(as_list(schema.get(keyword))) // 4
        return steps

    def _inner_steps(self, schema: Schema, depth: int) -> float:
        total = sum(self._steps(inner, depth) for inner in references.applied_in_place(schema, self._root))
        for keyword in schema.keys() - parts.IN_PLACE - parts.DEFINITIONS:
            steps = [self._steps(inner, depth - 1) for inner in parts.children(schema, keyword).values()]
            # A part of a value meets one of the properties at most, but it may match every pattern.
            total += sum(steps) if keyword == "patternProperties" else max(steps, default=0)
        return total


def _is_plain(root: Any, text: str) -> bool:
    if len(text) > _LONGEST_SCHEMA or text.count('"$ref"') > _MOST_REFERENCES:
        return False
    has_inner_id = text.count('"$id"') > ("$id" in as_dict(root))
    if has_inner_id or any(f'"{keyword}"' in text for keyword in _UNBOUNDED):
        return False
    return sum(len(parts.patterns(schema)) for _, schema in references.reachable(root)) <= _MOST_PATTERNS
