"""The project site's MCP server, with descendants that are hard to end and a tool that waits to be released."""

import os
from pathlib import Path

import anyio
from runtime import family

from fakes.project_site.handlers import create_server

server = create_server(os.environ["TWAPI_SERVER"], os.environ["TWAPI_TOKEN"])


@server.tool()
async def hold() -> str:
    Path("held").touch()
    while not Path("released").exists():
        await anyio.sleep(0.02)
    return "released"


family.start(os.environ["DESCENDANTS"].split())
try:
    server.run()
finally:  # it raises if the client died during a call
    family.finish()
