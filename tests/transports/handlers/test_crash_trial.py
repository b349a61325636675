"""A framework that changes what `crashes.py` relies on is refused, so that no crash passes as an expected error."""

import asyncio
import logging

import pytest
from fastmcp import FastMCP
from harness import run_suite
from mcp.server import MCPServer, Server
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.transports.handlers import crash_trial, output, servers

CHANGED_SDK = """
from mcp.server import MCPServer

plain_call = MCPServer.call_tool
handle = MCPServer._handle_call_tool

async def handle_without_the_instances_method(self, ctx, params):
    self.call_tool = plain_call.__get__(self)
    return await handle(self, ctx, params)

MCPServer._handle_call_tool = handle_without_the_instances_method
server = MCPServer("changed")

@server.tool()
def crash() -> str:
    return 1 / 0
"""


@pytest.fixture(autouse=True)
def nothing_is_proven(monkeypatch):
    monkeypatch.setattr(crash_trial, "_proven", set())


def prove(framework):
    with output.root_logger_kept():
        asyncio.run(crash_trial.prove(framework("users")))


@pytest.mark.parametrize("framework", [Server, MCPServer, FastMCP])
def test_the_installed_frameworks_pass_in_silence(framework, capfd, caplog):
    caplog.set_level(logging.WARNING)
    prove(framework)
    assert crash_trial._proven == {framework}
    assert caplog.records == []
    assert capfd.readouterr() == ("", "")


def test_a_framework_that_drops_the_cause_is_refused_each_time(monkeypatch):
    async def run(*_, **__):
        raise ToolError("Error executing tool")

    monkeypatch.setattr(Tool, "run", run)
    for _ in range(2):
        with pytest.raises(UsageError, match=r"in the MCPServer of mcp \d.*: a crash in tools/call went unseen"):
            prove(MCPServer)


def test_a_framework_that_skips_the_middleware_is_refused(monkeypatch):
    monkeypatch.setattr(Server, "middleware", property(lambda _: [], lambda *_: None), raising=False)
    with pytest.raises(UsageError, match="went unseen"):
        prove(Server)


def test_a_framework_without_the_method_that_we_wrap_is_refused(monkeypatch):
    monkeypatch.delattr(MCPServer, "call_tool")
    with pytest.raises(UsageError, match=r"a trial of it failed with AttributeError.*call_tool"):
        prove(MCPServer)


def test_a_framework_that_has_moved_its_low_level_server_is_named():
    with output.root_logger_kept():
        server = MCPServer("users")
    del server._lowlevel_server
    with pytest.raises(UsageError, match="can't find the low-level server inside the MCPServer"):
        servers.low_level_of(server)


def test_with_a_changed_sdk_a_crash_does_not_pass_as_an_expected_error(tmp_path):
    (tmp_path / "changed.py").write_text(CHANGED_SDK)
    suite = """
        Crash
            Connect To MCP Handlers    changed.py:server
            Call Tool And Expect Error    *    crash
    """
    message = run_suite(tmp_path, suite).tests["Crash"].message
    assert message.startswith("RobotMCPLibrary can't tell a crash from a refusal in the MCPServer of mcp")
