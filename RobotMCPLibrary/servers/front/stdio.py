"""A fake over stdio. Requests are recorded, and faults strike, before the SDK sees anything."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Mapping
from typing import Any, Protocol

from mcp.server.stdio import stdio_server

from ...values.json_values import Json
from ..fake.engine import MAX_REQUEST_BYTES, Fake, Peer
from ..fake.methods import FakeServer
from .faults import Fault, looping

# `echo REQUEST | rfmcp fake stdio` gets its answer, yet a slow tool doesn't keep the process alive.
_LAST_ANSWERS_SECONDS = 0.5


class Process(Protocol):
    """The far ends of a server process."""

    def write(self, descriptor: int, data: bytes) -> None: ...


class _Client(Peer):
    """Stands between the process's streams and the SDK, to which it is both stdin and stdout."""

    def __init__(self, fake: Fake, environment: Mapping[str, str], process: Process) -> None:
        super().__init__(environment, listening=True)
        self._fake = fake
        self._process = process
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._owed: set[str] = set()
        self._settled = asyncio.Event()
        self._exited = False

    def write_stderr(self, line: str) -> None:
        self._process.write(2, f"{line}\n".encode(errors="replace"))

    async def read(self, stdin: asyncio.StreamReader) -> int:
        """Read to the end of the input, or to a crash, and return the exit code."""
        while True:
            try:
                line = await stdin.readline()
            except ValueError:
                self.write_stderr(f"A request is larger than {MAX_REQUEST_BYTES // 2**20} MiB.")
                return 1
            except ConnectionError:
                return 0
            if not line:
                break
            request, fault = self._fake.receive(line, {})
            if fault and fault.kind == "crash":
                self.write_stderr(fault.message)
                return fault.code
            if not request:
                self._note_cancellation(line)
                self._lines.put_nowait(line)
            elif not fault or fault.kind != "hang":
                await self._take(request, line, fault)
        if self._owed:
            self._settled.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._settled.wait(), _LAST_ANSWERS_SECONDS)
        return 0

    async def _take(self, request: Json, line: bytes, fault: Fault | None) -> None:
        if reply := (fault and fault.reply(request)) or self._fake.refusal(request):
            self._process.write(1, json.dumps(reply).encode() + b"\n")
            return
        if request["method"] != "subscriptions/listen":
            self._owed.add(str(request["id"]))
        if fault and fault.kind == "delay":
            asyncio.get_running_loop().call_later(fault.delay, self._lines.put_nowait, line)
            return
        if fault and fault.kind == "junk":
            self._process.write(1, f"{fault.message}\n".encode())
        if fault and fault.kind == "cursor_loop":
            line = json.dumps(looping(request)).encode()
        self._lines.put_nowait(line)

    def _note_cancellation(self, line: bytes) -> None:
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
            self._owed.discard(str(json.loads(line)["params"]["requestId"]))

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._lines.get():
            yield line.decode(errors="replace")

    def exit(self) -> None:
        """End the SDK's input. What it says as it winds up is not passed on."""
        self._exited = True
        self._lines.put_nowait(b"")

    async def write(self, line: str) -> None:
        if self._exited:
            return
        self._process.write(1, line.encode())
        if "method" not in (message := json.loads(line)):
            self._owed.discard(str(message.get("id")))
            if not self._owed:
                self._settled.set()

    async def flush(self) -> None:
        pass


async def serve(fake: Fake, environment: Mapping[str, str], stdin: asyncio.StreamReader, process: Process) -> int:
    """Be one server process, and return its exit code."""
    client = fake.peers[process] = _Client(fake, environment, process)
    sdk = asyncio.create_task(_run_sdk(fake, client))
    try:
        return await client.read(stdin)
    finally:
        del fake.peers[process]
        client.exit()
        await asyncio.wait([sdk], timeout=_LAST_ANSWERS_SECONDS)
        sdk.cancel()


async def _run_sdk(fake: Fake, client: Any) -> None:
    server = FakeServer(fake, lambda _: client)
    async with stdio_server(client, client) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
