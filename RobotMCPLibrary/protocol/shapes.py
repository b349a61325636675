"""Judges one message of a server by its own revision, with nothing else known.

Each function returns the first flaw of every kind that the message has. What depends on earlier messages is judged in
expectations.py.
"""

import json
import re
from functools import cache
from typing import Any

from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from .breaches import Flaw, Kind
from .grammar import OBJECT, TEXTS, Place, flaws_of, path_of, record
from .message_shapes import Messages
from .revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS

_MAY_ASK_FOR_INPUT = ("tools/call", "prompts/get", "resources/read")
_ANY_CALL = record({"params?": record({"_meta?": OBJECT})})
_OFFER = record({"supportedVersions": TEXTS})
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_messages = cache(Messages)


def is_task(revision: str, result: Json) -> bool:
    """Tells whether a tools/call was answered with a task."""
    if revision in STATELESS_REVISIONS:
        return result.get("resultType") == "task"
    return "task" in result and "content" not in result


def exists(method: str, revision: str) -> bool:
    return method in _messages(revision).results


def result_flaws(method: str, revision: str, result: Json, *, with_tools: bool = True) -> list[Flaw]:
    """Without `with_tools`, the tools of a list are left to `tool_flaws`, so that a bad one spoils no other."""
    if method == "initialize" and result.get("protocolVersion") in HANDSHAKE_REVISIONS:
        revision = result["protocolVersion"]
    messages = _messages(revision)
    is_stateless = revision in STATELESS_REVISIONS
    if is_stateless and result.get("resultType") == "input_required":
        shape = messages.input_required
    elif method == "tools/call" and is_task(revision, result):
        shape = messages.created_task
    elif method == "tools/list" and not with_tools:
        shape = messages.page_of_any_tools
    else:
        shape = messages.results.get(method, messages.any_result)
    of_type = _result_type_flaws(method, result) if is_stateless else []
    return of_type + flaws_of(shape, result)


def _result_type_flaws(method: str, result: Json) -> list[Flaw]:
    if "resultType" not in result:
        return [Flaw(Kind.RESULT_TYPE, "$.resultType is missing")]
    allowed = ["complete"]
    if method in _MAY_ASK_FOR_INPUT:
        allowed.append("input_required")
    if method == "tools/call":
        allowed.append("task")
    if result["resultType"] in allowed:
        return []
    return [Flaw(Kind.RESULT_TYPE, f"$.resultType is {quote(result['resultType'])}, and not {' or '.join(allowed)}")]


def offer_flaws(discovery: Json) -> list[Flaw]:
    """Judges only the revisions that a result of server/discover offers."""
    return flaws_of(_OFFER, discovery)


def is_discovery(result: Json) -> bool:
    """Tells a result of server/discover from what an older server may say to any unknown method, such as `{}`."""
    return "supportedVersions" in result or "resultType" in result


def doubt_about_outcome(method: str, revision: str, result: Json) -> str | None:
    """Returns why a malformed result may stand for a request that has failed or isn't finished."""
    # A greeting has no outcome, and that of a task is in its status.
    if method in ("initialize", "server/discover") or method.startswith("tasks/"):
        return None
    result_type = result.get("resultType")
    asks_for_input = result_type == "input_required" and revision in STATELESS_REVISIONS
    if asks_for_input or (method == "tools/call" and is_task(revision, result)):
        return None
    if result_type not in (None, "complete"):
        return "its resultType doesn't say that the request is complete"
    if result.get("error"):
        return "it holds an error"
    if result.get("inputRequests") or result.get("requestState"):
        return "it seems to ask for input"
    return None


def page_flaws(revision: str, first: Json, later: Json) -> list[Flaw]:
    """Judges a later page of a list by its first. A scope that is malformed is a flaw of its page alone."""
    scopes = [first.get("cacheScope"), later.get("cacheScope")]
    if revision in STATELESS_REVISIONS and "public" in scopes and "private" in scopes:
        said = f"the cacheScope {scopes[1]} on a later page, and {scopes[0]} on the first"
        return [Flaw(Kind.MIXED_CACHE_SCOPE, said)]
    return []


def tool_flaws(revision: str, tool: Any) -> list[Flaw]:
    return flaws_of(_messages(revision).tool, tool)


def notification_flaws(revision: str, message: Json) -> list[Flaw]:
    return flaws_of(_messages(revision).notifications.get(message["method"], _ANY_CALL), message)


def request_flaws(revision: str, message: Json) -> list[Flaw]:
    """Judges a request that a server has sent. In the stateless era it is judged with the result that holds it."""
    return flaws_of(_messages(revision).requests.get(message["method"], _ANY_CALL), message)


def unoffered(revision: str, request: Json, offered: Json) -> str | None:
    """Returns the part of a declared capability that a request needs and the client did not offer, as JSON."""
    if revision < "2025-11-25":
        return None
    params = as_dict(request.get("params"))
    if request.get("method") == "sampling/createMessage":
        uses_tools = params.get("tools") is not None or params.get("toolChoice") is not None
        if uses_tools and "tools" not in as_dict(offered.get("sampling")):
            return '{"sampling": {"tools": {}}}'
    if request.get("method") == "elicitation/create":
        mode = "url" if params.get("mode") == "url" else "form"
        modes = as_dict(offered.get("elicitation")).keys() & {"form", "url"}
        if mode not in (modes or {"form"}):
            return f'{{"elicitation": {{"{mode}": {{}}}}}}'
    return None


def surrogate_flaws(value: Any, text: str | None = None) -> list[Flaw]:
    """Finds half a surrogate pair. The `text` that the value was parsed from mostly shows at once that it has none."""
    if text is not None and not _ESCAPED_SURROGATE.search(text):
        return []
    # Most such escapes are whole pairs, and writing the value out shows that far sooner than walking it.
    if not _SURROGATE.search(json.dumps(value, ensure_ascii=False)):
        return []
    waiting: list[tuple[Any, Place]] = [(value, None)]
    while waiting:
        part, place = waiting.pop()
        if isinstance(part, dict):
            waiting += [(key, place) for key in part]
            waiting += [(member, (place, key)) for key, member in part.items()]
        elif isinstance(part, list):
            waiting += [(member, (place, index)) for index, member in enumerate(part)]
        elif isinstance(part, str) and not part.isascii():
            half = _SURROGATE.search(part)
            if half:
                return [Flaw(Kind.SURROGATE, f"{path_of(place)} holds half a surrogate pair (U+{ord(half[0]):04X})")]
    return []
