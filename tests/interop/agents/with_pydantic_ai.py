"""An agent on pydantic-ai. Its arguments are a model's API, and the runs that agents.robot describes."""

import asyncio
import json
import sys

from fastmcp.client.transports import StdioTransport
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

MODELS = {"chat": "openai-chat:gpt-5", "responses": "openai-responses:gpt-5", "messages": "anthropic:claude-sonnet-5"}
# With its default limit, it would stream from Anthropic in every run.
SETTINGS = {"max_tokens": 1000}


async def ignore_events(_context, events):
    """An agent streams from its model if it has a handler for the events."""
    async for _ in events:
        pass


async def main(api, runs):
    for run in json.loads(runs):
        server = run["server"]
        toolset = MCPToolset(server.get("url") or StdioTransport(**server, keep_alive=False))
        agent = Agent(MODELS[api], instructions="Be brief.", toolsets=[toolset], model_settings=SETTINGS)
        result = await agent.run("Where is it warmer?", event_stream_handler=ignore_events if run["stream"] else None)
        print("Answer:", result.output)


asyncio.run(main(*sys.argv[1:]))
