"""Makes failing arguments smaller, step by step, for as long as they still fail."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from ...schema import parts
from ...values.json_values import Json

_MOST_PROPOSALS = 2000


def shrunk(arguments: Json, still_fails: Callable[[Json], bool], seconds: float) -> Json:
    """No try begins after `seconds`."""
    ends = time.monotonic() + seconds
    tried: set[int] = set()

    def next_step(current: Json) -> Json | None:
        for smaller in _smaller(current):
            if time.monotonic() > ends or len(tried) > _MOST_PROPOSALS:
                return None
            key = hash(json.dumps(smaller))
            if key not in tried:
                tried.add(key)
                if isinstance(smaller, dict) and still_fails(smaller):
                    return smaller
        return None

    while (step := next_step(arguments)) is not None:
        arguments = step
    return arguments


def _smaller(value: Any) -> Iterator[Any]:
    """Yields simpler values, the boldest first."""
    if isinstance(value, dict):
        yield from _inner_like(value)
        yield from (parts.without(value, name) for name in value)
        for name, field in value.items():
            yield from (value | {name: smaller} for smaller in _smaller(field))
    elif isinstance(value, list):
        yield from _shorter(value)
        is_uniform = len(value) > 1 and all(item == value[0] for item in value)
        if is_uniform:
            yield from ([smaller] * len(value) for smaller in _smaller(value[0]))
            return
        for index, item in enumerate(value):
            yield from ([*value[:index], smaller, *value[index + 1 :]] for smaller in _smaller(item))
    elif isinstance(value, str):
        yield from _shorter(value)
        if value.strip("a"):
            yield "a" * len(value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield from _nearer_zero(value)


def _inner_like(fields: Json) -> Iterator[Json]:
    """Yields what may be the same model, one level down."""
    for field in fields.values():
        for inner in field if isinstance(field, list) else [field]:
            if isinstance(inner, dict) and inner.keys() & fields.keys():
                yield inner


def _shorter(items: Any) -> Iterator[Any]:
    for cut in _halves(len(items)):
        yield items[:-cut]
        yield items[cut:]


def _nearer_zero(number: int | float) -> Iterator[int | float]:
    sign = -1 if number < 0 else 1
    size = abs(number)
    yield from (sign * round_one for round_one in (0, *(10**power for power in range(20))) if round_one < size)
    if isinstance(number, float):
        yield from (short for short in (round(number, 1), float(f"{number:.0e}")) if len(str(short)) < len(str(number)))
    elif size <= 10**6:  # Past that, the exact limit tells little, and takes hundreds of calls to find.
        yield from (sign * (size - cut) for cut in _halves(int(size)))


def _halves(size: int) -> Iterator[int]:
    while size:
        yield size
        size //= 2
