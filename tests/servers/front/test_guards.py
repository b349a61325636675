"""Who can reach a fake, and what it leaves behind."""

import asyncio
import json
import os
import stat
from pathlib import Path

import httpx2
import pytest

from RobotMCPLibrary.servers.front.received import MAX_REQUEST_BYTES

pytestmark = pytest.mark.anyio

PIPES = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 421),
        ({"Host": "localhost.example"}, 421),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://127.0.0.1.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:80", "Origin": "http://localhost:6274"}, 200),
    ],
)
async def test_host_and_origin_must_be_local(serve, headers, status):
    served = await serve("http")
    params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "n", "version": "1"}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    async with httpx2.AsyncClient(trust_env=False) as web:
        assert (await web.post(served.running.url, json=body, headers=headers)).status_code == status
    (received,) = served.front.record.received
    assert (received.status, bool(received.refused)) == (status, status != 200)
    assert len(served.fake.peers) == (status == 200)


async def test_odd_bodies_get_an_http_error(serve):
    served = await serve("http")
    bodies = [b"", b"\xff", b"[]", b"[" * 100_000, b'{"method": 1, "id": 1}', b'{"method": "x", "id": [], "params": 1}']
    async with httpx2.AsyncClient(trust_env=False, headers={"Content-Type": "application/json"}) as web:
        assert {(await web.post(served.running.url, content=body)).status_code for body in bodies} == {400}
    reader, writer = await asyncio.open_connection("127.0.0.1", served.running.site.port)
    writer.write(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (MAX_REQUEST_BYTES + 1))
    assert b" 413 " in await reader.readline()
    writer.close()


async def test_stdio_fake_answers_only_a_relay_with_its_key(serve, tmp_path):
    running = (await serve("stdio")).running
    *relay, ticket = [running.command, *running.args]
    port, key = Path(ticket).read_text().split()
    assert stat.S_IMODE(Path(ticket).stat().st_mode) == 0o600
    assert key not in " ".join(running.args)
    (tmp_path / "wrong").write_text(f"{port} {'0' * len(key)}")
    for path, answered in ((tmp_path / "wrong", False), (ticket, True)):
        process = await asyncio.create_subprocess_exec(*relay, path, **PIPES)
        stdout, _ = await process.communicate(PING)
        assert (b'"result"' in stdout, process.returncode) == (answered, 0 if answered else 1)


async def test_relay_is_a_real_process_that_ends_with_its_fake(serve):
    served = await serve("stdio")
    command = [served.running.command, *served.running.args]
    served.front.inject({"kind": "crash", "code": 42, "message": "Bye"})
    crashing = await asyncio.create_subprocess_exec(*command, **PIPES)
    assert (await crashing.communicate(PING * 10_000), crashing.returncode) == ((b"", b"Bye\n"), 42)
    connected = await asyncio.create_subprocess_exec(*command, **PIPES)
    connected.stdin.write(PING)
    assert json.loads(await connected.stdout.readline())["id"] == 1
    await served.running.stop()
    for process in (connected, await asyncio.create_subprocess_exec(*command, **PIPES)):
        assert (await process.stderr.read(), await process.wait()) == (b"The fake server has been stopped.\n", 1)
        process.stdin.close()
    assert not Path(command[-1]).exists()


async def test_the_relay_says_nothing_when_its_client_has_gone(serve):
    running = (await serve("stdio")).running
    reading, writing = os.pipe()
    os.close(reading)
    relay = await asyncio.create_subprocess_exec(running.command, *running.args, **PIPES | {"stdout": writing})
    os.close(writing)
    assert await relay.communicate(PING) == (None, b"")


async def test_large_messages_pass_unchanged(serve, transport):
    text = "é" * 5_000_000
    async with (await serve(transport, tools=[{"name": "echo", "text": "{{text}}"}])).client() as client:
        assert (await client.call_tool("echo", {"text": text})).content[0].text == text


async def test_stop_ends_calls_in_flight_and_leaves_no_task(serve, transport, mode):
    before = asyncio.all_tasks()
    served = await serve(transport, tools=[{"name": "slow", "steps": [{"progress": 1}, {"wait": 600}]}])
    begun = asyncio.Event()

    async def progress(*_):
        begun.set()

    async with served.client(mode, keep_open_on_network_error=True) as client:
        call = asyncio.create_task(client.call_tool("slow", {}, progress_callback=progress))
        await begun.wait()
        await served.running.stop()
        assert isinstance((await asyncio.gather(call, return_exceptions=True))[0], Exception)
    # The SDK's event streams share one task on each loop.
    assert {task.get_coro().__name__ for task in asyncio.all_tasks() - before} <= {"_poll_for_shutdown"}
