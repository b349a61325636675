"""The front over stdio. It sees each line before the backend does."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Mapping
from typing import Any, Protocol

from ...protocol import envelope
from ...runtime.own_client import Sender
from ...values.json_values import Json, as_dict
from .channel import Channel, is_answer
from .core import Front
from .exchange import Exchange
from .received import MAX_REQUEST_BYTES, Received, parse_body
from .record import Record

# `echo REQUEST | rfmcp fake stdio` gets its answer, yet a slow tool doesn't keep the process alive.
_LAST_ANSWERS_SECONDS = 0.5
_STDOUT = 1
_STDERR = 2

_process_numbers = itertools.count(1)


class Process(Protocol):
    """The output streams of the process that a client has started."""

    def write(self, descriptor: int, data: bytes) -> None: ...


class _StdioClient(Channel):
    """Stands between the process's streams and the backend."""

    is_stdio = True

    def __init__(self, environment: Mapping[str, str], process: Process, record: Record, sender: Sender) -> None:
        super().__init__(record, f"process {next(_process_numbers)}", sender)
        self.environment = environment
        self.crash_code: int | None = None
        # This gets the exit code of a backend that has ended by itself.
        self.ended: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._process = process
        self._unanswered_ids: set[str] = set()
        self._all_answered = asyncio.Event()

    def record_line(self, line: bytes) -> Received:
        received = Received(body=parse_body(line), size=len(line), sender=self.sender, session=self.session)
        self._record.add(received)
        if received.is_request:
            self.await_answer_to(received)
            if envelope.problem(received.message):
                self._record.settle(received, "It is no valid JSON-RPC message")
        elif received.batched_requests and not received.refused:
            self.await_answer_to(received)
        elif received.message or received.is_reply:
            self._record.settle(received)
        else:
            self._record.settle(received, "It is not one JSON-RPC message")
        return received

    def write_stderr(self, line: str) -> None:
        self._process.write(_STDERR, f"{line}\n".encode(errors="replace"))

    def end(self, exit_code: int) -> None:
        if not self.ended.done():
            self.ended.set_result(exit_code)

    def send(self, data: bytes, carrier: Received | None = None) -> None:
        if self.crash_code is not None:
            return
        body = parse_body(data)
        self._note_sent(body, len(data) + 1, carrier)
        self._process.write(_STDOUT, data + b"\n")
        if is_answer(body):
            self.expect_no_answer(body["id"])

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


class _StdioExchange(Exchange):
    """One line of input. No method waits, since the next line is read only when it has returned."""

    def __init__(self, line: bytes, client: _StdioClient) -> None:
        super().__init__(client.record_line(line), line)
        self._client = client

    async def open_session(self) -> None:
        self._client.pass_unheard(self.received)

    async def pass_on(self) -> None:
        if self.is_request:
            self._client.expect_answer(self.message)
        elif self.message.get("method") == "notifications/cancelled":
            self._client.expect_no_answer(as_dict(self.message.get("params")).get("requestId"))
        self._client.note_amendment(self)
        self._client.line.take(self.body.removesuffix(b"\n"), self.received)

    async def proceed_after(self, seconds: float) -> None:
        self._client.expect_answer(self.message)
        self._client.do_later(seconds, self.proceed)

    async def answer(self, value: Any, status: int = 200) -> None:
        self._client.send(json.dumps(value).encode())

    async def send_junk(self, text: str) -> None:
        self._client.send(text.encode())
        await self.proceed()

    async def hang(self) -> None:
        pass

    async def crash(self, code: int, message: str) -> None:
        self._client.write_stderr(message)
        self._client.crash_code = code


async def serve(
    front: Front,
    environment: Mapping[str, str],
    stdin: asyncio.StreamReader,
    process: Process,
    sender: Sender = Sender.OUTSIDE,
) -> int:
    """Acts as one server process, to which the client gave `environment`, and returns its exit code."""
    client = _StdioClient(environment, process, front.record, sender)
    async with client.served_by(front):
        reading = asyncio.create_task(_read_until_exit(front, client, stdin))
        try:
            await asyncio.wait([reading, client.ended], return_when=asyncio.FIRST_COMPLETED)
        finally:
            reading.cancel()
        await asyncio.wait([reading])
    exit_code = 0 if reading.cancelled() else reading.result()
    has_ended_itself = client.ended.done() and client.crash_code is None
    return exit_code or (client.ended.result() if has_ended_itself else 0)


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
        if not line.isspace():
            await front.take_message(_StdioExchange(line, client))
    await _record_unread(front, client, stdin)
    return client.crash_code


async def _record_unread(front: Front, client: _StdioClient, stdin: asyncio.StreamReader) -> None:
    """Records the lines that had come behind the one that met a crash, since the client did try them."""
    with contextlib.suppress(TimeoutError, ValueError, ConnectionError):
        async with asyncio.timeout(0):
            while line := await stdin.readline():
                if not line.isspace():
                    front.record.settle(client.record_line(line), "The process had crashed")
