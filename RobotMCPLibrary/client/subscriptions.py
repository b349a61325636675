"""Asking for change notifications: `subscriptions/listen` in the stateless era, `resources/subscribe` before it."""

import asyncio
from typing import TYPE_CHECKING

from ..errors import Failure, Refusal, UsageError
from ..masking.secrets import quote
from ..runtime.waits import within
from ..values.json_values import Json

if TYPE_CHECKING:
    from .connection import Connection

_SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId"


class Subscriptions:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self.uris: set[str] = set()
        self._streams: dict[str | None, asyncio.Task[Json]] = {}  # by URI; None for the lists
        self._acknowledged: dict[object, asyncio.Future[Json]] = {}

    async def watch_lists(self, seconds: float) -> None:
        """So that `list_changed` comes in the stateless era as it does in the other: unasked."""
        connection = self._connection
        wanted = {
            f"{name}ListChanged": True
            for name in ("tools", "prompts", "resources")
            if isinstance(capability := connection.capabilities.get(name), dict) and capability.get("listChanged")
        }
        if wanted and connection.is_stateless:
            try:
                await self._listen(None, wanted, seconds)
            except Refusal as refusal:
                connection.wire.warn(f"{refusal}\nIt declares listChanged, but no such notification can come.")

    async def subscribe(self, uri: str, seconds: float) -> bool:
        """False if there is one already."""
        if uri in self.uris:
            return False
        if not self._connection.is_stateless:
            await self._connection.request("resources/subscribe", {"uri": uri}, seconds)
        else:
            agreed = await self._listen(uri, {"resourceSubscriptions": [uri]}, seconds)
            if uri not in (agreed.get("resourceSubscriptions") or ()):
                await self._end(uri)
                raise Failure(f"{self._connection.subject} declined the subscription to '{quote(uri)}'.")
        self.uris.add(uri)
        return True

    async def unsubscribe(self, uri: str, seconds: float) -> None:
        if uri not in self.uris:
            raise UsageError(f"There is no subscription to '{quote(uri)}'.")
        self.uris.remove(uri)
        if self._connection.is_stateless:
            await self._end(uri)
            await self._connection.wire.cancellations_sent()
        else:
            await self._connection.request("resources/unsubscribe", {"uri": uri}, seconds)

    def acknowledge(self, params: Json) -> None:
        waiting = self._acknowledged.get(params.get("_meta", {}).get(_SUBSCRIPTION_ID))
        if waiting and not waiting.done():
            waiting.set_result(params["notifications"])

    def why_ended(self) -> str:
        """Empty unless the server has ended or dropped a stream."""
        ended = next((stream for stream in self._streams.values() if stream.done()), None)
        return str(ended.exception() or "It has ended subscriptions/listen.") if ended else ""

    async def close(self) -> None:
        self.uris.clear()
        for key in list(self._streams):
            await self._end(key)

    async def _listen(self, key: str | None, wanted: Json, seconds: float) -> Json:
        connection = self._connection
        id = connection.wire.next_id()
        acknowledged = self._acknowledged[id] = asyncio.Future[Json]()
        listening = connection.session.request("subscriptions/listen", {"notifications": wanted}, None, {}, id)
        stream = self._streams[key] = asyncio.create_task(listening)
        try:
            async with within(seconds, f"{connection.subject} did not acknowledge subscriptions/listen"):
                await asyncio.wait([stream, acknowledged], return_when=asyncio.FIRST_COMPLETED)
            if not acknowledged.done():
                stream.result()
                raise Failure(f"{connection.subject} ended subscriptions/listen without acknowledging it.")
            return acknowledged.result()
        except BaseException:
            await self._end(key)
            raise
        finally:
            del self._acknowledged[id]

    async def _end(self, key: str | None) -> None:
        if stream := self._streams.pop(key, None):
            stream.cancel()
            await asyncio.gather(stream, return_exceptions=True)
