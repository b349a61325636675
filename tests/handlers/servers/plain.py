import asyncio
import time

from mcp.server.mcpserver.exceptions import ToolError
from work import TOOLS, Order


def refuse():
    raise ToolError("not today")


async def block_the_loop():
    time.sleep(0.6)


async def print_later():
    await asyncio.sleep(0.2)
    print("*HTML* later")


def order(order: Order, note: str = "none"):
    return {"count": order.count, "note": note}


server = {**TOOLS, "refuse": refuse, "site": lambda site: site}
extras = {
    "order": order,
    "echo": lambda **given: given,
    "shaped": lambda: {"content": [{"type": "text", "text": "shaped"}], "isError": True},
    "block_the_loop": block_the_loop,
    "print_later": print_later,
}
collecting = {"keep": lambda seen, word: seen.append(word)}
not_functions = {"answer": 42}
