"""Masks the secrets in a recording's entry, and keeps the entry fit for replay."""

import base64
import dataclasses
from typing import Any, TypeVar

from ...masking import labelled, secrets
from ...masking.ordinary import DISTINCTIVE
from ...values.json_values import Json
from . import blobs, text_blocks
from .entries import Recorded

Entry = TypeVar("Entry", bound=Recorded | Json)

# A password such as "text" or "admin" must not take the place of the words that MCP puts under these keys.
_PROTOCOL_KEYS = {
    "type",
    "role",
    "mimeType",
    "name",
    "required",
    "action",
    "mode",
    "level",
    "notify",
    "ask",
    "revision",
}
# Under these keys all is the user's or the server's own data.
_DATA_KEYS = {"arguments", "structuredContent", "data", "_meta"}
_BASE64_KEYS = {"blob", "data"}


def hidden(entry: Entry) -> Entry:
    """Returns the entry itself if it shows no secret."""
    if not isinstance(entry, Recorded):
        return _masked(entry) if labelled.shows_secret(entry) else entry
    parts: Json = {"params": entry.params, "result": entry.result, "error": entry.error, "steps": entry.steps}
    blobs.learn(parts)
    masked = {name: blobs.masked(part, is_sent=name == "params") for name, part in parts.items()}
    if labelled.shows_secret(masked):
        masked = {name: _masked(part) for name, part in masked.items()}
    if entry.error:
        masked["error"]["code"] = entry.error["code"]
    return entry if masked == parts else dataclasses.replace(entry, **masked)


def _masked(value: Any, name: str = "", *, is_data: bool = False) -> Any:
    if isinstance(value, dict):
        return _masked_object(value, is_data)
    if isinstance(value, list):
        return [_masked(member, name, is_data=is_data) for member in value]
    if isinstance(value, str):
        is_protocol = name in _PROTOCOL_KEYS and not is_data
        return _masked_word(value) if is_protocol else _masked_text(value, name)
    if type(value) in (int, float) and labelled.spans(str(value), name, shortest=1 if is_data else DISTINCTIVE):
        return secrets.MASK
    return value


def _masked_object(fields: Json, is_data: bool) -> Json:
    masked: Json = {}
    has_base64 = not is_data and ("blob" in fields or fields.get("type") in ("image", "audio"))
    for key, member in fields.items():
        new_key = _masked_word(key)
        while new_key in masked:
            new_key += secrets.MASK
        if has_base64 and key in _BASE64_KEYS and isinstance(member, str):
            masked[new_key] = _masked_base64(member)
        else:
            is_reply = key == "content" and "action" in fields
            # The arguments that a prompt declares are a list, and part of MCP.
            starts_data = key in _DATA_KEYS and not (key == "arguments" and isinstance(member, list))
            masked[new_key] = _masked(member, key, is_data=is_data or starts_data or is_reply)
    return masked


def _masked_word(word: str) -> str:
    """Spares a key or a word of MCP's that is the same as a short secret, as it may be by chance."""
    return secrets.mask(word, DISTINCTIVE)


def _masked_text(text: str, name: str) -> str:
    spans = labelled.spans(text, name)
    value = text_blocks.json_in(text) if spans else None
    if value is None:
        return secrets.replace(text, spans)
    # JSON in a text must still be JSON, and still say the same as the structured content beside it.
    masked = _masked(value, name, is_data=True)
    if masked == value:
        return secrets.replace(text, labelled.spans(text, name, DISTINCTIVE))
    rewritten = text_blocks.written(masked, text_blocks.style_of(text, value) or "spaced")
    return secrets.mask(rewritten, DISTINCTIVE)


def _masked_base64(encoded: str) -> str:
    """The result is base64 too. Of a text, only the secret is lost."""
    if not secrets.find(encoded, DISTINCTIVE):
        return encoded
    try:
        text = secrets.mask(base64.b64decode(encoded).decode())
    except ValueError:
        text = secrets.MASK
    masked = base64.b64encode(text.encode()).decode()
    return base64.b64encode(secrets.MASK.encode()).decode() if secrets.find(masked, DISTINCTIVE) else masked
