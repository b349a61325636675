"""The older HTTP+SSE transport: one GET carries all that the server sends, and names where to POST."""

import asyncio

from ..errors import Breach, Disconnected
from ..masking.secrets import quote
from .base import Outgoing, Receiver
from .http import ERROR_BODY_BYTES, EVENT_STREAM, HttpTransport, Position, read_body, same_origin


class SseTransport(HttpTransport):
    name = "sse"

    async def open(self, receiver: Receiver) -> None:
        await super().open(receiver)
        self._endpoint: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._stream_task = asyncio.create_task(self._read_stream())
        await self._endpoint

    async def _read_stream(self) -> None:
        subject = self._receiver.subject
        try:
            async with self.exchange("GET", self.url, "the GET for its events", {"accept": EVENT_STREAM}) as response:
                async for event in self._events(response, Position()):
                    if event.event == "endpoint" and not self._endpoint.done():
                        endpoint = response.url.join(event.data)
                        if not same_origin(response.url, endpoint):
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
            await read_body(response, ERROR_BODY_BYTES)
