"""What the client answers when the server asks: sampling, elicitation and roots."""

from pathlib import Path
from typing import Any

from robot.utils import DotDict

from ..client import queued_answers, registry
from ..client.results import Result
from ..errors import Failure, UsageError
from ..runtime import loop, scopes
from ..values.booleans import parse_boolean
from .base import Keywords, as_text, json_object, keyword, parsed
from .tools import revealed

_ACTIONS = ("accept", "decline", "cancel")
_SINCE = {"elicitation": "2025-06-18"}


class AnswerKeywords(Keywords, tag="Server requests"):
    @keyword("Queue Sampling Answer")
    def queue_sampling_answer(
        self, text: Any = None, *, model: str = "scripted", result: Any = None, decline: bool = False
    ) -> None:
        """Queues the answer to the server's next request for a completion from the client's model.

        Give its `text`, or in `result` any fields of the answer, such as `content` and `stopReason`. `decline=True`
        refuses as a user would; the stateless era has no way to say so, and the call fails instead.

        Queue it before connecting, or connect with `capabilities=sampling`. An answer that is never asked for
        fails the test, and so does a request that finds none.

        ```robotframework
        Queue Sampling Answer    A fine teapot.
        Connect To MCP Server    python    server.py
        Call Tool    write_advert    product=teapot
        Get Result Text    ==    A fine teapot.
        ```
        """
        fields, decline = json_object(result, "result"), parsed("decline", decline, parse_boolean)
        if (text is not None) + ("content" in fields) + decline != 1:
            raise UsageError("Give one of: the text, a result with content, or decline=True.")
        content = {} if text is None else {"content": {"type": "text", "text": as_text(text, "text")}}
        answer = {"role": "assistant", "model": model, "stopReason": "endTurn", **content, **fields}
        refusal = {"code": -1, "message": "User rejected sampling request"}
        _queue("sampling", queued_answers.Answer({"error": refusal} if decline else {"result": answer}))

    @keyword("Queue Elicitation Answer")
    def queue_elicitation_answer(self, action: str = "accept", /, **content: Any) -> None:
        """Queues the user's answer to the server's next form, or to its next request to open a URL.

        `action` is `accept`, `decline` or `cancel`. A form's `content` is converted by the schema that the server
        sends, as a tool's arguments are, and fields that are left out get their defaults. A field that the form lacks
        fails, unless it is written as JSON: `extra:=1`.

        Queue it before connecting, or connect with `capabilities=elicitation`. An answer that is never asked for
        fails the test, and so does a request that finds none.

        ```robotframework
        Connect To MCP Server    python    server.py    capabilities=elicitation
        Queue Elicitation Answer    accept    street=Mill Lane    number=7
        Call Tool    deliver    product=teapot
        Get Result Text    contains    7 Mill Lane
        ```
        """
        if (action := action.lower()) not in _ACTIONS:
            raise UsageError(
                f"The first argument must be one of {', '.join(_ACTIONS)}, and the form's fields follow it."
            )
        if content and action != "accept":
            raise UsageError("Only accept takes content.")
        typed = revealed(content) if action == "accept" else None
        _queue("elicitation", queued_answers.Answer({"result": {"action": action}}, typed))

    @keyword("Set Roots")
    def set_roots(self, *roots: Any) -> None:
        """Sets the folders that the client offers as roots, until this test or suite ends.

        Each is a path, a `file://` URI, or a dictionary with `uri` and `name`. Set them before connecting, or
        connect with `capabilities=roots`. Open connections of the handshake era get `roots/list_changed`.

        ```robotframework
        Set Roots    ${CURDIR}
        Connect To MCP Server    python    server.py
        Call Tool    list_folders
        Get Result Text    starts    file://
        ```
        """
        _require("roots")
        before, seconds = queued_answers.roots.get(), self.seconds()

        def change(to: list[dict[str, Any]] | None) -> None:
            queued_answers.roots.set(to or [])
            for connection in registry.connections():
                if "roots" in connection.declared and connection.is_open and not connection.is_stateless:
                    loop.run(connection.notify("notifications/roots/list_changed", None, seconds))

        if queued_answers.roots.here() is None:
            scopes.current().defer("the roots", lambda: change(before))
        change([_root(root) for root in roots])

    @keyword("Get Server Requests")
    def get_server_requests(self, method: str | None = None) -> list[dict[str, Any]]:
        """Returns what the server has asked of the client in this test, each with its `method` and `params`.

        `method` picks one kind: `sampling`, `elicitation` or `roots`. The latest result has them as `requests`.

        ```robotframework
        Queue Elicitation Answer    decline
        Connect To MCP Server    python    server.py
        Call Tool    deliver    product=teapot
        Get Server Requests    elicitation
        Get Result Value    $.requests[0].params.message    ==    Where to?
        ```
        """
        methods = {capability: name for name, capability in queued_answers.CAPABILITY_FOR.items()}
        if method is not None and (method := methods.get(method, method)) not in queued_answers.CAPABILITY_FOR:
            raise UsageError(f"Argument method is '{method}': expected one of {', '.join(methods)}.")
        connection = registry.connection()
        found = loop.run(connection.inbound.read(connection.inbound.requests, method))
        registry.set_result(connection, Result({"requests": found}, f"the requests of server '{connection.label}'"))
        return [DotDict(request) for request in found]


def _require(capability: str) -> None:
    if (connection := registry.peek()) is None:
        return
    if connection.revision < _SINCE.get(capability, ""):
        raise UsageError(f"{connection.subject} speaks MCP {connection.revision}, which lacks {capability}.")
    if not any(capability in other.declared for other in registry.connections()):
        raise UsageError(
            f"The connection to server '{connection.label}' did not declare {capability}. "
            f"Connect with capabilities={capability} first, or use this keyword before any connection is open."
        )


def _queue(capability: str, answer: queued_answers.Answer) -> None:
    _require(capability)
    answers = queued_answers.queue(capability)

    def check_all_used() -> None:
        if unused := len(answers):
            answers.clear()
            raise Failure(f"The server never asked for {unused} of the queued {capability} answers.")

    if not answers:
        scopes.current().defer(f"the queued {capability} answers", check_all_used)
    answers.append(answer)


def _root(root: Any) -> dict[str, Any]:
    if isinstance(root, dict):
        return json_object(root, "a root")
    text = as_text(root, "a root")
    return {"uri": text} if "://" in text else {"uri": Path(text).absolute().as_uri(), "name": Path(text).name}
