"""Holds messages to the SDK's models of each revision, with no coercion."""

from functools import cache
from typing import Any, get_args

from mcp_types import methods
from pydantic import BaseModel, ValidationError

from ..masking.secrets import quote
from ..values import json_text
from ..values.json_values import Json
from . import headers
from .model_errors import relevant_error
from .revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS


def is_task(revision: str, result: Json) -> bool:
    """Tells whether a tools/call was answered with a task, for which the SDK has no model."""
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
        result = {**result, "tools": []}  # Each is judged alone, so that one bad tool doesn't hide the rest.
    if revision in STATELESS_REVISIONS and result.get("resultType", "complete") not in ("complete", "input_required"):
        return f"$.resultType is {quote(result['resultType'])}, which is not known"
    return _problem(model, result)


def tool_problem(revision: str, tool: Any) -> str | None:
    listing = _result_model("tools/list", revision, False)
    assert listing
    problem = _problem(get_args(listing.model_fields["tools"].annotation)[0], tool)
    if problem or revision not in STATELESS_REVISIONS:
        return problem
    problem = headers.annotation_problem(tool["inputSchema"])
    return quote(problem) if problem else None


def notification_problem(revision: str, message: Json) -> str | None:
    return _problem(methods.SERVER_NOTIFICATIONS.get((message["method"], revision)), message)


def request_problem(message: Json) -> str | None:
    """Judges what a server asks of the client. The stateless era wraps the same requests in a result."""
    model = methods.SERVER_REQUESTS.get((message["method"], HANDSHAKE_REVISIONS[-1]))
    params = message.get("params")
    if isinstance(params, dict) and params.get("mode") == "url":
        message = {**message, "params": {"elicitationId": "", **params}}  # The stateless era has no such id.
    return _problem(model, {"jsonrpc": "2.0", "id": 0, **message})


@cache
def _result_model(method: str, revision: str, input_required: bool) -> type[BaseModel] | None:
    target: Any = methods.SERVER_RESULTS.get((method, revision))
    arms: tuple[type[BaseModel] | None, ...] = get_args(target) or (target,)
    fitting = [arm for arm in arms if arm and _asks_for_input(arm) == input_required]
    return fitting[0] if fitting else arms[0]


def _asks_for_input(model: type[BaseModel]) -> bool:
    return any(field.alias == "inputRequests" for field in model.model_fields.values())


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
