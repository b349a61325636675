"""A fake that replays a recording, as the official SDK's client sees it."""

import json

import pytest
from mcp import MCPError, types

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.runtime import scopes
from RobotMCPLibrary.servers.fake import config

pytestmark = pytest.mark.anyio

TEMPLATE = "{{item}} and {{{{item}}}}"
STEPS = [{"progress": 1, "total": 2, "message": "{{item}}"}, {"log": "{{item}}"}, {"elicit": "{{item}}?"}]
SHOP = {
    "name": "shop",
    "version": "1.2",
    "instructions": "Be brief.",
    "pageSize": 1,
    "tools": [
        {"name": "order", "steps": [*STEPS, {"sample": "{{item}}"}], "data": {"got": "{{item}} {{elicit.action}}"}},
        {"name": "status", "answers": [{"text": "queued"}, {"error": "lost"}]},
    ],
    "resources": [{"uri": "shop://hours", "text": "8-18"}, {"uri": "shop://closed", "error": "Shut"}],
    "resourceTemplates": [{"uriTemplate": "shop://items/{id}", "data": {"id": "{{id}}"}}],
    "prompts": [{"name": "review", "arguments": ["of"], "text": "Review {{of}}", "completions": {"of": ["tea"]}}],
}


def call(name, arguments=None, **answer):
    return {"method": "tools/call", "params": {"name": name, "arguments": arguments or {}}, **answer}


def tools(*definitions):
    return {"method": "tools/list", "result": {"tools": [{"inputSchema": {"type": "object"}} | d for d in definitions]}}


@pytest.fixture
def replaying(serve, file):
    """`await replaying(*entries)` serves these entries, or with none the recording that is there."""

    async def start(*entries, transport="http", **settings):
        if entries:
            file.parent.mkdir(exist_ok=True)
            file.write_text("\n".join(map(json.dumps, [{"rfmcpRecording": 1}, *entries])))
        return await serve(transport, replay=file, **settings)

    return start


def missed(served):
    return str(served.fake.replay.take_failure("it", scopes.current()) or "")


async def text_of(client, name, arguments=None):
    return (await client.call_tool(name, arguments)).content[0].text


async def session(served, mode, action="accept"):
    """Uses all that the shop has, and returns all that the client was told."""
    told = []

    async def elicit(_context, params):
        told.append(params.message)
        return types.ElicitResult(action=action)

    async def sample(_context, params):
        told.append(params.messages[0].content.text)
        return types.CreateMessageResult(role="assistant", model="m", content=types.TextContent(type="text", text=mode))

    async def progress(*step):
        told.append(step)

    async def log(params):
        told.append((params.level, params.data))

    callbacks = {"elicitation_callback": elicit, "sampling_callback": sample, "logging_callback": log}
    async with served.client(mode, log_level="info", **callbacks) as client:
        first = await client.list_tools()
        results = [
            first,
            await client.list_tools(cursor=first.next_cursor),
            await client.call_tool("order", {"item": TEMPLATE}, progress_callback=progress),
            *[await client.call_tool("status") for _ in range(3)],
            await client.list_resource_templates(),
            await client.read_resource("shop://hours"),
            await client.read_resource("shop://items/7"),
            await client.list_prompts(),
            await client.get_prompt("review", {"of": TEMPLATE}),
            await client.complete(
                types.PromptReference(type="ref/prompt", name="review"), {"name": "of", "value": "t"}
            ),
        ]
        with pytest.raises(MCPError) as refusal:
            await client.read_resource("shop://closed")
        told += [refusal.value.error.model_dump(), client.server_info.name, client.instructions]
    noise = {"meta", "result_type", "ttl_ms", "cache_scope"}
    # The SDK's client runs each callback as a task of its own, so their order says nothing.
    return sorted(map(str, told)), [result.model_dump(exclude=noise) for result in results]


@pytest.mark.parametrize("recorded_in", ["legacy", "auto"])
async def test_a_client_of_either_era_is_told_what_the_recorded_one_was(
    recording, replaying, transport, mode, recorded_in
):
    async with recording("stdio" if transport == "http" else "http", **SHOP) as served:
        live = await session(served, recorded_in)
    served = await replaying(transport=transport)
    assert await session(served, mode) == live
    assert len(live[0]) == 7
    assert missed(served) == ""


async def test_the_answer_is_the_one_that_followed_the_same_reply(recording, replaying, mode):
    async with recording("http", **SHOP) as served:
        await session(served, "auto", "accept")
        await session(served, "auto", "decline")
    served = await replaying()
    _, results = await session(served, mode, "decline")
    assert results[2]["structured_content"] == {"got": f"{TEMPLATE} decline"}
    with pytest.raises(ExceptionGroup):
        await session(served, mode, "cancel")
    assert 'reply.action: recorded "decline", got "cancel"' in missed(served)
    async with served.client(mode) as client:
        with pytest.raises(MCPError, match="has not declared the capability elicitation"):
            await client.call_tool("order", {"item": TEMPLATE})
    assert "this client gave none" in missed(served)


@pytest.mark.parametrize(
    ("recorded", "sent", "difference"),
    [
        ({}, None, None),
        ({"a": 1, "b": {"c": 2.0, "d": []}}, {"b": {"d": [], "c": 2}, "a": 1.0}, None),
        ({"key": "<secret>", "n": 1}, {"key": {"any": [5]}, "n": 1}, None),
        ({"h": ["Bearer <secret>"]}, {"h": ["Bearer abc"]}, None),
        ({"body": '{"pin": "<secret>"}'}, {"body": '{"pin": 1234}'}, None),
        ({"by": {"<secret>": 1}}, {"by": {"abc": 1}}, None),
        ({"by": {"<secret>": 1}}, {"by": {"abc": 2}}, 'arguments.by["<secret>"]: recorded 1, got 2'),
        ({"h": "Bearer <secret>"}, {"h": "Basic abc"}, 'arguments.h: recorded "Bearer <secret>", got "Basic abc"'),
        ({"key": "<secret>"}, {}, 'arguments.key: recorded "<secret>", but it is missing'),
        ({"key": "<secret>", "n": 1}, {"key": "k", "n": 2}, "arguments.n: recorded 1, got 2"),
        ({"a": 1}, {"a": True}, "arguments.a: recorded 1, got true"),
        ({"a": 1}, {"a": "1"}, 'arguments.a: recorded 1, got "1"'),
        ({"a": [1, 2]}, {"a": [2, 1]}, "arguments.a[0]: recorded 1, got 2"),
        ({}, {"a": None}, "arguments.a: not recorded, got null"),
    ],
)
async def test_calls_match_by_name_and_arguments(replaying, recorded, sent, difference):
    far = call("t", {"x": 1, "y": 2, "z": 3}, content=["far"])
    served = await replaying(far, call("t", recorded, content=["found"]), call("other", sent, content=["other"]))
    async with served.client() as client:
        if not difference:
            assert await text_of(client, "t", sent) == "found"
            return
        with pytest.raises(MCPError) as error:
            await client.call_tool("t", sent)
    assert "The nearest is on line 3" in error.value.message
    assert f"\n  {difference}" in error.value.message
    assert error.value.message in missed(served)


async def test_a_call_that_is_written_out_wins_over_a_masked_one(replaying):
    answers = {"<secret>": "any", "a <secret>": "part", "a b": "whole"}
    served = await replaying(*[call("t", {"k": key}, content=[text]) for key, text in answers.items()])
    async with served.client() as client:
        assert [await text_of(client, "t", {"k": key}) for key in ("a b", "a c", "c")] == ["whole", "part", "any"]


async def test_what_the_server_made_of_a_wrong_call_is_replayed(replaying):
    strict = {"name": "add", "inputSchema": {"type": "object", "required": ["a"]}}
    error = {"code": -32001, "message": "No such tool", "data": {"hint": 1}}
    served = await replaying(tools(strict), call("add", content=["0"]), call("gone", error=error))
    async with served.client() as client:
        assert await text_of(client, "add") == "0"
        with pytest.raises(MCPError) as refusal:
            await client.call_tool("gone")
        assert refusal.value.error.model_dump() == error
        assert [tool.name for tool in (await client.list_tools()).tools] == ["add"]
        assert missed(served) == ""
        with pytest.raises(MCPError, match="nearest is on line 3: tools/call 'add'"):
            await client.call_tool("ad")


async def test_a_result_goes_out_as_it_came(replaying, mode):
    result = {"content": [{"type": "text", "text": "x", "own": None}], "extra": [1], "_meta": {"shop/id": 7}}
    served = await replaying(call("t", result=result), call("cut", content=["half \ud83d"]))
    async with served.client(mode) as client:
        assert await text_of(client, "cut") == "half \N{REPLACEMENT CHARACTER}"
        await client.call_tool("t")
    sent = next(r.response["result"] for r in served.front.record.received if "t" in r.names)
    sent.pop("resultType", None)
    sent["_meta"].pop(types.SERVER_INFO_META_KEY, None)
    assert sent == result


async def test_a_masked_result_still_fits_its_output_schema(replaying, mode):
    login = {"properties": {"pin": {"type": "integer", "minimum": 1000}, "note": {"type": "string"}}}
    keys = {"type": "array", "items": {"anyOf": [{"type": "string", "format": "uuid"}, {"type": "null"}]}}
    schema = {"type": "object", "properties": {"login": {"$ref": "#/$defs/login"}, "keys": keys}}
    hopeless = {"type": "object", "properties": {"key": {"type": "string", "pattern": "^sk-[0-9]{9}$"}}}
    data = {"login": {"pin": "<secret>", "note": "<secret>"}, "keys": ["<secret>"]}
    served = await replaying(
        tools(
            {"name": "a", "outputSchema": schema | {"$defs": {"login": login}}}, {"name": "b", "outputSchema": hopeless}
        ),
        call("a", content=[json.dumps(data)], result={"structuredContent": data}),
        call("b", content=[], result={"structuredContent": {"key": "<secret>"}}),
    )
    async with served.client(mode) as client:
        assert [bool(tool.output_schema) for tool in (await client.list_tools()).tools] == [True, False]
        fitted = await client.call_tool("a")
        assert (await client.call_tool("b")).structured_content == {"key": "<secret>"}
    assert fitted.structured_content["login"] == {"pin": 1000, "note": "<secret>"}
    assert fitted.structured_content["keys"] == ["00000000-0000-4000-8000-000000000000"]
    assert json.loads(fitted.content[0].text) == fitted.structured_content


async def test_a_masked_uri_is_listed_and_read(replaying):
    uri = "files://<secret>/a"
    template = {"name": "t", "uriTemplate": "files://<secret>/{name}"}
    served = await replaying(
        {"method": "resources/templates/list", "result": {"resourceTemplates": [template]}},
        {"method": "resources/read", "params": {"uri": uri}, "result": {"contents": [{"uri": uri, "text": "x"}]}},
    )
    async with served.client() as client:
        assert (await client.read_resource("files://abc/a")).contents[0].text == "x"


async def test_a_config_file_adds_to_the_recording(replaying):
    added = [{"name": "t", "when": {"n": 2}, "text": "typed"}, {"name": "new", "text": "new"}]
    served = await replaying(call("t", {"n": 1}, content=["recorded"]), tools=added)
    async with served.client() as client:
        assert [await text_of(client, "t", {"n": n}) for n in (1, 2)] == ["recorded", "typed"]
        assert await text_of(client, "new") == "new"


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ([], "has no list and no call"),
        ([tools({"name": "t", "inputSchema": {}})], "can't be replayed, for line 2. The tool 't' is not valid"),
    ],
)
def test_a_recording_that_cannot_be_served_is_refused(tmp_path, entries, said):
    path = tmp_path / "a.rec"
    path.write_text("\n".join(map(json.dumps, [{"rfmcpRecording": 1}, *entries])))
    with pytest.raises(UsageError, match=said):
        config.build({}, replay=path)
    with pytest.raises(UsageError, match="not both"):
        config.build({}, contract={}, replay=path)


async def test_the_server_keeps_its_title(replaying, mode):
    server = {"server": {"serverInfo": {"name": "shop", "version": "1", "title": "The Shop"}}}
    served = await replaying(server, call("a", content=["ok"]))
    async with served.client(mode) as client:
        assert client.server_info.title == "The Shop"
