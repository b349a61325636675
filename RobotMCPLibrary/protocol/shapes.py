"""Holds messages to the SDK's models of each revision, with no coercion."""

from functools import cache
from typing import Any, get_args

from mcp.shared.inbound import find_invalid_x_mcp_header
from mcp_types import methods
from pydantic import BaseModel, ValidationError

from ..masking.secrets import quote
from ..values import json_text
from ..values.json_values import Json
from .model_errors import relevant_error
from .revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS


def is_task(revision: str, result: Json) -> bool:
    """The SDK has no model for these."""
    if revision in STATELESS_REVISIONS:
        return result.get("resultType") == "task"
    return "task" in result and "content" not in result


def exists(method: str, revision: str) -> bool:
    return (method, revision) in methods.CLIENT_REQUESTS


def result_problem(method: str, revision: str, result: Json) -> str | None:
    if method == "tools/call" and is_task(revision, result):
        return None
    model = _result_model(method, revision, result.get("resultType") == "input_required")
    if method == "tools/list" and isinstance(result.get("tools"), list):
        result = {**result, "tools": []}  # each is judged alone, so that one bad tool doesn't hide the rest
    if revision in STATELESS_REVISIONS and result.get("resultType", "complete") not in ("complete", "input_required"):
        return f"$.resultType is {quote(result['resultType'])}, which is not known"
    return _problem(model, result)


def tool_problem(revision: str, tool: Any) -> str | None:
    listing = _result_model("tools/list", revision, False)
    assert listing
    problem = _problem(get_args(listing.model_fields["tools"].annotation)[0], tool)
    if not problem and revision in STATELESS_REVISIONS and (header := find_invalid_x_mcp_header(tool["inputSchema"])):
        return quote(header)
    return problem


def notification_problem(revision: str, message: Json) -> str | None:
    return _problem(methods.SERVER_NOTIFICATIONS.get((message["method"], revision)), message)


def request_problem(message: Json) -> str | None:
    """For what a server asks of the client. The stateless era wraps the same requests in a result."""
    model = methods.SERVER_REQUESTS.get((message["method"], HANDSHAKE_REVISIONS[-1]))
    params = message.get("params")
    if isinstance(params, dict) and params.get("mode") == "url":
        message = {**message, "params": {"elicitationId": "", **params}}  # gone in the stateless era
    return _problem(model, {"jsonrpc": "2.0", "id": 0, **message})


@cache
def _result_model(method: str, revision: str, input_required: bool) -> type[BaseModel] | None:
    target: Any = methods.SERVER_RESULTS.get((method, revision))
    arms: tuple[type[BaseModel] | None, ...] = get_args(target) or (target,)
    return next((arm for arm in arms if arm and (arm.__name__ == "InputRequiredResult") == input_required), arms[0])


def _problem(model: type[BaseModel] | None, value: Any) -> str | None:
    try:
        if model:
            model.model_validate(value, strict=True, by_name=False)
    except ValidationError as invalid:
        return _explain(invalid, value)
    return None


def _explain(invalid: ValidationError, value: Any) -> str:
    error = relevant_error(invalid)
    path = []
    for step in error["loc"]:
        if (isinstance(value, dict) and step in value) or (isinstance(value, list) and isinstance(step, int)):
            value = value[step]  # type: ignore[index]
            path.append(step)
    if error["type"] == "missing":
        return f"{quote(json_text.path_of([*path, error['loc'][-1]]))} is missing"
    expected = "should be an object" if error["type"] == "model_type" else error["msg"].removeprefix("Input ")
    return f"{quote(json_text.path_of(path))} {expected}, but is {json_text.type_of(value)} {quote([value], 200)[1:-1]}"
