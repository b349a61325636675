"""The Python SDK's client plays one scene against the server at the given URL, and prints what it has seen."""

import asyncio
import sys

from mcp import Client, types
from mcp.client.sse import sse_client
from mcp.client.subscriptions import SubscriptionLost


async def answer(*_):
    return types.ElicitResult(action="accept", content={"name": "Alice"})


async def play(scene, url, mode):
    target = sse_client(url) if url.endswith("/sse") else url
    async with Client(target, mode=mode, elicitation_callback=answer) as client:
        if scene == "call":
            print((await client.call_tool("greet", {})).content[0].text)
            return
        try:
            async with client.listen(tools_list_changed=True) as changes:
                async for _ in changes:
                    pass
        except SubscriptionLost:
            print("Lost")


if __name__ == "__main__":
    asyncio.run(play(*sys.argv[1:]))
