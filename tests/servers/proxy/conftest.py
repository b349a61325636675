"""A proxy before the puppet, in a scope of its own, for clients that are none of ours."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
from servers.proxy.raw_clients import CLIENTS

from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import loop, scopes, transcript
from RobotMCPLibrary.servers.proxy import starting

PUPPET = [sys.executable, "-S", str(Path(__file__).with_name("puppet.py"))]


class Scene:
    def __init__(self, at_exit):
        self._at_exit = at_exit
        self._clients = []
        self.scope = scopes.Scope("test", "scene")

    def target(self, transport):
        if transport == "stdio":
            return Target(PUPPET[0], PUPPET[1:])
        self.web_server = subprocess.Popen([*PUPPET, "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self._at_exit.enter_context(self.web_server)
        self._at_exit.callback(self.web_server.kill)
        path = "/mcp" if transport == "http" else f"/{transport}"
        return Target(self.web_server.stdout.readline().strip() + path)

    def start(self, server, record=None, **options):
        target = server if isinstance(server, Target) else self.target(server)
        self.proxy = starting.start(target, loop.run(target.connection("puppet", **options)), 30, 0, record)
        return self.proxy

    def client(self, transport, **options):
        self._clients.append(CLIENTS[transport](self.proxy, **options))
        return self._clients[-1]

    def end(self):
        """Returns what fails the test."""
        while self._clients:
            self._clients.pop().close()
        return "\n".join(self.scope.unwind())


@pytest.fixture
def scene():
    transcript.take()
    secrets.forget()
    with contextlib.ExitStack() as at_exit:
        scene = Scene(at_exit)
        scopes.stack.append(scene.scope)
        try:
            yield scene
        finally:
            problems = scene.end()
            scopes.stack.pop()
    assert problems == ""
    assert [event.title for event in transcript.take() if event.title.startswith("In the background")] == []


@pytest.fixture(params=list(CLIENTS))
def of_client(request):
    return request.param


@pytest.fixture(params=list(CLIENTS))
def of_server(request):
    return request.param
