"""Each rule for clients catches a client that breaks it, and none blames what the specification allows."""

import asyncio
import json
import random

import pytest
from mcp import Client, StdioServerParameters, types

from RobotMCPLibrary.protocol.breaches import Kind
from RobotMCPLibrary.reporting import exchanges

from .outside_client import STAMP, add, initialize, notification, request
from .outside_scene import scene

LIST = request("tools/list")
ROOTS_TOOL = {"name": "where", "steps": [{"roots": True}]}
VERSION = "mcp-protocol-version"
SESSION = "mcp-session-id"

BROKEN_MESSAGES = [
    (b"Starting agent...", "junk", "not a JSON-RPC message:\n  Starting agent..."),
    (b'{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"n": NaN}}', "junk", "NaN is not JSON"),
    (b'{"jsonrpc": "2.0", "id": 1, "method": "\xff"}', "junk", "can't decode"),
    ([LIST], "junk", "not a JSON-RPC message"),
    ({"id": 1, "method": "ping"}, "envelope", 'without "jsonrpc": "2.0"'),
    (request("ping", None), "envelope", "whose id is neither"),
    ({"jsonrpc": "2.0", "method": "tools/list"}, "envelope", "sent tools/list without an id"),
    (LIST | {"params": None}, "null-field", "whose params is null"),
    (request("tools/list", cursor=None), "null-field", "$.params.cursor should be a string"),
    (request("tools/call"), "missing-field", "sent tools/call, in which $.params.name is missing"),
    (add(arguments='{"a": 1}'), "wrong-type", "$.params.arguments should be an object"),
    (request("prompts/get", name="p", arguments={"n": 1}), "wrong-type", "$.params.arguments.n should be a string"),
    (request("logging/setLevel", level="loud"), "wrong-value", "$.params.level should be"),
    (request("resources/read", uri="notes"), "uri", "a URI with a scheme"),
    (notification("progress", progressToken=1), "missing-field", "$.params.progress is missing"),
    (add(arguments={"a": "\ud83d"}), "surrogate", "half a surrogate pair"),
    ({"jsonrpc": "2.0", "id": 99, "result": {}}, "stray-answer", "never sent"),
    (request("ping", "hello"), "reused-id", "already used in this session"),
]


@pytest.mark.parametrize(("message", "id", "said"), BROKEN_MESSAGES)
def test_a_broken_message_is_caught(transport, message, id, said):
    with scene(transport) as here:
        here.client.shake_hands()
        here.client.send(message)
    assert here.ids == id
    assert said in here.problems
    assert here.problems.startswith(f"A client of server '{here.fake}' ")


@pytest.mark.parametrize(
    ("message", "id"),
    [
        (LIST, "no-handshake"),
        (notification("initialized"), "no-handshake"),
        (initialize(clientInfo={"name": "c"}), "missing-field"),
        (initialize(capabilities={"sampling": True}), "wrong-type"),
    ],
)
def test_a_broken_first_message_is_caught(transport, message, id):
    with scene(transport) as here:
        here.client.send(message)
    assert here.ids == id


@pytest.mark.parametrize("key", STAMP)
def test_a_stateless_request_needs_its_whole_stamp(transport, key):
    with scene(transport) as here:
        send = here.client.send if transport == "stdio" else here.client.send_stateless
        send(add(_meta={key: STAMP[key]}))
    assert here.ids == "missing-field"


@pytest.mark.parametrize(("last", "ids"), [(LIST | {"id": 2}, "no-handshake"), (notification("initialized"), "")])
def test_initialized_may_come_late_but_must_come(last, ids):
    with scene("stdio") as here:
        here.client.ask(initialize())
        here.client.ask(LIST)
        here.fake.raise_breaches(here.fake.entry.scope)
        here.client.send(last)
    assert here.ids == ids


@pytest.mark.parametrize(
    ("reply", "ids"),
    [
        ({"result": {"roots": [{"uri": "file:///a"}]}}, ""),
        ({"error": {"code": -1, "message": "No"}}, ""),
        ({"result": {"roots": ["file:///a"]}}, "wrong-type"),
    ],
)
def test_a_reply_is_judged_by_what_was_asked(transport, reply, ids):
    with scene(transport) as here:
        client = here.client
        here.fake.add("tool", ROOTS_TOOL)
        call = request("tools/call", name="where")
        client.shake_hands()
        if transport == "stdio":
            client.send({"jsonrpc": "2.0", "id": client.ask(call)["id"], **reply})
        else:
            with client.web.stream("POST", here.fake.url, json=call, headers=client.headers) as response:
                lines = response.iter_lines()
                asked = json.loads(next(line for line in lines if line.startswith("data: {"))[5:])
                client.send({"jsonrpc": "2.0", "id": asked["id"], **reply})
    assert here.ids == ids
    (answer,) = [event for event in here.events if event.source == "Client" and event.kind == "response"]
    assert (answer.request.title, answer.request.target) == ("roots/list", "Client")


@pytest.mark.parametrize(("value", "ids"), [("eu", ""), (None, ""), ("us", "http-header")])
def test_a_header_that_repeats_an_argument(value, ids):
    schema = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
    with scene("http") as here:
        here.fake.add("tool", {"name": "t", "inputSchema": schema})
        here.client.send_stateless(add(name="t", arguments={"region": "eu"}), {"mcp-param-region": value})
    assert here.ids == ids


def test_a_stateless_reply_is_judged_too():
    with scene("http") as here:
        here.client.send_stateless(add(inputResponses={"who": {"action": "yes"}}))
    assert "$.params.inputResponses.who.action should be" in here.problems


@pytest.mark.parametrize(
    ("headers", "id", "said"),
    [
        ({"accept": "application/json"}, "http-header", "must list application/json and text/event-stream"),
        ({"content-type": "text/plain"}, "http-header", "with Content-Type: text/plain"),
        ({VERSION: None}, "http-header", "without Mcp-Protocol-Version"),
        ({VERSION: "1.0"}, "http-header", "with Mcp-Protocol-Version: 1.0"),
        ({SESSION: None}, "no-handshake", "without Mcp-Session-Id"),
    ],
)
def test_the_headers_of_a_session(headers, id, said):
    with scene("http") as here:
        here.client.shake_hands()
        here.client.send(LIST, headers)
    assert (here.ids, said in here.problems) == (id, True)


@pytest.mark.parametrize(("verb", "headers"), [("GET", {"accept": "application/json"}), ("DELETE", {VERSION: None})])
def test_the_headers_of_get_and_delete(verb, headers):
    with scene("http") as here:
        here.client.shake_hands()
        here.client.bodiless(verb, headers)
    assert (here.ids, f"sent {verb} with" in here.problems) == ("http-header", True)


@pytest.mark.parametrize("value", [None, "other"])
@pytest.mark.parametrize("name", ["accept", "content-type", VERSION, "mcp-method", "mcp-name"])
def test_the_headers_of_a_stateless_request(name, value):
    with scene("http") as here:
        here.client.send_stateless(add(), {name: value})
    assert (here.ids, name.title() in here.problems) == ("http-header", True)


@pytest.mark.parametrize(("headers", "ids"), [({}, "http-header"), ({SESSION: None, VERSION: None}, "")])
def test_a_new_session_starts_without_the_id_of_the_old(headers, ids):
    with scene("http") as here:
        here.client.shake_hands()
        here.fake.inject_for_scope({"kind": "expire_session"})
        assert [here.client.send(add(id)).status_code for id in (1, 2)] == [404, 404]
        here.client.send(initialize(), headers)
    assert here.ids == ids


@pytest.mark.parametrize(
    ("changes", "ids"),
    [
        ({}, ""),
        ({"query": {"code_challenge": None}}, "pkce"),
        ({"query": {"code_challenge_method": "plain"}}, "pkce"),
        ({"form": {"code_verifier": None}}, "pkce"),
        ({"query": {"resource": None}}, "resource-parameter"),
        ({"form": {"resource": None}}, "resource-parameter"),
    ],
)
def test_a_login(changes, ids):
    with scene("oauth") as here:
        here.client.log_in(**changes)
        here.client.send_stateless(add())
    assert here.ids == ids


@pytest.mark.parametrize(("revision", "ids"), [("2025-03-26", ""), ("2025-06-18", "resource-parameter")])
def test_only_newer_revisions_need_a_resource(revision, ids):
    with scene("oauth") as here:
        here.client.log_in()
        here.client.send_stateless(add())
        here.client.log_in({"resource": None}, {"resource": None})
        here.client.send_stateless(request("server/discover"))
        here.client.shake_hands(revision)
    assert here.ids == ids


@pytest.mark.parametrize(("name", "ids"), [("access_token", "token-in-url"), ("key", "token-in-url"), (None, "")])
def test_an_api_key_does_not_go_in_the_url(name, ids):
    with scene("http", access={"token": "key-in-the-url"}) as here:
        here.client.send(initialize(), params={name: "key-in-the-url"} if name else {"page": "1"})
    assert here.ids == ids
    assert "key-in-the-url" not in here.problems


def test_a_token_does_not_go_in_the_url():
    with scene("oauth") as here:
        here.client.send(initialize(), params={"access_token": "token-in-the-url"})
    assert here.ids == "token-in-url"


def test_what_is_allowed_on_any_transport(transport):
    with scene(transport, protocol="2025-11-25") as here:
        client = here.client
        ask = client.ask if transport == "stdio" else client.send
        ask(request("ping"))
        (client.ask if transport == "stdio" else client.send_stateless)(request("server/discover", _meta=STAMP))
        ask(request("server/discover"))
        client.send(notification("cancelled", requestId=1))
        client.shake_hands()
        here.fake.inject_for_scope({"kind": "rpc_error"})
        for message in (add(), add(), add(2, arguments={"a": "one"}), add(3, name="none"), request("own/method", 4)):
            ask(message)
        client.send(notification("own", anything=None))
        client.send({"jsonrpc": "2.0", "id": None, "error": {"code": -32700, "message": "Parse error"}})
    assert here.problems == ""


def test_what_is_allowed_over_stdio():
    with scene("stdio") as here:
        for message in (b"", initialize("2025-03-26"), LIST, notification("initialized"), [add(2), add(3)]):
            here.client.send(message)
    assert here.problems == ""


def test_what_is_allowed_over_http():
    with scene("oauth") as here:
        client = here.client
        assert client.send(b"{}", {"accept": None}).status_code == 401
        client.log_in()
        client.bodiless("GET", {"accept": "*/*"})
        client.send(LIST, {SESSION: "of-an-earlier-run"})
        assert client.send_stateless(add(), {"mcp-name": "=?base64?Y2FsY3VsYXRvcl9hZGQ=?="}).status_code == 200
        future = STAMP | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
        client.send_stateless(add(_meta=future), {VERSION: "2099-01-01"})
        client.shake_hands("2025-03-26")
        here.fake.inject_for_scope({"kind": "http_status"})
        assert [client.send(add()).status_code for _ in range(2)] == [503, 200]
    assert here.problems == ""


def test_the_official_client_is_not_blamed(transport, mode):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri="file:///a")])

    async def use(fake):
        target = fake.url or StdioServerParameters(command=fake.command, args=fake.args)
        async with asyncio.timeout(30), Client(target, mode=mode, list_roots_callback=roots) as client:
            assert not (await client.call_tool("where", {})).is_error

    with scene(transport) as here:
        here.fake.add("tool", ROOTS_TOOL)
        asyncio.run(use(here.fake))
    assert here.problems == ""


def spoilt(value, chance):
    """Returns the value with some of its parts replaced by odd ones."""
    if chance.random() < 0.15:
        return chance.choice([None, True, 1.5, "", "\ud800", [], [[]], {}, {"id": {}}])
    if isinstance(value, dict):
        return {key: spoilt(part, chance) for key, part in value.items() if chance.random() > 0.05}
    return value


def test_no_message_breaks_the_record_or_the_judge(transport, caplog):
    chance = random.Random(15)
    messages = [initialize(), add(), add(_meta=STAMP), notification("cancelled", requestId=1)]
    messages.append({"jsonrpc": "2.0", "id": 1, "result": {}})
    deep = [b'{"jsonrpc":"2.0","method":"ping","id":%s}' % (b"[" * depth + b"]" * depth) for depth in (300, 900, 5000)]
    sent = [*deep, *(spoilt(chance.choice(messages), chance) for _ in range(150))]
    with scene(transport) as here:
        for message in sent:
            here.client.send(message)
    assert len([received.describe() for received in here.fake.front.record.received]) == len(sent)
    assert here.ids
    assert exchanges.as_html(here.events)
    assert [record for record in caplog.records if record.name.startswith(("uvicorn", "asyncio"))] == []


def test_a_tolerated_breach_warns_once_and_hides_no_other():
    with scene("stdio", {Kind.JUNK}) as here:
        for message in (b"one", b"two", LIST):
            here.client.send(message)
    assert here.ids == "no-handshake"
    (warning,) = [event.title for event in here.events if event.kind == "warning"]
    assert warning.endswith("one\nTolerated: junk")
