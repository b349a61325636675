"""One connection to one server, in either era and over any transport."""

import contextlib
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..errors import Failure, NoAnswer
from ..protocol.notifications import tells_of_change
from ..runtime.waits import within
from ..transports.base import Transport
from ..values.json_values import Json
from . import command_login
from .conversation import Conversation
from .dispatcher import Dispatcher
from .opening import open_session
from .results import ToolResult
from .subscriptions import Subscriptions

if TYPE_CHECKING:
    from .tools import Tools


class Connection(Conversation):
    """A conversation that can be opened and closed, with the server's tools and our subscriptions."""

    open_seconds: float

    def __init__(self, transport: Transport, label: str, **options: Any) -> None:
        """`options` are those of `Link`."""
        super().__init__(transport, label, **options)
        self.subscriptions = Subscriptions(self)

    @cached_property
    def tools(self) -> "Tools":
        from .tools import Tools

        return Tools(self)

    async def open(self, seconds: float) -> None:
        """Connects, or connects again. If it fails, `close` is still due."""
        self.open_seconds = seconds
        with contextlib.suppress(Failure):
            await self.close()
        with self.explaining():
            try:
                opened = await open_session(self.transport, self._start, self.protocol, self.declared, seconds)
            except NoAnswer as failure:
                failure.add(command_login.advice(self.transport))
                raise failure.add(await self._answers_at_exit()) from None
            self.session = opened.session
            self.transport = opened.transport
            self.tools.forget()
            self.log_level = "debug" if self.is_stateless and "logging" in self.capabilities else None
            await self.subscriptions.watch_lists(seconds)

    async def _start(self, transport: Transport) -> Dispatcher:
        if self.is_connected:
            await self._dispatcher.close()
        self._dispatcher = Dispatcher(
            transport, self.label, self.inbound, tolerated=self.tolerated, max_bytes=self.max_bytes
        )
        self.is_connected = True
        try:
            async with within(self.open_seconds, f"{self.subject} did not open its {transport.name} transport"):
                await transport.open(self._dispatcher)
        except NoAnswer as failure:
            raise failure.add(transport.hint()) from None
        return self._dispatcher

    async def _answers_at_exit(self) -> str:
        """Ends a silent program, since one that buffers its stdout writes it out only then."""
        if self.transport.name != "stdio":
            return ""
        before = self._dispatcher.late_answers
        await self._dispatcher.close()
        if self._dispatcher.late_answers == before:
            return ""
        return "Its answers came at exit. It may not flush stdout after each message, or be slow to start."

    async def close(self) -> None:
        """Raises a breach that no request has met, such as junk on stdout at exit."""
        if not self.is_connected:
            return
        with self.explaining():
            try:
                await self.subscriptions.close()
                await self._dispatcher.close()
            finally:
                self.is_connected = False
            command_login.warn_if_user_unused(self.transport)
            self._dispatcher.raise_unreported()

    async def call_tool(self, name: str, arguments: Any, seconds: float | None) -> ToolResult:
        """Sends `arguments` as they are. An error result is returned, not raised."""
        return await self.tools.call(name, arguments, seconds)

    async def notifications(self, method: str | None, *, with_taken: bool = False) -> list[Json]:
        """Returns this test's notifications, all or of one method. Those that a wait has taken need `with_taken`."""
        await self._require_hearing(lambda: self._why_unheard(method))
        return self.inbound.notifications.all(method, with_taken=with_taken)

    async def server_requests(self, method: str | None) -> list[Json]:
        """Returns what the server has asked of the client in this test, all or of one method."""
        await self._require_hearing(self._why_stream_ended)
        return self.inbound.requests.all(method)

    async def wait_for_notification(
        self, method: str, wanted: Callable[[Json], bool], what: str, seconds: float
    ) -> Json:
        """Takes the oldest notification of this test that is wanted. `what` describes it, for a failure."""
        inbox = self.inbound.notifications
        return await self.wait_for(
            lambda: inbox.take(method, wanted), what, seconds, lambda: self._why_unheard(method) or inbox.describe()
        )

    async def _require_hearing(self, why_not: Callable[[], str]) -> None:
        """A dead server or an ended stream sends nothing, which must not pass for a quiet server."""
        with self.explaining():
            self.dispatcher.raise_if_broken("before its messages were read")
            async with within(self.open_seconds, f"{self.subject} did not open its stream of notifications again"):
                await self.transport.listening_settled()
            why = why_not()
            if why:
                raise Failure(why)

    def _why_stream_ended(self) -> str:
        """In the handshake era, any request or notification may come on the stream that HTTP keeps for them."""
        ended = self.transport.why_not_listening
        return f"{self.subject} can no longer send what belongs to no request.\n{ended}" if ended else ""

    def _why_unheard(self, method: str | None) -> str:
        """Changes come on a stream of their own, which can end while the connection lives."""
        if method and not tells_of_change(method):
            return self._why_stream_ended()
        ended = self.subscriptions.why_ended(method) or self.transport.why_not_listening
        if ended:
            return f"{self.subject} can no longer send notifications of changes.\n{ended}"
        refused = self.subscriptions.why_refused(method)
        if refused:
            return f"{self.subject} declares notifications of changes, but they can't reach us.\n{refused}"
        return ""
