"""Handlers that the examples in the docs call directly."""

import os
from contextlib import asynccontextmanager

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError


@asynccontextmanager
async def lifespan(server):
    yield {"site": os.environ.get("NOTES_SITE", "https://notes.example")}


server = MCPServer("notes", lifespan=lifespan)


@server.tool()
def link(ctx: Context, note: int) -> str:
    if note < 1:
        raise ToolError("Notes are numbered from 1.")
    return f"{ctx.request_context.lifespan_context['site']}/notes/{note}"


@server.tool()
def share(total: int, people: int) -> float:
    return total / people


def greet(site: str, name: str) -> str:
    return f"Welcome to {site}, {name}"


TOOLS = {"greet": greet}
