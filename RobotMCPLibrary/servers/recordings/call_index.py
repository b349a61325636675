"""Finds the recorded calls that are the same as a client's, or else says how the nearest one differs."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...assertions import matching
from ...masking import masked_text
from ...masking.secrets import MASK, quote
from ...runtime import scopes
from ...values import json_text
from ...values.json_values import Json, canonical
from .entries import Place, Recorded, essential_params, masked_places

_SHOWN_DIFFERENCES = 5
# To tell how alike two calls are, this much of their text will do.
_COMPARED_CHARACTERS = 200


@dataclass(eq=False)
class Series:
    """The recorded calls that have the same method and parameters, in their order."""

    calls: list[Recorded] = field(default_factory=list)
    # Only the turns taken in a test or suite that is still running count.
    _turns: scopes.ScopedValue[int] = field(default_factory=scopes.ScopedValue)

    @property
    def coming_turn(self) -> int:
        """The last call repeats."""
        return min(self._turns.get() or 0, len(self.calls) - 1)

    def take_turn(self) -> int:
        turn = self.coming_turn
        if len(self.calls) > 1:
            self._turns.set(turn + 1)
        return turn


class CallIndex:
    def __init__(self, calls: Iterable[Recorded]) -> None:
        self._series: dict[str, Series] = {}
        for call in calls:
            self._series.setdefault(_key(call.method, essential_params(call.params)), Series()).calls.append(call)
        # A call with masks is filed under their places and then under all the rest, so finding it takes no search.
        masked: dict[frozenset[Place], dict[str, list[Series]]] = {}
        for series in self._series.values():
            call = series.calls[0]
            params = essential_params(call.params)
            places = frozenset(map(_up_to_masked_key, masked_places(params)))
            if places:
                masked.setdefault(places, {}).setdefault(_key(call.method, params, places), []).append(series)
        self._masked = sorted(masked.items(), key=lambda filed: len(filed[0]))

    def find(self, method: str, params: Json) -> Series | None:
        """The calls with the least behind masks win."""
        params = essential_params(params)
        exact = self._series.get(_key(method, params))
        if exact:
            return exact
        for places, by_rest in self._masked:
            filed = by_rest.get(_key(method, params, places), [])
            fitting = [series for series in filed if not any(_differences_from(series.calls[0], params))]
            if fitting:
                return max(fitting, key=lambda series: len(canonical(series.calls[0].params).replace(MASK, "")))
        return None

    def describe_nearest(self, method: str, params: Json) -> str:
        """Returns lines that show the recorded call which is most like this one, and how it differs."""
        asked = Recorded(method, essential_params(params))
        calls = [series.calls[0] for series in self._series.values() if series.calls[0].method == method]
        if not calls:
            return f"It has no {method} at all."
        names = {call.name for call in calls}
        name = asked.name if asked.name in names else max(sorted(names), key=lambda name: _likeness(name, asked.name))
        counts = {call: len(list(_differences_from(call, asked.params))) for call in calls if call.name == name}
        fewest = min(counts.values())
        closest = [call for call, count in counts.items() if count == fewest]
        text = canonical(asked.params)
        nearest = max(closest, key=lambda call: _likeness(canonical(call.params), text))
        heading = f"The nearest is on line {nearest.line}: {title_of(nearest)}."
        return heading + listed(_differences_from(nearest, asked.params))


def title_of(call: Recorded) -> str:
    rest = call.arguments or {key: value for key, value in call.params.items() if key not in ("name", "uri", "ref")}
    return f"{call.method} '{quote(call.name, 200)}'" + (f" with {quote(rest)}" if rest else "")


def listed(found: Iterable[str]) -> str:
    lines = list(found)
    if len(lines) > _SHOWN_DIFFERENCES:
        lines[_SHOWN_DIFFERENCES:] = [f"and {len(lines) - _SHOWN_DIFFERENCES:,} more"]
    return "".join(f"\n  {line}" for line in lines)


def differences(recorded: Any, sent: Any, place: Place = ()) -> Iterator[str]:
    """`<secret>` alone stands for any value, and within a text for any part of one."""
    if isinstance(recorded, dict) and isinstance(sent, dict):
        yield from _differences_in_object(recorded, sent, place)
    elif isinstance(recorded, list) and isinstance(sent, list) and len(recorded) == len(sent):
        for index, member in enumerate(recorded):
            yield from differences(member, sent[index], (*place, index))
    elif not _stands_for(recorded, sent):
        yield f"{_path(place)}: recorded {_shown(recorded)}, got {_shown(sent)}"


def _differences_from(call: Recorded, params: Json) -> Iterator[str]:
    """Each argument is named, also if one side has none at all."""
    return differences({"arguments": {}} | essential_params(call.params), {"arguments": {}} | params)


def _differences_in_object(recorded: Json, sent: Json, place: Place) -> Iterator[str]:
    others = [key for key in sent if key not in recorded]
    for key, member in recorded.items():
        sent_key = key if key in sent else next((other for other in others if _stands_for(key, other)), None)
        if sent_key is None:
            yield f"{_path((*place, key))}: recorded {_shown(member)}, but it is missing"
            continue
        if sent_key != key:
            others.remove(sent_key)
        yield from differences(member, sent[sent_key], (*place, key))
    for key in others:
        yield f"{_path((*place, key))}: not recorded, got {_shown(sent[key])}"


def _stands_for(recorded: Any, sent: Any) -> bool:
    if recorded == MASK or matching.equal(recorded, sent):
        return True
    if not isinstance(recorded, str) or not isinstance(sent, str):
        return False
    # In JSON that is sent as text, a number got quotes when it was masked.
    return masked_text.fits(recorded.replace(f'"{MASK}"', MASK), sent)


def _key(method: str, params: Json, blanked: Iterable[Place] = ()) -> str:
    return method + canonical(_comparable(params, (), frozenset(blanked)))


def _comparable(value: Any, place: Place, blanked: frozenset[Place]) -> Any:
    """JSON has one kind of number, and a client in JavaScript sends 1.0 as 1."""
    if place in blanked:
        return MASK
    if isinstance(value, dict):
        return {key: _comparable(member, (*place, key), blanked) for key, member in value.items()}
    if isinstance(value, list):
        return [_comparable(member, (*place, index), blanked) for index, member in enumerate(value)]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _up_to_masked_key(place: Place) -> Place:
    return place[:-1] if MASK in str(place[-1]) else place


def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one[:_COMPARED_CHARACTERS], other[:_COMPARED_CHARACTERS]).quick_ratio()


def _path(place: Place) -> str:
    return quote(json_text.path_of(place).removeprefix("$."), 200)


def _shown(value: Any) -> str:
    """A text gets its quotes, so that it can be told from a number."""
    return quote([value], 200).removeprefix("[").removesuffix("]")
