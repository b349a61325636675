"""An agent on openai-agents. Its arguments are a model's API, and the runs that agents.robot describes."""

import asyncio
import json
import sys

from agents import Agent, Runner, set_default_openai_api
from agents.mcp import MCPServerStdio, MCPServerStreamableHttp

PROMPT = "Where is it warmer?"


async def main(api, runs):
    set_default_openai_api("chat_completions" if api == "chat" else api)
    for run in json.loads(runs):
        connect = MCPServerStreamableHttp if "url" in run["server"] else MCPServerStdio
        async with connect(run["server"], client_session_timeout_seconds=30) as server:
            agent = Agent(name="Forecaster", instructions="Be brief.", mcp_servers=[server])
            if run["stream"]:
                result = Runner.run_streamed(agent, PROMPT)
                async for _ in result.stream_events():
                    pass
            else:
                result = await Runner.run(agent, PROMPT)
        print("Answer:", result.final_output)


asyncio.run(main(*sys.argv[1:]))
