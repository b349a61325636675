"""Walks through a recorded value: to each of its leaves, and to each word of a text."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ...assertions.matching import is_nested, parts_of
from ...masking.secrets import MASK
from . import looks
from .pieces import Gap, Leaf, Piece, recorded_text
from .places import Place, Surroundings

# It says what a word stands for, or returns None if it has nothing to say.
Judge = Callable[[str, Surroundings, Place], Piece | None]

_CHUNK = re.compile(looks.WIDE)
_REACH = 40


def mark(value: Any, place: Place, leaves: list[tuple[Leaf, Place]]) -> Any:
    """Also adds each new leaf to `leaves`, but for a key that is a plain name."""
    if isinstance(value, list):
        return [mark(item, place, leaves) for item in value]
    if isinstance(value, dict):
        return {_key(key, place, leaves): mark(item, place.below(key), leaves) for key, item in value.items()}
    leaf = Leaf(value, [])
    leaf.pieces = [text_of(leaf)]
    leaves.append((leaf, place))
    return leaf


def _key(key: str, place: Place, leaves: list[tuple[Leaf, Place]]) -> Leaf:
    leaf = Leaf(key, [key])
    if MASK in key or looks.may_be_id_as_key(key):
        leaves.append((leaf, Place(place.caller, f"{place.key} key" if key.isdigit() else "key", "key")))
    return leaf


def text_of(leaf: Leaf) -> str:
    return leaf.recorded if isinstance(leaf.recorded, str) else json.dumps(leaf.recorded)


def has_changes(text: str) -> bool:
    return looks.is_generated(text) or any(isinstance(part, Gap) for part in looks.split_at_changes(text))


def all_words(value: Any) -> Iterator[str]:
    """Yields each text and number in a value, and each part of one that `scan` may ask about."""
    for part in parts_of(value):
        texts = list(part) if isinstance(part, dict) else [] if is_nested(part) else [str(part)]
        for text in texts:
            yield text
            yield from (chunk.rstrip(".:") for chunk in _CHUNK.findall(text))
            yield from looks.TOKEN.findall(text)
            yield from (gap.text for gap in looks.split_at_changes(text) if isinstance(gap, Gap))


def scan(text: str, place: Place, judge: Judge, typed: Collection[str] | None) -> Iterator[Piece]:
    """Yields the pieces of a text. With `typed`, each time that isn't among those is a Gap."""
    start = 0
    for part in [text] if typed is None else looks.split_at_changes(text):
        if isinstance(part, Gap):
            yield part.text if part.text in (typed or ()) and part.text != MASK else part
            start += len(part.text)
            continue
        end = start + len(part)
        for found, piece in _judged(text, start, end, place, judge):
            yield text[start:found]
            yield piece
            start = found + len(recorded_text(piece))
        yield text[start:end]
        start = end


def _judged(text: str, start: int, end: int, place: Place, judge: Judge) -> Iterator[tuple[int, Piece]]:
    """Asks about each run such as `a.b/c` as a whole, and then about its words. It yields where each verdict starts."""

    def ask(position: int, word: str) -> Piece | None:
        after = position + len(word)
        return judge(
            word, Surroundings(text[max(0, position - _REACH) : position], text[after : after + _REACH]), place
        )

    for chunk in _CHUNK.finditer(text, start, end):
        whole = chunk[0].rstrip(".:")
        tokens = list(looks.TOKEN.finditer(text, *chunk.span()))
        is_one_token = len(tokens) == 1 and tokens[0][0] == whole
        piece = None if is_one_token or not tokens else ask(chunk.start(), whole)
        if piece is not None:
            yield chunk.start(), piece
            continue
        for token in tokens:
            piece = ask(token.start(), token[0])
            if piece is not None:
                yield token.start(), piece
