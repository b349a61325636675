"""Whether a call may or must be a task. The front needs to know too, since a fault can keep a call from the backend."""

from mcp import MCPError, types

from ...protocol import client_conduct, meta
from ...values.json_values import Json, as_dict
from .received import Received
from .record import Observer

METHODS = ("tasks/get", "tasks/result", "tasks/list", "tasks/update", "tasks/cancel")
EXTENSION: Json = {"extensions": {meta.TASKS_EXTENSION: {}}}


class TaskSessions(Observer):
    """Knows the sessions in which the server has declared tasks, as revision 2025-11-25 does."""

    def __init__(self) -> None:
        self._sessions: set[str] = set()

    def on_answered(self, received: Received) -> None:
        result = as_dict(as_dict(received.response).get("result"))
        if "tasks" in as_dict(result.get("capabilities")) and received.names == ("initialize",):
            self._sessions.add(received.client_session)

    def refusal_of(self, call: Received, tool: Json) -> MCPError | None:
        if client_conduct.is_stateless(call.message, call.headers):
            return stateless_refusal(tool, call.params)
        return session_refusal(tool, call.params) if call.session in self._sessions else None


def support_of(tool: Json) -> str | None:
    """Returns "optional" or "required" for the definition of a tool that can run as a task."""
    support = as_dict(tool.get("execution")).get("taskSupport")
    return support if support in ("optional", "required") else None


def has_extension(params: Json) -> bool:
    capabilities = as_dict(as_dict(params.get("_meta")).get(meta.CLIENT_CAPABILITIES))
    return meta.TASKS_EXTENSION in as_dict(capabilities.get("extensions"))


def missing_extension() -> MCPError:
    message = f"The client has not declared the extension {meta.TASKS_EXTENSION}"
    return MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, message, {"requiredCapabilities": EXTENSION})


def stateless_refusal(tool: Json, params: Json) -> MCPError | None:
    return missing_extension() if support_of(tool) == "required" and not has_extension(params) else None


def session_refusal(tool: Json, params: Json) -> MCPError | None:
    """Judges a call in a session that has tasks."""
    is_asked_for = params.get("task") is not None
    if is_asked_for and not support_of(tool):
        return MCPError(types.METHOD_NOT_FOUND, f"The tool '{tool['name']}' can't run as a task")
    if support_of(tool) == "required" and not is_asked_for:
        return MCPError(types.METHOD_NOT_FOUND, f"The tool '{tool['name']}' must be called as a task")
    return None
