"""The capabilities that clients have declared, for a fault that keeps a call from the backend that would check them."""

from collections.abc import Iterable

from mcp import types
from mcp.server.connection import Connection

from ...protocol import client_conduct, meta
from ...protocol.revisions import STATELESS_REVISIONS
from ...values.json_values import Json, as_dict
from .received import Received
from .record import Observer


class DeclaredCapabilities(Observer):
    def __init__(self) -> None:
        self._by_session: dict[str, object] = {}

    def on_answered(self, received: Received) -> None:
        if received.names == ("initialize",) and not received.refused:
            self._by_session[received.client_session] = received.params.get("capabilities")

    def refusal_of(self, call: Received, needs: Iterable[Json]) -> str | None:
        declared = self._by_session.get(call.session)
        if client_conduct.is_stateless(call.message, call.headers):
            declared = as_dict(call.params.get("_meta")).get(meta.CLIENT_CAPABILITIES)
        # The SDK's own comparison gives the verdict that the backend would get, in any revision.
        connection = Connection.from_envelope(STATELESS_REVISIONS[-1], None, declared)
        for needed in needs:
            if not connection.check_capability(types.ClientCapabilities.model_validate(needed)):
                return f"The client has not declared the capability {', '.join(needed)}"
        return None
