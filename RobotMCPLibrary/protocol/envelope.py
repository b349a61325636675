"""Builds JSON-RPC 2.0 messages, and tells them from anything else."""

from typing import Any

from ..errors import UsageError
from ..values import json_text
from ..values.json_values import Json, as_dict
from .grammar import is_integer


def dump(value: Any) -> bytes:
    """Returns the bytes that carry a message, or a part of one."""
    try:
        return json_text.encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"The value can't be sent as JSON: {error}.") from None


def is_id(value: Any) -> bool:
    return type(value) is str or is_integer(value)


def is_error_object(value: Any) -> bool:
    return isinstance(value, dict) and is_integer(value.get("code")) and isinstance(value.get("message"), str)


def message(method: str, params: Json | None, id: int | str | None = None) -> Json:
    """Returns a request, or a notification if there is no `id`."""
    built: Json = {"jsonrpc": "2.0"}
    if id is not None:
        built["id"] = id
    built["method"] = method
    if params is not None:
        built["params"] = params
    return built


def needless_nulls(message: Json) -> list[str]:
    """Returns the members that are null where they should have been left out."""
    optional = ["params", "error"]
    if message.get("error") is not None or "method" in message:
        optional.append("result")
    return [name for name in optional if name in message and message[name] is None]


def problem(message: Json) -> str | None:
    """Returns what keeps it from being JSON-RPC, in words that follow "a message"."""
    if message.get("jsonrpc") != "2.0":
        return 'without "jsonrpc": "2.0"'
    if "method" in message:
        if not isinstance(message["method"], str) or not isinstance(message.get("params", {}), dict):
            return "whose method is not text, or whose params is not an object"
        if "id" in message and not is_id(message["id"]):
            return "whose id is neither text nor a whole number"
        if "id" in message and message["method"].startswith("notifications/"):
            return "that is a notification, but has an id"
    elif ("result" in message) == ("error" in message):
        return "that needs exactly one of method, result and error"
    elif "error" in message and not is_error_object(message["error"]):
        return "whose error lacks a whole-number code or a message"
    elif "result" in message and not isinstance(message["result"], dict):
        return "whose result is not an object"
    return None


def title_of(method: str, params: Any) -> str:
    """Returns how logs and failures name a request, such as: tools/call 'add'."""
    params = as_dict(params)
    subject = params.get("name") or params.get("uri")
    return f"{method} '{subject}'" if isinstance(subject, str) else method
