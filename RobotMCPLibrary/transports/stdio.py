"""The stdio transport: a child process, and one message a line."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ..errors import Disconnected
from ..masking.secrets import quote
from ..runtime import own_client
from ..runtime.processes import Child
from ..runtime.programs import Program, describe_exit
from .base import Outgoing, Receiver, Transport

T = TypeVar("T")


class LineReader:
    """Cuts a stream into lines, in time that is linear in their length."""

    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self.rest = bytearray()
        self._refused = False

    def feed(self, data: bytes) -> None:
        *ends, start = data.split(b"\n")
        for end in ends:
            self._extend(end)
            self.end_line()
        self._extend(start)

    def end_line(self) -> None:
        line, self.rest = self.rest, bytearray()
        if line and not line.isspace():
            self._receiver.receive(line, on_stdout=True)

    def _extend(self, part: bytes) -> None:
        if self._refused:
            return
        self.rest += part
        if len(self.rest) > self._receiver.max_bytes:
            self._refused = True
            self.rest = bytearray()
            self._receiver.refuse_size()


class StdioTransport(Transport):
    name = "stdio"
    sends_at_once = True

    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program = program
        self.child: Child | None = None

    async def open(self, receiver: Receiver) -> None:
        lines = LineReader(receiver)
        self._lines = lines
        program = self.program
        if self.is_marked_as_ours:
            program = replace(program, args=own_client.marked_arguments(program.args))
        self.child = await program.start(self.passed_on(lines.feed), self.stderr.feed)

        def on_exit(exited: asyncio.Future[int]) -> None:
            self.stderr.end_line()
            said = f"{receiver.subject} {describe_exit(exited.result())}"
            rest = self.hint()
            receiver.lose(lambda when: Disconnected(f"{said} {when}.").add(rest))
            lines.end_line()

        self.child.exited.add_done_callback(self.passed_on(on_exit))

    def passed_on(self, deliver: Callable[[T], None]) -> Callable[[T], None]:
        """Returns what is called with each piece of stdout, and with the exit. A subclass may hold them back."""
        return deliver

    async def send(self, outgoing: Outgoing) -> None:
        self.write_line(outgoing.data)

    def write_line(self, data: bytes) -> None:
        assert self.child
        self.child.write(data + b"\n")

    async def close(self) -> None:
        if self.child:
            await self.child.stop()

    def another(self) -> Transport:
        return StdioTransport(self.program)

    def hint(self) -> str:
        rest = self._lines.rest[: 2**16].decode(errors="replace")
        return f"Its stdout ends in an unfinished line: {quote(rest, 200)}" if rest else ""
