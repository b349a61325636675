"""A small agent that stands in for the application under test. It answers one prompt with an MCP server's tools.

    python agent.py PROMPT URL
    python agent.py PROMPT COMMAND [ARGUMENT ...]

It asks the model at OPENAI_BASE_URL. If the server wants a login, it prints where the user must go.
"""

import asyncio
import contextlib
import json
import os
import sys
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

MAX_TURNS = 10
MODEL_TRIES = 3
SECONDS = 30


class GiveUp(Exception):
    """The agent can't go on, for a reason that its user should read."""


async def show_login(url: str) -> None:
    print(f"Sign in at {url}")


@contextlib.asynccontextmanager
async def connect(server: list[str]) -> AsyncIterator[Client]:
    if "://" not in server[0]:
        async with Client(StdioServerParameters(command=server[0], args=server[1:])) as client:
            yield client
        return
    auth = BrowserAuth("Example agent", open_url=show_login)
    async with httpx2.AsyncClient(auth=auth, timeout=SECONDS, trust_env=False) as http:
        transport = streamable_http_client(server[0], http_client=http, keep_open_on_network_error=True)
        async with Client(transport) as client:
            yield client


async def ask_model(messages: list[Any], tools: list[Any]) -> Any:
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    body = {"model": "any", "messages": messages, "tools": tools}
    async with httpx2.AsyncClient(headers=headers, timeout=SECONDS, trust_env=False) as http:
        response = await http.post(url, json=body)
        for _ in range(MODEL_TRIES - 1):
            if response.status_code != 429:
                break
            await asyncio.sleep(float(response.headers.get("Retry-After", 1)))
            response = await http.post(url, json=body)
    if response.is_error:
        raise GiveUp(f"The model answered HTTP {response.status_code}.")
    return response.json()["choices"][0]["message"]


async def call_tool(client: Client, name: str, arguments: str) -> str:
    """Returns what the model is told. A call that broke off may have had its effect, so it isn't repeated."""
    try:
        result = await client.call_tool(name, json.loads(arguments))
    except Exception as error:
        return f"The tool failed: {error}"
    text = "\n".join(block.text for block in result.content if block.type == "text")
    return f"The tool failed: {text}" if result.is_error else text


async def answer(prompt: str, client: Client) -> str:
    tools = []
    for tool in (await client.list_tools()).tools:
        function = {"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema}
        tools.append({"type": "function", "function": function})
    messages = [{"role": "user", "content": prompt}]
    for _ in range(MAX_TURNS):
        reply = await ask_model(messages, tools)
        if not reply.get("tool_calls"):
            return str(reply["content"])
        messages.append(reply)
        for call in reply["tool_calls"]:
            text = await call_tool(client, call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    raise GiveUp(f"The model gave no answer in {MAX_TURNS} turns.")


async def main(prompt: str, server: list[str]) -> int:
    async with connect(server) as client:
        try:
            print(f"Answer: {await answer(prompt, client)}")
        except GiveUp as reason:
            print(f"Giving up: {reason}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1], sys.argv[2:])))
