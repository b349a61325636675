"""The older HTTP+SSE transport: one GET carries all that the server sends, and names where to POST."""

import asyncio

import httpx2

from ..errors import Disconnected, Failure
from ..masking.secrets import quote
from ..protocol import breaches
from .base import Outgoing, Receiver
from .event_stream import Position
from .http import ERROR_BODY_BYTES, EVENT_STREAM, HttpTransport, read_body, same_origin


class SseTransport(HttpTransport):
    name = "sse"

    async def open(self, receiver: Receiver) -> None:
        await super().open(receiver)
        self._endpoint: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._stream_task = asyncio.create_task(self._read_stream())
        await self._endpoint

    async def _read_stream(self) -> None:
        subject = self._receiver.subject
        title = "the GET for its events"
        try:
            async with self.exchange("GET", self.url, title, {"accept": EVENT_STREAM}) as response:
                async for event in self._events(response, title, Position()):
                    if event.name == b"message":
                        self._receiver.receive(event.data)
                    elif event.name == b"endpoint" and not self._endpoint.done():
                        self.is_confirmed = True
                        self._endpoint.set_result(self._resolved(response.url, event.data.decode(errors="replace")))
            raise Disconnected(f"{subject} closed its event stream before naming an endpoint.")
        except Exception as error:
            if not self._endpoint.done():
                self._endpoint.set_exception(error)
        self._receiver.lose(lambda when: Disconnected(f"{subject} closed its event stream {when}."))

    def _resolved(self, base: httpx2.URL, endpoint: str) -> str:
        said = f"{self._receiver.subject} named an endpoint"
        try:
            url = base.join(endpoint)
        except (httpx2.InvalidURL, ValueError):
            raise breaches.failure(f"{said} that is no URL: {quote(endpoint)}", breaches.Kind.SSE_ENDPOINT) from None
        if not same_origin(base, url):
            raise Failure(f"{said} on another origin, where we send nothing: {quote(endpoint)}")
        return str(url)

    async def send(self, outgoing: Outgoing) -> None:
        headers = {"content-type": "application/json", **outgoing.headers}
        endpoint = self._endpoint.result()
        try:
            async with self.exchange("POST", endpoint, outgoing.title, headers, outgoing) as response:
                await read_body(response, ERROR_BODY_BYTES)
        except Failure as failure:
            failure.add(f"It was posted to the endpoint that the server's event stream named: {quote(endpoint)}")
            raise
