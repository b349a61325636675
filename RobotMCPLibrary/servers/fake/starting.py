"""Starts a fake on the background loop, until the current test or suite ends."""

from collections.abc import Collection

from ...protocol.breaches import Kind
from ...runtime import loop, private_folder
from ..front import http, relayed
from .backend import front_for
from .engine import Fake
from .handle import FakeHandle


def over_stdio(fake: Fake, tolerated: Collection[Kind] = ()) -> FakeHandle:
    front = front_for(fake, "stdio")
    running = loop.run(relayed.start(front, private_folder.private()))
    handle = FakeHandle(label="stdio fake", command=running.command, args=running.args, front=front, fake=fake)
    handle.stop_with_scope(running.stop)
    handle.watch_clients(tolerated)
    return handle


def over_http(fake: Fake, port: int = 0, tolerated: Collection[Kind] = ()) -> FakeHandle:
    front = front_for(fake, "http")
    running = loop.run(http.start(front, port))
    handle = FakeHandle(label=running.url, url=running.url, front=front, fake=fake)
    handle.stop_with_scope(running.stop)
    handle.watch_clients(tolerated)
    handle.recover_after_tests(running)
    return handle
