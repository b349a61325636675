import asyncio
import logging
import sys
from contextlib import asynccontextmanager

from mcp.server import MCPServer

sys.stdout.reconfigure(encoding="utf-8")
ARGUMENTS = asyncio.run(asyncio.sleep(0, sys.argv[1:]))
logging.basicConfig(level=logging.CRITICAL, force=True)


async def greeting(word):
    return {"greet": lambda: word, "arguments": lambda: {"arguments": ARGUMENTS}}


def with_lifespan(events, fail=None):
    @asynccontextmanager
    async def lifespan(_):
        if fail == "start":
            raise OSError("no database")
        events.append("up")
        try:
            yield
        finally:
            events.append("down")
        if fail == "end":
            raise OSError("database is gone")

    from work import block

    server = MCPServer("lived", lifespan=lifespan)
    server.add_tool(block)
    return server
