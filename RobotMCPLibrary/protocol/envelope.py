"""What makes a JSON-RPC 2.0 message."""

from typing import Any

from ..errors import UsageError
from ..values import json_text


def dump(value: Any) -> bytes:
    """Returns the bytes that carry a message, or a part of one."""
    try:
        return json_text.encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"The value can't be sent as JSON: {error}.") from None


def is_id(value: Any) -> bool:
    return type(value) in (str, int)


def is_error_object(value: Any) -> bool:
    return isinstance(value, dict) and type(value.get("code")) is int and isinstance(value.get("message"), str)


def problem(message: dict[str, Any]) -> str | None:
    if message.get("jsonrpc") != "2.0":
        return 'without "jsonrpc": "2.0"'
    if "method" in message:
        if not isinstance(message["method"], str) or not isinstance(message.get("params", {}), dict):
            return "whose method is not text, or whose params is not an object"
        return "whose id is neither text nor a whole number" if "id" in message and not is_id(message["id"]) else None
    if ("result" in message) == ("error" in message):
        return "that needs exactly one of method, result and error"
    if "error" in message:
        return None if is_error_object(message["error"]) else "whose error lacks a whole-number code or a message"
    return None if isinstance(message["result"], dict) else "whose result is not an object"


def title_of(method: str, params: Any) -> str:
    """Such as: tools/call 'add'."""
    subject = (params.get("name") or params.get("uri")) if isinstance(params, dict) else None
    return f"{method} '{subject}'" if isinstance(subject, str) else method
