"""The places where a contract file holds `<secret>` for a value, and which therefore can't be compared.

Nothing here asks which secrets the run has learnt, so no verdict depends on that.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from ..masking import masked_text
from ..masking.secrets import MASK
from ..protocol.lists import KEYS
from . import ignoring
from .contract_file import Contract


def aligned(stored: Contract, live: Contract) -> tuple[Contract, set[str]]:
    """`live` with the file's text wherever the two differ only behind a mask, and the texts for which that was done."""
    guessed: set[str] = set()

    def align(old: Any, new: Any) -> Any:
        if isinstance(old, str) and isinstance(new, str) and old != new and masked_text.fits(old, new):
            guessed.add(old)
            return old
        if isinstance(old, dict) and isinstance(new, dict):
            names = _counterparts(old, new)
            return {align(names[name], name): align(old.get(names[name]), item) for name, item in new.items()}
        if isinstance(old, list) and isinstance(new, list):
            # The order of an enum means nothing, so texts are paired by what they say.
            texts = _counterparts(_texts_among(old), _texts_among(new))
            padded = old + [None] * len(new)
            return [align(texts[item] if isinstance(item, str) else padded[at], item) for at, item in enumerate(new)]
        return new

    result: Contract = {}
    for kind, key in KEYS.items():
        olds = {item[key]: item for item in stored[kind]}
        names = _counterparts(olds, [item[key] for item in live[kind]])
        result[kind] = [align(olds.get(names[item[key]]), item) for item in live[kind]]
    return result, guessed


def paths_to(texts: Collection[str], contract: Contract) -> list[str]:
    """The paths for `ignore=` that cover each of these texts."""
    return _paths_where(lambda value: isinstance(value, str) and value in texts, contract)


def paths_showing(pieces: Collection[str], contract: Contract) -> list[str]:
    """The paths for `ignore=` that cover each name, text or number whose JSON holds one of these pieces."""

    def shows_one(value: Any) -> bool:
        written = json.dumps(value, ensure_ascii=False)
        return any(piece in written for piece in pieces)

    return _paths_where(lambda value: not isinstance(value, dict | list) and shows_one(value), contract)


def _paths_where(is_wanted: Callable[[Any], bool], contract: Contract) -> list[str]:
    paths: list[str] = []
    for kind, key in KEYS.items():
        for item in contract[kind]:
            item_path = ignoring.item_path(kind, item[key])
            is_named_so = any(map(is_wanted, _texts_among([item[key], item.get("name")])))
            paths += [item_path] if is_named_so else _paths(is_wanted, item, item_path)
    return sorted(paths)


def texts_in(value: Any) -> Iterator[str]:
    """Every text in JSON, the names of members too."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)


def _paths(is_wanted: Callable[[Any], bool], value: Any, path: str) -> Iterator[str]:
    members = value if isinstance(value, dict | list) else [value]
    if any(map(is_wanted, members)):
        yield path
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _paths(is_wanted, item, path + ignoring.step(name))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _paths(is_wanted, item, path + ignoring.list_step(path, index, item))


def _texts_among(items: Iterable[Any]) -> list[str]:
    return [item for item in items if isinstance(item, str)]


def _counterparts(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """For each new text, the masked old one that may stand for it, or else the text itself. None is used twice."""
    pairs = {text: text for text in new}
    for masked in old:
        if MASK in masked and masked not in pairs:
            for text, counterpart in pairs.items():
                if text == counterpart and text not in old and masked_text.fits(masked, text):
                    pairs[text] = masked
                    break
    return pairs
