"""Runs a server's handlers on a thread and an event loop of their own, so that one that blocks stalls only itself."""

import asyncio
import contextlib
import math
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

import anyio
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCMessage

from . import crash_trial, crashes, output, servers, serving
from .loading import Source
from .surroundings import Surroundings

T = TypeVar("T")

# At the end, a handler that can't be cancelled holds up the lifespan's shutdown for this long.
_HANDLER_GRACE_SECONDS = 2.0


class _DaemonThreads(ThreadPoolExecutor):
    """Runs the work of `asyncio.to_thread`. At exit, Python would wait for the usual pool's threads for ever."""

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
    """Runs one server once. It is made and used on the library's loop, where its callbacks run too.

    `ended` gets the exception that ended the server, or None if it shut down in order.
    """

    def __init__(
        self,
        source: Source,
        context: Mapping[str, Any],
        surroundings: Surroundings,
        deliver: serving.Deliver,
        on_output: Callable[[bytes], None],
    ) -> None:
        self._source = source
        self._context = context
        self._surroundings = surroundings
        self._deliver = deliver
        self._on_output = on_output
        self._home = asyncio.get_running_loop()
        self._home_context = copy_context()
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_DaemonThreads())
        self._inbox, self._incoming = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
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
        """Returns the server's own lines that hold its thread now, if any do."""
        return crashes.describe_stack(sys._current_frames().get(self._thread.ident or 0))

    def _soon(self, action: Callable[..., object], *args: object) -> None:
        """Has the handlers' loop call `action`."""
        with contextlib.suppress(RuntimeError):  # The loop has closed, which `ended` reports.
            self._loop.call_soon_threadsafe(action, *args)

    def _run(self) -> None:
        output.own(lambda data: self._tell(self._on_output, data))
        cause = None
        runner = asyncio.Runner(loop_factory=lambda: self._loop)
        try:
            with contextlib.ExitStack() as starting:
                starting.enter_context(output.root_logger_kept())
                # The server is loaded before the loop runs, because a module may call asyncio.run as it is imported.
                found = self._source.load(self._surroundings)
                asyncio.set_event_loop(runner.get_loop())
                server, context = servers.build(self._source.label, found, self._context, self._loop)
                runner.run(self._live(server, context, starting))
        except BaseException as error:
            cause = error
        if self.abandoned_a_handler:
            self._tell(self.ended.set_result, cause)  # Closing the runner would wait for that handler.
        with contextlib.suppress(BaseException), contextlib.closing(self._loop), self._inbox, self._incoming:
            runner.close()
        if not self.abandoned_a_handler:
            self._tell(self.ended.set_result, cause)

    async def _live(self, server: Any, context: Mapping[str, Any], starting: contextlib.ExitStack) -> None:
        low_level = servers.low_level_of(server)
        await crash_trial.prove(server)
        crashes.watch(server, low_level)
        async with low_level.lifespan(low_level) as state:
            starting.close()
            servers.inject(self._source.label, state, context)
            self._tell(self.started.set_result, None)
            # Serving is a task of its own, so that the lifespan can end even if a handler can't be cancelled.
            deliver = partial(self._tell, self._deliver)
            task = asyncio.create_task(serving.serve(low_level, state, self._incoming, deliver))
            await asyncio.wait([task, self._out_of_time], return_when=asyncio.FIRST_COMPLETED)
            self.abandoned_a_handler = not task.done()
            if task.done():
                task.result()

    def _tell(self, action: Callable[..., object], *args: object) -> None:
        """Has the library's loop call `action`."""
        self._home.call_soon_threadsafe(action, *args, context=self._home_context)
