"""What both HTTP transports share: sending a request, following redirects, and reading refusals and events."""

import asyncio
import contextlib
import re
import ssl
from collections.abc import AsyncIterator, Mapping
from http.cookiejar import DefaultCookiePolicy

import httpx2

from ..errors import Disconnected, Failure, HttpError, OverLimit, TlsRefused
from ..masking import secrets
from ..masking.secrets import quote
from ..protocol import breaches
from ..protocol.envelope import is_error_object
from ..protocol.headers import SESSION
from ..values import json_text
from . import tls, tunnels
from .base import HttpErrorForAnother, Outgoing, Receiver, Transport
from .certificates import NONE, Certificates
from .event_stream import EventReader, Position, StreamEvent
from .http_client import new_client

EVENT_STREAM = "text/event-stream"
_MAX_REDIRECTS = 5
_WHOLE_SECONDS = re.compile(r"[0-9]{1,9}")
ERROR_BODY_BYTES = 2**16
_REFUSAL_BYTES = 2**23  # A test may search all of it, and a framework's debug page is long.


class HttpTransport(Transport):
    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        auth: httpx2.Auth | None = None,
        certificates: Certificates = NONE,
    ) -> None:
        super().__init__()
        self.url = url
        self.headers = dict(headers or {})
        self.auth = auth
        self.certificates = certificates
        self._has_answered = False
        self._stream_task: asyncio.Task[None] | None = None
        self._responses: set[httpx2.Response] = set()  # These are being read.
        self._readers: list[EventReader] = []

    def another(self) -> Transport:
        return type(self)(self.url, self.headers, self.auth, self.certificates)

    async def open(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._client = new_client(
            self.certificates, marked=self.is_marked_as_ours, headers=self.headers, auth=self.auth
        )

    def add_nothing(self) -> None:
        """Keeps an open transport from adding headers and cookies of its own, for requests that are other clients'."""
        for name in ("accept", "user-agent"):
            if name not in map(str.lower, self.headers):
                del self._client.headers[name]
        self._client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    async def close(self) -> None:
        if self._stream_task:
            self._stream_task.cancel()
            await asyncio.wait([self._stream_task])
        await self._client.aclose()

    @contextlib.asynccontextmanager
    async def exchange(
        self, method: str, url: str, title: str, headers: Mapping[str, str], body: Outgoing | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """Yields a successful response, still to be read. Redirects within the origin keep their credentials."""
        # The SDK's OAuth reads these: which resource this is, and whether the message is worth a login.
        in_background = body is not None and not body.answered
        extensions: dict[str, object] = {
            "mcp.server_url": self.url,
            "mcp.message_kind": "background" if in_background else "request",
        }
        extensions["rfmcp.certificates"] = self.certificates  # A login that this request starts uses them too.
        try:
            content = body.data if body else None
            request = self._client.build_request(method, url, headers=headers, content=content, extensions=extensions)
            for hops_left in reversed(range(_MAX_REDIRECTS + 1)):
                async with contextlib.aclosing(await self._send(request)) as response:
                    self._has_answered = True
                    following = response.next_request
                    if following and hops_left and _is_safe_to_follow(request, following):
                        request = following
                        continue
                    if not response.is_success:
                        raise await self._refusal(response, title, sent=body)
                    if body and body.on_accepted:
                        body.on_accepted()
                    self._responses.add(response)
                    try:
                        yield response
                    finally:
                        self._responses.remove(response)
                    return
        except (httpx2.RequestError, ssl.SSLError) as error:
            raise self._disconnected(error, title) from None

    def _disconnected(self, error: Exception, title: str) -> Disconnected:
        subject = self._receiver.subject
        refusal = tls.refusal_in(error, self.certificates)
        if refusal:
            return TlsRefused(f"{subject} can't be reached for {title}: {refusal}")
        if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
            failure = Disconnected(f"{subject} can't be reached for {title}: {_cause(error)}.")
            failure.add(tunnels.route_to(self.url))
        else:
            failure = Disconnected(f"{subject} dropped the connection during {title}: {_cause(error)}.")
            failure.was_reached = self._has_answered or not tls.may_refuse_client(error, self.url)
        if not self._has_answered and tls.may_refuse_client(error, self.url):
            failure.add(tls.on_silent_close(self.certificates))
        return failure

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        """Waits out a rate limit, as far as `rate_limit_seconds` allows."""
        seconds_left = self.rate_limit_seconds
        while True:
            response = await self._send_once(request)
            asked = response.headers.get("retry-after", "")
            if response.status_code != 429 or not _WHOLE_SECONDS.fullmatch(asked):
                return response
            seconds = max(int(asked), 1)
            if seconds > seconds_left:
                return response
            seconds_left -= seconds
            await response.aclose()
            await asyncio.sleep(seconds)

    async def _send_once(self, request: httpx2.Request) -> httpx2.Response:
        try:
            return await self._client.send(request, stream=True)
        except Failure as failure:
            # It comes from the login, and must not be taken for the MCP server's answer.
            raise failure.plain() from None

    async def _refusal(
        self, response: httpx2.Response, title: str, problem: str = "", sent: Outgoing | None = None
    ) -> HttpError:
        data = await read_body(response, _REFUSAL_BYTES)
        text = data.decode(errors="replace")
        rpc_error = None
        answered_id = None
        with contextlib.suppress(ValueError, TypeError, KeyError):
            body = json_text.parse(text)
            secrets.learn(body)
            rpc_error = body["error"] if is_error_object(body["error"]) else None
            answered_id = body.get("id")
        if response.status_code == 404 and SESSION in response.request.headers:
            problem = ": it has forgotten the MCP session"
        elif response.next_request:
            problem = f", a redirect to {quote(str(response.next_request.url))} that is not safe to follow"
        status = f"HTTP {response.status_code} {quote(response.reason_phrase)}".strip()
        named = ("WWW-Authenticate", "Retry-After")
        details = [f"{name}: {quote(response.headers[name])}" for name in named if name in response.headers]
        if text.strip():
            details.append(f"Body: {quote(text.strip())}")
        details += response.extensions.get("rfmcp.advice", [])  # This says why an OAuth user couldn't help.
        message = "\n".join([f"{self._receiver.subject} answered {title} with {status}{problem}.", *details])
        reason = "\n".join([status, *details])
        is_for_another = sent and sent.answered and answered_id not in (None, sent.message.get("id"))
        kind = HttpErrorForAnother if is_for_another else HttpError
        refusal = kind(message, reason, response.status_code, response.headers, rpc_error)
        refusal.body = bytes(data)
        refusal.is_cut = len(data) > _REFUSAL_BYTES
        return refusal.add("The error in the body has another id than the request." if is_for_another else "")

    async def _events(self, response: httpx2.Response, title: str, position: Position) -> AsyncIterator[StreamEvent]:
        if media_type(response) != EVENT_STREAM:
            raise await self._wrong_body(response, title, "an event stream")
        reader = EventReader(position)
        limit = self._receiver.max_bytes
        self._readers.append(reader)
        try:
            async for chunk in response.aiter_bytes():
                events = list(reader.feed(chunk))
                if reader.held > limit or any(len(event.data) > limit for event in events):
                    self._receiver.refuse_size()
                    raise OverLimit(f"{self._receiver.subject} sent an event over our limit for {title}.")
                for event in events:
                    yield event
        finally:
            self._readers.remove(reader)
            position.hint = reader.hint()

    async def _wrong_body(self, response: httpx2.Response, title: str, expected: str) -> Failure:
        kind = media_type(response)
        declared = f"content type {quote(kind)}" if kind else "no content type"
        refusal = await self._refusal(response, title, f" and {declared}, not {expected}")
        return breaches.failure(str(refusal), breaches.Kind.HTTP_BODY)

    def hint(self) -> str:
        for response in self._responses:
            encoding = response.headers.get("content-encoding", "identity")
            if encoding != "identity" and media_type(response) == EVENT_STREAM:
                said = f"A compressed event stream ({quote(encoding, 50)}) was open."
                return f"{said} Compression holds events back, unless the server flushes it after each."
        return "\n".join(filter(None, dict.fromkeys(reader.hint() for reader in self._readers)))


def media_type(response: httpx2.Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(response: httpx2.Response, limit: int) -> bytearray:
    """Returns the body, or its start if it is over `limit`."""
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            break
    return body


def _is_safe_to_follow(request: httpx2.Request, following: httpx2.Request) -> bool:
    return following.method == request.method and same_origin(request.url, following.url)


def same_origin(one: httpx2.URL, other: httpx2.URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def _cause(error: BaseException) -> str:
    """Returns the innermost reason: "Connection refused" says more than "All connection attempts failed"."""
    reason = str(error) or type(error).__name__
    for inner in tls.causes(error):
        if isinstance(inner, ConnectionRefusedError):
            reason = "connection refused"
        elif str(inner):
            reason = str(inner)
    return quote(reason.rstrip("."))
