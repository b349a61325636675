"""Names and words the change of one keyword between two schemas."""

import math
import operator
import os
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from ..masking.secrets import cut_position, quote
from ..values.json_values import as_list, canonical
from . import parts
from .parts import Schema

# "narrower" and "wider" say that values may be lost or gained, and "different" that either may happen.
# "vanished" is for a field that no value has any more because of a narrowing, which is reported too.
Effect = Literal["narrower", "wider", "different", "removed", "vanished", "added", "default", "wording", "note"]

WORDING = ("title", "description")
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}

_CONTEXT = 40  # characters
_LIMITS = BOUNDS | {f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")}
_LENGTH_TESTS = {"minLength": operator.ge, "maxLength": operator.le}
_BOUND_TESTS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
# Adding one of these narrows a schema, and dropping it widens the schema.
_RESTRICTIONS = {
    *("pattern", "format", "multipleOf", "uniqueItems", "enum", "contains", "propertyNames", "dependentRequired"),
    *("allOf", "anyOf", "oneOf", "not", "$ref", *_LIMITS),
}
# What a change of one of these does depends on other keywords, or on how the client sends and reads the value.
_ENTANGLED = {
    *("minContains", "maxContains", "contentEncoding", "contentMediaType", "contentSchema", "x-mcp-header"),
    *parts.HOLDERS_OF_SCHEMAS,
    *parts.MAPS_OF_SCHEMAS,
}


class Difference(NamedTuple):
    effect: Effect
    text: str
    path: str = ""  # An example is .items[].price


def changed(name: str, old: Schema, new: Schema) -> bool:
    return (name in old) != (name in new) or canonical(old.get(name)) != canonical(new.get(name))


def was_now(name: str, old: Schema, new: Schema) -> str:
    if isinstance(old.get(name), str) and isinstance(new.get(name), str):
        # Long text is cut, so what is shown starts near the first difference.
        texts = [old[name], new[name]]
        start = len(os.path.commonprefix(texts)) - _CONTEXT  # noqa: RUF071
        if start > _CONTEXT:
            old, new = ({name: f"...{text[cut_position(text, start) :]}"} for text in texts)
    before, after = (shown(side[name]) if name in side else "not set" for side in (old, new))
    return f"{quote(name)} was {before}, now {after}"


def shown(value: Any) -> str:
    return f'"{quote(value)}"' if isinstance(value, str) else quote(value)


def of_annotations(old: Schema, new: Schema) -> Iterator[Difference]:
    for name in sorted(parts.ANNOTATIONS & {*old, *new}):
        if name in old and name in new and parts.value_key(old[name]) == parts.value_key(new[name]):
            continue
        if name == "default" and name in old:
            yield Difference("default", was_now(name, old, new))
        else:
            yield Difference("wording" if name in WORDING else "note", was_now(name, old, new))


def of_keyword(name: str, old: Schema, new: Schema) -> Iterator[Difference]:
    """Compares the values of a keyword as they are written, and looks into no schema among them."""
    if name == "enum" and name in old and name in new:
        yield from _of_choices(as_list(old[name]), as_list(new[name]))
    elif (name in old) != (name in new) or parts.value_key(old[name]) != parts.value_key(new[name]):
        yield Difference(_effect(name, old, new), was_now(name, old, new))


def without_idle_limits(old: Schema, new: Schema) -> tuple[Schema, Schema]:
    """Drops each length or bound that, on both sides, every choice of the old schema keeps."""
    if "enum" not in old or old["type"] not in ("string", "integer", "number"):
        return old, new
    if any(side.get(name) is True for side in (old, new) for name in BOUNDS):
        return old, new  # Draft 4 makes a bound exclusive with a flag beside it.
    is_text = old["type"] == "string"
    sizes = [len(choice) if is_text else choice for choice in old["enum"]]
    for name, keeps in (_LENGTH_TESTS if is_text else _BOUND_TESTS).items():
        limits = [side[name] for side in (old, new) if name in side]
        if all(type(limit) in (int, float) and keeps(size, limit) for limit in limits for size in sizes):
            old, new = parts.without(old, name), parts.without(new, name)
    return old, new


def of_bound(end: str, old: Schema, new: Schema) -> Iterator[Difference]:
    """Compares the `minimum` or the `maximum` of two numbers together with its exclusive twin."""
    names = sorted({end, f"exclusive{end.title()}"} & {*old, *new})
    are_numbers = all(type(side[name]) in (int, float) for side in (old, new) for name in names if name in side)
    if len(names) < 2 or not are_numbers:
        for name in names:
            yield from of_keyword(name, old, new)
        return
    is_whole = old["type"] == new["type"] == "integer"
    before, after = (_tightness(end, side, is_whole) for side in (old, new))
    if before != after:
        text = ", and ".join(was_now(name, old, new) for name in names if changed(name, old, new))
        yield Difference("narrower" if after > before else "wider", text)


def _tightness(end: str, schema: Schema, is_whole: bool) -> tuple[float, bool]:
    """Returns a key that is the greater, the less a bound allows."""
    sign = 1 if end == "minimum" else -1
    found = [(-math.inf, False)]
    for name, is_exclusive in ((end, False), (f"exclusive{end.title()}", True)):
        if name not in schema:
            continue
        bound = sign * schema[name]
        if is_whole and abs(bound) != math.inf:
            found.append((math.floor(bound) + 1 if is_exclusive else math.ceil(bound), False))
        else:
            found.append((bound, is_exclusive))
    return max(found)


def _of_choices(old: list[Any], new: list[Any]) -> Iterator[Difference]:
    lost, gained = _beyond(old, new), _beyond(new, old)
    if lost:
        yield Difference("narrower", f"no longer allows {lost}")
    if gained:
        yield Difference("wider", f"now allows {gained}")


def _beyond(values: list[Any], others: list[Any]) -> str:
    known = set(map(parts.value_key, others))
    return quote(", ".join(shown(value) for value in values if parts.value_key(value) not in known))


def _effect(name: str, old: Schema, new: Schema) -> Effect:
    if name == "nullable":  # It is OpenAPI's, but the validator of the TypeScript SDK honours it.
        return "wider" if new.get(name) else "narrower"
    if name not in _RESTRICTIONS:
        return "different" if name in _ENTANGLED else "note"
    if name not in old:
        return "narrower"
    if name not in new:
        return "wider"
    are_numbers = {type(old[name]), type(new[name])} <= {int, float}
    if name in _LIMITS and are_numbers:
        is_lower_limit = "min" in name.lower()
        has_risen = new[name] > old[name]
        return "narrower" if has_risen == is_lower_limit else "wider"
    if name == "multipleOf" and are_numbers and all(0 < side[name] < math.inf for side in (old, new)):
        ratio = Fraction(str(old[name])) / Fraction(str(new[name]))
        if ratio.denominator == 1:
            return "wider"
        if ratio.numerator == 1:
            return "narrower"
    return "different"
