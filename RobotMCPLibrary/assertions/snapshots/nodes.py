"""A result as a snapshot sees it: a tree of JSON, in which some values are replaced by the nodes below."""

import json
from dataclasses import dataclass, field
from typing import Any

from ...values import json_text
from ..matching import Location, is_nested, is_number

TYPES = ("string", "number", "boolean", "null", "object", "array")


@dataclass
class JsonText:
    """A text that spells an object or a list. A location passes through it as if it were that value."""

    value: Any
    written: str = field(default="", compare=False)


@dataclass(frozen=True)
class Binary:
    """A payload that came in base64."""

    digest: str


@dataclass(frozen=True)
class Copy:
    """A text that repeats the structured content or its one member. With `in_blocks`, each item has a block."""

    source: Location
    in_blocks: bool = False


@dataclass(frozen=True)
class Ignored:
    """A value of which only the type counts."""

    type: str


@dataclass(frozen=True)
class Withheld:
    """A value that the file lacks because it showed a secret."""

    type: str


def type_of(node: Any) -> str:
    """Returns the type of the JSON that the node stands for. JSON has one type for 1 and 1.5."""
    if isinstance(node, Ignored | Withheld):
        return node.type
    if isinstance(node, Copy):
        return "array" if node.in_blocks else "string"
    if isinstance(node, JsonText | Binary):
        return "string"
    return "number" if is_number(node) else json_text.type_of(node)


def agree(stored: Any, live: Any) -> bool:
    """This is the verdict. It never asks what is secret, and nothing but an ignored value fits a withheld one."""
    if isinstance(live, Ignored):
        return type_of(stored) == live.type
    if isinstance(stored, JsonText) and isinstance(live, JsonText):
        return agree(stored.value, live.value)
    if isinstance(stored, dict) and isinstance(live, dict):
        return stored.keys() == live.keys() and all(map(agree, stored.values(), map(live.get, stored)))
    if isinstance(stored, list) and isinstance(live, list):
        return len(stored) == len(live) and all(map(agree, stored, live))
    return isinstance(stored, bool) == isinstance(live, bool) and bool(stored == live)


def inside(node: Any) -> Any:
    return node.value if isinstance(node, JsonText) else node


def members(node: Any) -> list[tuple[str | int, Any]]:
    """Returns each key or index of an object or a list, with its value. Anything else has none."""
    holder = inside(node)
    if isinstance(holder, dict):
        return list(holder.items())
    return list(enumerate(holder)) if isinstance(holder, list) else []


def at(tree: Any, location: Location) -> Any:
    """Raises LookupError if nothing is there."""
    node = tree
    for step in location:
        if not isinstance(inside(node), dict if isinstance(step, str) else list):
            raise LookupError(step)
        node = inside(node)[step]
    return node


def plain(node: Any) -> Any:
    """Returns the node as JSON, with what a text spells in place of that text, and a few words for each other node."""
    holder = inside(node)
    if isinstance(holder, dict):
        return {key: plain(member) for key, member in holder.items()}
    if isinstance(holder, list):
        return [plain(item) for item in holder]
    if isinstance(node, Ignored | Withheld):
        return f"(any {node.type})"
    if isinstance(node, Copy):
        return "(a copy of the structured content)"
    return node.digest if isinstance(node, Binary) else holder


def as_sent(source: Any, *, in_blocks: bool = False) -> Any:
    """Returns the text, or the blocks of text, in which a server repeats a value."""
    if in_blocks:
        return [{"type": "text", "text": as_sent(item)} for _, item in members(source)]
    if is_nested(source):
        return JsonText(source)
    is_scalar = source is None or isinstance(source, int | float)
    return json.dumps(source) if is_scalar else source
