"""Says a recorded answer in the terms of the client's revision, which may be older or newer than the server's."""

import json
import re
from typing import Any

from ...protocol import error_codes
from ...protocol.part_shapes import FIRST_REVISION_OF_BLOCK
from ...protocol.revisions import STATELESS_REVISIONS
from ...values.json_values import Json, as_dict
from .entries import PROMPT_GET, RESOURCE_READ, TOOL_CALL

_FIRST_REVISION_WITH_STRUCTURE = "2025-06-18"
_SURROGATE = re.compile("[\ud800-\udfff]")


def result_for(revision: str, method: str, recorded: Json) -> Json:
    """A field that the revision doesn't know does no harm, and stays."""
    result = dict(recorded)
    is_stateless = revision in STATELESS_REVISIONS
    if method == TOOL_CALL:
        _carry_tool_result(result, revision)
    if method == PROMPT_GET and isinstance(result.get("messages"), list):
        result["messages"] = [_message_for(revision, message) for message in result["messages"]]
    if is_stateless:
        result["resultType"] = "complete"
    if is_stateless and method == RESOURCE_READ:
        result |= {"ttlMs": 0, "cacheScope": "private"}
    return result


def error_code_for(revision: str, code: int) -> int:
    if revision in STATELESS_REVISIONS:
        return error_codes.INVALID_PARAMS if code == error_codes.RESOURCE_NOT_FOUND else code
    return error_codes.INVALID_REQUEST if code == error_codes.MISSING_CAPABILITY else code


def sendable(value: Any) -> Any:
    """A server that cuts a text may leave half of a character, for which the SDK would close the connection."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii() or not _SURROGATE.search(text):
        return value
    return json.loads(_SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text))


def _carry_tool_result(result: Json, revision: str) -> None:
    if isinstance(result.get("content"), list):
        result["content"] = [_block_for(revision, block) for block in result["content"]]
    if "structuredContent" not in result or revision in STATELESS_REVISIONS:
        return
    data = result["structuredContent"]
    # Before the stateless era, structured content can only be an object.
    if not isinstance(data, dict):
        del result["structuredContent"]
    is_lost = "structuredContent" not in result or revision < _FIRST_REVISION_WITH_STRUCTURE
    if is_lost and data is not None and not result.get("content"):
        result["content"] = [_as_text(data)]


def _message_for(revision: str, message: Any) -> Any:
    if "content" not in as_dict(message):
        return message
    return message | {"content": _block_for(revision, message["content"])}


def _block_for(revision: str, block: Any) -> Any:
    kind = str(as_dict(block).get("type"))
    if FIRST_REVISION_OF_BLOCK.get(kind, "") <= revision:
        return block
    if kind == "audio":
        contents = {"uri": "recording:audio", "mimeType": block.get("mimeType"), "blob": block.get("data")}
        return {"type": "resource", "resource": contents}
    return _as_text(block)


def _as_text(value: Any) -> Json:
    return {"type": "text", "text": json.dumps(value, ensure_ascii=False)}
