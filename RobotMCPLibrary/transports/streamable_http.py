"""The Streamable HTTP transport: a POST for each message, answered with JSON or with an event stream."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping

import httpx2

from ..errors import Breach, Disconnected, Failure, HttpError
from ..masking.secrets import quote
from ..protocol.headers import SESSION, VERSION
from ..protocol.revisions import STATELESS_REVISIONS
from ..runtime import transcript
from ..runtime.event import Event
from .base import Outgoing, Receiver, Transport
from .http import ERROR_BODY_BYTES, EVENT_STREAM, HttpTransport, Position, read_body
from .sse import SseTransport

# Some servers hold back a stream's headers until its first event.
_STREAM_OPEN_SECONDS = 0.5
_GOODBYE_SECONDS = 2.0


class StreamableHttpTransport(HttpTransport):
    name = "http"

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        auth: httpx2.Auth | None = None,
        *,
        may_be_sse: bool = False,
    ) -> None:
        """With `may_be_sse`, the user hasn't said which of the two HTTP transports the server has."""
        super().__init__(url, headers, auth)
        self._may_be_sse = may_be_sse

    def fallback(self, failure: Failure) -> Transport | None:
        # The specification reads these refusals of a POST as the sign of an HTTP+SSE server.
        is_sign = isinstance(failure, HttpError) and failure.status in (400, 404, 405) and failure.error is None
        if not (is_sign and self._may_be_sse):
            return None
        older = SseTransport(self.url, self.headers, self.auth)
        older.stderr = self.stderr
        return older

    async def open(self, receiver: Receiver) -> None:
        await super().open(receiver)
        self.session_headers: dict[str, str] = {}
        self.why_not_listening = ""

    async def send(self, outgoing: Outgoing) -> None:
        headers = {"accept": f"application/json, {EVENT_STREAM}", "content-type": "application/json"}
        headers |= self.session_headers | dict(outgoing.headers)
        method = outgoing.message.get("method")
        stateless = headers.get(VERSION) in STATELESS_REVISIONS
        if method == "notifications/cancelled" and stateless:
            return  # Closing the request's stream has said it.
        if method == "notifications/initialized" and VERSION in headers:
            self.session_headers[VERSION] = headers[VERSION]
        position = Position()
        try:
            async with self.exchange("POST", self.url, outgoing.title, headers, outgoing) as response:
                if method == "initialize" and SESSION in response.headers:
                    self.session_headers[SESSION] = response.headers[SESSION]
                await self._read_answer(response, outgoing, position)
        except Disconnected:
            if stateless or not position.last_id:
                raise
        while outgoing.answered and not outgoing.answered():
            if stateless or not position.last_id:
                raise Disconnected(f"{self._receiver.subject} ended its HTTP response to {outgoing.title} unanswered.")
            await asyncio.sleep(position.retry_seconds)
            await self._follow(outgoing.title, position)

    async def _read_answer(self, response: httpx2.Response, outgoing: Outgoing, position: Position) -> None:
        kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind == EVENT_STREAM and outgoing.answered:
            async for _ in self._events(response, position):
                pass
        elif kind == "application/json" and outgoing.answered:
            body = await read_body(response, self._receiver.max_bytes)
            if len(body) > self._receiver.max_bytes:
                self._receiver.refuse_size()
            else:
                self._receiver.receive(body)
        elif outgoing.answered:
            declared = f"content type {quote(kind)}" if kind else "no content type"
            problem = f" and {declared}, not JSON or an event stream"
            raise Breach(str(await self._refusal(response, outgoing.title, problem)))
        elif kind != EVENT_STREAM:
            await read_body(response, ERROR_BODY_BYTES)  # This frees the connection for the next request.

    async def _follow(self, title: str, position: Position, on_open: Callable[[], None] = lambda: None) -> None:
        headers = {"accept": EVENT_STREAM, **self.session_headers}
        if position.last_id:
            headers["last-event-id"] = position.last_id
        async with self.exchange("GET", self.url, title, headers) as response:
            on_open()
            async for _ in self._events(response, position):
                pass

    async def listen(self) -> None:
        settled = asyncio.Event()
        self._stream_task = asyncio.create_task(self._keep_listening(settled))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(settled.wait(), _STREAM_OPEN_SECONDS)

    async def _keep_listening(self, settled: asyncio.Event) -> None:
        def on_open() -> None:
            self.why_not_listening = ""
            settled.set()

        position = Position()
        try:
            while True:
                try:
                    await self._follow("the GET for notifications", position, on_open)
                except Disconnected as error:
                    self.why_not_listening = str(error)
                await asyncio.sleep(max(position.retry_seconds, 0.05))
        except Exception as error:
            # The stream is optional, and 405 is how a server declines it.
            if not (isinstance(error, HttpError) and error.status == 405):
                transcript.record(Event("note", self.stderr.label, transcript.CLIENT, str(error)))
                self.why_not_listening = str(error) if settled.is_set() else ""
        finally:
            settled.set()

    async def close(self) -> None:
        if SESSION in self.session_headers:
            # A server may refuse to end a session, or be gone already.
            with contextlib.suppress(Exception):
                async with (
                    asyncio.timeout(_GOODBYE_SECONDS),
                    self.exchange("DELETE", self.url, "", self.session_headers),
                ):
                    pass
        await super().close()
