import asyncio
import inspect
from contextlib import asynccontextmanager

import mcp_types as types
from mcp.server import Server
from mcp.shared.exceptions import MCPError
from work import TOOLS

SCHEMA = {"type": "object", "properties": {name: {"type": "number"} for name in ("a", "b", "seconds")}}


@asynccontextmanager
async def lifespan(_):
    yield {"site": "real site"}


async def list_tools(ctx, params):
    names = [*TOOLS, "site", "refuse", "no_result"]
    return types.ListToolsResult(tools=[types.Tool(name=name, input_schema=SCHEMA) for name in names])


async def call_tool(ctx, params):
    if params.name == "refuse":
        raise MCPError(-32000, "not today")
    if params.name == "no_result":
        return {"content": 7}
    if not all(isinstance(value, int | float) for value in params.arguments.values()):
        raise MCPError(types.INVALID_PARAMS, "expected a valid integer")
    tool = TOOLS.get(params.name, lambda: ctx.lifespan_context["site"])
    value = await (tool() if inspect.iscoroutinefunction(tool) else asyncio.to_thread(tool, **params.arguments))
    return types.CallToolResult(content=[types.TextContent(text=str(value))])


server = Server("low", lifespan=lifespan, on_list_tools=list_tools, on_call_tool=call_tool)
