"""Writes the rows that take ids from a result. Each also holds its id to a shape, in which it is harmless text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...contracts.ignoring import step
from .pieces import Leaf, Origin, recorded_text
from .spelling import escaped, is_composed, variable, written
from .subjects import TEXT, VALUE, Subject

Row = list[str]

_CONTEXT = 25


def rows_for(subject: Subject) -> Iterator[Row]:
    path = subject.path if subject.getter == VALUE else None
    for leaf, leaf_path, lookup in _origins(subject.value, path, "$found"):
        if leaf_path is None and path is not None:
            # A key that is an id has no path yet, so the way goes by positions.
            yield ["${found}=", *VALUE, path, *subject.options]
            yield from _from_text(leaf, f"${{{{str({lookup})}}}}")
            continue
        getter = [*subject.getter, *([written([leaf_path])] if leaf_path else [])]
        first = leaf.pieces[0]
        if len(leaf.pieces) == 1 and isinstance(first, Origin):
            shape = ["matches", written([f"^{first.id.shape}$"])]
            assertion = ["validate", "isinstance(value, int)"] if first.id.is_number else shape
            yield [f"{variable(first.id)}=", *getter, *assertion, *subject.options]
        elif subject.getter == TEXT:
            for origin, pattern in _patterns(leaf):
                yield [f"{variable(origin.id)}=", "Get Result Match", pattern]
        else:
            yield ["${found}=", *getter, *subject.options]
            yield from _from_text(leaf, "${found}")


def path_step(key: str) -> str:
    return step(key) if key.isprintable() and is_composed(key) else f"[{json.dumps(key)}]"


def _origins(marked: Any, path: str | None, lookup: str) -> Iterator[tuple[Leaf, str | None, str]]:
    """Yields each leaf that gives an id, with its path if it has one, and a Python expression for it."""
    if isinstance(marked, Leaf):
        if any(isinstance(piece, Origin) for piece in marked.pieces):
            yield marked, path, lookup
    elif isinstance(marked, list):
        for index, item in enumerate(marked):
            yield from _origins(item, path and f"{path}[{index}]", f"{lookup}[{index}]")
    else:
        for index, (key, value) in enumerate(marked.items()):
            below = path + path_step(key.recorded) if path and key.is_constant else None
            yield from _origins(key, None, f"list({lookup})[{index}]")
            yield from _origins(value, below, f"list({lookup}.values())[{index}]")


def _from_text(leaf: Leaf, text: str) -> Iterator[Row]:
    for origin, pattern in _patterns(leaf):
        yield [f"${{_}}    {variable(origin.id)}=", "Should Match Regexp", text, pattern]


def _patterns(leaf: Leaf) -> Iterator[tuple[Origin, str]]:
    """Yields a short regular expression for each id in a text, which finds it by the words around it."""
    texts = [recorded_text(piece) for piece in leaf.pieces]
    whole = "".join(texts)
    end = 0
    for index, piece in enumerate(leaf.pieces):
        end += len(texts[index])
        if not isinstance(piece, Origin):
            continue
        before = leaf.pieces[index - 1] if index else None
        after = leaf.pieces[index + 1] if index + 1 < len(texts) else None
        lead = escaped(_last_words(before)) if isinstance(before, str) else "" if before else "^"
        # Without this, the id would take in a full stop that follows it.
        is_ambiguous = isinstance(after, str) and re.match(piece.id.shape, after)
        pattern = f"{lead}({piece.id.shape})" + (f"(?={escaped(str(after)[:3])})" if is_ambiguous else "")
        earlier = sum(found.end(1) < end for found in re.compile(pattern).finditer(whole, 0, end + 3))
        yield piece, written([rf"(?s)^(?>.*?{pattern}){{{earlier + 1}}}" if earlier else pattern])


def _last_words(text: str) -> str:
    return text if len(text) <= _CONTEXT else re.sub(r"^\w+\W+(?=\w)", "", text[-_CONTEXT:])
