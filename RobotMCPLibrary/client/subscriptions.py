"""Asks for change notifications: `subscriptions/listen` in the stateless era, `resources/subscribe` before it."""

import asyncio

from ..errors import Failure, NoAnswer, Refusal, UsageError
from ..masking.secrets import quote
from ..protocol.expectations import CHANGES
from ..protocol.meta import SUBSCRIPTION_ID
from ..runtime.waits import within
from ..values.json_values import Json, as_dict, as_list
from .conversation import Conversation
from .receiver import key_of

_UPDATED = "notifications/resources/updated"


class Subscriptions:
    def __init__(self, connection: Conversation) -> None:
        self._connection = connection
        self.uris: set[str] = set()
        # Each stream is kept under its URI, and that of the lists under None.
        self._streams: dict[str | None, asyncio.Task[Json]] = {}
        self._acknowledged: dict[object, asyncio.Future[Json]] = {}
        # This has the reason for each kind of notification that the server declares and then won't send.
        self._refused: dict[str, str] = {}
        connection.inbound.on_acknowledged = self._acknowledge

    async def watch_lists(self, seconds: float) -> None:
        """Makes `list_changed` come in the stateless era as it does in the other, without a test asking for it."""
        connection = self._connection
        fields = {method: CHANGES[method].filter_field for method in self._declared() if method != _UPDATED}
        if not fields or not connection.is_stateless:
            return
        try:
            agreed = await self._listen(None, dict.fromkeys(fields.values(), True), seconds)
        except Refusal as refusal:
            connection.dispatcher.warn(f"{refusal}\nIt declares listChanged, but no such notification can come.")
            self._refused = dict.fromkeys(fields, str(refusal))
            return
        for method, field in fields.items():
            if not agreed.get(field):
                self._refused[method] = f"It left {field} out when it acknowledged subscriptions/listen."

    def _declared(self) -> list[str]:
        return [method for method, change in CHANGES.items() if change.is_declared(self._connection.capabilities)]

    async def subscribe(self, uri: str, seconds: float) -> bool:
        """Returns False if there is such a subscription already."""
        if uri in self.uris:
            return False
        if not self._connection.is_stateless:
            await self._connection.request("resources/subscribe", {"uri": uri}, seconds)
        else:
            agreed = await self._listen(uri, {"resourceSubscriptions": [uri]}, seconds)
            if uri not in as_list(agreed.get("resourceSubscriptions")):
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
            await self._connection.dispatcher.cancellations_sent()
        else:
            await self._connection.request("resources/unsubscribe", {"uri": uri}, seconds)

    def _acknowledge(self, params: Json) -> None:
        waiting = self._acknowledged.get(key_of(as_dict(params.get("_meta")).get(SUBSCRIPTION_ID)))
        if waiting and not waiting.done():
            waiting.set_result(as_dict(params.get("notifications")))

    def why_ended(self, method: str | None) -> str:
        """Returns empty text unless the server has ended or dropped a stream that carries `method`, or any method."""
        for uri, stream in self._streams.items():
            carries_it = method is None or (method == _UPDATED) == (uri is not None)
            if carries_it and stream.done():
                return str(stream.exception() or "It has ended subscriptions/listen.")
        return ""

    def why_refused(self, method: str | None) -> str:
        """Returns empty text unless the server declares such notifications, and has refused us the way to them."""
        for declared in self._declared():
            why = self._refused.get(declared) or self._connection.transport.why_never_listened
            if why and method in (None, declared):
                return why
        return ""

    async def close(self) -> None:
        self.uris.clear()
        self._refused = {}
        for key in list(self._streams):
            await self._end(key)

    async def _listen(self, key: str | None, wanted: Json, seconds: float) -> Json:
        connection = self._connection
        id = connection.dispatcher.next_id()
        acknowledged = self._acknowledged[id] = asyncio.Future[Json]()
        listening = connection.session.request("subscriptions/listen", {"notifications": wanted}, None, id=id)
        stream = self._streams[key] = asyncio.create_task(listening)
        try:
            async with within(seconds, f"{connection.subject} did not acknowledge subscriptions/listen"):
                await asyncio.wait([stream, acknowledged], return_when=asyncio.FIRST_COMPLETED)
            if not acknowledged.done():
                stream.result()
                raise Failure(f"{connection.subject} ended subscriptions/listen without acknowledging it.")
            return acknowledged.result()
        except BaseException as error:
            if isinstance(error, NoAnswer):
                error.add(connection.transport.hint())
            await self._end(key)
            if isinstance(error, NoAnswer):
                connection.dispatcher.raise_unreported()  # An acknowledgment with a wrong id is the better reason.
            raise
        finally:
            del self._acknowledged[id]

    async def _end(self, key: str | None) -> None:
        stream = self._streams.pop(key, None)
        if stream:
            stream.cancel()
            await asyncio.gather(stream, return_exceptions=True)
