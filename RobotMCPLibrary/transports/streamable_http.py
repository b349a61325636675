"""The Streamable HTTP transport: a POST for each message, answered with JSON or with an event stream."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping

import httpx2

from ..errors import Disconnected, Failure, HttpError
from ..masking import secrets
from ..masking.secrets import quote
from ..protocol import breaches
from ..protocol.headers import SESSION, VERSION
from ..protocol.revisions import STATELESS_REVISIONS
from ..runtime import transcript
from ..runtime.event import Event
from ..values import json_text
from .base import Outgoing, Receiver, Transport
from .certificates import NONE, Certificates
from .event_stream import Position
from .http import ERROR_BODY_BYTES, EVENT_STREAM, HttpTransport, media_type, read_body
from .sse import SseTransport

# Some servers hold back a stream's headers until its first event.
_STREAM_OPEN_SECONDS = 0.5
_GOODBYE_SECONDS = 2.0
_EVIDENCE_SECONDS = 0.5
_SHORTEST_RETRY_SECONDS = 0.05

_Take = Callable[[bytes], None]


class StreamableHttpTransport(HttpTransport):
    name = "http"
    has_one_stream = False

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        auth: httpx2.Auth | None = None,
        certificates: Certificates = NONE,
        *,
        may_be_sse: bool = False,
    ) -> None:
        """With `may_be_sse`, the user hasn't said which of the two HTTP transports the server has."""
        super().__init__(url, headers, auth, certificates)
        self._may_be_sse = may_be_sse

    def has_session(self) -> bool:
        return SESSION in self.session_headers

    def fallback(self, failure: Failure) -> Transport | None:
        # The specification reads these refusals of a POST as the sign of an HTTP+SSE server.
        is_sign = isinstance(failure, HttpError) and failure.status in (400, 404, 405) and failure.error is None
        if not (is_sign and self._may_be_sse):
            return None
        older = SseTransport(self.url, self.headers, self.auth, self.certificates)
        older.stderr = self.stderr
        return older

    async def open(self, receiver: Receiver) -> None:
        await super().open(receiver)
        self.session_headers: dict[str, str] = {}
        self.why_not_listening = ""
        self.why_never_listened = ""
        # This is clear from the end of the stream for notifications until it is known whether it opens again.
        self._settled = asyncio.Event()
        self._settled.set()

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
                said = f"{self._receiver.subject} ended its HTTP response to {outgoing.title} unanswered."
                raise Disconnected(said).add(position.hint)
            await asyncio.sleep(max(position.retry_seconds, _SHORTEST_RETRY_SECONDS))
            await self._follow(outgoing.title, position, self._receiver.receive)

    async def _read_answer(self, response: httpx2.Response, outgoing: Outgoing, position: Position) -> None:
        kind = media_type(response)
        if not outgoing.answered:
            if kind != EVENT_STREAM:
                await read_body(response, ERROR_BODY_BYTES)  # This frees the connection for the next request.
        elif response.status_code == 202:
            # The official SDKs read no body after this status, whatever it holds.
            evidence = await _body_as_evidence(response)
            raise self._no_answer(outgoing.title, "HTTP 202 and no message that a client would read", evidence)
        elif kind == EVENT_STREAM:
            await self._read_messages(response, outgoing.title, position, self._receiver.receive)
        elif kind == "application/json":
            body = await read_body(response, self._receiver.max_bytes)
            if len(body) > self._receiver.max_bytes:
                self._receiver.refuse_size()
            elif body.strip():
                self._receiver.receive(body)
            else:
                raise self._no_answer(outgoing.title, f"HTTP {response.status_code} and no message")
        else:
            raise await self._wrong_body(response, outgoing.title, "JSON or an event stream")

    def _no_answer(self, title: str, instead: str, evidence: str = "") -> Failure:
        said = f"{self._receiver.subject} answered {title} with {instead}."
        rule = "The answer to a request belongs in the response to its POST, with status 200."
        return breaches.failure(f"{said} {rule}\n{evidence}".rstrip(), breaches.Kind.HTTP_BODY)

    async def _read_messages(self, response: httpx2.Response, title: str, position: Position, take: _Take) -> None:
        async for event in self._events(response, title, position):
            if event.name == b"message":
                take(event.data)

    async def _follow(
        self, title: str, position: Position, take: _Take, on_open: Callable[[], None] = lambda: None
    ) -> None:
        """Opens or resumes a stream, and returns when it ends or is cut, which a server may do at any time."""
        headers = {"accept": EVENT_STREAM, **self.session_headers}
        if position.last_id:
            headers["last-event-id"] = position.last_id.decode(errors="replace")
        async with self.exchange("GET", self.url, title, headers) as response:
            if media_type(response) == EVENT_STREAM:
                on_open()
            with contextlib.suppress(httpx2.TransportError):
                await self._read_messages(response, title, position, take)

    async def listen(self) -> None:
        self._settled.clear()
        self._stream_task = asyncio.create_task(self._keep_listening())
        await self._settled.wait()

    async def listening_settled(self) -> None:
        await self._settled.wait()

    async def _keep_listening(self) -> None:
        was_open = False

        def on_open() -> None:
            nonlocal was_open
            was_open = True
            self.why_not_listening = ""
            self._settled.set()

        position = Position()
        try:
            while True:
                presumed_open = asyncio.get_running_loop().call_later(_STREAM_OPEN_SECONDS, self._settled.set)
                try:
                    await self._follow("the GET for notifications", position, self._receiver.receive_aside, on_open)
                    self._settled.clear()
                except Disconnected as error:
                    self.why_not_listening = str(error)
                    self._settled.set()
                finally:
                    presumed_open.cancel()
                await asyncio.sleep(max(position.retry_seconds, _SHORTEST_RETRY_SECONDS))
        except Exception as error:
            # The stream is optional, and 405 is how a server says that it has none.
            has_none = isinstance(error, HttpError) and error.status == 405
            if was_open:
                self.why_not_listening = str(error)
            elif not has_none:
                self.why_never_listened = str(error)
            if was_open or not has_none:
                transcript.record(Event("note", self.stderr.label, transcript.CLIENT, str(error)))
        finally:
            self._settled.set()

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


async def _body_as_evidence(response: httpx2.Response) -> str:
    """Returns a line that shows the start of the body. The failure is certain, so a stream gets only a moment."""
    body = bytearray()
    with contextlib.suppress(TimeoutError, httpx2.RequestError):
        async with asyncio.timeout(_EVIDENCE_SECONDS):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > ERROR_BODY_BYTES:
                    break
    text = body.decode(errors="replace").strip()
    with contextlib.suppress(ValueError):
        secrets.learn(json_text.parse(text))
    return f"Body: {quote(text)}" if text else ""
