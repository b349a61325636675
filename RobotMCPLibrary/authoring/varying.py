"""Finds the parts of a contract that differ between two starts of a server, as paths for `ignore=`."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ..contracts import ignoring, verdict
from ..contracts.contract_file import Contract
from ..errors import UsageError
from ..protocol.lists import KEYS
from ..values.json_values import Json, canonical


def paths_that_vary(first: Contract, second: Contract, seconds: float) -> list[str]:
    """Returns the paths without which `second` would differ from `first`, each as narrow as it can be."""
    paths = []
    for kind, key in KEYS.items():
        later = {item[key]: item for item in second[kind]}
        for item in first[kind]:
            item_path = ignoring.item_path(kind, item[key])
            if item[key] in later:
                paths += _paths_in_item(kind, item, later[item[key]], item_path, seconds)
            else:
                paths.append(item_path)
    return sorted(paths)


def _paths_in_item(kind: str, first: Json, second: Json, item_path: str, seconds: float) -> list[str]:
    """Leaves out the differences that a contract overlooks anyway, such as the order of an enum."""
    nothing: Contract = {each: [] for each in KEYS}
    before = nothing | {kind: [first]}
    after = nothing | {kind: [second]}
    needed = list(_differences(first, second, item_path))
    for path in list(needed):
        others = [other for other in needed if other != path]
        # Without this path, the others may leave out a definition that is still referred to, which is refused.
        with contextlib.suppress(UsageError):
            if not verdict.changes_between(before, after, others, seconds):
                needed = others
    return needed


def _differences(first: Any, second: Any, path: str) -> Iterator[str]:
    if canonical(first) == canonical(second):
        return
    # Which part of a default differs may itself differ from start to start.
    is_default = path.endswith(".default") and not path.endswith(".properties.default")
    if is_default:
        yield path
    elif isinstance(first, dict) and isinstance(second, dict):
        for name in sorted(first.keys() | second.keys()):
            if name in first and name in second:
                yield from _differences(first[name], second[name], path + ignoring.step(name))
            else:
                yield path + ignoring.step(name)
    elif _pair_up(first, second):
        for index, (one, other) in enumerate(zip(first, second, strict=True)):
            yield from _differences(one, other, path + ignoring.list_step(path, index, one))
    else:
        yield path


def _pair_up(first: Any, second: Any) -> bool:
    """Tells whether both are lists of objects in which a position means the same thing, as far as can be seen."""
    if not (isinstance(first, list) and isinstance(second, list) and len(first) == len(second)):
        return False
    is_reordered = sorted(map(canonical, first)) == sorted(map(canonical, second))
    return not is_reordered and all(isinstance(item, dict) for item in first + second)
