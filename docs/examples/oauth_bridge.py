"""A stdio server that, like mcp-remote, signs in to the server behind it before it answers anything."""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import MCPServer


async def main(url):
    http = httpx2.AsyncClient(auth=BrowserAuth("Example bridge"))
    async with http, Client(streamable_http_client(url, http_client=http)) as upstream:
        server = MCPServer("oauth-bridge", log_level="WARNING")

        @server.tool()
        async def whoami() -> dict[str, str]:
            """Ask the protected server who is calling."""
            return (await upstream.call_tool("whoami")).structured_content

        await server.run_stdio_async()


asyncio.run(main(sys.argv[1]))
