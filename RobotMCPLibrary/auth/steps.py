"""Runs one OAuth step: logs its requests, learns its secrets, and explains its failure."""

import asyncio
import contextlib
import json
import re
import ssl
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import parse_qsl

import httpx2

from ..masking import secrets
from ..masking.secrets import quote
from ..runtime import loop, transcript
from ..runtime.dependency import Dependency
from ..runtime.event import Event
from ..transports import tls
from ..transports.http_client import new_client
from ..values.json_values import as_dict
from .login_attempt import StepFailure, party, step_failure
from .route import Route
from .secret_fields import learn_fields

if TYPE_CHECKING:
    from mcp.client.oauth import OAuthError

HTTPX = Dependency("httpx2", "httpx2", "2.18.4")

# The SDK's messages end in advice on its own Python settings, which a suite doesn't have. If they are reworded, the
# advice shows.
_SDK_ADVICE = re.compile(r"\. [^.]*\b(ServerSettings|ClientCredentialsAuth)\b.*")


class Step:
    def __init__(self, name: str, user: str, url: str, route: Route) -> None:
        self._certificates = route.certificates
        self._add_headers = route.add_headers
        self.name = name
        self._user = user
        self._server_url = url
        self._url = url
        self._request: Event | None = None
        self._response: Event | None = None
        self._unrecorded_responses = 0
        self._is_forbidden = False

    @contextlib.asynccontextmanager
    async def running(self, seconds: float) -> AsyncIterator[None]:
        try:
            with loop.deadlines_paused():
                async with asyncio.timeout(seconds):
                    yield
        except TimeoutError:
            raise step_failure(self.name, self._user, self._url, f"no answer came in {seconds:g} s.") from None
        except ssl.SSLError as error:
            problem = tls.explain(error, self._url, self._certificates) or f"{quote(str(error))}."
            raise step_failure(self.name, self._user, self._url, problem) from None
        if self._unrecorded_responses > 0:
            raise HTTPX.mismatch("it reads a response in another way, so the tokens in it can't be masked")

    def new_client(self) -> httpx2.AsyncClient:
        hooks = {"request": [self._add_headers, self._on_request], "response": [self._on_response]}
        return new_client(self._certificates, event_hooks=hooks)

    def failure(self, error: "OAuthError", advice: str | None) -> StepFailure:
        lines = filter(None, [self._explain(error), advice])
        return step_failure(self.name, self._user, self._url, "\n".join(lines))

    def _explain(self, error: "OAuthError") -> str:
        from mcp.client.oauth import PreRegistrationRequiredError

        tls_problem = tls.explain(error, self._url, self._certificates)
        if tls_problem:
            return tls_problem
        if error.reason == "resource_mismatch" and self._response:
            named = quote(str(as_dict(self._response.body).get("resource")))
            return f"the metadata is for a different resource, '{named}'. The server is '{quote(self._server_url)}'."
        problem = quote(_SDK_ADVICE.sub("", str(error)))
        if isinstance(error, PreRegistrationRequiredError):
            problem += ". Give New OAuth User a client_id="
        if error.reason == "insecure_server_url":
            problem += ". Use HTTPS, or give New OAuth User allow_http=True"
        if error.reason == "issuer_not_listed":
            problem += ". To use the client's issuer all the same, give New OAuth User issuer="
        if error.description:
            return f"{problem}. The server says: {quote(error.description)}"
        if error.__cause__:
            return f"{problem}: {quote(str(error.__cause__) or type(error.__cause__).__name__)}"
        # The last of the addresses that discovery tried may have nothing to do with the error.
        is_about_the_response = bool(error.response) or self.name != "discovery"
        if is_about_the_response and self._response and self._response.body:
            return f"{problem}.\nBody: {quote(self._response.body)}"
        if self._is_forbidden:
            advice = "If a gate in front of the site wants a header, give it to the connection"
            return f"{problem}. It answered HTTP 403. {advice}: only the server's own origin gets it."
        return f"{problem}."

    async def _on_request(self, request: httpx2.Request) -> None:
        self._url = str(request.url)
        self._response = None
        secrets.add(request.headers.get("authorization", "").partition(" ")[2])
        text = (await request.aread()).decode()
        is_json = "json" in request.headers.get("content-type", "")
        body = _learn(text if is_json else _form(text))
        title = f"{self.name}: {request.method} {request.url.path}"
        self._request = Event("request", transcript.CLIENT, party(self._url), title, body, len(text))
        transcript.record(self._request)

    async def _on_response(self, response: httpx2.Response) -> None:
        # Discovery tries several addresses, so an error there is no failure.
        failed = response.is_error and self.name != "discovery"
        self._is_forbidden = response.status_code == 403

        def record(content: bytes) -> None:
            self._unrecorded_responses -= 1
            self._response = Event(
                "response",
                party(self._url),
                transcript.CLIENT,
                f"HTTP {response.status_code}",
                _learn(content.decode(errors="replace")),
                len(content),
                failed=failed,
                request=self._request,
            )
            transcript.record(self._response)

        # A wrapping transport would be the public way, but a client that is given one ignores the proxy variables.
        self._unrecorded_responses += 1
        response.stream = _Tee(cast(httpx2.AsyncByteStream, response.stream), record)


class _Tee(httpx2.AsyncByteStream):
    """Keeps as much of a body as the SDK reads, which has its own limit."""

    def __init__(self, stream: httpx2.AsyncByteStream, on_close: Callable[[bytes], None]) -> None:
        self._stream = stream
        self._on_close = on_close
        self._chunks: list[bytes] = []

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._chunks.append(chunk)
            yield chunk

    async def aclose(self) -> None:
        self._on_close(b"".join(self._chunks))
        await self._stream.aclose()


def _form(text: str) -> dict[str, str] | None:
    return dict(parse_qsl(text)) or None


def _learn(body: Any) -> Any:
    """Returns the body, as data if it is JSON or a form. The secrets in it are known from now on."""
    if isinstance(body, str):
        try:
            body = json.loads(body)
        except (ValueError, RecursionError):
            _learn(_form(body))
    learn_fields(body)
    return body
