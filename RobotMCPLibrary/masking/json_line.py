"""Writes a value as one line of masked text that is still JSON."""

import bisect
import json
import math
import re
from typing import Any

from ..values.json_text import MAX_DEPTH
from . import secrets

_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]+|\\.)*+"|-?\d[\d.eE+-]*')
_MASKED = json.dumps(secrets.MASK)


def masked(value: Any) -> str:
    """An ordinary word is a secret only beside its name, so the whole line is searched, and not just each string."""
    line = json.dumps(_with_strings_masked(value))
    spans = sorted(secrets.find(line))
    if not spans:
        return line
    starts = [start for start, _ in spans]
    longest = max(end - start for start, end in spans)

    def mask_token(token: re.Match[str]) -> str:
        is_string = token[0].startswith('"')
        first, last = (token.start() + 1, token.end() - 1) if is_string else token.span()
        nearby = spans[bisect.bisect_left(starts, first - longest) : bisect.bisect_left(starts, last)]
        inside = [(max(start, first) - first, min(end, last) - first) for start, end in nearby if end > first]
        if not inside:
            return token[0]
        text = f'"{secrets.replace(line[first:last], inside)}"'
        return text if is_string and _is_json(text) else _MASKED

    return _STRING_OR_NUMBER.sub(mask_token, line)


def _is_json(text: str) -> bool:
    """A mask may have cut an escape in two."""
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _with_strings_masked(value: Any, depth: int = 0) -> Any:
    """Masks each string before it gets another layer of escapes, and makes text of what JSON can't hold."""
    if depth > MAX_DEPTH:
        return "..."
    if isinstance(value, dict):
        return {secrets.mask(key): _with_strings_masked(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_strings_masked(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return secrets.mask(value) if isinstance(value, str) else value
