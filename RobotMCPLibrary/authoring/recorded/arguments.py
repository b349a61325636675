"""Writes a call's arguments as cells with which the server gets just what was recorded."""

from collections.abc import Iterator
from typing import Any

from ...errors import UsageError
from ...schema import conversion
from ...values.json_values import as_dict, canonical
from ..cells import cell
from .pieces import Id, Leaf, Masked, recorded_text
from .spelling import Part, as_json, as_recorded, as_text, survives_joining, written


def named(arguments: dict[Leaf, Any], schema: Any) -> list[str]:
    """Each is `name=value` where the keyword's conversion gives the recorded value, and else `name:=JSON`.

    `schema` is None if it isn't known.
    """
    known = as_dict(as_dict(schema).get("properties"))
    plain = {
        key.recorded: value
        for key, value in arguments.items()
        if schema is not None and (key.recorded in known or not known) and _converts({key.recorded: value}, schema)
    }
    # One argument may decide what another is converted to, as the tag of a union does.
    if len(plain) > 1 and not _converts(plain, schema):
        plain = {}
    return [_named(key.recorded, value, is_plain=key.recorded in plain) for key, value in arguments.items()]


def as_texts(arguments: dict[Leaf, Any]) -> list[str]:
    """Returns the cells for a keyword that converts nothing."""
    return [_named(key.recorded, value, is_plain=True) for key, value in arguments.items()]


def is_text(marked: Any) -> bool:
    return isinstance(marked, Leaf) and isinstance(marked.recorded, str) and survives_joining(marked)


def _named(name: str, value: Any, *, is_plain: bool) -> str:
    if not is_plain:
        return f"{cell(name + ':')}={_value_cell(list(as_json(value)))}"
    only = _only_piece(value)
    if isinstance(only, Masked):
        return f"{cell(name)}=${{{only.variable}}}"
    return f"{cell(name)}={_value_cell(list(_plain(value)))}"


def _value_cell(parts: list[Part]) -> str:
    """After a name, a = needs no escape. Robocop would take one at the end for a missing value."""
    text = written(parts)
    return text[:-1].replace("\\=", "=") + text[-1]


def _only_piece(value: Any) -> object:
    return value.pieces[0] if isinstance(value, Leaf) and len(value.pieces) == 1 else None


def _plain(value: Any) -> Iterator[Part]:
    return as_text(value.pieces) if isinstance(value, Leaf) else as_json(value)


def _converts(arguments: dict[str, Any], schema: Any) -> bool:
    if any(name.endswith(":") or not name for name in arguments):
        return False
    if not all(survives_joining(value) for value in arguments.values() if isinstance(value, Leaf)):
        return False
    given = {name: _given(value) for name, value in arguments.items()}
    try:
        converted = conversion.convert(given, schema)
    except UsageError:
        return False
    return canonical(converted) == canonical({name: _wanted(value) for name, value in arguments.items()})


def _given(value: Any) -> Any:
    """Returns what the keyword would have got in the recorded session."""
    only = _only_piece(value)
    if isinstance(only, Id) and only.is_number:
        return int(only.text)
    return as_recorded(_plain(value))


def _wanted(marked: Any) -> Any:
    if isinstance(marked, list):
        return [_wanted(item) for item in marked]
    if isinstance(marked, dict):
        return {_wanted(key): _wanted(value) for key, value in marked.items()}
    return "".join(map(recorded_text, marked.pieces)) if isinstance(marked.recorded, str) else marked.recorded
