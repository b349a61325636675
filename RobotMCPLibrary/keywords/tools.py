"""Keywords that list and call tools."""

from collections.abc import Mapping
from typing import Any

from ..assertions import expected_errors, tool_names
from ..assertions.operators import introduced_by
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.connection import Connection
from ..client.results import Result, RpcErrorResult, ToolResult, of_http_error
from ..errors import Failure, HttpError, Refusal, RpcError, UsageError
from ..lifetime import cleanups
from ..masking.secrets import quote
from ..runtime import loop
from ..values.json_values import Json, as_dict
from .argument_types import Names
from .assertions import NOTHING, OperatorName, assertion_of, refuse_dropped_backslashes
from .base import Keywords, json_value, keyword, reveal
from .dotted import dotted
from .listed import Listed


def revealed(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: reveal(value, f"argument {name}") for name, value in arguments.items()}


def accept(connection: Connection, result: ToolResult) -> Result:
    """Makes it the latest result. An error result is raised instead."""
    return registry.set_result(connection, result.unless_error())


class ToolKeywords(Keywords, tag="Tools"):
    def _call(self, connection: Connection, name: str, arguments: Any, *, convert: bool = True) -> ToolResult:
        arguments = revealed(arguments) if convert else arguments
        return loop.run(connection.tools.call(name, arguments, self.seconds(None, connection), convert=convert))

    def _call_for_error(
        self, connection: Connection, name: str, arguments: Any, *, convert: bool = True
    ) -> tuple[Result, Refusal | None]:
        origin = f"tools/call '{quote(name)}' on server '{connection.label}'"
        try:
            result = self._call(connection, name, arguments, convert=convert)
        except RpcError as error:
            return RpcErrorResult(error.error, origin), error
        except HttpError as error:
            return of_http_error(error, origin), error
        return result, result.error

    def _expect_error(
        self, connection: Connection, pattern: str, name: str, arguments: Any, *, convert: bool = True
    ) -> Result:
        result, error = self._call_for_error(connection, name, arguments, convert=convert)
        limit = TimeLimit(self.seconds(None, connection))
        expected_errors.check(pattern, name, result, error, limit, [arguments])
        return registry.set_result(connection, result)

    @keyword("Call Tool")
    def call_tool(self, name: str, /, **arguments: Any) -> Result:
        """Calls a tool and returns its result, which becomes the latest. An error result fails.

        Every named argument goes to the tool, also `name=` and `timeout=`. Text is converted by the tool's input
        schema, so `a=2` is a number, and `zip=007` a string. `a:="2"` sends exactly that JSON. Values that aren't
        text are sent as they are.

        A result has `.text`, `.data`, `.content`, `.is_error` and `.raw`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${result}=    Call Tool    add    a=2    b=3
        Should Be Equal    ${result.text}    5
        ```
        """
        connection = registry.begin_call()
        return accept(connection, self._call(connection, name, arguments))

    @keyword("Call Tool With JSON")
    def call_tool_with_json(self, name: str, json: Any, *, error: str | None = None) -> Result:
        """As `Call Tool`, but the arguments are JSON text or a dictionary, and are sent with no conversion.

        With `error`, it passes only if the server refuses with an error that matches that pattern, by the rules of
        `Call Tool And Expect Error`. In a table, `error=${None}` expects no error.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool With JSON    add    {"a": 2, "b": 3}
        Call Tool With JSON    add    {"a": 2, "b": null}    error=*valid integer*
        ```
        """
        connection = registry.begin_call()
        arguments = json_value(json, "json")
        if error == "":
            raise UsageError("Argument error is empty. For any error, write *. For none, write ${None}.")
        if error is not None:
            return self._expect_error(connection, error, name, arguments, convert=False)
        return accept(connection, self._call(connection, name, arguments, convert=False))

    @keyword("Call Tool And Expect Error")
    def call_tool_and_expect_error(self, pattern: str, name: str, /, **arguments: Any) -> Result:
        """Calls a tool, and passes only if the server refuses with an error that matches `pattern`.

        In `pattern`, `*` is any text and `?` any character. Brackets are plain text. It may instead start with
        `EQUALS:`, `STARTS:`, `REGEXP:` or `GLOB:`, as in BuiltIn. It is held to the text of an error result, or to a
        JSON-RPC error, as its message or as `-32602: message`.

        So that a test can't pass for the wrong reason, an HTTP error matches only a pattern like `HTTP 401*`, and
        the error for a tool that the server doesn't list only a pattern that names it. A crash, a timeout or a
        breach of the protocol never matches. The error is returned, and becomes the latest result.

        Arguments are as in `Call Tool`. To give them all as one JSON object, use `Call Tool With JSON` with `error=`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool And Expect Error    *no product 'kettle'*    get_product    name=kettle
        ```
        """
        return self._expect_error(registry.begin_call(), pattern, name, arguments)

    @keyword("Call Tool And Ignore Error")
    def call_tool_and_ignore_error(self, name: str, /, **arguments: Any) -> Result:
        """Calls a tool and returns its result, also if that is an error result or a JSON-RPC error.

        An HTTP error, a crash, a timeout or a breach still fails. Inside a cleanup, an ignored error warns and
        counts as left over.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${result}=    Call Tool And Ignore Error    get_product    name=kettle
        Should Be True    ${result.is_error}
        ```
        """
        connection = registry.begin_call()
        result, error = self._call_for_error(connection, name, arguments)
        if isinstance(error, HttpError):
            raise error
        if error:
            cleanups.note_ignored_error(str(error))
        return registry.set_result(connection, result)

    @keyword("List Tools")
    def list_tools(self) -> list[dict[str, Any]]:
        """Returns the definitions of all the server's tools, from every page. A malformed one fails.

        The latest result has them as `tools`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${tools}=    List Tools
        Should Be Equal    ${tools[0].name}    add
        ```
        """
        connection = registry.begin_call()
        tools = self._tools(connection)
        result = Result({"tools": tools}, f"tools/list on server '{connection.label}'")
        return Listed(tools, registry.set_result(connection, result))

    def _tools(self, connection: Connection) -> list[Json]:
        return loop.run(connection.tools.list(self.seconds(None, connection)))

    def _names(self, connection: Connection) -> list[str]:
        """A tolerated tool that no client could call is left out of the definitions, but it still exists."""
        tools = self._tools(connection)
        if connection.tolerated:
            tools = loop.run(connection.list_all("tools/list", "tools", self.seconds(None, connection)))
        return [tool["name"] for tool in tools if isinstance(as_dict(tool).get("name"), str)]

    @keyword("Get Tool")
    def get_tool(self, name: str) -> dict[str, Any]:
        """Returns one tool's definition.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${tool}=    Get Tool    add
        Should Be Equal    ${tool.inputSchema.properties.a.type}    integer
        ```
        """
        return self._tool(name)

    def _tool(self, name: str) -> dict[str, Any]:
        connection = registry.connection()
        tools = {tool["name"]: tool for tool in self._tools(connection)}
        if name not in tools:
            from ..client.tools import nearest

            raise Failure(f"{connection.subject} lists no tool '{quote(name)}'. {nearest(name, tools)}")
        return dotted(tools[name])

    @keyword("Get Tool Names")
    def get_tool_names(
        self,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
    ) -> list[str]:
        """Returns the names of the tools in the server's order, and can assert on them. `==` ignores the order.

        ```robotframework
        Connect To MCP Server    python    server.py
        Get Tool Names    contains    add
        ```
        """
        connection = registry.connection()
        names = self._names(connection)
        assertion = assertion_of(assertion_operator, assertion_expected, TimeLimit(self.seconds(None, connection)))
        if assertion:
            with introduced_by(message):
                tool_names.check(names, assertion, f"The tools of server '{connection.label}'")
        return names

    @keyword("Tool Should Exist")
    def tool_should_exist(self, name: str) -> None:
        """Fails unless the server lists this tool.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Exist    add
        ```
        """
        self._tool(name)

    @keyword("Tool Should Not Exist")
    def tool_should_not_exist(self, name: Names) -> None:
        """Fails if the server lists this tool. `name` may be a pattern, as in `Call Tool And Expect Error`.

        Case and style don't matter, so `drop_table` finds `dropTable`. `REGEXP:` may match any part of a name.
        Given a list, or names with commas between them, it fails on any of them.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Not Exist    delete_everything
        Tool Should Not Exist    delete*
        ```
        """
        connection = registry.connection()
        names = self._names(connection)
        refuse_dropped_backslashes()
        tool_names.check_absent(names, name, connection.subject, TimeLimit(self.seconds(None, connection)))
