"""Replaces the values that may vary by their types. Paths find them as they do in Get Result Value."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from ...client.results import Result
from ...errors import Failure, UsageError
from ...masking.secrets import quote
from ...values import json_text
from ..matching import Location, is_nested
from ..paths import select
from ..time_limit import TimeLimit
from . import nodes
from .nodes import Copy, Ignored, JsonText
from .taking import WHOLE_RESULT, Snapshot

# Outside the server's data, these keys say how a value is sent, and aren't worth a test by themselves.
_FRAME = {"type", "role", "mimeType", "uri", "annotations", "isError", "_meta"}


def apply(snapshot: Snapshot, result: Result, paths: Sequence[str], limit: TimeLimit) -> list[str]:
    """Changes the snapshot in place. Returns the paths that match nothing."""
    places: set[Location] = set()
    unmatched = []
    sweeping = []
    for path in paths:
        found = set(_places(snapshot, result, path, limit))
        if not found:
            unmatched.append(path)
        elif not _names_one_field(snapshot, path, found, limit):
            sweeping.append(path)
        places |= found
    # The deepest go first, while the way to them is still there.
    for place in sorted(places, key=len, reverse=True):
        holder = nodes.inside(nodes.at(snapshot.tree, place[:-1]))
        holder[place[-1]] = Ignored(nodes.type_of(holder[place[-1]]))
    if sweeping and not _has_value(snapshot.tree, is_data=False):
        raise _covers_everything(sweeping, result)
    return unmatched


def _places(snapshot: Snapshot, result: Result, path: str, limit: TimeLimit) -> Iterator[Location]:
    if path.startswith(WHOLE_RESULT):
        found = select(nodes.plain(snapshot.tree), path.removeprefix(WHOLE_RESULT), limit).places
        matches: list[tuple[Location, Location]] = [((), place) for place in found]
    else:
        matches = _in_data(snapshot, result, path, limit)
    for root, place in matches:
        is_one_of_many = len(snapshot.text_roots) > 1 and root != snapshot.data_root and root != ()
        if not place and not is_one_of_many:
            raise _covers_everything([path], result)
        try:
            nodes.at(snapshot.tree, root + place)
        except LookupError:
            raise Failure(
                f"ignore={quote(path)} matches what is no value of its own in the result of {result.origin}. "
                "JSON in which a key comes twice is compared as text."
            ) from None
        yield root + place


def _in_data(snapshot: Snapshot, result: Result, path: str, limit: TimeLimit) -> list[tuple[Location, Location]]:
    """Returns each match as the root of the data that it is in, and its place in that data."""
    matches: list[tuple[Location, Location]] = []
    data_root = snapshot.data_root
    if data_root is not None:
        matches = [(data_root, place) for place in select(result.json(), path, limit).places]
    roots = snapshot.text_roots
    is_copy = {root: bool(data_root) and root[:1] == data_root for root in roots}
    if matches and all(is_copy.values()):
        return matches
    in_texts = _in_texts(result, roots, path, limit)
    return matches + [(root, place) for root, place in in_texts if not (matches and is_copy[root])]


def _in_texts(result: Result, roots: list[Location], path: str, limit: TimeLimit) -> list[tuple[Location, Location]]:
    documents = {}
    for index, text in enumerate(result.texts[: len(roots)]):
        with contextlib.suppress(ValueError):
            documents[index] = json_text.parse(text)
    if not documents:
        select({}, path, limit)  # A path that isn't valid is refused as such.
    if len(documents) == len(roots) > 1:
        # Several blocks that are each JSON are read as a list.
        places = select(list(documents.values()), path, limit).places
        if () in places:
            raise _covers_everything([path], result)
        return [(roots[int(place[0])], place[1:]) for place in places]
    return [(roots[index], place) for index, data in documents.items() for place in select(data, path, limit).places]


def _names_one_field(snapshot: Snapshot, path: str, places: set[Location], limit: TimeLimit) -> bool:
    """Such a path hides nothing that its writer can't see, even if the result has no other value, as in {"id": 7}."""
    is_whole_text = not places.isdisjoint(snapshot.text_roots)
    if is_whole_text or not select({}, path.removeprefix(WHOLE_RESULT), limit).is_single:
        return False
    return not any(is_nested(nodes.inside(nodes.at(snapshot.tree, place))) for place in places)


def _has_value(node: Any, *, is_data: bool) -> bool:
    if isinstance(node, Ignored | Copy):
        return False
    members = nodes.members(node)
    if not members:
        return is_data or not is_nested(node)
    is_data = is_data or isinstance(node, JsonText)
    for key, member in members:
        if (is_data or key not in _FRAME) and _has_value(member, is_data=is_data or key == "structuredContent"):
            return True
    return False


def _covers_everything(paths: Sequence[str], result: Result) -> UsageError:
    return UsageError(
        f"ignore={quote(', '.join(paths))} leaves no value to compare in the result of {result.origin}. "
        "Name each field that varies. For a text that varies, use Get Result Text with 'matches'."
    )
