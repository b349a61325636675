"""The places in a tool's arguments, and the spoiled calls that are made by putting a wrong value in one."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..masking.secrets import quote
from ..values.json_values import canonical
from . import parts
from .bad_values import Kind
from .parts import Schema


class Case(NamedTuple):
    what: str  # An example is: items[0].count above its maximum (11)
    arguments: Any
    kind: Kind


class Plan(NamedTuple):
    cases: list[Case]
    untried: list[str]  # An example is: the pattern of items[0].name


class Attempt(NamedTuple):
    """The first of `cases` that the whole schema forbids is used."""

    kind: Kind
    cases: list[Case]
    limit: str | None = None  # This is reported as untried if none is.


class Spot(NamedTuple):
    """A place in the arguments. `put` returns the whole arguments with a value in that place."""

    path: str
    put: Callable[[Any], Any]
    is_made_up: bool = False  # It lies in a list or an object that the example doesn't have.

    def case(self, kind: Kind, fault: str, wrong: Any) -> Case:
        return Case(f"{self.path or 'the arguments'} {fault} ({quote(canonical(wrong), 40)})", self.put(wrong), kind)

    def field(self, fields: dict[str, Any], name: str) -> "Spot":
        path = f"{self.path}.{quote(name)}" if self.path else quote(name)
        return self._replace(path=path, put=lambda value: self.put(fields | {name: value}))

    def item(self, items: list[Any], index: int) -> "Spot":
        before, after = items[:index], items[index + 1 :]
        return self._replace(path=f"{self.path}[{index}]", put=lambda value: self.put([*before, value, *after]))


def without_any_option(options: list[Schema], value: Any, spot: Spot) -> Iterator[Attempt]:
    """Leaves out a field of each option that an object fits, since the others make up for any one that is missing."""
    if len(options) < 2 or not isinstance(value, dict):
        return
    shared = set.intersection(*(set(parts.required(option)) for option in options))
    own_names = [set(parts.required(option)) - shared for option in options]
    if not all(own_names):
        return
    dropped = sorted({min(names) for names in own_names})
    paths = " and ".join(spot.field(value, name).path for name in dropped)
    others = {name: field for name, field in value.items() if name not in dropped}
    case = Case(f"{paths} missing", spot.put(others), "missing")
    yield Attempt("missing", [case], f"the anyOf of {spot.path or 'the arguments'}")
