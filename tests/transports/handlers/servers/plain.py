import asyncio

from mcp.server.mcpserver.exceptions import ToolError
from work import TOOLS, Order


def refuse():
    raise ToolError("not today")


async def block_the_loop(gate):
    gate.wait(60)


async def print_later(gate):
    await asyncio.to_thread(gate.wait, 60)
    print("*HTML* later")


def order(order: Order, note: str = "none"):
    return {"count": order.count, "note": note}


server = {**TOOLS, "refuse": refuse, "site": lambda site: site}
extras = {
    "order": order,
    "echo": lambda **given: given,
    "shaped": lambda: {"content": [{"type": "text", "text": "shaped"}], "isError": True},
}
gated = {"block_the_loop": block_the_loop, "print_later": print_later}
collecting = {"keep": lambda seen, word: seen.append(word)}
not_functions = {"answer": 42}
