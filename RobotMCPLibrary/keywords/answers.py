"""Keywords for what the client answers when the server asks: sampling, elicitation and roots."""

from typing import Any

from ..client import answer_setup, queued_answers, registry
from ..client.results import Result
from ..errors import UsageError
from ..runtime import loop
from ..values.booleans import parse_boolean
from ..values.json_values import Json
from .argument_types import FilePath, JsonObject, Text
from .base import Keywords, as_text, json_object, keyword, parsed
from .dotted import dotted
from .tools import revealed


class AnswerKeywords(Keywords, tag="Server requests"):
    @keyword("Queue Sampling Answer")
    def queue_sampling_answer(
        self,
        text: Text | None = None,
        *,
        model: str = "scripted",
        result: JsonObject | None = None,
        decline: bool = False,
    ) -> None:
        """Queues the answer to the server's next request for a completion from the client's model.

        Give its `text`, or in `result` any fields of the answer, such as `content` and `stopReason`. `decline=True`
        refuses as a user would; the stateless era has no way to say so, and the call fails instead.
        The `stopReason` is `endTurn` by default, and null leaves it out.

        Queue it before connecting, or connect with `capabilities=sampling`. An answer that is never asked for
        fails the test, and so does a request that finds none.

        ```robotframework
        Queue Sampling Answer    A fine teapot.
        Connect To MCP Server    python    server.py
        Call Tool    write_advert    product=teapot
        Get Result Text    ==    A fine teapot.
        ```
        """
        answer = answer_setup.sampling_answer(
            None if text is None else as_text(text, "text"),
            model,
            json_object(result, "result"),
            parsed("decline", decline, parse_boolean),
        )
        answer_setup.queue("sampling", answer)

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
        answer_setup.queue("elicitation", answer_setup.elicitation_answer(action, revealed(content)))

    @keyword("Set Roots")
    def set_roots(self, *roots: FilePath | JsonObject) -> None:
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
        answer_setup.set_roots([_root(root) for root in roots], self.seconds())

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
        if method is not None:
            method = methods.get(method, method)
        if method not in (None, *methods.values()):
            raise UsageError(f"Argument method is '{method}': expected one of {', '.join(methods)}.")
        connection = registry.connection()
        found = loop.run(connection.server_requests(method))
        registry.set_result(connection, Result({"requests": found}, f"the requests of server '{connection.label}'"))
        return [dotted(request) for request in found]


def _root(root: FilePath | JsonObject) -> Json:
    if isinstance(root, dict):
        return json_object(root, "a root")
    return answer_setup.root_at(as_text(root, "a root"))
