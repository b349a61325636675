"""Lists the arguments at the edges of a schema: each is the plainest call, with an edge in one place."""

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from ...schema import parts
from ...schema.parts import Schema
from ...values.json_values import Json, as_dict
from . import scalars
from .plain_values import NoValue, PlainValues

_MOST_PLACES = 500
_LONG_LIST = 100  # This stands in for a `maxItems` that isn't given.
_DEPTHS = (2, 5, 12)  # of a model within itself
_KEYS = (scalars.PLAIN_TEXT, "", "é日😀")


class _Step(NamedTuple):
    """One step down into the arguments. `put` returns the outer value, with a given one in the place of `schema`."""

    schema: Any
    put: Callable[[Any], Any]


_Path = tuple[_Step, ...]


def edges(values: PlainValues, tops: list[Schema]) -> Iterator[Json]:
    """Every place gets its first edge before any gets its second, so that a short run reaches them all.

    A few of the arguments may break a rule that spans several places.
    """
    of_places = list(itertools.islice(_by_place(values, tops), _MOST_PLACES))
    for a_round in itertools.zip_longest(*of_places):
        yield from (arguments for arguments in a_round if arguments is not None)


def _by_place(values: PlainValues, tops: list[Schema]) -> Iterator[Iterator[Json]]:
    """Yields the edges of each place, and of each arm of a union there, from the outside in."""
    waiting: deque[tuple[_Path, Schema]] = deque(((), top) for top in tops)
    while waiting:
        path, variant = waiting.popleft()
        try:
            plain = values.of_variant(variant)
        except NoValue:
            continue
        yield map(partial(_put, path), _edges_of(values, variant, plain))
        for step in _steps_into(values, variant, plain):
            earlier = [index for index, taken in enumerate(path) if taken.schema is step.schema]
            if earlier:
                yield _nested(values, (*path, step), earlier[0] + 1)
            else:
                waiting += [((*path, step), inner) for inner in values.variants(step.schema)]


def _put(path: _Path, value: Any) -> Any:
    for step in reversed(path):
        value = step.put(value)
    return value


def _nested(values: PlainValues, path: _Path, start: int) -> Iterator[Json]:
    """The steps from `start` on lead from a model to itself."""
    with contextlib.suppress(NoValue):
        innermost = values.of(path[-1].schema)
        for depth in _DEPTHS:
            yield _put(path[:start] + path[start:] * depth, innermost)


def _edges_of(values: PlainValues, variant: Schema, plain: Any) -> Iterator[Any]:
    if "enum" in variant:
        yield from variant["enum"]
    elif variant["type"] == "object":
        yield from _edges_of_object(values, variant, plain)
    elif variant["type"] == "array":
        shortest = int(variant.get("minItems", 0))
        for length in (shortest, int(variant.get("maxItems", max(_LONG_LIST, shortest))), 1, 2):
            with contextlib.suppress(NoValue):
                yield values.list_of(variant, length)
    else:
        yield from values.fitting([*scalars.edges(variant), plain], variant)
        if "pattern" in variant and "format" not in variant:
            by_length = sorted(values.drawn(variant), key=len)
            yield from by_length[:1] + by_length[-1:]


def _edges_of_object(values: PlainValues, variant: Schema, plain: Json) -> Iterator[Json]:
    """Yields it with no optional field, with all of them, and without each in turn."""
    required = parts.required(variant)
    yield plain
    yield {name: value for name, value in plain.items() if name in required}
    full = dict(plain)
    for name, schema in as_dict(variant.get("properties")).items():
        with contextlib.suppress(NoValue):
            full.setdefault(name, values.of(schema))
    yield full
    if isinstance(variant.get("additionalProperties"), dict):
        with contextlib.suppress(NoValue):
            yield plain | dict.fromkeys(_KEYS, values.of(variant["additionalProperties"]))
    yield from (parts.without(full, name) for name in full if name not in required)


def _steps_into(values: PlainValues, variant: Schema, plain: Any) -> Iterator[_Step]:
    if "enum" in variant:
        return
    if variant["type"] == "object":
        fields = dict(as_dict(variant.get("properties")))
        if isinstance(variant.get("additionalProperties"), dict):
            fields.setdefault(_KEYS[0], variant["additionalProperties"])
        for name, schema in fields.items():
            yield _Step(schema, partial(_with_field, plain, name))
    elif variant["type"] == "array":
        for index, schema in enumerate([*parts.leading_items(variant), parts.other_items(variant)]):
            if isinstance(schema, dict):
                yield _Step(schema, partial(_with_item, plain, index))


def _with_field(fields: Json, name: str, value: Any) -> Json:
    return fields | {name: value}


def _with_item(items: list[Any], index: int, value: Any) -> list[Any]:
    return [*items[:index], value, *items[index + 1 :]]
