"""Looks at parsed JSON that someone else wrote, so that any part may be of the wrong kind."""

import json
from typing import Any

Json = dict[str, Any]


def as_dict(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def canonical(value: Any) -> str:
    """Returns text that is equal only for equal JSON. Python's own comparison has `True == 1`."""
    return json.dumps(value, sort_keys=True)
