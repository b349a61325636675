"""A server on the Python SDK 1.x: `sdk1_server.py`, or `sdk1_server.py streamable-http|sse PORT`."""

import sys

from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

transport, port = sys.argv[1:] or ["stdio", "0"]
server = FastMCP("sdk1", host="127.0.0.1", port=int(port))


class Address(BaseModel):
    zip: str
    floor: int | None = None


class Order(BaseModel):
    address: Address
    quantities: list[int]
    total: int


@server.tool()
def order(address: Address, quantities: list[int], express: bool = False) -> Order:
    return Order(address=address, quantities=quantities, total=sum(quantities) + 10 * express)


@server.tool()
async def divide(a: float, b: float, context: Context) -> float:
    await context.info("dividing")
    return a / b


server.run(transport)
