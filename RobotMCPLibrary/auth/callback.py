"""The loopback address that the authorization code comes back to."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from ..errors import UsageError
from ..runtime import hosting
from .login_attempt import query_of, refusal_in
from .options import FREE_PORT

_POLL_SECONDS = 0.05


@dataclass
class Callback:
    uri: str
    received: str | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = urlsplit(self.uri).path or "/"
        response = PlainTextResponse("Not found", 404)
        if scope["raw_path"].decode() == path:
            self.received = f"{self.uri.partition('?')[0]}?{Request(scope).url.query}"
            refusal = refusal_in(self.received)
            response = PlainTextResponse(f"Not signed in: {refusal}" if refusal else "Signed in.")
        await response(scope, receive, send)


_listening: dict[str, Callback] = {}


async def arrival_at(uri: str, state: str, seconds: float) -> str:
    """Waits for a browser that we don't drive. A stray request, as from an old tab, doesn't end the wait."""
    async with asyncio.timeout(seconds):
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            arrival = _listening[uri].received or ""
            query = query_of(arrival)
            is_bare_error = "error" in query and "state" not in query
            if query.get("state") == state or is_bare_error:
                return arrival


@contextlib.asynccontextmanager
async def listening(template: str, last_uri: str | None) -> AsyncIterator[Callback]:
    """Listens for one login only, so that users can share a fixed port. A free port is the last one, if it can be."""
    callback = Callback(last_uri or template.replace(FREE_PORT, "0"))
    try:
        site = await hosting.serve(lambda _: callback, urlsplit(callback.uri).port or 0)
    except UsageError:
        if FREE_PORT not in template:
            raise UsageError(f"The port of the redirect_uri {template} is taken. Write {FREE_PORT} for any.") from None
        site = await hosting.serve(lambda _: callback)
    callback.uri = template.replace(FREE_PORT, str(site.port))
    _listening[callback.uri] = callback
    try:
        yield callback
    finally:
        del _listening[callback.uri]
        await site.stop()
