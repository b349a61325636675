"""Checks the reply that a test has written."""

from typing import Any

from pydantic import Field

from ...masking import secrets
from ...values.json_values import Json
from ..models import Model, check_sendable, explained
from .conversation import Reply, ToolCall


class _Call(Model):
    tool: str = Field(min_length=1)
    arguments: Json = Field(default_factory=dict)


class _Reply(Model):
    text: str | None = None
    tool: str | None = Field(default=None, min_length=1)
    arguments: Json | None = None
    calls: list[_Call] | None = Field(default=None, min_length=1)


def reply_from(fields: dict[str, Any]) -> Reply:
    """Raises UsageError."""
    secrets.learn(fields)
    with explained("The reply"):
        check_sendable(fields)
        given = _Reply.model_validate(fields)
        if given.tool and given.calls:
            raise ValueError("It takes tool for one call, or calls for several, but not both")
        if given.arguments is not None and not given.tool:
            raise ValueError("It has arguments, but no tool")
        if given.text is None and not given.tool and not given.calls:
            raise ValueError("It needs text, a tool or calls")
    if given.tool:
        return Reply(given.text, [ToolCall(given.tool, given.arguments or {})])
    return Reply(given.text, [ToolCall(call.tool, call.arguments) for call in given.calls or []])
