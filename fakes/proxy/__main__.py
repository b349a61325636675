import argparse
import asyncio
import logging

from .server import Proxy
from .upstream import Upstream, log

parser = argparse.ArgumentParser("python -m fakes.proxy", description="A stdio MCP proxy. It starts in dev.")
parser.add_argument("dev", help="the URL of the development hub, such as http://localhost:4391/mcp")
parser.add_argument("prod", help="the URL of the hosted MCP, such as http://localhost:4391/ai/mcp")
arguments = parser.parse_args()
logging.basicConfig(format="%(message)s")
log.setLevel(logging.INFO)
asyncio.run(Proxy(Upstream("dev", arguments.dev), Upstream("prod", arguments.prod)).serve())
