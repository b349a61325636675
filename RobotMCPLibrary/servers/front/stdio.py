"""The front over stdio. It sees each line before the SDK's transport does."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Mapping
from typing import Any, Protocol

from mcp.server.stdio import stdio_server

from ...values.json_values import Json, as_dict
from .backend import Client
from .core import MAX_REQUEST_BYTES, Front
from .exchange import Exchange

# `echo REQUEST | rfmcp fake stdio` gets its answer, yet a slow tool doesn't keep the process alive.
_LAST_ANSWERS_SECONDS = 0.5
_STDOUT = 1
_STDERR = 2


class Process(Protocol):
    """The output streams of the process that a client has started."""

    def write(self, descriptor: int, data: bytes) -> None: ...


class _StdioClient(Client):
    """Stands between the process's streams and the SDK, to which it is both stdin and stdout."""

    def __init__(self, environment: Mapping[str, str], process: Process) -> None:
        super().__init__(environment=environment, listening=True)
        self.crash_code: int | None = None
        self.delayed: set[asyncio.Task[None]] = set()
        self._process = process
        self._lines_for_sdk: asyncio.Queue[bytes] = asyncio.Queue()
        self._unanswered_ids: set[str] = set()
        self._all_answered = asyncio.Event()
        self._exited = False

    def write_stderr(self, line: str) -> None:
        self._process.write(_STDERR, f"{line}\n".encode(errors="replace"))

    def write_stdout(self, line: str) -> None:
        self._process.write(_STDOUT, f"{line}\n".encode())

    def pass_to_sdk(self, line: bytes) -> None:
        self._lines_for_sdk.put_nowait(line)

    def expect_answer(self, request: Json) -> None:
        # A listener is answered only when it ends.
        if request["method"] != "subscriptions/listen":
            self._unanswered_ids.add(str(request["id"]))
            self._all_answered.clear()

    def expect_no_answer(self, request_id: object) -> None:
        self._unanswered_ids.discard(str(request_id))
        if not self._unanswered_ids:
            self._all_answered.set()

    async def wait_for_last_answers(self) -> None:
        if self._unanswered_ids:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._all_answered.wait(), _LAST_ANSWERS_SECONDS)

    def exit(self) -> None:
        """Ends the SDK's input. What it says as it winds up is not passed on."""
        self._exited = True
        for task in self.delayed:
            task.cancel()
        self.pass_to_sdk(b"")

    # The SDK calls these three, as it would those of a file.

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._lines_for_sdk.get():
            yield line.decode(errors="replace")

    async def write(self, line: str) -> None:
        if self._exited:
            return
        self._process.write(_STDOUT, line.encode())
        message = json.loads(line)
        if "method" not in message:
            self.expect_no_answer(message.get("id"))

    async def flush(self) -> None:
        pass


class _StdioExchange(Exchange):
    """One line of input. No method waits, since the next line is read only when it has returned."""

    def __init__(self, line: bytes, client: _StdioClient) -> None:
        super().__init__(line, {})
        self._client = client

    async def pass_on(self) -> None:
        if self.is_request:
            self._client.expect_answer(self.message)
        elif self.message.get("method") == "notifications/cancelled":
            self._client.expect_no_answer(as_dict(self.message.get("params")).get("requestId"))
        self._client.pass_to_sdk(self.body)

    async def proceed_after(self, seconds: float) -> None:
        async def proceed_later() -> None:
            await asyncio.sleep(seconds)
            await self.proceed()

        self._client.expect_answer(self.message)
        task = asyncio.create_task(proceed_later())
        self._client.delayed.add(task)
        task.add_done_callback(self._client.delayed.discard)

    async def answer(self, value: Any, status: int = 200) -> None:
        self._client.write_stdout(json.dumps(value))
        self._client.expect_no_answer(self.message["id"])

    async def send_junk(self, text: str) -> None:
        self._client.write_stdout(text)
        await self.proceed()

    async def hang(self) -> None:
        pass

    async def crash(self, code: int, message: str) -> None:
        self._client.write_stderr(message)
        self._client.crash_code = code


async def serve(front: Front, environment: Mapping[str, str], stdin: asyncio.StreamReader, process: Process) -> int:
    """Acts as one server process, to which the client gave `environment`, and returns its exit code."""
    client = _StdioClient(environment, process)
    sdk_task = asyncio.create_task(_run_sdk(front, client))
    try:
        return await _read_until_exit(front, client, stdin)
    finally:
        front.backend.on_gone(client)
        client.exit()
        await asyncio.wait([sdk_task], timeout=_LAST_ANSWERS_SECONDS)
        sdk_task.cancel()


async def _read_until_exit(front: Front, client: _StdioClient, stdin: asyncio.StreamReader) -> int:
    while client.crash_code is None:
        try:
            line = await stdin.readline()
        except ValueError:
            client.write_stderr(f"A request is larger than {MAX_REQUEST_BYTES // 2**20} MiB.")
            return 1
        except ConnectionError:
            return 0
        if not line:
            await client.wait_for_last_answers()
            return 0
        await front.take_message(_StdioExchange(line, client))
    return client.crash_code


async def _run_sdk(front: Front, client: _StdioClient) -> None:
    server = front.new_server(lambda _: client)
    file: Any = client
    async with stdio_server(file, file) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
