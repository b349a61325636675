"""Prepares the client's answers for a test, holds them against the open connections, and undoes them afterwards."""

from pathlib import Path

from ..errors import Failure, UsageError
from ..runtime import loop, scopes
from ..values.json_values import Json
from . import queued_answers, registry
from .queued_answers import Answer

_ACTIONS = ("accept", "decline", "cancel")
_FIRST_REVISION = {"elicitation": "2025-06-18"}
_REJECTED = {"code": -1, "message": "User rejected sampling request"}


def sampling_answer(text: str | None, model: str, fields: Json, decline: bool) -> Answer:
    if sum([text is not None, "content" in fields, decline]) != 1:
        raise UsageError("Give one of: the text, a result with content, or decline=True.")
    if decline:
        return Answer({"error": _REJECTED})
    result: Json = {"role": "assistant", "model": model, "stopReason": "endTurn"}
    if text is not None:
        result["content"] = {"type": "text", "text": text}
    result |= fields
    if result["stopReason"] is None:
        del result["stopReason"]
    return Answer({"result": result})


def elicitation_answer(action: str, content: Json) -> Answer:
    action = action.lower()
    if action not in _ACTIONS:
        raise UsageError(f"The first argument must be one of {', '.join(_ACTIONS)}, and the form's fields follow it.")
    if content and action != "accept":
        raise UsageError("Only accept takes content.")
    return Answer({"result": {"action": action}}, content if action == "accept" else None)


def queue(capability: str, answer: Answer) -> None:
    """The current scope fails if it ends before the server has asked for the answer."""
    _require(capability)
    answers = queued_answers.queue(capability)

    def check_all_used() -> None:
        unused = len(answers)
        answers.clear()
        if unused:
            raise Failure(f"The server never asked for {unused} of the queued {capability} answers.")

    if not answers:
        scopes.current().defer(f"the queued {capability} answers", check_all_used)
    answers.append(answer)


def root_at(place: str) -> Json:
    """Returns the root for a URI or a path."""
    if "://" in place:
        return {"uri": place}
    return {"uri": Path(place).absolute().as_uri(), "name": Path(place).name}


def set_roots(roots: list[Json], seconds: float) -> None:
    """They hold until the current scope ends. Connections that expect it are told of each change."""

    def change(to: list[Json]) -> None:
        queued_answers.roots.set(to)
        for connection in registry.connections():
            if "roots" in connection.declared and connection.is_open and not connection.is_stateless:
                loop.run(connection.notify("notifications/roots/list_changed", None, seconds))

    _require("roots")
    if queued_answers.roots.here() is None:
        before = queued_answers.roots.get() or []
        scopes.current().defer("the roots", lambda: change(before))
    change(roots)


def _require(capability: str) -> None:
    connection = registry.peek()
    if connection is None:
        return
    if connection.revision < _FIRST_REVISION.get(capability, ""):
        raise UsageError(f"{connection.subject} speaks MCP {connection.revision}, which lacks {capability}.")
    if not any(capability in other.declared for other in registry.connections()):
        raise UsageError(
            f"The connection to server '{connection.label}' did not declare {capability}. "
            f"Connect with capabilities={capability} first, or use this keyword before any connection is open."
        )
