"""Listing and calling tools."""

import fnmatch
import re
from collections.abc import Mapping
from typing import Any

from robot.utils import DotDict

from ..client import registry
from ..client.connection import Connection
from ..client.results import Result, RpcErrorResult, ToolResult
from ..errors import Failure, HttpError, Refusal, RpcError
from ..lifetime import cleanups
from ..masking.secrets import quote
from ..runtime import loop
from .assertions import NOTHING, AssertionOperator, regexp, verify
from .base import Keywords, json_value, keyword, reveal


def revealed(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: reveal(value, f"argument {name}") for name, value in arguments.items()}


def accept(connection: Connection, result: ToolResult) -> Result:
    """Make it the latest result, unless it is an error."""
    if result.error:
        raise result.error
    return registry.set_result(connection, result)


class ToolKeywords(Keywords, tag="Tools"):
    def _call(self, connection: Connection, name: str, arguments: Any, *, convert: bool = True) -> ToolResult:
        arguments = revealed(arguments) if convert else arguments
        return loop.run(connection.tools.call(name, arguments, self.seconds(None, connection), convert=convert))

    def _call_for_error(self, connection: Connection, name: str, arguments: Any) -> tuple[Result, Refusal | None]:
        origin = f"tools/call '{quote(name)}' on server '{connection.label}'"
        try:
            result = self._call(connection, name, arguments)
        except RpcError as error:
            return RpcErrorResult(error.error, origin), error
        except HttpError as error:
            return RpcErrorResult({"status": error.status, "message": error.reason}, origin), error
        return result, result.error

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
    def call_tool_with_json(self, name: str, json: Any) -> Result:
        """As `Call Tool`, but the arguments are JSON text or a dictionary, and are sent with no conversion.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool With JSON    add    {"a": 2, "b": 3}
        ```
        """
        connection = registry.begin_call()
        return accept(connection, self._call(connection, name, json_value(json, "json"), convert=False))

    @keyword("Call Tool And Expect Error")
    def call_tool_and_expect_error(self, pattern: str, name: str, /, **arguments: Any) -> Result:
        """Calls a tool, and passes only if the server refuses with an error that matches `pattern`.

        `pattern` is a glob, or starts with `EQUALS:`, `STARTS:`, `REGEXP:` or `GLOB:`, as in BuiltIn. It is held to
        the text of an error result, or to a JSON-RPC error, as its message or as `-32602: message`.

        So that a test can't pass for the wrong reason, an HTTP error matches only a pattern like `HTTP 401*`, and
        the error for a tool that the server doesn't list only a pattern that names it. A crash, a timeout or a
        breach of the protocol never matches. The error is returned, and becomes the latest result.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool And Expect Error    *no product 'kettle'*    get_product    name=kettle
        ```
        """
        connection = registry.begin_call()
        result, error = self._call_for_error(connection, name, arguments)
        expected = f"Expected an error that matches '{quote(pattern)}'"
        if error is None:
            raise Failure(f"{expected}, but {result.origin} succeeded: {result!r}")
        readings = [error.reason]
        if isinstance(error, RpcError):
            readings += [f"{error.code}: {error.reason}", f"JSON-RPC error {error.code}: {error.reason}"]
        if status := getattr(error, "status", None):
            if re.match(r"(\w+: *)?HTTP ", pattern):
                readings.append(f"HTTP {status} {error.reason}")
            elif isinstance(error, HttpError):
                raise Failure(f"{expected}, but an HTTP error matches only a pattern like 'HTTP {status}*'.\n{error}")
        if not error.tool_is_listed:
            if not re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", pattern):
                raise Failure(
                    f"{expected}, but the error for an unlisted tool matches only a pattern that names it.\n{error}"
                )
            readings.append(str(error))
        if not any(_matches(pattern, reading) for reading in readings):
            raise Failure(f"{expected}, but got another.\n{error}")
        return registry.set_result(connection, result)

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

        ```robotframework
        Connect To MCP Server    python    server.py
        ${tools}=    List Tools
        Should Be Equal    ${tools[0].name}    add
        ```
        """
        return [DotDict(tool) for tool in self._tools()]

    def _tools(self) -> list[dict[str, Any]]:
        connection = registry.connection()
        return loop.run(connection.tools.list(self.seconds(None, connection)))

    @keyword("Get Tool")
    def get_tool(self, name: str) -> dict[str, Any]:
        """Returns one tool's definition.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${tool}=    Get Tool    add
        Should Be Equal    ${tool.inputSchema.properties.a.type}    integer
        ```
        """
        tools = {tool["name"]: tool for tool in self._tools()}
        if name not in tools:
            from ..client.tools import nearest

            raise Failure(f"{registry.connection().subject} lists no tool '{quote(name)}'. {nearest(name, tools)}")
        return DotDict(tools[name])

    @keyword("Get Tool Names")
    def get_tool_names(
        self,
        assertion_operator: AssertionOperator | None = None,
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
        names = compared = [tool["name"] for tool in self._tools()]
        if assertion_operator and assertion_operator.value in ("==", "!=") and assertion_expected is not NOTHING:
            if not isinstance(expected := json_value(assertion_expected, "assertion_expected"), list):
                raise Failure('The names of tools are compared with a list, such as ["add", "subtract"].')
            compared, assertion_expected = sorted(names), sorted(expected, key=str)
        what = f"The tools of server '{registry.connection().label}'"
        verify(compared, assertion_operator, assertion_expected, message, what)
        return names

    @keyword("Tool Should Exist")
    def tool_should_exist(self, name: str) -> None:
        """Fails unless the server lists this tool.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Exist    add
        ```
        """
        self.get_tool(name)

    @keyword("Tool Should Not Exist")
    def tool_should_not_exist(self, name: str) -> None:
        """Fails if the server lists this tool.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Not Exist    delete_everything
        ```
        """
        connection = registry.connection()
        if loop.run(connection.tools.is_listed(name, self.seconds(None, connection))):
            raise Failure(f"{connection.subject} lists the tool '{quote(name)}', but should not.")


def _matches(pattern: str, text: str) -> bool:
    prefix, _, rest = pattern.partition(":")
    match prefix:
        case "EQUALS":
            return text == rest.lstrip()
        case "STARTS":
            return text.startswith(rest.lstrip())
        case "REGEXP":
            return regexp(rest.lstrip()).fullmatch(text) is not None
    return text == pattern or fnmatch.fnmatchcase(text, rest.lstrip() if prefix == "GLOB" else pattern)
