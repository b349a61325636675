"""What a recorder makes of real traffic."""

import json

import pytest
from mcp import MCPError, types

from RobotMCPLibrary.servers.recordings import reading

pytestmark = pytest.mark.anyio

KEY = "Zq8xV2mK9pLw4Tr7"
STEPS = [{"progress": 1, "total": 2}, {"elicit": "Sure?"}, {"sample": "Say hi"}]
SHOP = {
    "name": "shop",
    "version": "1.2",
    "pageSize": 1,
    "tools": [{"name": "order", "steps": STEPS, "data": {"id": "{{item}}"}}, {"name": "echo", "text": "{{say}}"}],
}


async def accept(_context, _params):
    return types.ElicitResult(action="accept", content={})


async def sample(_context, _params):
    return types.CreateMessageResult(role="assistant", model="m", content=types.TextContent(type="text", text="hi"))


async def ignore(*_):
    pass


async def test_a_session_gives_the_same_entries_in_each_era_and_transport(recording, file, transport, mode):
    callbacks = {"elicitation_callback": accept, "sampling_callback": sample}
    async with recording(transport, **SHOP) as served, served.client(mode, **callbacks) as client:
        for _ in range(2):
            first = await client.list_tools()
            await client.list_tools(cursor=first.next_cursor)
        await client.call_tool("order", {"item": "tea"}, progress_callback=ignore)
        with pytest.raises(MCPError):
            await client.call_tool("missing", {})
    found = reading.read(file)
    assert found.server["serverInfo"] == {"name": "shop", "version": "1.2"}
    assert [(entry.method, entry.page, entry.more) for entry in found.exchanges[:2]] == [
        ("tools/list", 1, True),
        ("tools/list", 2, False),
    ]
    order, missing = found.exchanges[2:]
    assert order.params == {"name": "order", "arguments": {"item": "tea"}}
    assert order.result == {
        "content": [{"type": "text", "text": '{"id": "tea"}'}],
        "isError": False,
        "structuredContent": {"id": "tea"},
    }
    progress, elicitation, sampling = order.steps
    assert progress == {"notify": "notifications/progress", "params": {"progress": 1, "total": 2}}
    assert (elicitation["params"]["message"], elicitation["reply"]) == ("Sure?", {"action": "accept", "content": {}})
    assert sampling["reply"]["content"]["text"] == "hi"
    assert (missing.params, missing.error["message"]) == ({"name": "missing"}, "Unknown tool: missing")
    assert file.read_text().count("tea") == 2
    assert "_meta" not in file.read_text()
    assert [path.name for path in file.parent.iterdir()] == [file.name]


async def test_a_secret_is_masked_also_where_it_came_before_it_was_known(recording, file):
    async with recording("http", **SHOP) as served, served.client() as client:
        await client.call_tool("echo", {"say": f"It is {KEY}"})
        assert KEY in file.read_text()
        await client.call_tool("echo", {"say": json.dumps({"pin": 4711}), "password": KEY})
        assert KEY not in file.read_text()
    first, second = reading.read(file).calls
    assert first.masked == [("params", "arguments", "say"), ("result", "content", 0, "text")]
    assert second.arguments == {"say": '{"pin": "<secret>"}', "password": "<secret>"}
