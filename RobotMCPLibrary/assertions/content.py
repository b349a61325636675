"""Picks a content block out of a result, and decodes its payload."""

import base64
from collections.abc import Callable, Iterator
from typing import Any

from ..client.results import Result
from ..errors import Breach, Failure, UsageError
from ..masking import secrets
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from . import payloads
from .operators import NEGATIVE, Assertion

_SEARCHED_BYTES = 1_000_000
_TYPES = ("text", "image", "audio", "resource", "resource_link")


def block_of(result: Result, kind: str, index: int) -> Json:
    """An embedded resource's fields become the block's own. A block with a payload gains `bytes` and `size`."""
    if kind not in _TYPES:
        raise UsageError(f"Argument type is '{kind}': expected one of {', '.join(_TYPES)}.")
    blocks = [block for block in result.content if block.get("type") == kind]
    if not -len(blocks) <= index < len(blocks):
        present = ", ".join(str(block.get("type")) for block in result.content) or "nothing"
        which = f" at index {index}" if index else ""
        raise Failure(f"The result of {result.origin} has no {kind}{which}. It has: {quote(present)}.")
    block = _flattened(blocks[index])
    payload = payload_of(block, result)
    if payload is not None and kind == "resource":
        # The log is about to show these bytes, which were only base64 when the message was searched.
        secrets.learn(payload[:_SEARCHED_BYTES].decode(errors="replace"))
    if payload is None and "text" in block:
        payload = str(block["text"]).encode(errors="replace")
    return block if payload is None else {**block, "bytes": payload, "size": len(payload)}


def value_of(
    result: Result,
    kind: str,
    field: str | None,
    index: int | None,
    assertion: Assertion | None,
    wrap: Callable[[Json], Json] = dict,
) -> Any:
    """Returns a block, as `wrap` makes it, or its field. With no `index`, a negative assertion is about every block."""

    def checked(index: int) -> Any:
        value = wrap(block_of(result, kind, index))
        what = f"{kind} at index {index} of {result.origin}" if index else f"{kind} of {result.origin}"
        if field is not None:
            if field not in value:
                raise Failure(f"The {what} has no field '{quote(field)}'. It has: {quote(', '.join(value))}.")
            value = value[field]
            what = f"{field} of the {what}"
        if assertion:
            assertion.check(value, f"The {what}")
        return value

    first = checked(index or 0)
    if index is None and assertion and assertion.operator in NEGATIVE:
        count = sum(block.get("type") == kind for block in result.content)
        for other in range(1, count):
            checked(other)
    return first


def binary_texts(result: Result) -> Iterator[tuple[str, str]]:
    """Yields the type of each block that came in base64, with each text that its bytes may be."""
    for block in result.content:
        payload = payload_of(_flattened(block), result)
        if payload is not None:
            for text in payloads.texts_in(payload):
                yield str(block.get("type")), text


def _flattened(block: Json) -> Json:
    return {**block, **as_dict(block.get("resource"))}


def payload_of(block: Json, result: Result) -> bytes | None:
    encoded = block.get("data", block.get("blob"))
    if encoded is None:
        return None
    try:
        digits = "".join(str(encoded).split())
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        kind = quote(block.get("type"))
        raise Breach(f"The {kind} of {result.origin} is not valid base64: {quote(encoded, 100)}") from None
