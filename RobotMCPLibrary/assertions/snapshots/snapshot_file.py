"""A snapshot file: one result, as JSON that is kept in version control.

    {"format": "rfmcp-snapshot", "version": 1, "result": {"content": []}}

In `result`, an object whose one key is in `_MARKS` stands for a node of `nodes.py`. A server's own key of such a name
gets one more `$`. `version` goes up only if an older reader would misread the file.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ...masking.secrets import quote
from ...runtime.versioned_file import FileFormat
from ...values import json_text
from ...values.json_values import Json
from .nodes import TYPES, Binary, Copy, Ignored, JsonText, Withheld

# The marks and the header add a few levels to those of the deepest result.
_FILE = FileFormat("Snapshot", "rfmcp-snapshot", version=1, max_depth=json_text.MAX_DEPTH + 10)
_MARKS = ("$json", "$text", "$binary", "$copyOf", "$blockForEachOf", "$ignored", "$secret")
_LIKE_A_MARK = re.compile(rf"\$+(?:{'|'.join(mark[1:] for mark in _MARKS)})")
_SPREAD_MARK = re.compile(r'\{\n *("\$(?:binary|copyOf|blockForEachOf|ignored|secret)": ".*")\n *\}')
_WIDTH = 100
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_END_OF_SENTENCE = re.compile(r"(?<=[.!?;] )|(?<=。)")
_PIECE = re.compile(rf".{{1,{_WIDTH}}}\Z|.{{1,{_WIDTH}}}[ ,>]|.{{1,{_WIDTH}}}", re.DOTALL)


def read(path: Path) -> Any:
    document = _FILE.read(path)
    try:
        if not isinstance(document.get("result"), dict):
            raise ValueError('its "result" is no object')
        return _restored(document["result"])
    except ValueError as error:
        raise UsageError(f"Snapshot '{path}' is damaged: {error}.") from None


def write(path: Path, tree: Any) -> None:
    text = _FILE.render({"result": _stored(tree)})
    _FILE.write(path, _SPREAD_MARK.sub(r"{\1}", text))


def lines_of(text: str) -> list[str]:
    """Each line keeps its end, so that together they are the text again."""
    return _LINE.findall(text)


def _stored(node: Any) -> Any:
    """Keys are sorted, so that the file doesn't depend on the order in which a server writes them."""
    match node:
        case dict():
            return {_escaped(key): _stored(node[key]) for key in sorted(node)}
        case list():
            return [_stored(item) for item in node]
        case str() if len(node) > _WIDTH or "\n" in node[:-1]:
            return {"$text": list(_pieces(node))}
        case JsonText(value):
            return {"$json": _stored(value)}
        case Binary(digest):
            return {"$binary": digest}
        case Copy(source, in_blocks):
            return {"$blockForEachOf" if in_blocks else "$copyOf": ".".join(map(str, source))}
        case Ignored(kind):
            return {"$ignored": kind}
        case Withheld(kind):
            return {"$secret": kind}
    return node


def _escaped(key: str) -> str:
    return f"${key}" if _LIKE_A_MARK.fullmatch(key) else key


def _pieces(text: str) -> Iterator[str]:
    """A long line is cut at its sentences first, so that an edit to one doesn't move the cuts in the others."""
    for line in lines_of(text):
        if len(line) <= _WIDTH:
            yield line
        else:
            for sentence in _END_OF_SENTENCE.split(line):
                yield from _PIECE.findall(sentence)


def _restored(stored: Any) -> Any:
    if isinstance(stored, list):
        return [_restored(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    if not stored.keys().isdisjoint(_MARKS):
        return _marked(stored)
    return {key[1:] if _LIKE_A_MARK.fullmatch(key) else key: _restored(member) for key, member in stored.items()}


def _marked(stored: Json) -> Any:
    match list(stored.items()):
        case [("$json", dict() | list() as value)]:
            return JsonText(_restored(value))
        case [("$text", [*pieces])] if all(isinstance(piece, str) for piece in pieces):
            return "".join(pieces)
        case [("$binary", str(digest))]:
            return Binary(digest)
        case [("$copyOf" | "$blockForEachOf" as mark, str(source))]:
            return Copy(tuple(source.split(".", 1)), in_blocks=mark == "$blockForEachOf")
        case [("$ignored", kind)] if kind in TYPES:
            return Ignored(kind)
        case [("$secret", kind)] if kind in TYPES:
            return Withheld(kind)
    raise ValueError(f"{quote(stored, 100)} is not valid")
