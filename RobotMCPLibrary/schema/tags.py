"""Pairs the options of two unions by a tag, which is a property such as `kind` that tells objects apart."""

from typing import Any

from . import parts
from .parts import Schema
from .variants import tag_choices


class Tags:
    """`name` is the tag, or None unless every object among the variants of both sides has it."""

    def __init__(self, olds: list[Schema], news: list[Schema], roots: tuple[Any, Any]) -> None:
        sides = [[variant for variant in side if variant["type"] == "object"] for side in (olds, news)]
        self._choices: dict[int, dict[str, list[Any]]] = {}
        self.name: str | None = None
        unions = [side for side in sides if len(side) > 1]
        if not unions or not all(sides):
            return
        for side, root in zip(sides, roots, strict=True):
            self._choices |= {id(variant): tag_choices(variant, root) for variant in side}
        shared = set.intersection(*map(set, self._choices.values()))
        telling = [name for name in shared if all(self._tells_apart(name, union) for union in unions)]
        self.name = min(telling, default=None)

    def of(self, variant: Schema) -> list[Any]:
        """Returns the values that the tag may have in a variant. There are none if it has no tag."""
        if self.name is None or id(variant) not in self._choices:
            return []
        return self._choices[id(variant)][self.name]

    def partners(self, variant: Schema, others: list[Schema]) -> list[Schema]:
        """Returns those of `others` that share a value of the tag with `variant`, or all if it has no tag."""
        own = set(map(parts.value_key, self.of(variant)))
        return [other for other in others if not own or own & set(map(parts.value_key, self.of(other)))]

    def _tells_apart(self, name: str, union: list[Schema]) -> bool:
        values = [parts.value_key(value) for variant in union for value in self._choices[id(variant)][name]]
        return len(set(values)) == len(values)
