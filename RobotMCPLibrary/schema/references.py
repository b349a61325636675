"""Resolves `$ref`. Once a schema is `localized`, each reference that it can satisfy is a pointer from its root."""

import graphlib
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urljoin

from ..values import json_text
from ..values.json_values import as_dict
from . import parts
from .parts import Place, Schema

# A schema with no `$id` needs some address for relative ones to start from. Nothing is ever fetched.
_ROOT_ADDRESS = "https://schema.invalid/root"


def copied(root: Any) -> Any:
    """Unlike a deep copy, this shares no part between two places."""
    return json.loads(json.dumps(root))


def localized(root: Any) -> Any:
    """Returns a copy in which references by `$id` or `$anchor`, or from inside an `$id`, are pointers from the root."""
    root = copied(root)
    addresses, places = _index(root)
    for place, schema in list(reachable(root)):
        reference = schema.get("$ref")
        if not isinstance(reference, str):
            continue
        document, _, fragment = reference.partition("#")
        address = _joined(_address_at(place, addresses), document)
        is_anchor = fragment and not fragment.startswith("/")
        if is_anchor and (address, fragment) in places:
            schema["$ref"] = _pointer(places[address, fragment])
        elif not is_anchor and (address, "") in places:
            schema["$ref"] = _pointer(places[address, ""]) + fragment
    return root


def detached(root: Schema) -> tuple[Schema, Schema]:
    """Returns a copy of `root`, and a new root that holds it among its definitions.

    Any part of the copy is a whole schema once it is given the keywords of the new root.
    """
    copy = localized(root)
    for _, schema in list(reachable(copy)):
        for keyword in ("$id", "id", "$anchor", "$schema"):
            schema.pop(keyword, None)
        if str(schema.get("$ref")).startswith("#"):
            schema["$ref"] = "#/definitions/top" + schema["$ref"].removeprefix("#")
    dialect = {"$schema": root["$schema"]} if "$schema" in root else {}
    return copy, dialect | {"definitions": {"top": copy}}


def unshared(root: Any) -> tuple[Any, list[tuple[Schema, Schema]]]:
    """Returns a root in which a `$ref` to a part that is in use, such as another property, leads to a copy of it.

    The copies are among its definitions. Each schema that was copied is returned too, with its copy.
    """
    copy = localized(root)
    schemas = [schema for _, schema in reachable(copy)]
    originals = {}
    for schema in schemas:
        referred = target(schema, copy)
        if referred is not None and _is_in_use(json_text.pointer_steps(schema["$ref"])):
            originals[schema["$ref"]] = referred
            schema["$ref"] = _pointer(("$defs", schema["$ref"]))
    if not originals:
        return root, []
    for schema in schemas[1:]:
        # Every reference is a pointer from the root by now, and these would give it another start.
        for keyword in ("$id", "id", "$anchor"):
            schema.pop(keyword, None)
    copies = copied(originals)
    pairs = zip(parts.walk({"$defs": originals}), parts.walk({"$defs": copies}), strict=True)
    twins = [(original, twin) for (_, original), (_, twin) in pairs]
    copy["$defs"] = as_dict(copy.get("$defs")) | copies
    return copy, twins


def _is_in_use(place: list[str]) -> bool:
    """Whether a place is inside another schema. The root and a definition are there to be shared."""
    if not place or place[0] not in parts.KEYWORDS:
        return False
    return place[0] not in parts.DEFINITIONS or len(place) > 2


def broken(root: Any) -> set[str]:
    """Returns the references of a localized root that lead nowhere."""
    return {str(reference) for _, reference in unresolved(root)}


def needs_localizing(root: Any) -> bool:
    """Most schemas don't, and finding that out is much quicker than making a copy."""
    text = json.dumps(root)
    return '"$ref"' in text and any(sign in text for sign in ('"$id"', '"$anchor"', '"$dynamicAnchor"', "draft-04"))


def target(schema: Schema, root: Any) -> Any:
    """Returns the schema that a `$ref` names in a localized root, or None if it is remote or broken."""
    found = json_text.pointed_at(schema.get("$ref"), root)
    return found if isinstance(found, dict | bool) else None


def reachable(root: Any) -> Iterator[tuple[Place, Schema]]:
    """Yields each schema once. A `$ref` may lead to a place that no keyword does, such as `#/components/a`."""
    seen = set()
    waiting: list[tuple[Place, Any]] = [((), root)]
    while waiting:
        start, top = waiting.pop()
        if id(top) in seen:
            continue
        for place, schema in parts.walk(top, start):
            if id(schema) in seen:
                continue
            seen.add(id(schema))
            yield place, schema
            referred = target(schema, root)
            if referred is not None:
                waiting.append((tuple(json_text.pointer_steps(schema["$ref"])), referred))


def unresolved(root: Any) -> Iterator[tuple[Place, Any]]:
    """Yields each `$ref` of a localized root that leads nowhere, with its place."""
    for place, schema in reachable(root):
        if "$ref" in schema and target(schema, root) is None:
            yield place, schema["$ref"]


def applied_in_place(schema: Schema, root: Any) -> list[Schema]:
    """Returns the schemas that judge the same value as `schema` does, and not a part of it."""
    found = [target(schema, root)]
    for keyword in parts.IN_PLACE & schema.keys():
        found += parts.children(schema, keyword).values()
    return [inner for inner in found if isinstance(inner, dict)]


def is_endless(root: Any) -> bool:
    """Whether references of a localized root lead in a circle that never moves on to a part of the value."""
    graph = {id(schema): [id(inner) for inner in applied_in_place(schema, root)] for _, schema in reachable(root)}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError:
        return True
    return False


def _index(root: Any) -> tuple[dict[Place, str], dict[tuple[str, str], Place]]:
    """Returns the address of each place that has one, and the place of each address and anchor."""
    addresses: dict[Place, str] = {(): _ROOT_ADDRESS}
    places: dict[tuple[str, str], Place] = {(_ROOT_ADDRESS, ""): ()}
    is_draft_4 = isinstance(root, dict) and "draft-04" in str(root.get("$schema"))
    for place, schema in parts.walk(root):
        anchors = [schema.get("$anchor"), schema.get("$dynamicAnchor")]
        identifier = schema.get("id" if is_draft_4 else "$id")
        if isinstance(identifier, str):
            document, _, fragment = identifier.partition("#")
            anchors.append(fragment)  # Drafts before 2019 write an anchor as "$id": "#name".
            if document:
                addresses[place] = _joined(_address_at(place, addresses), document)
                places.setdefault((addresses[place], ""), place)
        for anchor in anchors:
            if anchor and isinstance(anchor, str):
                places.setdefault((_address_at(place, addresses), anchor), place)
    return addresses, places


def _address_at(place: Place, addresses: dict[Place, str]) -> str:
    while place not in addresses:
        place = place[:-1]
    return addresses[place]


def _joined(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return address


def _pointer(place: Place) -> str:
    steps = (step.replace("~", "~0").replace("/", "~1") for step in place)
    return "#" + "".join("/" + quote(step, safe="$", errors="replace") for step in steps)
