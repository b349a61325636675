"""The Streamable HTTP transport, and the older HTTP+SSE."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from ..errors import Breach, Disconnected, Failure, HttpError
from ..masking import secrets
from ..masking.secrets import quote
from ..protocol.envelope import is_error_object
from ..protocol.revisions import STATELESS_REVISIONS
from ..runtime import transcript
from ..runtime.event import Event
from ..values import json_text
from .base import Outgoing, Receiver, Transport
from .http_client import new_client

SESSION = "mcp-session-id"
VERSION = "mcp-protocol-version"
_EVENT_STREAM = "text/event-stream"
_MAX_REDIRECTS = 5
_ERROR_BODY_BYTES = 2**16
# Some servers hold back a stream's headers until its first event.
_STREAM_OPEN_SECONDS = 0.5
_GOODBYE_SECONDS = 2.0


@dataclass
class _Position:
    """Where to resume an event stream, and how soon."""

    last_id: str = ""
    retry_seconds: float = 1.0


class _Http(Transport):
    def __init__(self, url: str, headers: Mapping[str, str] | None = None, auth: httpx2.Auth | None = None) -> None:
        super().__init__()
        self.url = url
        self.headers = dict(headers or {})
        self.auth = auth
        self._stream_task: asyncio.Task[None] | None = None

    async def open(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._client = new_client(headers=self.headers, auth=self.auth)

    async def close(self) -> None:
        if self._stream_task:
            self._stream_task.cancel()
            await asyncio.wait([self._stream_task])
        await self._client.aclose()

    @contextlib.asynccontextmanager
    async def exchange(
        self, method: str, url: str, title: str, headers: Mapping[str, str], body: Outgoing | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """A successful response, still to be read. Redirects are followed within the origin, credentials and all."""
        # The SDK's OAuth reads these: which resource this is, and whether the message is worth a login.
        in_background = body is not None and not body.answered
        extensions = {"mcp.server_url": self.url, "mcp.message_kind": "background" if in_background else "request"}
        subject = self._receiver.subject
        try:
            content = body.data if body else None
            request = self._client.build_request(method, url, headers=headers, content=content, extensions=extensions)
            for hops_left in reversed(range(_MAX_REDIRECTS + 1)):
                async with contextlib.aclosing(await self._send(request)) as response:
                    following = response.next_request
                    if (
                        hops_left
                        and following
                        and following.method == method
                        and _same_origin(request.url, following.url)
                    ):
                        request = following
                        continue
                    if not response.is_success:
                        raise await self._refusal(response, title)
                    yield response
                    return
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            raise Disconnected(f"{subject} can't be reached for {title}: {_cause(error)}.") from None
        except httpx2.SSEError as error:
            if "limit" in str(error):
                self._receiver.refuse_size()
            raise Breach(f"{subject} sent a bad event stream for {title}: {_cause(error)}.") from None
        except httpx2.RequestError as error:
            raise Disconnected(f"{subject} dropped the connection during {title}: {_cause(error)}.") from None

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        try:
            return await self._client.send(request, stream=True)
        except Failure as failure:
            # It comes from the login, and must not be taken for the MCP server's answer.
            raise Failure(str(failure)) from None

    async def _refusal(self, response: httpx2.Response, title: str, problem: str = "") -> HttpError:
        text = (await read_body(response, _ERROR_BODY_BYTES)).decode(errors="replace")
        rpc_error = None
        with contextlib.suppress(ValueError, TypeError, KeyError):
            secrets.learn(body := json_text.parse(text))
            rpc_error = body["error"] if is_error_object(body["error"]) else None
        if response.status_code == 404 and SESSION in response.request.headers:
            problem = ": it has forgotten the MCP session"
        elif response.next_request:
            problem = f", a redirect to {quote(str(response.next_request.url))} that is not safe to follow"
        status = f"HTTP {response.status_code} {quote(response.reason_phrase)}".strip()
        named = ("WWW-Authenticate", "Retry-After")
        details = [f"{name}: {quote(response.headers[name])}" for name in named if name in response.headers]
        details += [f"Body: {quote(text.strip())}"] if text.strip() else []
        details += response.extensions.get("rfmcp.advice", [])  # why an OAuth user couldn't help
        message = "\n".join([f"{self._receiver.subject} answered {title} with {status}{problem}.", *details])
        return HttpError(message, "\n".join([status, *details]), response.status_code, response.headers, rpc_error)

    async def _events(self, response: httpx2.Response, position: _Position) -> AsyncIterator[httpx2.ServerSentEvent]:
        """Passes messages on, and yields the other events."""
        async for event in httpx2.EventSource(response, max_event_size=self._receiver.max_bytes):
            position.last_id = event.id or position.last_id
            if event.retry is not None:
                position.retry_seconds = event.retry / 1000
            if event.event != "message":
                yield event
            elif event.data:
                self._receiver.receive(event.data)


class StreamableHttpTransport(_Http):
    name = "http"

    async def open(self, receiver: Receiver) -> None:
        await super().open(receiver)
        self.session_headers: dict[str, str] = {}
        self.why_not_listening = ""

    async def send(self, outgoing: Outgoing) -> None:
        headers = {"accept": f"application/json, {_EVENT_STREAM}", "content-type": "application/json"}
        headers |= self.session_headers | dict(outgoing.headers)
        method = outgoing.message.get("method")
        stateless = headers.get(VERSION) in STATELESS_REVISIONS
        if method == "notifications/cancelled" and stateless:
            return  # closing the request's stream has said it
        if method == "notifications/initialized" and VERSION in headers:
            self.session_headers[VERSION] = headers[VERSION]
        position = _Position()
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

    async def _read_answer(self, response: httpx2.Response, outgoing: Outgoing, position: _Position) -> None:
        kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind == _EVENT_STREAM and outgoing.answered:
            async for _ in self._events(response, position):
                pass
        elif kind == "application/json" and outgoing.answered:
            body = await read_body(response, self._receiver.max_bytes)
            if len(body) > self._receiver.max_bytes:
                self._receiver.refuse_size()
            else:
                self._receiver.receive(body)
        elif outgoing.answered:
            problem = (
                f" and {f'content type {quote(kind)}' if kind else 'no content type'}, not JSON or an event stream"
            )
            raise Breach(str(await self._refusal(response, outgoing.title, problem)))
        elif kind != _EVENT_STREAM:
            await read_body(response, _ERROR_BODY_BYTES)  # frees the connection for the next request

    async def _follow(self, title: str, position: _Position, on_open: Callable[[], None] = lambda: None) -> None:
        headers = {"accept": _EVENT_STREAM, **self.session_headers}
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

        position = _Position()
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


class SseTransport(_Http):
    name = "sse"

    async def open(self, receiver: Receiver) -> None:
        await super().open(receiver)
        self._endpoint: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._stream_task = asyncio.create_task(self._read_stream())
        await self._endpoint

    async def _read_stream(self) -> None:
        subject = self._receiver.subject
        try:
            async with self.exchange("GET", self.url, "the GET for its events", {"accept": _EVENT_STREAM}) as response:
                async for event in self._events(response, _Position()):
                    if event.event == "endpoint" and not self._endpoint.done():
                        if not _same_origin(response.url, endpoint := response.url.join(event.data)):
                            raise Breach(f"{subject} named an endpoint on another origin: {quote(event.data)}")
                        self._endpoint.set_result(str(endpoint))
            raise Disconnected(f"{subject} closed its event stream before naming an endpoint.")
        except Exception as error:
            if not self._endpoint.done():
                self._endpoint.set_exception(error)
        self._receiver.lose(lambda when: Disconnected(f"{subject} closed its event stream {when}."))

    async def send(self, outgoing: Outgoing) -> None:
        headers = {"content-type": "application/json", **outgoing.headers}
        async with self.exchange("POST", self._endpoint.result(), outgoing.title, headers, outgoing) as response:
            await read_body(response, _ERROR_BODY_BYTES)


def may_be_sse(failure: Failure) -> bool:
    """Whether a refused POST is the sign of an HTTP+SSE server, as the specification reads it."""
    return isinstance(failure, HttpError) and failure.status in (400, 404, 405) and failure.error is None


async def read_body(response: httpx2.Response, limit: int) -> bytearray:
    """The body, or its start if it is over `limit`."""
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            break
    return body


def _same_origin(one: httpx2.URL, other: httpx2.URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def _cause(error: Any) -> str:
    """The innermost reason: "Connection refused" says more than "All connection attempts failed"."""
    reason = str(error) or type(error).__name__
    while error := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__ or error.__context__:
        reason = "connection refused" if isinstance(error, ConnectionRefusedError) else str(error) or reason
    return quote(reason.rstrip("."))
