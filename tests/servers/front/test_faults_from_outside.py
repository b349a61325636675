"""Each kind of fault, as the official SDK's client meets it."""

import asyncio
import time

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import ValidationError

from RobotMCPLibrary.errors import UsageError

pytestmark = pytest.mark.anyio


async def add(client, **options):
    return (await client.call_tool("calculator_add", {"a": 1, "b": 2}, **options)).content[0].text


def inject(served, kind, **details):
    served.front.inject({"kind": kind, "on": "calculator_add", **details})


def tapped(served, responses, mode):
    async def note(response):
        responses.append(response)

    web = httpx2.AsyncClient(event_hooks={"response": [note]}, trust_env=False)
    return Client(streamable_http_client(served.running.url, http_client=web), mode=mode, cache=None)


def leaves(error):
    return [leaf for part in error.exceptions for leaf in leaves(part)] if hasattr(error, "exceptions") else [error]


async def test_hang_never_answers_that_request(serve, transport, mode):
    served = await serve(transport)
    inject(served, "hang")
    async with served.client(mode) as client:
        with pytest.raises(MCPError) as raised:
            await add(client, read_timeout_seconds=0.2)
        assert raised.value.code == types.REQUEST_TIMEOUT
        assert await add(client) == "3"


async def test_delay_holds_back_one_request_and_not_the_next(serve, transport, mode):
    served = await serve(transport)
    inject(served, "delay", delay=0.3)
    async with served.client(mode) as client:
        started = time.monotonic()
        assert await add(client) == "3"
        assert time.monotonic() - started >= 0.3
        inject(served, "delay", delay=60)
        calls = [asyncio.create_task(add(client)) for _ in range(2)]
        (done,), (late,) = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        late.cancel()
        assert done.result() == "3"


async def test_rpc_error_strikes_as_often_as_asked_and_only_its_tool(serve, transport, mode):
    served = await serve(transport)
    inject(served, "rpc_error", times=2, code=-32050, message="Busy", data={"retry": 5})
    async with served.client(mode) as client:
        assert not (await client.call_tool("print_envs", {})).is_error
        for _ in range(2):
            with pytest.raises(MCPError) as raised:
                await add(client)
            assert raised.value.error == types.ErrorData(code=-32050, message="Busy", data={"retry": 5})
        assert await add(client) == "3"


async def test_a_fault_with_no_target_strikes_any_request(serve, transport):
    served = await serve(transport)
    async with served.client("legacy") as client:
        served.front.inject({"kind": "rpc_error", "times": "always"})
        for request in (client.list_prompts, client.list_tools, client.list_resources):
            with pytest.raises(MCPError, match="Injected error"):
                await request()


async def test_malformed_result_fails_validation(serve, transport, mode):
    served = await serve(transport)
    inject(served, "malformed", data={"content": "not a list", "resultType": "complete"})
    async with served.client(mode) as client:
        with pytest.raises(ValidationError, match="content"):
            await add(client)


async def test_malformed_message_is_no_answer(serve, transport, mode):
    served = await serve(transport)
    inject(served, "malformed")
    async with served.client(mode) as client:
        with pytest.raises(MCPError) as raised:
            await add(client, read_timeout_seconds=0.2)
    assert raised.value.code == (types.REQUEST_TIMEOUT if transport == "stdio" else types.PARSE_ERROR)


async def test_cursor_loop_leads_back_to_its_own_page(serve, transport, mode):
    served = await serve(transport)
    served.front.inject({"kind": "cursor_loop"})
    async with served.client(mode) as client:
        cursor = (await client.list_tools()).next_cursor
        assert cursor
        assert (await client.list_tools(cursor=cursor)).next_cursor == cursor
        assert (await client.list_tools()).next_cursor is None


async def test_junk_over_stdio_comes_before_the_answer(serve, mode, caplog):
    served = await serve("stdio")
    inject(served, "junk", message="Server v1 ready")
    async with served.client(mode) as client:
        assert await add(client) == "3"
    assert "Server v1 ready" in caplog.text


async def test_crash_over_stdio_ends_the_process(serve, mode, tmp_path):
    served = await serve("stdio")
    inject(served, "crash", message="Out of cheese")
    with (tmp_path / "stderr").open("w") as stderr:
        process = StdioServerParameters(command=served.running.command, args=served.running.args)
        async with Client(stdio_client(process, stderr), mode=mode) as client:
            with pytest.raises(MCPError) as raised:
                await add(client)
    assert raised.value.code == types.CONNECTION_CLOSED
    assert (tmp_path / "stderr").read_text() == "Out of cheese\n"
    async with served.client(mode) as restarted:
        assert await add(restarted) == "3"


async def test_crash_over_http_takes_the_server_down(serve, mode):
    served = await serve("http")
    inject(served, "crash")
    async with served.client(mode, keep_open_on_network_error=True) as client:
        with pytest.raises(MCPError):
            await add(client)
    with pytest.raises(ConnectionRefusedError):
        await asyncio.open_connection("127.0.0.1", served.running.site.port)


async def test_drop_connection_cuts_one_request(serve, mode):
    served = await serve("http")
    inject(served, "drop_connection")
    with pytest.raises(ExceptionGroup) as raised:
        async with served.client(mode) as client:
            await add(client)
    assert any(isinstance(leaf, httpx2.TransportError) for leaf in leaves(raised.value))
    async with served.client(mode) as client:
        assert await add(client) == "3"


@pytest.mark.parametrize(
    ("kind", "details", "status", "header"),
    [
        ("junk", {}, 200, ("content-type", "text/html; charset=utf-8")),
        ("http_status", {"status": 429, "headers": {"Retry-After": 7}}, 429, ("retry-after", "7")),
    ],
)
async def test_http_response_takes_the_place_of_the_answer(serve, mode, kind, details, status, header):
    served, responses = await serve("http"), []
    inject(served, kind, **details)
    async with tapped(served, responses, mode) as client:
        with pytest.raises(MCPError):
            await add(client)
        last = [response for response in responses if response.request.method == "POST"][-1]
        assert (last.status_code, last.headers[header[0]]) == (status, header[1])
        assert await add(client) == "3"


async def test_expired_session_stays_forgotten(serve):
    served, responses = await serve("http"), []
    inject(served, "expire_session")
    async with tapped(served, responses, "legacy") as client:
        with pytest.raises(MCPError):
            await add(client)
    struck = next(response.request for response in responses if b"calculator_add" in response.request.content)
    async with httpx2.AsyncClient(trust_env=False) as web:
        assert (await web.send(struck)).status_code == 404
    assert served.fake.peers == {}
    async with served.client("legacy") as client:
        assert await add(client) == "3"


@pytest.mark.parametrize(
    ("transport", "fault", "problem"),
    [
        ("stdio", {"kind": "http_status"}, "can't happen over stdio. These can: crash, hang"),
        ("stdio", {"kind": "drop_connection"}, "can't happen over stdio"),
        ("stdio", {"kind": "expire_session"}, "can't happen over stdio"),
        ("http", {"kind": "token_error"}, "Only the OAuth fake"),
        ("http", {"kind": "explode"}, "The kinds are crash, hang"),
        ("http", {"kind": "hang", "on": "calculator"}, "nor one of this fake's own: calculator_add, print_envs"),
        ("http", {"kind": "hang", "on": "notifications/initialized"}, "strikes only MCP requests and OAuth"),
        ("http", {"kind": "hang", "on": "DELETE"}, "strikes only MCP requests and OAuth"),
        ("http", {"kind": "hang", "status": 500}, "but not status"),
        ("http", {"kind": "hang", "times": 0}, "at least once"),
        ("http", {"kind": "cursor_loop", "on": "tools/call"}, "Only these have cursors"),
        ("http", {"kind": "crash", "code": 256}, "between 0 and 255"),
        ("http", {"kind": "http_status", "headers": {"A": "b\r\nC: d"}}, "headers.A"),
    ],
)
async def test_impossible_fault_is_refused(serve, transport, fault, problem):
    served = await serve(transport)
    with pytest.raises(UsageError, match=problem):
        served.front.inject(fault)
    assert served.front.faults == []
