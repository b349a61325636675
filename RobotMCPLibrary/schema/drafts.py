"""Knows the drafts of JSON Schema, and where they read one schema in different ways."""

import copy
from collections.abc import Iterator
from typing import Any

from ..masking.secrets import quote
from ..values.json_values import as_dict
from . import changes, parts, references
from .changes import Difference
from .parts import Schema

NEWEST = "2020-12"

_DRAFT_OF_ADDRESS = {
    "json-schema.org/schema": NEWEST,
    "json-schema.org/draft/2020-12/schema": NEWEST,
    "json-schema.org/draft/2019-09/schema": "2019-09",
    "json-schema.org/draft-07/schema": "draft-07",
    "json-schema.org/draft-06/schema": "draft-06",
    "json-schema.org/draft-04/schema": "draft-04",
}
_NOT_IN_DRAFT_7 = {"prefixItems", "dependentRequired", "dependentSchemas", "minContains", "maxContains"}
_NOT_IN_DRAFT_4 = {"const", "contains", "propertyNames", "if"}
_NOT_IN_THE_NEWEST = {"additionalItems", "dependencies"}


def declared(root: Any) -> str | None:
    """Returns the draft that `$schema` names, the newest if there is no `$schema`, or None for another dialect."""
    address = as_dict(root).get("$schema")
    if not isinstance(address, str):
        return NEWEST
    return _DRAFT_OF_ADDRESS.get(address.partition("://")[2].removesuffix("#"))


def doubts(old: Any, new: Any) -> Iterator[Difference]:
    """Yields what keeps two unequal, localized schemas from being compared keyword by keyword."""
    schemas = [schema for root in (old, new) for _, schema in references.reachable(root)]
    used = {keyword for schema in schemas for keyword in schema}
    for keyword in sorted(used & {"$dynamicRef", "$recursiveRef"}):
        yield Difference("different", f"changed, and we can't follow its {keyword}")
    for reference in sorted(references.broken(new) - references.broken(old)):
        if reference.startswith("#"):
            yield Difference("different", f"its $ref to {quote(reference)} leads nowhere")
    drafts = {declared(old), declared(new)}
    if not changes.changed("$schema", as_dict(old), as_dict(new)) or (len(drafts) == 1 and None not in drafts):
        return
    disputed = _NOT_IN_DRAFT_7 | _NOT_IN_THE_NEWEST | parts.UNEVALUATED
    if drafts & {"draft-04", "draft-06"}:
        disputed |= _NOT_IN_DRAFT_4
    has_old_tuple = any(isinstance(schema.get("items"), list) for schema in schemas)
    if None in drafts or used & disputed or has_old_tuple:
        yield Difference("different", changes.was_now("$schema", as_dict(old), as_dict(new)))


def without_ignored_keywords(root: Any) -> Any:
    """Drafts before 2019 ignore what stands beside a `$ref`, though some validators don't. This drops it."""
    if not str(declared(root)).startswith("draft-"):
        return root
    root = copy.deepcopy(root)
    for _, schema in list(references.reachable(root)):
        if "$ref" in schema:
            for keyword in _rules_beside_the_reference(schema):
                del schema[keyword]
    return root


def _rules_beside_the_reference(schema: Schema) -> set[str]:
    return schema.keys() - {"$ref", "$schema"} - parts.ANNOTATIONS - parts.DEFINITIONS
