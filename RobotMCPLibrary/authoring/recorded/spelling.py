"""Spells marked values as Robot cells: as text, as JSON, and as regular expressions."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..cells import cell
from .looks import NUMBER, WORD
from .pieces import Gap, Id, Leaf, Masked, Piece, recorded_text, taken


class Code(NamedTuple):
    """Robot's own syntax in a cell, which is never made of a server's text."""

    written: str
    # This is what it would have stood for in the recorded session.
    recorded: str


Part = str | Code


def written(parts: Iterable[Part]) -> str:
    """Returns the cell."""
    texts = [""]
    codes = []
    for part in parts:
        if isinstance(part, str):
            texts[-1] += part
        else:
            codes.append(part.written)
            texts.append("")
    if not codes:
        return cell(texts[0])
    # A letter stands in for each neighbour, since only the ends of a whole cell need their spaces escaped.
    first = cell(texts[0] + "x")[:-1]
    middle = [cell(f"x{text}x")[1:-1] for text in texts[1:-1]]
    last = cell("x" + texts[-1])[1:]
    # After a variable, a bracket would pick an item from it.
    later = [re.sub(r"^\[", r"\\[", text) for text in [*middle, last]]
    return first + "".join(code + text for code, text in zip(codes, later, strict=True))


def as_recorded(parts: Iterable[Part]) -> str:
    """Returns what the cell would have given in the recorded session."""
    return "".join(part if isinstance(part, str) else part.recorded for part in parts)


def survives_joining(leaf: Leaf) -> bool:
    """Robot composes the accents in a cell that has both text and a variable."""
    return leaf.is_constant or all(is_composed(piece) for piece in leaf.pieces if isinstance(piece, str))


def is_composed(text: str) -> bool:
    return unicodedata.is_normalized("NFC", text)


def variable(id: Id) -> str:
    return f"${{{id.variable}}}"


def as_text(pieces: Iterable[Piece]) -> Iterator[Part]:
    for piece in map(taken, pieces):
        if isinstance(piece, Id):
            yield Code(variable(piece), piece.text)
        elif isinstance(piece, Masked):
            yield Code(f"${{{piece.variable}.value}}", recorded_text(piece))
        else:
            yield recorded_text(piece)


def as_json(marked: Any) -> Iterator[Part]:
    """An id needs no escapes here, since it is held to its shape when it is taken."""
    if isinstance(marked, dict):
        yield "{"
        for index, (key, value) in enumerate(marked.items()):
            yield ", " if index else ""
            yield from as_json(key)
            yield ": "
            yield from as_json(value)
        yield "}"
    elif isinstance(marked, list):
        yield "["
        for index, item in enumerate(marked):
            yield ", " if index else ""
            yield from as_json(item)
        yield "]"
    elif isinstance(marked.recorded, str):
        yield '"'
        yield from (_inside_quotes(taken(piece)) for piece in marked.pieces)
        yield '"'
    else:
        yield from as_text(marked.pieces)


def _inside_quotes(piece: Piece) -> Part:
    if isinstance(piece, Id):
        return Code(variable(piece), piece.text)
    if isinstance(piece, Masked):
        return Code(f"${{{{json.dumps(${piece.variable}.value)[1:-1]}}}}", recorded_text(piece))
    text = recorded_text(piece)
    is_plain = is_composed(text) and not re.search("[\ud800-\udfff]", text)
    return json.dumps(text, ensure_ascii=not is_plain)[1:-1]


def as_regexp(pieces: Iterable[Piece]) -> Iterator[Part]:
    for piece in map(taken, pieces):
        if isinstance(piece, Gap) and piece.may_be:
            yield f"(?:{escaped(piece.text)}"
            for id in piece.may_be:
                yield from ("|", *as_regexp([id]))
            yield ")"
        elif isinstance(piece, Gap):
            yield piece.shape
        elif isinstance(piece, Id) and piece.shape in (NUMBER, WORD):
            yield Code(variable(piece), piece.text)
        elif isinstance(piece, Id):
            yield Code(f"${{{{re.escape(${piece.variable})}}}}", re.escape(piece.text))
        else:
            yield escaped(recorded_text(piece))


def escaped(text: str) -> str:
    """`re.escape` would also put a backslash before each space and hyphen."""
    text = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
    return text if is_composed(text) else re.sub(r"[^\0-\x7f]", lambda found: f"\\U{ord(found[0]):08x}", text)
