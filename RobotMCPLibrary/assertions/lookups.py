"""Watches an expression look into objects, to notice one that denies something but looks in the wrong place."""

from collections.abc import Callable
from typing import Any

from .matching import parts_of, show
from .names import is_same_field, is_typo_of


class _Lookups:
    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.found: set[str] = set()
        self.missed: dict[str, _Watched] = {}

    def copy_of(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.copy_of(item) for item in value]
        if not isinstance(value, dict):
            return value
        self.keys.update(map(str, value))
        return _Watched({key: self.copy_of(child) for key, child in value.items()}, self)


class _Watched(dict[Any, Any]):
    """An object that notes each `get` and `in`, since neither fails on a key that is missing."""

    def __init__(self, fields: dict[Any, Any], lookups: _Lookups) -> None:
        super().__init__(fields)
        self._lookups = lookups

    def __contains__(self, key: object) -> bool:
        is_there = super().__contains__(key)
        if is_there:
            self._lookups.found.add(str(key))
        elif isinstance(key, str) and (key not in self._lookups.missed or _has_text(self, key)):
            self._lookups.missed[key] = self
        return is_there

    def get(self, key: Any, default: Any = None) -> Any:
        if key in self:
            return self[key]
        return default


def doubt_about(value: Any, evaluate: Callable[[Any], Any]) -> str | None:
    """Returns a clause if the expression asked for a key that it never found, but that is near."""
    lookups = _Lookups()
    evaluate(lookups.copy_of(value))
    for name, holder in lookups.missed.items():
        if name in lookups.found:
            continue
        if _has_text(holder, name):
            return f"{show(name)} is no key of {show(holder)}, but is in a value. Use 'not contains'."
        meant = [key for key in sorted(lookups.keys) if is_same_field(name, key) or is_typo_of(name, key)]
        if meant:
            return (
                f"no object that it looks in has the key {show(name)}, though the value has {show(meant[0])}. "
                "Mend the expression, or for a key that must be absent, use Result Should Not Have."
            )
    return None


def _has_text(value: Any, text: str) -> bool:
    return any(isinstance(part, str) and text in part for part in parts_of(value))
