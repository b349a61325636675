"""The front works before any backend. This one hands requests on to a server that is written with the SDK."""

import ast
import asyncio
import contextlib
from types import SimpleNamespace

import pytest
from harness import ROOT
from mcp import Client, MCPError, StdioServerParameters
from mcp.server.lowlevel.server import Server
from mcp.server.mcpserver import MCPServer

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.servers.front import http, relayed
from RobotMCPLibrary.servers.front.core import Front

pytestmark = pytest.mark.anyio


class Forwarder:
    protocol = "auto"

    def __init__(self):
        self.shouted = []
        self.clients = set()
        self.gone = []
        self._real = MCPServer("real")

        @self._real.tool()
        def shout(text: str) -> str:
            self.shouted.append(text)
            return text.upper()

    def new_server(self, client_of):
        async def list_tools(context, params):
            async with Client(self._real) as real:
                return await real.list_tools(cursor=params.cursor)

        async def call_tool(context, params):
            self.clients.add(client_of(context))
            async with Client(self._real) as real:
                return await real.call_tool(params.name, params.arguments)

        return Server("forwarder", on_list_tools=list_tools, on_call_tool=call_tool)

    async def on_listening(self, client):
        pass

    def on_gone(self, client):
        self.gone.append(client)

    def tools(self):
        return {"shout": {"name": "shout"}}

    def capabilities_needed(self, tool, arguments):
        return []

    def has_offered(self, tool):
        return tool == "shout"


@pytest.fixture
async def served(transport, mode, tmp_path):
    backend = Forwarder()
    front = Front(backend, transport)
    if transport == "http":
        running = await http.start(front)
        target = running.url
    else:
        running = await relayed.start(front, tmp_path)
        target = StdioServerParameters(command=running.command, args=running.args)

    @contextlib.asynccontextmanager
    async def client():
        options = {"mode": mode, "cache": None, "keep_open_on_network_error": True}
        async with asyncio.timeout(30), Client(target, **options) as connected:
            yield connected

    yield SimpleNamespace(backend=backend, front=front, client=client, stop=running.stop)
    await running.stop()


async def shout(client, text, **options):
    result = await client.call_tool("shout", {"text": text}, **options)
    return result.content[0].text


def recorded_texts(front):
    return [one.params["arguments"]["text"] for one in front.record.received if "shout" in one.names]


async def test_requests_are_answered_and_recorded(served, transport):
    async with served.client() as client:
        assert await shout(client, "hi") == "HI"
    assert recorded_texts(served.front) == ["hi"]
    assert ("host" in served.front.record.received[0].headers) == (transport == "http")


@pytest.mark.parametrize("kind", ["rpc_error", "hang", "malformed"])
async def test_a_struck_request_is_recorded_but_never_reaches_the_backend(served, kind):
    fault = served.front.inject({"kind": kind, "on": "shout"})
    async with served.client() as client:
        with pytest.raises(MCPError):
            await shout(client, "struck", read_timeout_seconds=0.2)
        assert await shout(client, "spared") == "SPARED"
    assert fault.has_struck
    assert recorded_texts(served.front) == ["struck", "spared"]
    assert served.backend.shouted == ["spared"]


async def test_a_delayed_request_is_overtaken(served):
    fault = served.front.inject({"kind": "delay", "on": "shout", "delay": 600})
    async with served.client() as client:
        late = asyncio.create_task(shout(client, "late"))
        while not fault.has_struck:
            await asyncio.wait([late], timeout=0.01)
        assert await shout(client, "next") == "NEXT"
        late.cancel()
    assert served.backend.shouted == ["next"]


async def test_a_crash_ends_the_server(served):
    served.front.inject({"kind": "crash", "on": "shout"})
    async with served.client() as client:
        for text in ("struck", "too late"):
            with pytest.raises(MCPError):
                await shout(client, text)
    assert recorded_texts(served.front) == ["struck"]


async def test_a_cursor_loop_needs_no_help_from_the_backend(served):
    served.front.inject({"kind": "cursor_loop"})
    async with served.client() as client:
        first = await client.list_tools()
        second = await client.list_tools(cursor=first.next_cursor)
    assert first.next_cursor
    assert (second.next_cursor, [tool.name for tool in second.tools]) == (first.next_cursor, ["shout"])


async def test_the_backend_hears_once_that_each_client_has_gone(served):
    for text in ("one", "two"):
        async with served.client() as client:
            await shout(client, text)
    await served.stop()
    assert [served.backend.gone.count(client) for client in served.backend.clients] == [1, 1]


def test_a_fault_must_name_one_of_the_backend_s_tools():
    with pytest.raises(UsageError, match=r"'whisper' is no method of MCP.*: shout"):
        Front(Forwarder(), "stdio").inject({"kind": "hang", "on": "whisper"})


def test_the_front_imports_nothing_that_may_stand_behind_it():
    paths = list((ROOT / "RobotMCPLibrary/servers/front").glob("*.py"))
    words = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                words.update(ast.unparse(node).replace(".", " ").replace(",", " ").split())
    assert "models" in words
    assert words & {"fake", "oauth", "oauth_handle"} == set()
