"""Fakes on real sockets and processes, for the official SDK's client to talk to."""

import asyncio
import contextlib
import json
from dataclasses import dataclass

import pytest
from mcp import Client, StdioServerParameters

from RobotMCPLibrary.servers.fake import config
from RobotMCPLibrary.servers.fake.backend import front_for
from RobotMCPLibrary.servers.front import http, relayed


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["stdio", "http"])
def transport(request):
    return request.param


@pytest.fixture(params=["legacy", "auto"], ids=["handshake", "stateless"])
def mode(request):
    return request.param


@dataclass
class Served:
    fake: object
    front: object
    running: object

    @contextlib.asynccontextmanager
    async def client(self, mode="auto", **options):
        running = self.running
        target = getattr(running, "url", None) or StdioServerParameters(command=running.command, args=running.args)
        async with asyncio.timeout(30), Client(target, mode=mode, cache=None, **options) as client:
            yield client


@pytest.fixture
async def serve(tmp_path, caplog):
    """`await serve(transport, **config)` starts a fake. With no config, it has the built-in tools."""
    async with contextlib.AsyncExitStack() as stack:

        async def start(transport, contract=None, replay=None, **settings):
            path = tmp_path / "fake.json"
            path.write_text(json.dumps(settings))
            fake = config.build({"GIVEN": "yes"}, path if settings else None, contract, replay=replay)
            front = front_for(fake, transport)
            running = await (http.start(front) if transport == "http" else relayed.start(front, tmp_path))
            stack.push_async_callback(running.stop)
            return Served(fake, front, running)

        yield start
    records = caplog.get_records("call") + caplog.get_records("teardown")
    ours = ("mcp.server", "uvicorn", "asyncio")
    assert [r.getMessage() for r in records if r.levelname == "ERROR" and r.name.startswith(ours)] == []
