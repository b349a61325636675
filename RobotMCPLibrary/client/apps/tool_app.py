"""Finds the UI of a tool, reads it, and calls the tool."""

from collections.abc import Collection
from dataclasses import dataclass

from ...errors import Failure, RpcError
from ...masking.secrets import MASK, quote
from ...protocol import apps
from ...schema import conversion
from ...values.json_values import Json
from ..connection import Connection
from ..results import ToolResult


@dataclass
class ToolApp:
    """`content` is the UI resource, and `arguments` are those that the app is told of."""

    tool: Json
    content: Json
    arguments: Json
    result: ToolResult

    @property
    def html(self) -> str:
        return apps.html_of(self.content)


async def load(connection: Connection, name: str, arguments: Json, hidden: Collection[str], seconds: float) -> ToolApp:
    """The tool is called last, and only if its UI can be shown. `hidden` names the arguments that hold a secret."""
    tool = await _tool_with_ui(connection, name, seconds)
    content = await _read_ui(connection, tool, seconds)
    arguments = conversion.convert(arguments, tool.get("inputSchema"), seconds)
    result = await connection.call_tool(name, arguments, seconds)
    result.unless_error()
    shown = {key: MASK if key in hidden else value for key, value in arguments.items()}
    return ToolApp(tool, content, shown, result)


async def _tool_with_ui(connection: Connection, name: str, seconds: float) -> Json:
    tool = await connection.tools.find(name, seconds)
    advice = "" if "apps" in connection.declared else "If it keeps its apps for hosts, connect with capabilities=apps."
    if tool is None:
        raise Failure(f"{connection.subject} lists no tool '{quote(name)}'. {connection.tools.nearest(name)}").add(
            advice
        )
    listing = f"{connection.subject} lists the tool '{quote(name)}'"
    uri = apps.resource_uri(tool)
    if uri is None:
        raise Failure(f"{listing} with no _meta.ui.resourceUri, so it has no app.").add(advice)
    if not apps.is_ui_uri(uri):
        raise Failure(f"{listing} with the UI '{quote(uri)}', which doesn't start with ui://.")
    if not apps.is_visible(tool, "model"):
        raise Failure(f"{listing} as not visible to the model, so no host would open its app.")
    return tool


async def _read_ui(connection: Connection, tool: Json, seconds: float) -> Json:
    uri = apps.resource_uri(tool)
    try:
        result = await connection.request("resources/read", {"uri": uri}, seconds)
    except RpcError as error:
        raise error.plain().add(f"The tool '{quote(tool['name'])}' names it as its UI.") from None
    content = apps.content_of(result, uri)
    problems = [*apps.content_problems(content), *apps.csp_problems(content)] if content else ["no item has that URI"]
    if problems or not content:
        raise Failure(f"{connection.subject} has a UI '{quote(uri)}' that can't be shown: {'; '.join(problems)}.")
    return content
