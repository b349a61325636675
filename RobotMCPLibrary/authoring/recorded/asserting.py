"""Writes the assertions on one part of a result: on all of a short one, and a telling few on a long one."""

import itertools
import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from ...assertions.matching import spelt_by
from ...masking.secrets import MASK
from . import looks
from .pieces import Gap, Id, Leaf, Origin, Piece, fields_of, leaves_in, recorded_text, recorded_value, taken
from .spelling import Part, as_json, as_recorded, as_regexp, as_text, survives_joining, written
from .subjects import VALUE, Subject
from .taking import Row, path_step

_LONGEST_JSON = 70
_LONGEST_SPELT_OUT = 400
_LONGEST_TEXT = 200
_LONGEST_PATTERN = 600
_EXCERPT = 60
_MOST_ITEMS = 3
_MOST_FIELDS = 8

# It holds the path, if the getter takes one, and then the operator and the expected value.
_Check = tuple[Sequence[Part], str, str]


class _ByShape(NamedTuple):
    """A check that other values pass too."""

    path: Sequence[Part]
    operator: str
    expected: str


def rows_for(subject: Subject) -> Iterator[tuple[Row, bool]]:
    """With each row comes whether it checks only a shape."""
    if subject.is_size:
        yield [*subject.getter, ">", "0", *subject.options], True
        return
    for check in _checks(subject.value, [subject.path]):
        path, operator, expected = check
        path_cell = [written(path)] if subject.getter == VALUE else []
        yield [*subject.getter, *path_cell, operator, expected, *subject.options], isinstance(check, _ByShape)


def has_unasserted_part(marked: Any) -> bool:
    if isinstance(marked, Leaf):
        # No checksum fits a long text with ids or times in it, so only its ends and its length are asserted.
        return not marked.is_constant and len(str(marked.recorded)) > _LONGEST_PATTERN
    if isinstance(marked, list):
        return any(map(has_unasserted_part, marked))
    out_of_reach = [value for key, value in marked.items() if not key.is_known]
    if out_of_reach and not (_are_all_unknown(marked) and _is_constant(out_of_reach)):
        return True
    return any(map(has_unasserted_part, marked.values()))


def _checks(marked: Any, path: Sequence[Part]) -> Iterator[_Check]:
    if isinstance(marked, Leaf):
        yield from (check if marked.is_known else _ByShape(*check) for check in _on_leaf(marked, path))
        return
    as_a_whole = _in_one_row(marked, path)
    if as_a_whole:
        yield as_a_whole
        return
    is_long = _is_constant(marked) and len(json.dumps(recorded_value(marked))) > _LONGEST_SPELT_OUT
    has_rows = isinstance(marked, dict) and len(marked) <= _MOST_ITEMS
    if is_long and not has_rows:
        yield from _on_long(marked, path)
    elif isinstance(marked, dict):
        yield from _on_object(marked, path)
    else:
        yield path, "validate", f"len(value) == {len(marked)}"
        yield from _on_items(marked, path)


def _in_one_row(marked: Any, path: Sequence[Part]) -> _Check | None:
    is_record = isinstance(marked, dict) and marked and len(path) == 1
    if is_record or not all(leaf.is_known for leaf in leaves_in(marked)):
        return None
    parts = list(as_json(marked))
    return (path, "==", written(parts)) if len(as_recorded(parts)) <= _LONGEST_JSON else None


def _is_constant(marked: Any) -> bool:
    return all(leaf.is_constant for leaf in leaves_in(marked))


def _on_object(fields: dict[Leaf, Any], path: Sequence[Part]) -> Iterator[_Check]:
    if not all(key.is_constant for key in fields):
        count = (path, "validate", f"len(value.keys()) == {len(fields)}")
        yield count if all(key.is_known for key in fields) else _ByShape(*count)
    if len(fields) > _MOST_FIELDS:
        short = {key: value for key, value in fields.items() if key.is_constant and _is_short_and_constant(value)}
        yield from ((path, "contains", written(as_json(group))) for group in _in_groups(short))
        fields = {key: value for key, value in fields.items() if key not in short}
    # What is short comes first, in case there is no room for all.
    for key, value in sorted(fields.items(), key=lambda pair: not isinstance(pair[1], Leaf)):
        if key.is_constant:
            yield from _checks(value, [*path, path_step(key.recorded)])
        elif not any(isinstance(piece, Gap) for piece in key.pieces):
            yield from _checks(value, [*path, "[", *as_json(key), "]"])
    if _are_all_unknown(fields):
        yield from _in_any_order(list(fields.values()), [*path, "[*]"])


def _are_all_unknown(keys: Collection[Leaf]) -> bool:
    return bool(keys) and not any(key.is_known for key in keys)


def _in_any_order(values: list[Any], path: Sequence[Part]) -> Iterator[_Check]:
    """Under keys that are ids or dates, no path leads to one value, and their order may differ too."""
    if _is_constant(values):
        texts = sorted(json.dumps(recorded_value(value), sort_keys=True) for value in values)
        yield path, "validate", _has_checksum("sorted(map(json.JSONEncoder(sort_keys=True).encode, matches))", texts)
        return
    for step, column in _columns(values).items():
        yield from _in_any_order(column, [*path, step])


def _is_short_and_constant(marked: Any) -> bool:
    return isinstance(marked, Leaf) and marked.is_constant and len(str(marked.recorded)) <= _LONGEST_JSON


def _in_groups(fields: dict[Leaf, Leaf]) -> Iterator[dict[Leaf, Leaf]]:
    """Yields as many fields at a time as fit on a line."""
    group: dict[Leaf, Leaf] = {}
    for key, value in fields.items():
        if group and len(as_recorded(as_json(group | {key: value}))) > _LONGEST_JSON:
            yield group
            group = {}
        group[key] = value
    if group:
        yield group


def _on_items(items: list[Any], path: Sequence[Part]) -> Iterator[_Check]:
    """Rows that have the same fields are asserted a column at a time."""
    columns = _columns(items) if len(items) > 1 else {}
    columns = columns or {"": items}
    left = []
    for step, column in columns.items():
        check = _on_column(column, [*path, "[*]", step]) if len(items) > 1 else None
        if check:
            yield check
        if not check or check[1] == "matches":
            left.append((step, column, check is not None))
    for index in range(len(items)):
        for step, column, has_its_shape in left:
            if not has_its_shape or any(isinstance(piece, Id) for piece in column[index].pieces):
                yield from _checks(column[index], [*path, f"[{index}]", step])


def _columns(rows: list[Any]) -> dict[str, list[Any]]:
    """Returns each field's values by its step in a path, if the rows all have the same fields."""
    by_name = [{key.recorded: value for key, value in fields_of(row).items()} for row in rows]
    return {path_step(name): [fields[name] for fields in by_name] for name in _shared_names(rows)}


def _shared_names(items: list[Any]) -> list[str]:
    if not all(isinstance(item, dict) and all(key.is_constant for key in item) for item in items):
        return []
    names = [key.recorded for key in items[0]]
    return names if all({key.recorded for key in item} == set(names) for item in items) else []


def _on_column(column: list[Any], path: Sequence[Part]) -> _Check | None:
    as_a_whole = _in_one_row(column, path)
    if as_a_whole or (_is_constant(column) and len(column) > _MOST_ITEMS):
        return as_a_whole or (path, "validate", _has_checksum("matches", recorded_value(column)))
    if not all(isinstance(leaf, Leaf) and not leaf.is_constant for leaf in column):
        return None
    if all(type(leaf.recorded) in (int, float) for leaf in column) and not any(leaf.is_known for leaf in column):
        return _ByShape(path, "validate", "all(isinstance(item, int | float) for item in matches)")
    if not all(isinstance(leaf.recorded, str) for leaf in column):
        return None
    patterns = {_whole_pattern([_as_a_gap(piece) for piece in leaf.pieces]) for leaf in column}
    if len(patterns) == 1 and len(min(patterns)) <= _LONGEST_PATTERN:
        check = (path, "matches", patterns.pop())
        return check if all(leaf.is_known for leaf in column) else _ByShape(*check)
    return None


def _as_a_gap(piece: Piece) -> Piece:
    id = taken(piece)
    return Gap(id.text, id.shape) if isinstance(id, Id) else piece


def _on_long(marked: Any, path: Sequence[Part]) -> Iterator[_Check]:
    """The first rows make a failure readable, and the checksum sees any other change."""
    value = recorded_value(marked)
    if isinstance(marked, list):
        yield path, "validate", f"len(value) == {len(marked)}"
        telling = _checks(marked[0], [*path, "[0]"])
    else:
        telling = _on_object(marked, path)
    yield from itertools.islice(telling, _MOST_ITEMS)
    if isinstance(value, list):
        yield path, "validate", _has_checksum("value", value)
    else:
        yield path, "validate", _has_checksum("sorted(value.items())", sorted(value.items()))


def _has_checksum(expression: str, value: Any) -> str:
    checksum = zlib.crc32(json.dumps(value, sort_keys=True).encode())
    options = "" if isinstance(value, str) else ", sort_keys=True"
    return f"zlib.crc32(json.dumps({expression}{options}).encode()) == {checksum}"


def _on_leaf(leaf: Leaf, path: Sequence[Part]) -> Iterator[_Check]:
    only = leaf.pieces[0] if len(leaf.pieces) == 1 else None
    if isinstance(only, Origin):
        return  # The row that takes it asserts on it.
    if isinstance(only, Gap) and only.text == MASK:
        yield path, "validate", 'value not in (None, "")'
    elif isinstance(leaf.recorded, str):
        yield from _on_text(leaf, path)
    elif not leaf.is_known:
        yield path, "validate", "isinstance(value, int | float)"
    else:
        # As a variable it keeps its type, so that 7 isn't met by "7".
        yield path, "==", f"${{{leaf.recorded}}}" if leaf.is_constant else written(as_text(leaf.pieces))


def _on_text(leaf: Leaf, path: Sequence[Part]) -> Iterator[_Check]:
    text = leaf.recorded
    # Beside a number or a list, `==` would read the expected text as one.
    spells_a_value = len(text) <= _LONGEST_TEXT and len(path) > 1 and spelt_by(text) is not text
    if leaf.is_constant and len(text) > _LONGEST_TEXT:
        yield path, "starts", written([text[:_EXCERPT]])
        yield path, "validate", _has_checksum("value", text)
    elif len(text) > _LONGEST_PATTERN:
        yield path, "matches", written(["^", *as_regexp(_excerpt(leaf.pieces))])
        yield path, "matches", written([*as_regexp(_excerpt(leaf.pieces, from_the_end=True)), "$"])
        if MASK not in text:
            yield path, "validate", f"len(value.splitlines()) == {len(text.splitlines())}"
        for id in list(dict.fromkeys(piece for piece in leaf.pieces if isinstance(piece, Id)))[:_MOST_ITEMS]:
            yield path, "matches", written(as_regexp([id]))
    elif leaf.is_known and survives_joining(leaf) and not spells_a_value:
        yield path, "==", written(as_text(leaf.pieces))
    else:
        yield path, "matches", _whole_pattern(leaf.pieces)


def _whole_pattern(pieces: Sequence[Piece]) -> str:
    if len(pieces) == 1 and isinstance(pieces[0], Gap) and pieces[0].shape == looks.ANYTHING:
        return written([r"\S"])
    return written(["^", *as_regexp(pieces), "$"])


def _excerpt(pieces: Sequence[Piece], *, from_the_end: bool = False) -> list[Piece]:
    kept: list[Piece] = []
    room = _EXCERPT
    for piece in reversed(pieces) if from_the_end else pieces:
        if isinstance(piece, str):
            piece = piece[-room:] if from_the_end else piece[:room]
        kept.append(piece)
        room -= len(recorded_text(piece))
        if room <= 0:
            break
    return kept[::-1] if from_the_end else kept
