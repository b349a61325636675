"""A tool call that runs while the test goes on."""

import asyncio
from typing import TYPE_CHECKING, Any

from ..errors import Closed, Failure, UsageError
from ..masking.secrets import quote
from ..runtime.waits import within
from ..values.json_values import Json
from .connection import Connection
from .results import ToolResult

if TYPE_CHECKING:
    from .tasks import Task


class BackgroundCall:
    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        # The test has waited for the call, or cancelled it.
        self.seen = False
        self._name = name
        self._title = f"tools/call '{quote(name)}'"
        self._running: asyncio.Task[ToolResult] | None = None

    def __repr__(self) -> str:
        return f"{self._title} on server '{self.connection.label}'"

    async def start(self, arguments: Any, seconds: float) -> None:
        tools = self.connection.tools
        await tools.find(self._name, seconds)
        self._task: asyncio.Future[Task] = asyncio.get_running_loop().create_future()
        calling = tools.call(self._name, arguments, None, convert=True, on_task=self._task.set_result)
        self._running = asyncio.create_task(calling)
        # A failure that nobody fetches is logged by asyncio, at a moment when that can break Robot's output.
        self._running.add_done_callback(_fetch_failure)
        # In one turn of the loop, the arguments are converted and the request goes out.
        await asyncio.sleep(0)
        if self._running.done():
            await self.result(seconds)

    async def result(self, seconds: float) -> ToolResult:
        assert self._running
        self.seen = True
        if self._running.cancelled():
            raise UsageError(f"The call has been cancelled: {self}.")
        with self.connection.explaining():
            async with within(seconds, f"{self.connection.subject} did not answer {self._title}"):
                return await self._running

    async def cancel(self) -> None:
        assert self._running
        if self._running.done() and not self._running.cancelled():
            outcome = await self.result(1)
            raise Failure(f"It is too late to cancel {self}, which has been answered: {outcome!r}")
        self.seen = True
        self._running.cancel()
        await asyncio.wait([self._running])
        if self.connection.is_connected:
            await self.connection.dispatcher.cancellations_sent()

    async def abandon(self) -> None:
        """Ends a call that its scope has left behind. It is cancelled, or its unseen failure is raised."""
        if self.seen or not self._running:
            return
        if not self._running.done():
            await self.cancel()
            return
        error = self._running.exception() or self._running.result().error
        if error and not isinstance(error, Closed):
            raise Failure(f"A started call failed, and nothing waited for it.\n{error}")

    async def task_state(self, seconds: float) -> Json:
        assert self._running
        waits: list[asyncio.Future[Any]] = [self._task, self._running]
        async with within(seconds, f"{self.connection.subject} did not answer {self._title}"):
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        if not self._task.done():
            outcome = await self.result(seconds)
            raise Failure(f"{self.connection.subject} made no task of {self._title}: {outcome!r}")
        return await self._task.result().refresh(seconds)


def _fetch_failure(running: asyncio.Task[ToolResult]) -> None:
    if not running.cancelled():
        running.exception()
