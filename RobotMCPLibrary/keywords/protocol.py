"""Keywords for notifications, logging, ping, `_meta`, and requests that no other keyword sends."""

from collections.abc import Sequence
from typing import Any

from ..assertions import matching
from ..assertions.operators import Assertion, introduced_by
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.conversation import request_meta
from ..client.results import Result, RpcErrorResult
from ..errors import Failure, RpcError, UsageError
from ..masking.secrets import quote
from ..protocol import envelope
from ..protocol.notifications import LOG_LEVELS, full_name
from ..runtime import loop, scopes
from ..values.booleans import parse_boolean
from .argument_types import Duration, JsonObject, Text
from .assertions import NOTHING, OperatorName, assertion_of
from .base import as_text, json_object, keyword, parsed, reveal, texts
from .dotted import dotted
from .resources import RequestKeywords

_SOME_CONSUMED = (
    "A wait has consumed some, so the assertion must hold both with and without them. "
    "For the rest alone, add consumed=False. For all that came, add consumed=True."
)


class ProtocolKeywords(RequestKeywords, tag="Protocol"):
    @keyword("Wait For Notification")
    def wait_for_notification(
        self, method: str, timeout: Duration | None = None, *, params: JsonObject | None = None
    ) -> dict[str, Any]:
        """Waits for a notification, and returns it with its `method` and `params`.

        `method` may leave out `notifications/`: `progress`, `message`, `tools/list_changed`, `resources/updated`.
        Give the full name of one that isn't in the specification.
        `params` is a subset that it must have, as in `Result Should Match`. The wait sees what came earlier in this
        test, and consumes what it matches.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    restock    crates=2
        ${last}=    Wait For Notification    progress    params={"progress": 2}
        Should Be Equal    ${last.params.message}    Crate 2
        ```
        """
        connection = registry.connection()
        subset = json_object(params, "params")
        name = full_name(method)

        def wanted(message: dict[str, Any]) -> bool:
            return not any(matching.differences(message.get("params", {}), subset))

        what = f"send {quote(name)}" + (f" with {quote(subset)}" if subset else "")
        waiting = connection.wait_for_notification(name, wanted, what, self.seconds(timeout, connection))
        return dotted({"params": {}} | loop.run(waiting))

    @keyword("Get Notifications")
    def get_notifications(
        self,
        method: str | None = None,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        consumed: bool | None = None,
    ) -> list[dict[str, Any]]:
        """Returns this test's notifications that no wait has consumed, all or of one `method`, and can assert on them.

        An assertion must also hold with those that a wait has consumed. `consumed=False` leaves them out of it, and
        `consumed=True` returns and asserts on all that came. To assert on all methods, give `${None}`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    restock    crates=2
        Get Notifications    progress    validate    len(value) == 2
        ```
        """
        connection = registry.connection()
        name = full_name(method) if method else None
        with_taken = consumed is not None and parsed("consumed", consumed, parse_boolean)
        found = [dotted(one) for one in loop.run(connection.notifications(name, with_taken=with_taken))]
        assertion = assertion_of(assertion_operator, assertion_expected, TimeLimit(self.seconds(None, connection)))
        if assertion:
            what = f"The notifications of server '{connection.label}'"
            came = loop.run(connection.notifications(name, with_taken=True)) if consumed is None else found
            with introduced_by(message):
                _check_notifications(assertion, found, came, what)
        return list(found)

    @keyword("Set Server Log Level")
    def set_server_log_level(self, level: str) -> None:
        """Asks for log messages of this level and above on the current connection, until this test or suite ends.

        They are `message` notifications. The levels are `debug`, `info`, `notice`, `warning`, `error`,
        `critical`, `alert` and `emergency`. In the stateless era each later request carries the level; until it is
        set, `debug` is asked of servers that declare logging. The handshake era can't unset a level, so there it
        goes back to `debug`.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Add Fake Tool    ${fake}    work    text=done    steps=[{"log": "Working"}]
        Connect To MCP Server    ${fake}
        Set Server Log Level    info
        Call Tool    work
        Wait For Notification    message    params={"level": "info"}
        ```
        """
        level = level.lower()
        if level not in LOG_LEVELS:
            raise UsageError(f"Argument level is '{level}': expected one of {', '.join(LOG_LEVELS)}.")
        connection = registry.connection()
        before = connection.log_level
        seconds = self.seconds(None, connection)

        def restore() -> None:
            if connection.is_open:
                loop.run(connection.set_log_level(before, seconds))

        loop.run(connection.set_log_level(level, seconds))
        scopes.current().defer("the log level", restore)

    @keyword("Ping MCP Server")
    def ping_mcp_server(self) -> None:
        """Fails unless the server answers a `ping`, which only the revisions up to 2025-11-25 have.

        ```robotframework
        Connect To MCP Server    python    server.py    protocol=2025-11-25
        Ping MCP Server
        ```
        """
        connection = registry.connection()
        connection.require("ping", "Ping MCP Server")
        loop.run(connection.request("ping", None, self.seconds(None, connection)))

    @keyword("Set Request Meta")
    def set_request_meta(self, meta: JsonObject | None = None) -> None:
        """Adds `meta`, a dictionary or JSON, to the `_meta` of each request until this test or suite ends.

        It replaces what was set before.

        ```robotframework
        Connect To MCP Server    python    server.py
        Set Request Meta    {"com.example/tenant": "north"}
        Call Tool    add    a=2    b=3
        ```
        """
        entries = json_object(meta, "meta")
        envelope.dump(entries)  # What can't be sent fails here, and not at some later request.
        request_meta.set(entries)

    @keyword("Send MCP Request")
    def send_mcp_request(
        self, method: str, params: JsonObject | None = None, *, error: int | None = None
    ) -> Result | None:
        """Sends any method with `params`, a dictionary or JSON. The result's data is the whole answer.

        A JSON-RPC error fails, unless `error` is its code: then only that error passes, and it is the result.
        A method that starts with `notifications/` is sent as a notification.

        ```robotframework
        Connect To MCP Server    python    server.py
        Send MCP Request    tools/list
        Get Result Value    $.tools[0].name    ==    add
        Send MCP Request    tools/destroy    error=-32601
        ```
        """
        connection = registry.begin_call()
        sent = None if params is None else json_object(params, "params")
        if method.startswith("notifications/") and error is None:
            return loop.run(connection.notify(method, sent, self.seconds(None, connection)))
        origin = f"{quote(method)} on server '{connection.label}'"
        try:
            result = self._request(method, sent)
        except RpcError as refusal:
            if refusal.code != error:
                raise refusal.add("" if error is None else f"Expected error {error}.") from None
            return registry.set_result(connection, RpcErrorResult(refusal.error, origin))
        if error is not None:
            registry.clear_result(connection)
            raise Failure(f"Expected error {error}, but {origin} succeeded: {result!r}")
        return result

    @keyword("Send Raw MCP Message")
    def send_raw_mcp_message(
        self,
        text: Text | bytes,
        *,
        answered: bool = True,
        headers: JsonObject | None = None,
        timeout: Duration | None = None,
    ) -> Result | None:
        """Sends `text` as it is, valid or not. The result's data is the whole message that answers it, error or not.

        Bytes go out as they are too, and a list or a dictionary as JSON.
        For a batch, which only 2025-03-26 has, the data is the list of the answers.
        With `answered=False` nothing is waited for. Over HTTP, `headers` add to or replace the usual ones.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Send Raw MCP Message    {"jsonrpc": "2.0", "id":
        Get Result Value    $.error.code    ==    -32700
        ```
        """
        from ..client.raw_messages import send_raw

        connection = registry.begin_call()
        is_answered = parsed("answered", answered, parse_boolean)
        seconds = self.seconds(timeout, connection)
        result = loop.run(send_raw(connection, _raw_bytes(text), texts(headers, "headers"), is_answered, seconds))
        return None if result is None else registry.set_result(connection, result)


def _check_notifications(assertion: Assertion, left: Sequence[Any], came: Sequence[Any], what: str) -> None:
    """After a wait, `== []` may mean that no more came, or that none did."""
    readings = [left] if len(left) == len(came) else [left, [dotted(one) for one in came]]
    for notifications in readings:
        problem = assertion.problem(notifications)
        if problem:
            failure = Failure(f"{what} {problem}")
            raise failure.add(_SOME_CONSUMED) if len(readings) > 1 else failure


def _raw_bytes(text: object) -> bytes:
    if isinstance(text, bytes | bytearray):
        return bytes(text)
    if isinstance(text, list | dict):
        return envelope.dump(reveal(text, "text"))
    return as_text(text, "text").encode(errors="surrogatepass")
