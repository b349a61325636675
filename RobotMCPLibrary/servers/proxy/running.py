"""What a proxy is made of, in a test and as a program of its own."""

from pathlib import Path

from ...client.connection import Connection
from ...client.targets import Target
from ...transports.stdio import StdioTransport
from ..front import http, relayed
from ..front.received import Received
from ..front.record import Observer
from ..recordings.recorder import Recorder
from .backend import ProxyFront
from .entrance import Entrance, holds_credential
from .real_server import RealServer


class _OnlyTheServer(Observer):
    """Keeps the proxy's own answers out of a recording."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def on_settled(self, received: Received) -> None:
        if received.is_made_up:
            self._recorder.leave_out(received)


class Proxy:
    """It starts no process and sends nothing until a client comes. `connection` is not open."""

    def __init__(self, target: Target, connection: Connection, seconds: float, *, keeps_requests: bool) -> None:
        if isinstance(connection.transport, StdioTransport):
            connection.transport.program.locate()
        self.server = RealServer(connection, seconds)
        self.front = ProxyFront(self.server, recording=keeps_requests)
        self.label = f"proxy of {connection.label}"
        self.entrance = Entrance(has_key=holds_credential(target))
        self._doors: list[http.HttpFront | relayed.StdioFront] = []
        self._recorder: Recorder | None = None

    def record_with(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.front.record.observers += [_OnlyTheServer(recorder), recorder]

    async def listen(self, port: int) -> http.HttpFront:
        running = http.HttpFront(self.front)
        await running.start(port, self.entrance, self.entrance.gate)
        self._doors.append(running)
        return running

    async def take_relays(self, folder: Path) -> relayed.StdioFront:
        running = await relayed.start(self.front, folder)
        self._doors.append(running)
        return running

    async def stop(self) -> None:
        """Returns when the server's processes have ended."""
        while self._doors:
            await self._doors.pop().stop()
        await self.server.wind_up()
        if self._recorder:
            self._recorder.close()
