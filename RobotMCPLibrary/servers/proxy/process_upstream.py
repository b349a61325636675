"""A conversation with a stdio server, which has a process of its own."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from ...errors import Failure, UsageError
from ...runtime.own_client import Sender
from ...runtime.stderr import Stderr
from ...transports.stdio import StdioTransport
from .parcel import Parcel, on_one_line
from .real_server import RealServer
from .upstream import Listener, Upstream

# A shell gives this plus the signal's number as the exit code of a process that a signal has ended.
_BY_SIGNAL = 128


class _ProcessStderr(Stderr):
    def __init__(self, server: RealServer, listener: Listener, is_logged: bool) -> None:
        super().__init__()
        self.label = server.label
        self._server = server
        self._listener = listener
        self._is_logged = is_logged

    def _record(self, text: str) -> None:
        if not text:
            return
        self._server.stderr.feed(f"{text}\n".encode())
        pass_on = self._server.tell_stderr or self._listener.write_stderr
        pass_on(text)
        if self._is_logged:
            super()._record(text)


class ProcessUpstream(Upstream):
    _transport: StdioTransport

    def __init__(
        self, server: RealServer, listener: Listener, sender: Sender, environment: Mapping[str, str] | None
    ) -> None:
        """`environment` is what a client over stdio gave the process that it started. Other clients have none."""
        super().__init__(server, listener, sender)
        program = self._transport.program
        self._transport.program = replace(program, env={**(environment or {}), **program.env})
        # Our own client over stdio logs the stderr that it is passed.
        is_logged = environment is None or sender is not Sender.THIS_PROCESS
        self._transport.stderr = _ProcessStderr(server, listener, is_logged)
        # In a stream of HTTP, a stray line would fail a call that it does no harm to over stdio.
        self._judge.keeps_junk = environment is None
        self._is_holding = False
        self._starting = asyncio.create_task(self._start())

    async def _start(self) -> None:
        try:
            await self._transport.open(self)
        except (Failure, UsageError) as error:
            self._end(error)

    def send(self, parcel: Parcel) -> None:
        """Once the process runs, there is nothing to wait for."""
        if self._starting.done() and self._waiting.empty() and not self._is_holding:
            self._write(parcel)
        else:
            super().send(parcel)

    async def _pass_on(self, parcel: Parcel) -> None:
        self._is_holding = True
        await asyncio.shield(self._starting)
        self._is_holding = False
        self._write(parcel)

    def _write(self, parcel: Parcel) -> None:
        line = on_one_line(parcel.data)
        if self._ending:
            self._fail(parcel, self._ending)
        elif line is None:
            said = "The body is no JSON and has several lines, so stdio can't carry it to the server."
            self._fail(parcel, UsageError(said))
        else:
            self._note_sent(parcel)
            self._transport.write_line(line)
            parcel.settle()

    async def _close_transport(self) -> None:
        await self._starting
        await self._transport.close()

    def _exit_code(self) -> int | None:
        child = self._transport.child
        if not child or not child.exited.done():
            return None
        code = child.exited.result()
        return code if code >= 0 else _BY_SIGNAL - code
