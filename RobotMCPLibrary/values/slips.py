"""Finds the slips in typed JSON that a parser lets through, though they lose a value."""

import ast
import io
import itertools
import json
import tokenize
import warnings
from collections.abc import Sequence
from typing import Any

_REPEATED_KEY = "a key twice in one object, which would drop a value"
_MISSING_COMMA = "two texts with no comma between them, which would join them"


def slip_in(text: str) -> str | None:
    """Says what `text` wrongly has. It must be JSON, or the same in Python's spelling."""
    objects: list[list[tuple[str, Any]]] = []
    try:
        json.loads(text, object_pairs_hook=objects.append)
    except ValueError:
        return _slip_in_python(text.strip())
    return _REPEATED_KEY if any(_repeats([key for key, _ in pairs]) for pairs in objects) else None


def _slip_in_python(text: str) -> str | None:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text, mode="eval")
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    kinds = [token.type for token in tokens if token.type not in (tokenize.NL, tokenize.COMMENT)]
    if (tokenize.STRING, tokenize.STRING) in itertools.pairwise(kinds):
        return _MISSING_COMMA
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            # JSON has only text for keys, so 1 and '1' are the same one.
            keys = [str(key.value) for key in node.keys if isinstance(key, ast.Constant)]
            if _repeats(keys):
                return _REPEATED_KEY
    return None


def _repeats(keys: Sequence[str]) -> bool:
    return len(set(keys)) < len(keys)
