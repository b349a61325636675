"""Masks output.xml as a stream. An element or attribute that this module doesn't know is masked as plain text."""

import contextlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from html import escape
from typing import BinaryIO
from xml.parsers import expat

from ..masking import secrets
from . import fields, markup

_BLOCK_BYTES = 2**16
_LONGEST_REMEMBERED = 1000
_CELLS = {"arg", "var", "value", "pattern"}
# Robot reads these attributes back, and no suite or server chooses their text.
_STRUCTURE = {
    *("time", "timestamp", "start", "starttime", "endtime", "elapsed", "generated", "generator", "schemaversion"),
    *("status", "level", "html", "id", "line", "type", "rpa", "pass", "fail", "skip"),
    *("flavor", "mode", "scope", "pattern_type", "on_limit"),
}
_LABELS = {"name", "source_name", "sourcename", "owner", "library", "assign"}


def cell_lists(source: BinaryIO, size: int) -> Iterator[list[str]]:
    """The cells of each keyword and control structure in the first `size` bytes."""
    found: list[list[str]] = [[]]
    text: list[str] = []

    def end(tag: str) -> None:
        if tag in _CELLS:
            found[-1].append("".join(text))
        elif found[-1]:
            found.append([])

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: text.clear()
    parser.CharacterDataHandler = text.append
    parser.EndElementHandler = end
    # Whether the file is well formed is for `mask` to say.
    with contextlib.suppress(expat.ExpatError):
        while source.tell() < size and (block := source.read(_BLOCK_BYTES)):
            parser.Parse(block)
            yield from found[:-1]
            del found[:-1]
    yield from found


def mask(source: BinaryIO, target: BinaryIO, *, is_complete: bool) -> None:
    """Writes a masked copy. The file of an aborted run is not complete, and is copied as far as it is well formed."""
    copier = _Copier()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = copier.start
    parser.CharacterDataHandler = copier.text.append
    parser.EndElementHandler = copier.end
    try:
        while block := source.read(_BLOCK_BYTES):
            parser.Parse(block)
            target.write(copier.take())
        parser.Parse(b"", True)
    except expat.ExpatError:
        if is_complete:
            raise
    target.write(copier.take() + b"\n")


class _Copier:
    def __init__(self) -> None:
        self.text: list[str] = []
        self._written = ['<?xml version="1.0" encoding="UTF-8"?>\n']
        self._open: list[tuple[str, dict[str, str]]] = []
        self._previous_cell = ""
        # Outputs repeat themselves, and no secret is learnt during the copy.
        self._remembered: Callable[..., str] = lru_cache(maxsize=4096)(lambda mask, *args: mask(*args))

    def take(self) -> bytes:
        data = "".join(self._written).encode()
        self._written.clear()
        return data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._write_text()
        self._open.append((tag, attributes))
        written = f"<{tag}"
        for name, value in attributes.items():
            if name not in _STRUCTURE:
                value = self._masked(_attribute_mask(tag, name), value)
            written += f' {name}="{_escape_attribute(value)}"'
        self._written.append(written + ">")
        if "name" in attributes:
            self._previous_cell = attributes["name"]

    def end(self, tag: str) -> None:
        self._write_text()
        self._open.pop()
        self._written.append(f"</{tag}>")

    def _write_text(self) -> None:
        text = "".join(self.text)
        self.text.clear()
        if text and not text.isspace():
            text = escape(self._masked_text(text), quote=False)
        self._written.append(text)

    def _masked_text(self, text: str) -> str:
        tag, attributes = self._open[-1]
        if tag in _CELLS:
            previous = self._previous_cell
            self._previous_cell = text
            return self._masked(fields.mask_cell, text, previous[-100:])
        if tag == "meta":
            return fields.mask_metadata(attributes.get("name", ""), text)
        if tag in ("tag", "stat"):
            return self._masked(fields.mask_identity, text)
        if attributes.get("html") in ("true", "yes"):
            return markup.mask_html(text)
        return self._masked(markup.mask_status, text)

    def _masked(self, mask: Callable[..., str], text: str, *more: str) -> str:
        if len(text) > _LONGEST_REMEMBERED:
            return mask(text, *more)
        return self._remembered(mask, text, *more)


def _attribute_mask(tag: str, name: str) -> Callable[[str], str]:
    if (tag, name) == ("test", "name"):
        return fields.mask_test_name
    if tag in ("suite", "stat") and name in ("name", "source"):
        return fields.mask_identity
    return fields.mask_label if name in _LABELS else secrets.mask


def _escape_attribute(value: str) -> str:
    escaped = escape(value)
    if escaped.isprintable():
        return escaped
    return escaped.replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")
