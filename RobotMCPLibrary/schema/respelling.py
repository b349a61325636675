"""Spells a schema so that jsonschema-rs reads it as hosts do. Its meaning stays the same."""

import re
from typing import Any
from urllib.parse import quote

from . import patterns, references

_LONE_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")


def for_the_engine(root: Any) -> Any:
    copy = references.copied(root)
    for _, schema in list(references.reachable(copy)):
        if isinstance(schema.get("$ref"), str):
            schema["$ref"] = _as_uri(schema["$ref"])
        if isinstance(schema.get("pattern"), str):
            schema["pattern"] = patterns.with_literals_escaped(schema["pattern"])
        by_pattern = schema.get("patternProperties")
        if isinstance(by_pattern, dict):
            escaped = {patterns.with_literals_escaped(pattern): inner for pattern, inner in by_pattern.items()}
            if len(escaped) == len(by_pattern):
                schema["patternProperties"] = escaped
    return copy


def _as_uri(reference: str) -> str:
    """Generators write a name such as `Page<User>` or `Größe` into a reference as it is."""
    document, mark, fragment = reference.partition("#")
    return document + mark + quote(_LONE_PERCENT.sub("%25", fragment), safe="%/$!&'()*+,;=:@?")
