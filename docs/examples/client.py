"""A small MCP client. It asks the server at the URL that it is given to add two numbers."""

import asyncio
import sys

from mcp import Client


async def main(url):
    async with Client(url) as client:
        result = await client.call_tool("calculator_add", {"a": 1, "b": 2})
    print(f"The sum is {result.content[0].text}.")


asyncio.run(main(sys.argv[1]))
