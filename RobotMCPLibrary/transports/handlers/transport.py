"""Hands messages straight to the handlers of a Python server that runs in this process."""

import asyncio
from collections.abc import Mapping
from typing import Any

from mcp_types import JSONRPCRequest, RequestId, jsonrpc_message_adapter
from pydantic import ValidationError

from ...errors import Disconnected, Failure, UsageError
from ...masking.secrets import quote
from ...runtime import transcript
from ...runtime.event import Event
from ..base import Outgoing, Receiver, Transport
from . import crashes
from .loading import Source
from .worker import Worker

_SHUTDOWN_SECONDS = 5.0


class HandlerTransport(Transport):
    name = "direct"

    def __init__(self, source: Source, context: Mapping[str, Any], env: Mapping[str, str]) -> None:
        super().__init__()
        self._source, self._context, self._env = source, context, env
        self._worker: Worker | None = None
        self._waiting: dict[RequestId | None, asyncio.Future[BaseException | None]] = {}

    async def open(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._surroundings = self._source.surroundings(self._env)
        self._surroundings.check_free()
        self._surroundings.enter()

        def deliver(key: RequestId | None, message: str | BaseException) -> None:
            if worker is self._worker:
                self._deliver(key, message)

        worker = self._worker = Worker(self._source, self._context, self._surroundings, deliver, self.stderr.feed)
        outcomes: list[asyncio.Future[Any]] = [worker.started, worker.ended]
        await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        if not worker.started.done():
            cause = crashes.only_cause(worker.ended.result() or RuntimeError())
            raise cause if isinstance(cause, UsageError) else Disconnected(self._crashed("as it started", cause))

        def on_end(_: object) -> None:
            cause = worker.ended.result()
            if cause:
                receiver.lose(lambda when: Disconnected(self._crashed(when, cause)))

        worker.ended.add_done_callback(on_end)

    async def send(self, outgoing: Outgoing) -> None:
        assert self._worker
        try:
            message = jsonrpc_message_adapter.validate_json(outgoing.data, by_name=False)
        except ValidationError as error:
            raise UsageError(
                f"{self._receiver.subject} has no transport, so only well-formed JSON-RPC reaches it, and "
                f"{outgoing.title} is not: {quote(error.errors()[0]['msg'])}. Use Connect To MCP Server for this."
            ) from None
        is_call = isinstance(message, JSONRPCRequest) and message.method != "subscriptions/listen"
        if is_call:
            self._surroundings.check_free()
        self._surroundings.enter()
        self._worker.send(message)
        if isinstance(message, JSONRPCRequest):
            answered = self._waiting[message.id] = asyncio.get_running_loop().create_future()
            self._surroundings.calls += is_call
            try:
                crash = await answered
                if crash:
                    raise Failure(self._crashed(f"during {outgoing.title}", crash))
            finally:
                self._surroundings.calls -= is_call
                self._waiting.pop(message.id, None)

    def _deliver(self, key: RequestId | None, message: str | BaseException) -> None:
        answered = self._waiting.get(key)
        if answered and not answered.done():
            answered.set_result(None if isinstance(message, str) else message)
        elif not isinstance(message, str):
            self._warn(self._crashed("in a call that was given up", message))
        if isinstance(message, str):
            if len(message.encode()) > self._receiver.max_bytes:
                self._receiver.refuse_size()
            else:
                self._receiver.receive(message)

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is None:
            return
        was_running = not worker.ended.done()
        try:
            self._surroundings.enter()
            worker.stop()
            await asyncio.wait([worker.ended], timeout=_SHUTDOWN_SECONDS)
        finally:
            self._surroundings.leave()
            self.stderr.end_line()
        subject = self._receiver.subject
        cause = worker.ended.result() if worker.ended.done() else None
        if not worker.ended.done():
            self._warn(f"{subject} did not shut down within {_SHUTDOWN_SECONDS:g} s.\n{worker.blocked_at()}".rstrip())
        elif was_running and cause:
            raise Failure(self._crashed("as it shut down", cause))
        elif worker.abandoned_a_handler:
            self._warn(f"{subject} has shut down, but one of its handlers still runs: a thread can't be stopped.")

    def hint(self) -> str:
        where = self._worker.blocked_at() if self._worker else ""
        return f"Its event loop is blocked at:\n{where}" if where else ""

    def _crashed(self, when: str, cause: BaseException) -> str:
        return f"{self._receiver.subject} crashed {when}:\n{crashes.describe(cause)}"

    def _warn(self, text: str) -> None:
        transcript.record(Event("warning", self.stderr.label, transcript.CLIENT, text))
