"""How one JSON Schema differs from another in what it allows. What can't be proved harmless is `different`."""

import operator
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import Any, Literal, NamedTuple, get_args

from ..masking.secrets import cut_position, quote
from ..values import json_text
from ..values.json_values import as_dict, canonical
from . import parts
from .parts import Schema

Effect = Literal["narrower", "wider", "different", "removed", "added", "default", "wording", "note"]

WORDING = ("title", "description")

# One changed definition can be reached by millions of paths.
_MOST_OF_ONE_EFFECT = 50
_CONTEXT = 40  # characters

_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
_KEYWORDS_OF_TYPE = {
    "string": {"minLength", "maxLength", "pattern", "format"},
    "number": {*_BOUNDS, "multipleOf"},
    "array": {"minItems", "maxItems", "uniqueItems", "items", "prefixItems", "additionalItems", "contains"},
    "object": {"minProperties", "maxProperties", "properties", "required", "additionalProperties", "propertyNames"},
}
_TYPED = set().union(*_KEYWORDS_OF_TYPE.values())
_NEUTRAL = {"minLength": 0, "minItems": 0, "minProperties": 0, "uniqueItems": False}
_LIMITS = _BOUNDS | {f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")}
# Adding one of these narrows a schema, and dropping it widens the schema.
_RESTRICTIONS = {
    *("pattern", "format", "multipleOf", "uniqueItems", "enum", "contains", "propertyNames", "dependentRequired"),
    *("allOf", "anyOf", "oneOf", "not", "$ref", *_LIMITS),
}
_ENTANGLED = {"minContains", "maxContains", "$dynamicRef", *parts.HOLDERS_OF_SCHEMAS, *parts.MAPS_OF_SCHEMAS}
_ELSEWHERE = {"type", "properties", "required", "$defs", "definitions", *parts.ANNOTATIONS}


class Difference(NamedTuple):
    effect: Effect
    text: str
    path: str = ""  # such as .items[].price


def differences(old: Any, new: Any) -> list[Difference]:
    return [] if canonical(old) == canonical(new) else _Comparison(old, new).of(old, new)


def was_now(name: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    if isinstance(old.get(name), str) and isinstance(new.get(name), str):
        # Long text is cut, so start near the first difference.
        texts = [old[name], new[name]]
        same = sum(1 for _ in takewhile(bool, map(operator.eq, *texts)))
        if (start := same - _CONTEXT) > _CONTEXT:
            old, new = ({name: f"...{text[cut_position(text, start) :]}"} for text in texts)
    before, after = (shown(side[name]) if name in side else "not set" for side in (old, new))
    return f"{quote(name)} was {before}, now {after}"


def shown(value: Any) -> str:
    return f'"{quote(value)}"' if isinstance(value, str) else quote(value)


def changed(name: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
    return (name in old, canonical(old.get(name))) != (name in new, canonical(new.get(name)))


class _Comparison:
    def __init__(self, old_root: Any, new_root: Any) -> None:
        self._roots = old_root, new_root
        self._known: dict[str, list[Difference]] = {}

    def of(self, old: Any, new: Any, step: str = "") -> list[Difference]:
        if (key := canonical([old, new])) not in self._known:
            self._known[key] = []  # where a recursive schema meets itself
            self._known[key] = _capped(self._schemas(old, new))
        return [found._replace(path=step + found.path) for found in self._known[key]]

    def _schemas(self, old: Any, new: Any) -> Iterator[Difference]:
        old, new = map(parts.resolved, (old, new), self._roots)
        yield from _annotations(old, new)
        olds, news = map(parts.variants, (_rules(old), _rules(new)), self._roots)
        types = f"type was {_types(olds)}, now {_types(news)}"
        # Each old variant needs a new one that covers it, and the other way round.
        for before, covering in _candidates(olds, news):
            closest = _closest([_capped(self._variants(before, after)) for after in covering], "narrower", types)
            yield from (found for found in closest if found.effect != "wider")
        for after, covering in _candidates(news, olds):
            for found in _closest([_capped(self._variants(before, after)) for before in covering], "wider", types):
                if found.effect in ("wider", "different"):
                    yield found._replace(effect="wider")

    def _variants(self, old: Schema, new: Schema) -> Iterator[Difference]:
        yield from _annotations(old, new)
        kind = "number" if old["type"] == "integer" else old["type"]
        if kind == "object":
            yield from self._properties(old, new)
        ignored = _ELSEWHERE | (_TYPED - _KEYWORDS_OF_TYPE.get(kind, set()))
        old, new = ({k: v for k, v in side.items() if k not in _NEUTRAL or v != _NEUTRAL[k]} for side in (old, new))
        for name in sorted((old.keys() | new.keys()) - ignored):
            yield from self._keyword(name, old, new)

    def _properties(self, old: Schema, new: Schema) -> Iterator[Difference]:
        olds, news = as_dict(old.get("properties")), as_dict(new.get("properties"))
        needed_before, needed_now = set(parts.required(old)), set(parts.required(new))
        for name in sorted({*olds, *news, *needed_before, *needed_now}):
            step = f".{quote(name)}"
            if name in olds and name not in news:
                yield Difference("removed", "removed", step)
                continue
            is_new = name in news and name not in olds
            if name in needed_now and name not in needed_before:
                yield Difference("narrower", "new, and required" if is_new else "now required", step)
            elif name in needed_before and name not in needed_now:
                yield Difference("wider", "no longer required", step)
            elif is_new:
                yield Difference("added", "new, and optional", step)
            if name in olds and name in news:
                yield from self.of(olds[name], news[name], step)

    def _keyword(self, name: str, old: Schema, new: Schema) -> Iterator[Difference]:
        before, after = old.get(name), new.get(name)
        in_both = name in old and name in new
        if name in ("items", "additionalProperties") and list not in (type(before), type(after)):
            if (before is False) != (after is False):
                yield Difference("narrower" if after is False else "wider", was_now(name, old, new))
            else:
                yield from self.of(before, after, "[]" if name == "items" else ".*")
        elif name == "enum" and in_both:
            if lost := _beyond(old[name], new[name]):
                yield Difference("narrower", f"no longer allows {lost}")
            if gained := _beyond(new[name], old[name]):
                yield Difference("wider", f"now allows {gained}")
        elif in_both and (inner := self._inner(name, old, new)) is not None:
            for found in inner:
                yield found if found.effect in ("wording", "note") else found._replace(effect="different")
        elif changed(name, old, new) and not (name in _LIMITS and before == after):
            yield Difference(_effect(name, old, new), was_now(name, old, new))

    def _inner(self, name: str, old: Schema, new: Schema) -> list[Difference] | None:
        """The differences between the schemas under a keyword, if both sides have them in the same places."""
        sides: list[dict[tuple[str, ...], Any]] = []
        for side, root in zip((old, new), self._roots, strict=True):
            inner = parts.children(side, name)
            if name == "$ref":
                inner[name,] = json_text.pointed_at(side[name], root)
            if not inner or not all(isinstance(child, dict | bool) for child in inner.values()):
                return None
            sides.append(inner)
        if sides[0].keys() != sides[1].keys():
            return None
        return [
            found
            for place, child in sides[0].items()
            for found in self.of(child, sides[1][place], f"({quote(' '.join(place))})")
        ]


def _beyond(values: list[Any], others: list[Any]) -> str:
    known = set(map(canonical, others))
    return quote(", ".join(shown(value) for value in values if canonical(value) not in known))


def _effect(name: str, old: Schema, new: Schema) -> Effect:
    if name not in _RESTRICTIONS:
        return "different" if name in _ENTANGLED else "note"
    if name not in old or name not in new:
        return "narrower" if name in new else "wider"
    if name in _LIMITS and {type(old[name]), type(new[name])} <= {int, float}:
        return "narrower" if (new[name] > old[name]) == ("min" in name.lower()) else "wider"
    return "different"


def _annotations(old: Schema, new: Schema) -> Iterator[Difference]:
    for name in sorted(parts.ANNOTATIONS & {*old, *new}):
        if changed(name, old, new):
            if name == "default" and name in old and name in new:
                yield Difference("default", was_now(name, old, new))
            else:
                yield Difference("wording" if name in WORDING else "note", was_now(name, old, new))


def _candidates(variants: list[Schema], others: list[Schema]) -> Iterator[tuple[Schema, list[Schema]]]:
    """Each variant with those that might cover it. Most have a twin, which saves comparing all with all."""
    twins = {canonical(_rules(other)): other for other in others}
    for variant in variants:
        twin = twins.get(canonical(_rules(variant)))
        yield variant, [twin] if twin else [other for other in others if parts.within(variant["type"], other["type"])]


def _rules(schema: Schema) -> Schema:
    return {name: value for name, value in schema.items() if name not in parts.ANNOTATIONS}


def _closest(rivals: list[list[Difference]], harm: Effect, types: str) -> list[Difference]:
    def distance(rival: list[Difference]) -> tuple[int, int]:
        return sum(found.effect in (harm, "different", "removed") for found in rival), len(rival)

    return min(rivals, key=distance, default=[Difference(harm, types)])


def _types(variants: list[Schema]) -> str:
    kinds = dict.fromkeys(variant["type"] for variant in variants)
    return "any" if kinds.keys() >= set(parts.TYPES) else quote(" or ".join(kinds)) or "none"


def _capped(found: Iterable[Difference]) -> list[Difference]:
    unique = dict.fromkeys(found)
    return [
        each
        for effect in get_args(Effect)
        for each in islice((each for each in unique if each.effect == effect), _MOST_OF_ONE_EFFECT)
    ]
