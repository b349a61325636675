"""What a config file or a contract makes a fake do, as the official SDK's client sees it."""

import asyncio
import base64
import json
from pathlib import Path

import pytest
from mcp import MCPError, types

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.protocol.revisions import HANDSHAKE_REVISIONS
from RobotMCPLibrary.servers.fake import catalog
from RobotMCPLibrary.servers.models import MAX_SENDABLE_DEPTH

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]

PNG = Path(__file__).parents[1] / "dot.png"


async def text_of(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


async def test_calculator_is_exact_and_takes_only_numbers(serve):
    async with (await serve("stdio")).client() as client:
        sums = [(1, 2, "3"), (1.5, 1.5, "3"), (0.1, 0.2, "0.3"), (60, 40, "100"), (2**53, 1, "9007199254740993")]
        for a, b, total in [*sums, (1e22, 1, "10000000000000000000001"), (-1, 1, "0"), (-2.5, 1, "-1.5")]:
            assert await text_of(client, "calculator_add", a=a, b=b) == total
        for arguments in ({"a": "1", "b": 2}, {"a": True, "b": 2}, {"a": 1}):
            assert (await client.call_tool("calculator_add", arguments)).is_error


async def test_answers_are_chosen_by_arguments_and_given_in_turn(serve):
    answers = [
        {"text": "first"},
        {"when": {"n": 1}, "text": "one"},
        {"when": {"n": 1, "loud": True}, "text": "ONE"},
        {"text": "second"},
    ]
    tools = [{"name": "t", "answers": answers}, {"name": "picky", "when": {"n": 1}, "text": "one"}]
    async with (await serve("stdio", tools=tools)).client() as client:
        calls = [{"n": 1}, {}, {"n": 1, "loud": True}, {"n": True}, {"n": "1"}, {"n": 1.0, "other": 0}]
        texts = [await text_of(client, "t", **call) for call in calls]
        assert texts == ["one", "first", "ONE", "second", "second", "one"]
        result = await client.call_tool("picky", {"n": 2})
        assert result.is_error
        assert 'no answer for {"n": 2}. It has answers for [{"n": 1}]' in result.content[0].text


@pytest.mark.parametrize("wait", [{"delay": 0.01}, {"steps": [{"wait": 0.01}]}, {"when": {}}])
async def test_an_answer_with_no_parts_is_the_default_one(serve, wait):
    schema = {"type": "object", "properties": {"n": {"const": 3}}, "required": ["n"]}
    tools = [{"name": "plain", **wait}, {"name": "typed", "outputSchema": schema, **wait}]
    tools.append({"name": "empty", "content": [], **wait})
    items = {"tools": tools, "resources": [{"uri": "a://b", **wait}], "prompts": [{"name": "p", **wait}]}
    async with (await serve("stdio", **items)).client() as client:
        assert await text_of(client, "plain") == "OK"
        assert (await client.call_tool("typed", {})).structured_content == {"n": 3}
        assert (await client.call_tool("empty", {})).content == []
        assert (await client.read_resource("a://b")).contents[0].text == "OK"
        assert (await client.get_prompt("p")).messages[0].content.text == "OK"


async def test_placeholders_are_filled_once(serve):
    tool = {"name": "t", "text": "{{a}} {{b.0}} {{c}} {{a.0}}", "data": {"b": "{{b}}", "in": "<{{b}}>"}}
    async with (await serve("stdio", tools=[tool])).client() as client:
        result = await client.call_tool("t", {"a": "{{b}}", "b": [True]})
    assert result.content[0].text == "{{b}} true {{c}} {{a.0}}"
    assert result.structured_content == {"b": [True], "in": "<[true]>"}


async def test_data_that_is_no_object_is_structured_only_in_the_stateless_era(serve, mode):
    tool = {"name": "t", "data": [1], "outputSchema": {"type": "array"}}
    async with (await serve("stdio", tools=[tool])).client(mode) as client:
        result = await client.call_tool("t", {})
    assert (result.content[0].text, result.structured_content) == ("[1]", None if mode == "legacy" else [1])


async def test_steps_reach_the_client(serve, transport, mode):
    seen = []
    steps = [
        {"progress": 1, "total": 2, "message": "{{topic}}"},
        {"log": "hidden", "level": "debug"},
        {"log": "About {{topic}}", "level": "warning"},
        {"elicit": "Name?", "schema": {"properties": {"name": {"type": "string"}}}},
        {"together": [{"sample": "Greet {{elicit.content.name}}"}, {"roots": True}]},
        {"elicit": "Pay", "url": "https://example.com/pay", "as": "payment"},
    ]
    answers = [{"steps": steps, "text": "{{sample.content.text}} {{roots.roots.0.uri}} {{payment.action}}"}]
    served = await serve(transport, tools=[{"name": "t", "answers": [*answers, {"text": "next"}]}])

    async def elicit(context, params):
        seen.append(params.message)
        return types.ElicitResult(action="accept", content=None if params.mode == "url" else {"name": "Ann"})

    async def sample(context, params):
        text = types.TextContent(text=params.messages[0].content.text.upper())
        return types.CreateMessageResult(role="assistant", content=text, model="m")

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri="file:///home")])

    async def log(params):
        seen.append(params.data)

    async def progress(*values):
        seen.append(values)

    callbacks = {"elicitation_callback": elicit, "sampling_callback": sample, "list_roots_callback": roots}
    async with served.client(mode, logging_callback=log, log_level="info", **callbacks) as client:
        if mode == "legacy":
            await client.set_logging_level("info")
        result = await client.call_tool("t", {"topic": "cats"}, progress_callback=progress)
        assert result.content[0].text == "GREET ANN file:///home accept"
        assert sorted(seen, key=str) == [(1, 2, "cats"), "About cats", "Name?", "Pay"]
        assert await text_of(client, "t") == "next"


async def test_question_needs_the_capability_unless_optional(serve, mode):
    tools = [
        {"name": "must", "steps": [{"sample": "Hi"}], "text": "done"},
        {"name": "may", "steps": [{"sample": "Hi", "optional": True}], "text": "done"},
    ]
    async with (await serve("stdio", tools=tools)).client(mode) as client:
        with pytest.raises(MCPError, match="not declared the capability sampling"):
            await client.call_tool("must", {})
        assert await text_of(client, "may") == "done"


async def test_resources_prompts_and_completion(serve, transport, mode):
    served = await serve(
        transport,
        resources=[{"uri": "x://dot", "file": str(PNG)}, {"uri": "x://bad", "error": "Disk on fire"}],
        resourceTemplates=[
            {"uriTemplate": "x://u/{id}", "data": {"id": "{{id}}"}, "completions": {"id": ["Al", "Bo"]}}
        ],
        prompts=[
            {
                "name": "p",
                "arguments": ["who"],
                "text": "Greet {{who}}",
                "content": [{"role": "assistant", "content": {"type": "text", "text": "Hi"}}],
            }
        ],
    )
    async with served.client(mode) as client:
        (dot,) = (await client.read_resource("x://dot")).contents
        assert (dot.uri, dot.mime_type, base64.b64decode(dot.blob)) == ("x://dot", "image/png", PNG.read_bytes())
        assert (await client.read_resource("x://u/7")).contents[0].text == '{"id": "7"}'
        with pytest.raises(MCPError, match="Disk on fire"):
            await client.read_resource("x://bad")
        with pytest.raises(MCPError) as raised:
            await client.read_resource("x://none")
        assert raised.value.code == (-32002 if mode == "legacy" else -32602)
        messages = (await client.get_prompt("p", {"who": "Al"})).messages
        assert [(one.role, one.content.text) for one in messages] == [("user", "Greet Al"), ("assistant", "Hi")]
        with pytest.raises(MCPError, match="Missing required argument: who"):
            await client.get_prompt("p")
        reference = types.ResourceTemplateReference(uri="x://u/{id}")
        assert (await client.complete(reference, {"name": "id", "value": "b"})).completion.values == ["Bo"]


async def test_lists_come_in_pages(serve, mode):
    served = await serve("stdio", pageSize=2, tools=[{"name": name} for name in "abcde"])
    async with served.client(mode) as client:
        pages = [await client.list_tools()]
        while pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
        assert ["".join(tool.name for tool in page.tools) for page in pages] == ["ab", "cd", "e"]
        with pytest.raises(MCPError, match="Invalid cursor"):
            await client.list_tools(cursor="-1")


@pytest.mark.parametrize("revision", HANDSHAKE_REVISIONS)
async def test_client_falls_back_to_the_pinned_revision(serve, transport, revision):
    async with (await serve(transport, protocol=revision, tools=[{"name": "t"}])).client() as client:
        assert client.protocol_version == revision
        assert await text_of(client, "t") == "OK"


async def test_fake_pinned_to_the_stateless_era_refuses_a_handshake(serve, transport):
    served = await serve(transport, protocol="2026-07-28")
    with pytest.RaisesGroup(pytest.RaisesExc(MCPError, match="Unsupported protocol version"), flatten_subgroups=True):
        async with served.client("legacy"):
            pass


async def change_everything(fake):
    for kind, fields in [(catalog.TOOL, {"name": "t"}), (catalog.PROMPT, {"name": "p"})]:
        await fake.put(catalog.written(kind, fields, Path()))
    for uri in ("x://other", "x://watched"):
        await fake.put(catalog.written(catalog.RESOURCE, {"uri": uri, "text": "new"}, Path()))
    await fake.remove("resource", "x://other")


WATCHED = [{"uri": "x://watched"}, {"uri": "x://other"}]


async def test_changes_are_announced_after_a_handshake(serve, transport):
    served, heard = await serve(transport, resources=WATCHED), asyncio.Queue()
    async with served.client("legacy", message_handler=heard.put) as client:
        assert client.server_capabilities.tools.list_changed
        await client.subscribe_resource("x://watched")
        await change_everything(served.fake)
        news = [await heard.get() for _ in range(4)]
    expected = ["tools/list_changed", "prompts/list_changed", "resources/updated", "resources/list_changed"]
    assert [one.method.removeprefix("notifications/") for one in news] == expected
    assert news[2].params.uri == "x://watched"


async def test_changes_are_announced_to_a_stateless_listener(serve, transport):
    served = await serve(transport, resources=WATCHED)
    wanted = {"tools_list_changed": True, "resource_subscriptions": ["x://watched"]}
    async with served.client() as client, client.listen(**wanted) as events:
        await change_everything(served.fake)
        assert [repr(await anext(events)) for _ in range(2)] == [
            "ToolsListChanged()",
            "ResourceUpdated(uri='x://watched')",
        ]


async def test_contract_gives_the_lists_and_config_the_answers(serve, mode):
    order = {"type": "object", "properties": {"id": {"type": "integer", "minimum": 1}}, "required": ["id"]}
    tools = [{"name": name, "inputSchema": order, "outputSchema": order} for name in ("made_up", "programmed")]
    served = await serve("stdio", {"tools": tools}, tools=[{"name": "programmed", "data": {"id": "{{id}}"}}])
    async with served.client(mode) as client:
        listed = (await client.list_tools()).tools
        assert [json.loads(tool.model_dump_json(by_alias=True, exclude_none=True)) for tool in listed] == tools
        assert (await client.call_tool("made_up", {"id": 5})).structured_content == {"id": 1}
        assert (await client.call_tool("programmed", {"id": 5})).structured_content == {"id": 5}
        assert "$.id, 0 is less than the minimum of 1" in await text_of(client, "made_up", id=0)


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


async def test_the_deepest_item_that_is_accepted_reaches_the_client(serve, transport, mode):
    deepest = nested(MAX_SENDABLE_DEPTH - 1)
    served = await serve(transport, tools=[{"name": "t", "_meta": deepest, "data": deepest}])
    async with served.client(mode) as client:
        assert (await client.list_tools()).tools[0].meta == deepest
        assert (await client.call_tool("t", {})).structured_content == deepest
    for part in ("_meta", "data"):
        with pytest.raises(UsageError, match="nested too deeply: the limit is 197 levels"):
            catalog.from_keyword("tool", {"name": "t", part: {"a": deepest}})
