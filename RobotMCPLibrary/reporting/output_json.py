"""Masks output.json as a stream, whatever its layout. A field that this module doesn't know is masked as plain text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from . import fields, markup

_BLOCK_BYTES = 2**16
# A token is a string, a bracket, or a run of anything else.
_TOKEN = rb'(?s)"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^"\[\]{}]++'
_CELLS = {"args", "values", "value", "patterns"}
# Robot reads these fields back, and no suite or server chooses their text.
_STRUCTURE = {
    *("timestamp", "start_time", "generated", "generator", "status", "level", "id", "type"),
    *("flavor", "mode", "scope", "pattern_type", "on_limit"),
}
_LABELS = {"name", "source_name", "owner", "assign"}
_NAMED_BY_THE_SUITE = {"metadata", "assign"}  # The keys of these objects are not Robot's own.


@dataclass
class _Container:
    """An object or a list that is being read."""

    name: str
    """The key that it stands under. The items of a list have the name of the list."""
    is_object: bool
    key: str = ""
    expects_key: bool = True
    cells: list[str] = field(default_factory=list)


def cell_lists(source: BinaryIO, size: int) -> Iterator[list[str]]:
    """The cells of each keyword and control structure in the first `size` bytes."""
    for token, container, _ in _read(source, is_complete=False):
        if token == b"]" and container.cells:
            yield container.cells
            if source.tell() > size + _BLOCK_BYTES:
                return


def mask(source: BinaryIO, target: BinaryIO, *, is_complete: bool) -> None:
    """Writes a masked copy. The file of an aborted run is not complete, and is copied up to its last whole token."""
    # Whether a message is HTML may be said after it, so the tokens between two brackets are written together.
    waiting: list[bytes] = []
    message: tuple[int, str] | None = None
    is_html = False
    for token, container, text in _read(source, is_complete=is_complete):
        is_robots_field = container.is_object and container.name not in _NAMED_BY_THE_SUITE
        if text is None:
            is_html = is_html or (is_robots_field and container.key == "html" and b"true" in token)
        elif is_robots_field and container.key == "message" and not container.expects_key:
            message = (len(waiting), text)
        else:
            masked = _masked(container, text)
            token = token if masked == text else json.dumps(masked).encode()
        waiting.append(token)
        if token in (b"{", b"}", b""):
            if message:
                mask_message = markup.mask_html if is_html else markup.mask_status
                waiting[message[0]] = json.dumps(mask_message(message[1])).encode()
            target.write(b"".join(waiting))
            waiting.clear()
            message = None
            is_html = False


def _masked(container: _Container, text: str) -> str:
    if container.is_object and container.name in _NAMED_BY_THE_SUITE:
        return fields.mask_label(text) if container.expects_key else fields.mask_metadata(container.key, text)
    key = container.key if container.is_object else container.name
    if (container.is_object and container.expects_key) or key in _STRUCTURE:
        return text
    if key in _CELLS:
        return fields.mask_cell(text, "".join(container.cells[-2:-1]))
    if (container.name, key) == ("tests", "name"):
        return fields.mask_test_name(text)
    if key in ("tags", "label", "source") or (key == "name" and container.name in ("suite", "suites")):
        return fields.mask_identity(text)
    return fields.mask_label(text) if key in _LABELS else markup.mask_status(text)


def _read(source: BinaryIO, *, is_complete: bool) -> Iterator[tuple[bytes, _Container, str | None]]:
    """Each token, with the container that it is in or closes, and its text if it is a string. The last one is empty."""
    outside = _Container("", is_object=False)
    stack = [outside]
    for token in _tokens(source):
        container = stack[-1]
        if token.startswith(b'"'):
            text = json.loads(token)
            if container.is_object and container.expects_key:
                container.key = text
            elif container.name in _CELLS:
                container.cells.append(text)
            yield token, container, text
            continue
        yield token, container, None
        if token in (b"{", b"["):
            name = container.key if container.is_object else container.name
            stack.append(_Container(name, is_object=token == b"{"))
        elif token in (b"}", b"]"):
            if container is not outside:
                stack.pop()
        elif b"," in token:
            container.expects_key = True
        elif b":" in token:
            container.expects_key = False
    if is_complete and len(stack) > 1:
        raise ValueError("The JSON ends too early.")
    yield b"", outside, None


def _tokens(source: BinaryIO) -> Iterator[bytes]:
    pattern = re.compile(_TOKEN)
    rest = b""
    # Reading more each time keeps a very long string linear.
    while block := source.read(max(_BLOCK_BYTES, len(rest))):
        data = rest + block
        position = 0
        # A token that ends with the block may go on in the next one.
        while (found := pattern.match(data, position)) and found.end() < len(data):
            yield found[0]
            position = found.end()
        rest = data[position:]
    if pattern.fullmatch(rest):
        yield rest
