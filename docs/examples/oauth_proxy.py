"""A stdio server with an OAuth client of its own: it prints the authorize URL, and passes `whoami` on."""

import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import MCPServer

URL = sys.argv[1]


async def print_url(url: str) -> None:
    print(f"Sign in at {url}", file=sys.stderr, flush=True)


server = MCPServer("oauth-proxy", log_level="WARNING")
auth = BrowserAuth("Example proxy", open_url=print_url)


@server.tool()
async def whoami() -> dict[str, str]:
    """Ask the protected server who is calling."""
    async with httpx2.AsyncClient(auth=auth) as http, Client(streamable_http_client(URL, http_client=http)) as upstream:
        return (await upstream.call_tool("whoami")).structured_content


server.run()
