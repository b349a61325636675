"""Makes a server of a plain mapping of tool names to functions."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import anyio.to_thread
import mcp_types as types
from mcp.server import Server
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_json, to_jsonable_python

from ...errors import UsageError

_RESULT_KEYS = {"content", "structuredContent", "isError", "_meta"}


class _Tool:
    """Offers a function as a tool. Its type hints give the input schema, less what the context fills."""

    def __init__(self, name: str, function: Callable[..., Any], context: Mapping[str, Any]) -> None:
        signature = inspect.signature(function, eval_str=True)
        self.context = {key: value for key, value in context.items() if key in signature.parameters}
        self._function = function
        parameters = [
            each.replace(kind=max(each.kind, each.KEYWORD_ONLY))
            for each in signature.parameters.values()
            if each.name not in self.context and each.kind is not each.VAR_POSITIONAL
        ]

        # Checking the arguments apart from the call keeps a ValidationError in the function a crash.
        def arguments(**checked: Any) -> dict[str, Any]:
            return checked

        arguments.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        arguments.__annotations__ = {p.name: p.annotation for p in parameters if p.annotation is not p.empty}
        self._arguments: TypeAdapter[dict[str, Any]] = TypeAdapter(arguments)  # type: ignore[arg-type]
        schema = self._arguments.json_schema()
        self.listed = types.Tool(name=name, description=inspect.getdoc(function), input_schema=schema)

    async def call(self, arguments: Mapping[str, Any]) -> types.CallToolResult:
        try:
            checked = self._arguments.validate_python(arguments)
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return _text(f"Invalid arguments for {self.listed.name}: {problems}", is_error=True)
        call = partial(self._function, **{**checked, **self.context})
        try:
            if inspect.iscoroutinefunction(self._function):
                value = call()
            else:
                value = await anyio.to_thread.run_sync(call)
            if inspect.isawaitable(value):
                value = await value
            return _result(value)
        except ToolError as error:
            return _text(str(error), is_error=True)


def serve(name: str, functions: Mapping[Any, Any], context: Mapping[str, Any]) -> Server[Any]:
    tools = {}
    for tool_name, function in functions.items():
        if not isinstance(tool_name, str) or not callable(function):
            raise UsageError(f"'{name}' must map names to functions, but has {tool_name!r}: {type(function).__name__}.")
        try:
            tools[tool_name] = _Tool(tool_name, function, context)
        except (PydanticUserError, NameError) as error:
            raise UsageError(
                f"The type hints of '{tool_name}' in '{name}' make no input schema. Give each parameter that isn't "
                f"JSON a value in context=. {str(error).partition('. ')[0]}."
            ) from None
    unused = context.keys() - {key for tool in tools.values() for key in tool.context}
    if unused:
        raise UsageError(f"The context has {', '.join(sorted(unused))}, which no function in '{name}' takes.")

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listed for tool in tools.values()])

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {params.name}")
        return await tools[params.name].call(params.arguments or {})

    return Server(name, on_list_tools=list_tools, on_call_tool=call_tool)


def _result(value: Any) -> types.CallToolResult:
    """Makes a tool result of whatever a function returned."""
    if isinstance(value, types.CallToolResult):
        return value
    if isinstance(value, dict) and isinstance(value.get("content"), list) and value.keys() <= _RESULT_KEYS:
        return types.CallToolResult.model_validate(value)
    if value is None:
        return types.CallToolResult(content=[])
    data = to_jsonable_python(value)
    text = data if isinstance(data, str) else to_json(data).decode()
    return _text(text, structured_content=data) if isinstance(data, dict) else _text(text)


def _text(text: str, **fields: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], **fields)
