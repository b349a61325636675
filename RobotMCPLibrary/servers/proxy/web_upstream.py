"""A conversation with a server over HTTP, for a client that has another transport than that server."""

import asyncio
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from ...client.receiver import key_of
from ...errors import Breach, Failure, HttpError, UsageError
from ...masking.secrets import quote
from ...protocol import headers, meta
from ...protocol.breaches import Kind
from ...protocol.revisions import STATELESS_REVISIONS
from ...runtime.own_client import Sender
from ...runtime.waits import within
from ...transports.base import Outgoing
from ...transports.http import HttpTransport
from ...values.json_values import as_dict
from .parcel import Parcel
from .real_server import RealServer
from .server_judge import ServerJudge
from .upstream import Listener, Upstream

_ORDERING_SECONDS = 2.0
_STREAM_END_SECONDS = 1.0
_NOT_FOUND = 404

# In the task that posts a parcel, this is that parcel.
_being_posted: ContextVar[Parcel | None] = ContextVar("being_posted", default=None)


class WebUpstream(Upstream):
    """It opens with the client's first message, whose headers it needs. If that fails, the next tries again."""

    _transport: HttpTransport

    def __init__(self, server: RealServer, listener: Listener, sender: Sender) -> None:
        super().__init__(server, listener, sender)
        self._posts: dict[Parcel, asyncio.Task[None]] = {}
        self._is_open = False
        self._is_listening = False

    async def _pass_on(self, parcel: Parcel) -> None:
        if not self._is_open:
            await self._open(parcel)
        if self._cancels_by_closing(parcel):
            parcel.settle()
            return
        self._note_sent(parcel)
        if parcel.is_greeting:
            await self._greet(parcel)
            return
        post = self._start_post(parcel)
        # Requests run side by side, but nothing may overtake a notification.
        if not parcel.awaited:
            await asyncio.wait([post], timeout=_ORDERING_SECONDS)
        if parcel.method == "notifications/initialized" and self._judge.is_agreed and not self._is_listening:
            self._is_listening = True
            await self._transport.listen()

    async def _open(self, first: Parcel) -> None:
        transport = self._server.new_transport(self._sender)
        assert isinstance(transport, HttpTransport)
        transport.headers |= self._server.headers_across(first.received.headers)
        self._transport = transport
        try:
            async with within(self._server.seconds, f"{self.subject} did not open its {transport.name} transport"):
                await transport.open(self)
        except BaseException:
            await transport.close()
            raise
        self._is_open = True
        self._judge.expectations.sees_every_request = transport.has_one_stream

    async def _greet(self, parcel: Parcel) -> None:
        """What a client sends behind a greeting needs the transport, the session and the revision that it settles."""
        post = self._start_post(parcel)
        outcomes: list[asyncio.Future[Any]] = [post, parcel.receipt]
        await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([post], timeout=_ORDERING_SECONDS)
        if self._transport.name != self._server.transport.name and parcel.awaited and not parcel.receipt.done():
            self._is_open = False
            await self._transport.close()
            self._forget(parcel)
            await self._pass_on(parcel)

    def _cancels_by_closing(self, parcel: Parcel) -> bool:
        """Over Streamable HTTP, that is the only way to cancel a stateless request."""
        if parcel.method != "notifications/cancelled" or self._transport.has_one_stream:
            return False
        request = self._unanswered.get(key_of(parcel.params.get("requestId")))
        if request and request.is_stateless and request in self._posts:
            self._posts[request].cancel()
            self._forget(request)
            return True
        return self._judge.revision in STATELESS_REVISIONS

    def _start_post(self, parcel: Parcel) -> "asyncio.Task[None]":
        post = asyncio.create_task(self._post(parcel))
        self._posts[parcel] = post
        post.add_done_callback(lambda _: self._posts.pop(parcel, None))
        return post

    async def _post(self, parcel: Parcel) -> None:
        _being_posted.set(parcel)
        client_headers = self._server.headers_across(parcel.received.headers)
        title = quote(parcel.received.title, 200)
        outgoing = Outgoing(parcel.data, parcel.message, title, client_headers | self._mirrors(parcel))
        outgoing.on_accepted = parcel.settle
        if parcel.awaited:
            outgoing.answered = lambda: not parcel.awaited
        try:
            await self._transport.send(outgoing)
        except (Failure, UsageError) as failure:
            is_answered = outgoing.answered and outgoing.answered()
            if not is_answered and not await self._must_try_older(parcel, failure, client_headers):
                self._take_failure(parcel, failure)

    async def _must_try_older(self, parcel: Parcel, failure: Exception, client_headers: Mapping[str, str]) -> bool:
        if not parcel.is_greeting or self._transport.name == "sse" or parcel.receipt.done():
            return False
        deaf = ServerJudge(self._server, Sender.THIS_PROCESS, has_one_stream=True)
        return await self._server.turns_out_older(failure, client_headers, deaf)

    def _take_failure(self, parcel: Parcel, failure: Exception) -> None:
        is_not_found = isinstance(failure, HttpError) and failure.status == _NOT_FOUND
        has_lost_session = is_not_found and self._transport.has_session() and not parcel.is_answered_by(failure)
        if isinstance(failure, Breach):
            self._judge.breach(Kind.HTTP_BODY, f"answered {quote(parcel.received.title, 200)} with no message")
        self._fail(parcel, failure)
        if has_lost_session:
            self._end(failure)

    def _mirrors(self, parcel: Parcel) -> dict[str, str]:
        """Returns the headers in which Streamable HTTP repeats parts of a message."""
        if self._transport.has_one_stream or parcel.method == "initialize":
            return {}
        claimed = as_dict(parcel.params.get("_meta")).get(meta.PROTOCOL_VERSION)
        if isinstance(claimed, str):
            mirrors = headers.for_message(STATELESS_REVISIONS[-1], parcel.method, parcel.params)
            mirrors[headers.VERSION] = headers.encode(claimed)
        elif self._judge.is_agreed or self._judge.revision in STATELESS_REVISIONS:
            return headers.for_message(self._judge.revision, parcel.method or None, parcel.params)
        else:
            return {}
        tool = self._server.tools.get(str(parcel.params.get("name"))) if parcel.method == "tools/call" else None
        if tool:
            mirrors |= headers.for_arguments(tool.get("inputSchema"), as_dict(parcel.params.get("arguments")))
        return mirrors

    def _carrier(self) -> Parcel | None:
        return _being_posted.get()

    def _deliver(self, data: bytes) -> None:
        super()._deliver(data)
        carrier = self._carrier()
        if carrier and not carrier.awaited and carrier in self._posts:
            # Left to end by itself, its connection can be used again.
            asyncio.get_running_loop().call_later(_STREAM_END_SECONDS, self._posts[carrier].cancel)

    def lose(self, failure: Callable[[str], Failure]) -> None:
        if self._is_open:
            super().lose(failure)

    async def _close_transport(self) -> None:
        posts = list(self._posts.values())
        for post in posts:
            post.cancel()
        if posts:
            await asyncio.wait(posts)
        if self._is_open:
            await self._transport.close()
