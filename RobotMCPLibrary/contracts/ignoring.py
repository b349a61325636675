"""Leaves out the parts of a contract that may vary. They are named by JSONPaths into the contract file."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import jsonpath

from ..assertions.paths import check_library
from ..assertions.time_limit import TimeLimit
from ..errors import UsageError
from ..masking.secrets import quote
from ..protocol.lists import KEYS
from ..schema import parts, references
from ..values.json_values import as_dict
from . import contract_file
from .contract_file import Contract

_Twins = list[tuple[parts.Schema, parts.Schema]]

_IGNORED = object()
# A path that ends in one of these means the keyword or the field, though an argument may have the same name.
_RESERVED_NAMES = {
    *parts.KEYWORDS,
    *("name", "uri", "uriTemplate", "mimeType", "size", "icons", "annotations", "execution", "arguments", "_meta"),
    *("inputSchema", "outputSchema", "audience", "priority", "lastModified", *KEYS),
}


def without(contract: Contract, paths: Sequence[str], limit: TimeLimit) -> Contract:
    """Returns a copy that lacks what the paths match."""
    return _cut(references.copied(contract_file.in_order(contract)), paths, limit, [])


def to_compare(contract: Contract, paths: Sequence[str], limit: TimeLimit) -> Contract:
    """Like `without`, but a part that is left out in one place stays wherever a `$ref` uses it."""
    copy, twins = _unshared(contract)
    already_broken = _broken_references(copy)
    left = _cut(copy, paths, limit, twins)
    newly_broken = _broken_references(left) - already_broken
    if newly_broken:
        name, reference = min(newly_broken)
        raise UsageError(
            f"ignore={quote(', '.join(paths))} leaves out {quote(reference)}, which tool '{quote(name)}' refers to. "
            "Ignore a part of it, or the places that refer to it."
        )
    return left


def _unshared(contract: Contract) -> tuple[Contract, _Twins]:
    copy = references.copied(contract_file.in_order(contract))
    twins = []
    for tool, field in _schema_fields(copy):
        tool[field], copied = references.unshared(tool[field])
        twins += copied
    return copy, twins


def _schema_fields(contract: Contract) -> Iterator[tuple[dict[str, Any], str]]:
    return ((tool, field) for tool in contract["tools"] for field in ("inputSchema", "outputSchema") if field in tool)


def _broken_references(contract: Contract) -> set[tuple[str, str]]:
    roots = [(tool["name"], references.localized(tool[field])) for tool, field in _schema_fields(contract)]
    return {(name, reference) for name, root in roots for reference in references.broken(root)}


def _cut(copy: Contract, paths: Sequence[str], limit: TimeLimit, twins: _Twins) -> Contract:
    # All paths are matched before anything goes, so that their order doesn't matter.
    matches = [(path, match) for path in paths for match in _matches(path, copy, limit)]
    for path, match in matches:
        if match.parent is None:
            raise UsageError(f"ignore={quote(path)} leaves nothing to compare.")
        kind, *below = match.parts
        if len(below) == 2 and below[1] == KEYS[str(kind)]:
            raise UsageError(f'ignore={quote(path)} matches the "{below[1]}" that tells the {kind} apart.')
        holder: Any = match.parent.obj
        if isinstance(holder, dict | list):
            holder[match.parts[-1]] = _IGNORED  # type: ignore[index]
    # A default or a description that varies does so wherever its schema is used.
    for original, twin in twins:
        twin.update({name: _IGNORED for name in parts.ANNOTATIONS if original.get(name) is _IGNORED})
    left = _pruned(copy)
    return {kind: left.get(kind, []) for kind in KEYS}


def unmatched(paths: Sequence[str], limit: TimeLimit, *contracts: Contract) -> list[str]:
    ordered = [_unshared(contract)[0] for contract in contracts]
    return [path for path in paths if not any(_matches(path, contract, limit) for contract in ordered)]


def item_path(kind: str, name: str) -> str:
    """Returns the path of the tool, resource or prompt that has this name or URI."""
    return f"$.{kind}[?@.{KEYS[kind]}=={_literal(name)}]"


def step(name: str) -> str:
    """Returns what a path is continued with to reach the member of this name."""
    is_plain = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
    return f".{name}" if is_plain else f"[{_literal(name)}]"


def list_step(path: str, index: int, item: Any) -> str:
    """Returns what the path of a list is continued with to reach an item. A prompt's argument goes by its name."""
    name = as_dict(item).get("name")
    if path.endswith(".arguments") and isinstance(name, str):
        return f"[?@.name=={_literal(name)}]"
    return f"[{index}]"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _matches(path: str, contract: Contract, limit: TimeLimit) -> list[jsonpath.JSONPathMatch]:
    check_library()
    from ..assertions import path_syntax
    from . import path_shape

    if not path.lstrip().startswith("$"):
        raise path_syntax.invalid(path, "expected a path that starts with $, such as $.tools[*].description")
    query, _ = path_syntax.parse(path, limit)
    if path_shape.may_count_in(query, [*KEYS, "arguments"]):
        raise UsageError(
            f"ignore={quote(path)} picks by position, which may be another item's on the server than in the file. "
            "Pick by name, as in $.tools[?@.name=='search'], or take all with [*]."
        )
    try:
        matches = list(query.finditer(contract))
    except jsonpath.JSONPathError as error:
        raise path_syntax.invalid(path, str(error.args[0])) from None
    roots = [tool[field] for tool, field in _schema_fields(contract)]
    schemas = {id(schema) for root in roots for _, schema in references.reachable(root)}
    return [match for match in matches if _is_meant(query, match, schemas)]


def _keyword_above(match: jsonpath.JSONPathMatch, schemas: set[int]) -> str | None:
    """Returns the keyword, such as `properties` or `default`, among whose names or data a match lies.

    Returns None for a match that is a keyword itself, or is in no schema. `schemas` has the id of each schema.
    """
    step = match
    while step.parent is not None:
        if id(step.parent.obj) in schemas:
            return None if step is match else str(step.parts[-1])
        step = step.parent
    return None


def _is_meant(query: jsonpath.JSONPath, match: jsonpath.JSONPathMatch, schemas: set[int]) -> bool:
    """`$..description` means the keyword. An argument of that name is meant only by a path that says `properties`."""
    from . import path_shape

    keyword_above = _keyword_above(match, schemas)
    if keyword_above is None:
        return True
    name = match.parts[-1]
    if name not in _RESERVED_NAMES and path_shape.ends_in(query, name):
        return True
    return not path_shape.ends_at_any_depth(query) and path_shape.mentions(query, keyword_above)


def _pruned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _pruned(item) for key, item in value.items() if item is not _IGNORED}
    if isinstance(value, list):
        return [_pruned(item) for item in value if item is not _IGNORED]
    return value
