"""Decides what a starter project stores of a contract that shows a secret, or a value that may be one."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from ..assertions.time_limit import TimeLimit
from ..contracts import capture, hidden, ignoring
from ..contracts.contract_file import Contract
from ..masking import secrets, spellings
from ..protocol.lists import KEYS
from . import varying


class Stored(NamedTuple):
    contract: Contract
    secret_paths: list[str]
    """These places aren't stored as the server gave them, so the suite must ignore them."""
    varying_paths: list[str]


def masking_of(given: Collection[str], contract: Contract) -> Callable[[str], str]:
    """Returns a function that masks the known secrets, and the suspected values in `given`."""
    # What a tool is named after is no secret.
    suspected = [value for value in given if not any(value in tool["name"] for tool in contract["tools"])]
    written = {spelling for value in suspected for spelling in spellings.escaped(value)}
    longest_first = sorted(written, key=len, reverse=True)

    def mask(text: str) -> str:
        for spelling in longest_first:
            text = text.replace(spelling, secrets.MASK)
        return secrets.mask_known(text)

    return mask


def to_store(first: Contract, second: Contract, given: Collection[str], seconds: float) -> Stored:
    """`given` holds the suspected values that the server was started or reached with.

    Such a value may be a key, so it isn't stored. It may as well be an id, so no mask stands in for it: its place is
    left out. Only an item that is named by it keeps a mask, by which `ignore=` can find the item.
    """
    mask = masking_of(given, first)
    masked = capture.masked(first, mask)
    texts = set(hidden.texts_in(first))
    with_a_secret = {mask(text) for text in texts if mask(text) != text}
    with_a_suspect = {mask(text) for text in texts if mask(text) != secrets.mask_known(text)}
    items = {ignoring.item_path(kind, item[key]) for kind, key in KEYS.items() for item in masked[kind]}
    left_out = [path for path in hidden.paths_to(with_a_suspect, masked) if path not in items]
    return Stored(
        ignoring.without(masked, left_out, TimeLimit(seconds)) if left_out else masked,
        hidden.paths_to(with_a_secret, masked),
        varying.paths_that_vary(masked, capture.masked(second, mask), seconds),
    )
