"""Tells a server's answer from the fields that a revision of MCP adds to carry it."""

from ..values.json_values import Json, as_dict
from . import meta

_ADDED_TO_RESULTS = ("resultType", "ttlMs", "cacheScope", "_meta")


def answer_in(result: Json) -> Json:
    """What a server puts in `_meta` under a key of its own is part of its answer."""
    kept = {key: value for key, value in result.items() if key not in _ADDED_TO_RESULTS}
    own_meta = {key: value for key, value in as_dict(result.get("_meta")).items() if not key.startswith(meta.PREFIX)}
    return kept | {"_meta": own_meta} if own_meta else kept
