"""A front over stdio that runs inside Robot. Each relay.py that connects is served as a server process of its own."""

import asyncio
import hmac
import os
import secrets
import sys
import tempfile
from pathlib import Path

from ...runtime import own_client
from . import stdio
from .core import Front
from .received import MAX_REQUEST_BYTES

_GREETING_SECONDS = 10.0
_STOP_SECONDS = 2.0


class _Relay:
    """Sends a relay the frames that relay.py describes."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer

    def write(self, descriptor: int, data: bytes) -> None:
        self._frame(descriptor, len(data), data)

    def exit(self, code: int) -> None:
        self._frame(0, code, b"")

    def _frame(self, descriptor: int, size: int, data: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(bytes([descriptor]) + size.to_bytes(4) + data)


class StdioFront:
    """A front that a client reaches by starting `command` with `args`."""

    command = sys.executable
    args: list[str]

    def __init__(self, front: Front) -> None:
        self._front = front
        self._key = secrets.token_hex(16).encode()
        self._relays: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    async def start(self, folder: Path) -> None:
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=MAX_REQUEST_BYTES)
        port = self._listener.sockets[0].getsockname()[1]
        # The key goes in a file, because other users can read a command line, as can anyone who gets the log.
        descriptor, self._ticket = tempfile.mkstemp(prefix="fake-", dir=folder)
        with os.fdopen(descriptor, "wb") as ticket:
            ticket.write(b"%d %s" % (port, self._key))
        self.args = ["-I", "-S", str(Path(__file__).with_name("relay.py")), self._ticket]

    async def stop(self) -> None:
        Path(self._ticket).unlink(missing_ok=True)
        self._listener.close()
        for task, writer in self._relays.items():
            writer.transport.abort()
            task.cancel()
        if self._relays:
            await asyncio.wait(self._relays, timeout=_STOP_SECONDS)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if not self._listener.is_serving():
            writer.close()
            return
        task = asyncio.create_task(self._serve(reader, writer))
        self._relays[task] = writer
        task.add_done_callback(self._relays.pop)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(_GREETING_SECONDS):
                key = await reader.readexactly(len(self._key))
                if not hmac.compare_digest(key, self._key):
                    return
                sender = own_client.sender_of(await _read_text(reader))
                environment = _variables_in(await _read_text(reader))
            relay = _Relay(writer)
            exit_code = await stdio.serve(self._front, environment, reader, relay, sender)
            relay.exit(exit_code)
            # Closing with input unread would reset the connection, and could lose the exit code.
            async with asyncio.timeout(_STOP_SECONDS):
                while await reader.read(2**16):
                    pass
        except (OSError, EOFError):
            pass  # The relay has gone.
        finally:
            writer.close()


async def _read_text(reader: asyncio.StreamReader) -> str:
    size = int.from_bytes(await reader.readexactly(4))
    data = await reader.readexactly(size)
    return data.decode(errors="replace")


def _variables_in(environment: str) -> dict[str, str]:
    pairs = [variable.partition("=") for variable in environment.split("\0")]
    return {name: value for name, _, value in pairs if name}


async def start(front: Front, folder: Path) -> StdioFront:
    """The file that tells a relay the port and the key goes in `folder`."""
    front.inject_planned()
    running = StdioFront(front)
    await running.start(folder)
    return running
