"""One run of the handlers, on a thread and an event loop of their own, so that one that blocks stalls only itself."""

import asyncio
import contextlib
import math
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

import anyio
from mcp.server import Server
from mcp.server.runner import serve_dual_era_loop
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCMessage, JSONRPCResponse, RequestId

from . import crashes, output, servers
from .loading import Source
from .surroundings import Surroundings

T = TypeVar("T")

# At the end, how long a handler that can't be cancelled holds up the lifespan's shutdown.
_HANDLER_GRACE_SECONDS = 2.0

# Gets the id that a message answers, and the message's text or the crash that it would hide.
Deliver = Callable[[RequestId | None, str | BaseException], None]


class _DaemonThreads(ThreadPoolExecutor):
    """For `asyncio.to_thread`. Python would wait at exit for the usual pool's threads, even for ever."""

    def submit(self, work: Callable[..., T], /, *args: Any, **named: Any) -> Future[T]:
        outcome: Future[T] = Future()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(work(*args, **named))
                except BaseException as error:
                    outcome.set_exception(error)

        threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
        return outcome


class Worker:
    """Made and used on the library's loop, where its callbacks run too. `ended` gets what killed it, or None."""

    def __init__(
        self,
        source: Source,
        context: Mapping[str, Any],
        surroundings: Surroundings,
        deliver: Deliver,
        on_output: Callable[[bytes], None],
    ) -> None:
        self._source, self._context, self._surroundings = source, context, surroundings
        self._deliver, self._on_output = deliver, on_output
        self._home, self._loop = asyncio.get_running_loop(), asyncio.new_event_loop()
        self._home_context = copy_context()
        self._loop.set_default_executor(_DaemonThreads())
        self._inbox, self._incoming = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
        self._crashes: dict[RequestId | None, BaseException] = {}
        self._out_of_time: asyncio.Future[None] = self._loop.create_future()
        self.abandoned_a_handler = False
        self.started: asyncio.Future[None] = self._home.create_future()
        self.ended: asyncio.Future[BaseException | None] = self._home.create_future()
        self._thread = threading.Thread(target=self._run, name=f"Handlers {source.label}", daemon=True)
        self._thread.start()

    def send(self, message: JSONRPCMessage) -> None:
        self._soon(self._inbox.send_nowait, SessionMessage(message))

    def stop(self) -> None:
        self._soon(self._inbox.close)
        self._soon(self._loop.call_later, _HANDLER_GRACE_SECONDS, self._out_of_time.set_result, None)

    def blocked_at(self) -> str:
        """The server's own lines that hold its thread now, if any do."""
        return crashes.describe_stack(sys._current_frames().get(self._thread.ident or 0))

    def _soon(self, action: Callable[..., object], *args: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed, which `ended` tells
            self._loop.call_soon_threadsafe(action, *args)

    def _run(self) -> None:
        output.own(lambda data: self._tell(self._on_output, data))
        crashes.by_request.set(self._crashes)
        cause = None
        runner = asyncio.Runner(loop_factory=lambda: self._loop)
        try:
            with contextlib.ExitStack() as starting:
                starting.enter_context(output.root_logger_kept())
                # Before the loop runs, since a module may call asyncio.run as it is imported.
                found = self._source.load(self._surroundings)
                asyncio.set_event_loop(runner.get_loop())
                server, context = servers.build(self._source.label, found, self._context, self._loop)
                runner.run(self._live(server, context, starting))
        except BaseException as error:
            cause = error
        if self.abandoned_a_handler:
            self._tell(self.ended.set_result, cause)  # closing the runner waits for that handler
        with contextlib.suppress(BaseException), contextlib.closing(self._loop), self._inbox, self._incoming:
            runner.close()
        if not self.abandoned_a_handler:
            self._tell(self.ended.set_result, cause)

    async def _live(self, server: Any, context: Mapping[str, Any], starting: contextlib.ExitStack) -> None:
        low_level = servers.low_level_of(server)
        crashes.watch(server, low_level)
        async with low_level.lifespan(low_level) as state:
            starting.close()
            servers.inject(self._source.label, state, context)
            self._tell(self.started.set_result, None)
            # A task of its own, so that a handler that can't be cancelled doesn't keep the lifespan from its end.
            serving = asyncio.create_task(self._serve(low_level, state))
            await asyncio.wait([serving, self._out_of_time], return_when=asyncio.FIRST_COMPLETED)
            self.abandoned_a_handler = not serving.done()
            if serving.done():
                serving.result()

    async def _serve(self, server: Server[Any], state: object) -> None:
        outbox, outgoing = anyio.create_memory_object_stream[SessionMessage]()

        async def pass_on() -> None:
            with outgoing:
                async for sent in outgoing:
                    message = sent.message
                    key = message.id if isinstance(message, JSONRPCResponse | JSONRPCError) else None
                    crash = self._crashes.pop(key, None)
                    self._tell(self._deliver, key, crash or message.model_dump_json(by_alias=True, exclude_unset=True))

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(pass_on)
            options = server.create_initialization_options()
            await serve_dual_era_loop(server, self._incoming, outbox, lifespan_state=state, init_options=options)

    def _tell(self, action: Callable[..., object], *args: object) -> None:
        self._home.call_soon_threadsafe(action, *args, context=self._home_context)
