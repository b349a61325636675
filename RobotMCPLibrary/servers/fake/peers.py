"""What a fake remembers of a client that has shaken hands. In the stateless era there is nothing to remember."""

import asyncio
import contextlib
from collections.abc import Collection
from typing import Any

from mcp import types
from mcp.server.session import ServerSession
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, event_to_notification

from ..front.backend import Client

# A client that doesn't read must not hold up the keyword that changes the fake.
_NOTIFY_SECONDS = 1.0


class Peer:
    def __init__(self, client: Client, session: ServerSession, capabilities: Collection[str] = ()) -> None:
        """`capabilities` are those that the fake has declared to this client."""
        self._capabilities = capabilities
        self.log_level: types.LoggingLevel = "debug"
        self.subscriptions: set[str] = set()
        self._client = client
        self._session = session
        # The keys are a queue that holds each event once.
        self._untold: dict[ServerEvent, None] = {}

    async def tell(self, *events: ServerEvent) -> None:
        """An HTTP client opens its stream some time after the handshake, and what it would miss is kept for it."""
        for event in events:
            if not isinstance(event, ResourceUpdated) or event.uri in self.subscriptions:
                self._untold[event] = None
        while self._untold and self._client.listening:
            oldest = next(iter(self._untold))
            del self._untold[oldest]
            notification: Any = event_to_notification(oldest, {})
            notification.params.meta = None
            capability = notification.method.split("/")[1]
            if self.was_offered(capability):
                await self.notify(notification)

    def was_offered(self, capability: str) -> bool:
        return capability in self._capabilities

    async def notify(self, notification: Any) -> None:
        """Sends a notification that belongs to no open request."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._session.send_notification(notification), _NOTIFY_SECONDS)
