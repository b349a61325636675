"""What a recorder makes of real traffic."""

import asyncio
import contextlib
import json

import pytest
from mcp import MCPError, types

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.servers.recordings import reading
from RobotMCPLibrary.servers.recordings.recorder import Recorder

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


async def test_the_same_session_gives_the_same_file(recording, file, transport, mode):
    files = []
    for _ in range(2):
        callbacks = {"elicitation_callback": accept, "sampling_callback": sample}
        async with recording(transport, **SHOP) as served, served.client(mode, **callbacks) as client:
            await client.call_tool("order", {"item": "tea"}, progress_callback=ignore)
        files.append(file.read_bytes())
    assert files[0] == files[1]


async def test_what_a_fault_made_up_is_left_out(recording, file, transport, mode):
    made_up = [{"kind": "rpc_error"}, {"kind": "malformed", "data": {"content": []}}]
    async with recording(transport, **SHOP) as served, served.client(mode) as client:
        for fault in [*made_up, {"kind": "delay", "delay": 0.01}]:
            served.front.inject(fault | {"on": "echo"})
            with contextlib.suppress(MCPError, ValueError):
                await client.call_tool("echo", {"say": fault["kind"]})
    assert [call.arguments["say"] for call in reading.read(file).calls] == ["delay"]


async def test_concurrent_calls_keep_their_own_progress(recording, file, transport, mode):
    tool = {"name": "slow", "steps": [{"wait": 0.05}, {"progress": 1, "message": "{{n}}"}], "text": "{{n}}"}
    async with recording(transport, tools=[tool]) as served, served.client(mode) as client:
        await asyncio.gather(*(client.call_tool("slow", {"n": n}, progress_callback=ignore) for n in "abc"))
    found = {call.arguments["n"]: [s["params"]["message"] for s in call.steps] for call in reading.read(file).calls}
    assert found == {"a": ["a"], "b": ["b"], "c": ["c"]}


async def test_a_failed_write_is_told_and_the_traffic_goes_on(serve, file, monkeypatch):
    monkeypatch.setattr(reading, "MAX_MIB", 1)
    served = await serve("http", **SHOP)
    told = []
    recorder = Recorder(file, on_failure=told.append)
    served.front.record.observers.append(recorder)
    async with served.client() as client:
        for size in (1, 600_000, 2):
            assert (await client.call_tool("echo", {"say": "x" * size})).content[0].text == "x" * size
    with pytest.raises(UsageError, match=r"would pass the limit of 1 MiB\. Nothing more was recorded") as failure:
        recorder.close()
    assert told == [str(failure.value)]
    assert len(reading.read(file).calls) == 1
