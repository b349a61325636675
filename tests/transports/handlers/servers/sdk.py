from contextlib import asynccontextmanager
from dataclasses import dataclass

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel
from work import TOOLS


@dataclass(frozen=True)
class State:
    site: str


@asynccontextmanager
async def lifespan(_):
    yield State("real site")


server = MCPServer("sdk", lifespan=lifespan)
for tool in TOOLS.values():
    server.add_tool(tool)


@server.tool()
def site(ctx: Context) -> str:
    return ctx.request_context.lifespan_context.site


@server.tool()
def refuse() -> str:
    try:
        return {}["key"]
    except KeyError as error:
        raise ToolError("not today") from error


@server.tool()
def wrong_output() -> int:
    return "seven"


@server.tool()
async def recover(ctx: Context) -> str:
    try:
        await server.call_tool("crash", {}, ctx)
    except ToolError:
        return "recovered"


class Person(BaseModel):
    name: str


@server.tool()
async def interview(ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    return f"Hello, {(await ctx.elicit('Who are you?', Person)).data.name}"


@server.resource("note://broken")
def broken() -> str:
    return str(1 / 0)


@server.prompt()
def broken_prompt() -> str:
    return str(1 / 0)
