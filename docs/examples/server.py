"""The server that the examples in the docs talk to: `python server.py`, or `python server.py PORT` for HTTP."""

import asyncio
import base64
import json
import sys
from collections import Counter
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Image, ListRoots, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import Completion, CreateMessageResult, ListRootsResult, SamplingMessage, TextContent
from pydantic import BaseModel

PRICES = {"teapot": 36, "teaspoon": 2, "mug": 8}
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

server = MCPServer("shop", log_level="WARNING")
opening = {"hours": "8-18"}
times_tracked: Counter[int] = Counter()


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def get_product(name: str) -> dict[str, Any]:
    """Look up a product."""
    if name not in PRICES:
        raise ToolError(f"There is no product '{name}'.")
    return {"name": name, "price": PRICES[name], "tags": ["kitchen"]}


@server.tool()
def list_products(limit: int = 10, cursor: str = "0") -> dict[str, Any]:
    """List the products, a page at a time."""
    end = int(cursor) + limit
    return {"products": list(PRICES)[int(cursor) : end], "nextCursor": str(end) if end < len(PRICES) else None}


@server.tool()
def get_picture(name: str) -> Image:
    """Show a product."""
    return Image(data=PIXEL, format="png")


@server.tool()
def place_order(product: str) -> str:
    """Order a product."""
    return f"Ordered a {product} with ID 1234"


@server.tool()
def track_order(id: int) -> dict[str, str]:
    """Say where an order is. It arrives when asked about for the third time."""
    times_tracked[id] += 1
    return {"state": "delivered" if times_tracked[id] >= 3 else "on its way"}


@server.tool()
async def restock(crates: int, context: Context) -> str:
    """Unpack crates, with progress."""
    for crate in range(1, crates + 1):
        await context.report_progress(crate, crates, f"Crate {crate}")
        await asyncio.sleep(0.05)
    return f"Restocked {crates} crates"


def ask_for_advert(product: str) -> Sample:
    return Sample([SamplingMessage(role="user", content=TextContent(text=f"Praise our {product}."))], max_tokens=50)


@server.tool()
def write_advert(product: str, advert: Annotated[CreateMessageResult, Resolve(ask_for_advert)]) -> str:
    """Have the client's model write an advert."""
    return advert.content.text


class Address(BaseModel):
    street: str
    number: int = 1


def ask_for_address() -> Elicit[Address]:
    return Elicit("Where to?", Address)


@server.tool()
def deliver(product: str, address: Annotated[ElicitationResult[Address], Resolve(ask_for_address)]) -> str:
    """Ask the user where to send a product."""
    if address.action != "accept":
        return f"Not sent: {address.action}"
    return f"Sent a {product} to {address.data.number} {address.data.street}"


def ask_for_roots() -> ListRoots:
    return ListRoots()


@server.tool()
def list_folders(offered: Annotated[ListRootsResult, Resolve(ask_for_roots)]) -> str:
    """Name the client's roots."""
    return "\n".join(str(root.uri) for root in offered.roots)


@server.tool()
async def set_hours(hours: str, context: Context) -> None:
    """Change the opening hours."""
    opening["hours"] = hours
    await context.notify_resource_updated("shop://hours")


@server.resource("shop://hours")
def hours() -> str:
    return opening["hours"]


@server.resource("shop://products/{name}", mime_type="application/json")
def product(name: str) -> str:
    return json.dumps(get_product(name))


@server.prompt()
def review(product: str) -> str:
    """Ask for a review."""
    return f"Write a short review of our {product}."


@server.completion()
async def complete(ref: Any, argument: Any, context: Any) -> Completion:
    return Completion(values=[name for name in PRICES if name.startswith(argument.value)])


if __name__ == "__main__":
    print(f"{len(PRICES)} products in stock", file=sys.stderr)
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
