"""Says where a result differs from its snapshot. It only explains: `nodes.agree` gives the verdict."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

from ...masking import secrets
from ...masking.secret_names import is_secret_name
from ..matching import Location, is_nested, show
from . import alignment, nodes
from .nodes import Binary, Copy, Ignored, JsonText, Withheld
from .snapshot_file import lines_of
from .taking import Snapshot

_SHOWN = 200
_CONTEXT = 60
_ABSENT = object()


def between(stored: Any, live: Snapshot) -> Iterator[str]:
    """Yields a line for each difference. A value follows "expected" or "got", where the mask looks for a password."""
    return _Comparison(live).of(stored, live.tree, ())


class _Comparison:
    def __init__(self, live: Snapshot) -> None:
        self._live = live

    def of(self, old: Any, new: Any, location: Location) -> Iterator[str]:
        if old is not _ABSENT and nodes.agree(old, new):
            return
        if isinstance(old, JsonText) and isinstance(new, JsonText):
            yield from self.of(old.value, new.value, location)
        elif isinstance(old, dict) and isinstance(new, dict):
            # The data goes first, since the texts mostly repeat it.
            for key in sorted(old | new, key=lambda key: key != "structuredContent"):
                yield from self.of(old.get(key, _ABSENT), new.get(key, _ABSENT), (*location, key))
        elif isinstance(old, list) and isinstance(new, list):
            yield from self._of_lists(old, new, location)
        elif isinstance(old, str) and isinstance(new, str) and not (_is_short(old) and _is_short(new)):
            yield from _of_texts(old, new, self._live.path_to(location))
        elif isinstance(old, Copy) and nodes.type_of(old) == nodes.type_of(new) and not isinstance(new, Copy):
            yield from self._of_former_copy(old, new, location)
        else:
            yield f"{self._live.path_to(location)}: {_clause(old, new, location)}"

    def _of_lists(self, old: list[Any], new: list[Any], location: Location) -> Iterator[str]:
        for old_index, new_index in alignment.pairs(list(map(self._outline, old)), list(map(self._outline, new))):
            if new_index is not None:
                before = _ABSENT if old_index is None else old[old_index]
                yield from self.of(before, new[new_index], (*location, new_index))
            elif old_index is not None:
                yield from self.of(old[old_index], _ABSENT, (*location, old_index))

    def _of_former_copy(self, old: Copy, new: Any, location: Location) -> Iterator[str]:
        yield f"{self._live.path_to(location)}: no longer says the same as the structured content"
        try:
            source = nodes.at(self._live.tree, old.source)
        except LookupError:
            return
        yield from self.of(nodes.as_sent(source, in_blocks=old.in_blocks), new, location)

    def _outline(self, node: Any) -> Hashable:
        """Returns what an item is recognised by. Ignored fields are no part of it, since the file may have values."""
        holder = nodes.inside(node)
        if isinstance(holder, dict):
            return frozenset((key, self._outline(holder[key])) for key in holder.keys() - self._ignored_keys)
        if isinstance(holder, list):
            return tuple(map(self._outline, holder))
        return isinstance(node, bool), node

    @cached_property
    def _ignored_keys(self) -> set[str | int]:
        keys = set()
        pending = [self._live.tree]
        while pending:
            for key, member in nodes.members(pending.pop()):
                pending.append(member)
                if isinstance(member, Ignored):
                    keys.add(key)
        return keys


def _clause(old: Any, new: Any, location: Location) -> str:
    if new is not _ABSENT and nodes.type_of(old) == nodes.type_of(new):
        if isinstance(old, Ignored):
            return "was ignored when the file was written, so the file has no value for it. Add the path to ignore="
        if isinstance(old, Withheld):
            return "showed a secret, so the file has no value for it. To accept any value, add the path to ignore="
    names = [step for step in location if isinstance(step, str)]
    name = names[-1] if names else ""
    if new is _ABSENT:
        return f"expected {_shown(old, name)}, but it is missing"
    if old is _ABSENT:
        return f"is new, got {_shown(new, name)}"
    return f"expected {_shown(old, name)}, got {_shown(new, name)}"


def _shown(node: Any, name: str) -> str:
    if isinstance(node, Ignored | Withheld):
        return "null" if node.type == "null" else f"any {node.type}"
    if isinstance(node, Copy):
        return f"a copy of {secrets.quote('.'.join(map(str, node.source)))}"
    if isinstance(node, Binary):
        return secrets.quote(node.digest)
    value = nodes.plain(node)
    if is_secret_name(name) and not name.isidentifier():
        # The mask knows a plain password by its name, which it doesn't find in a path such as $["db-password"].
        return secrets.quote({name: value}, _SHOWN)
    if isinstance(node, JsonText):
        return f"the JSON text {secrets.quote(value, _SHOWN)}"
    return secrets.quote(value, _SHOWN) if is_nested(value) else show(value)


def _is_short(text: str) -> bool:
    return len(text) <= _SHOWN and "\n" not in text and "\r" not in text


def _of_texts(old: str, new: str, path: str) -> Iterator[str]:
    old_lines = lines_of(old)
    new_lines = lines_of(new)
    for old_index, new_index in alignment.pairs(old_lines, new_lines):
        if old_index is not None and new_index is not None:
            if old_lines[old_index] != new_lines[new_index]:
                yield f"{path}, line {new_index + 1}, {_of_lines(old_lines[old_index], new_lines[new_index])}"
        elif new_index is not None:
            yield f"{path}, line {new_index + 1}: is new, got {_around(new_lines[new_index], 0)}"
        elif old_index is not None:
            yield f"{path}, line {old_index + 1}: expected {_around(old_lines[old_index], 0)}, but it is missing"


def _of_lines(old: str, new: str) -> str:
    unequal = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    position = next(unequal, min(len(old), len(new)))
    return f"column {position + 1}: expected {_around(old, position)}, got {_around(new, position)}"


def _around(line: str, position: int) -> str:
    """Quotes a line near a position. It never cuts a secret, or the name before one, as the mask needs them whole."""
    start = max(0, position - _CONTEXT)
    end = position + _CONTEXT
    spans = secrets.find(line) if start > 0 or end < len(line) else []
    for span_start, span_end in sorted(spans, reverse=True):
        if span_start - _CONTEXT < start < span_end:
            start = max(0, span_start - _CONTEXT)
    end = secrets.cut_position(line, end)
    shown = secrets.visible(line[start:end]).replace("\n", "\\n")
    return f"{'...' if start else ''}'{shown}'{'...' if end < len(line) else ''}"
