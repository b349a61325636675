"""Text that goes to the server as it is, for negative tests."""

import contextlib
from collections.abc import Mapping

from mcp.shared import inbound

from ..errors import HttpError, RpcError
from ..transports.base import Outgoing
from ..values import json_text
from ..values.json_values import Json
from .connection import Connection


async def send_raw(
    connection: Connection, text: str, headers: Mapping[str, str], answered: bool, seconds: float
) -> Json | None:
    message: Json = {}
    with contextlib.suppress(ValueError):
        message = value if isinstance(value := json_text.parse(text), dict) else {}
    sent = _usual_headers(connection, message) | {name.lower(): value for name, value in headers.items()}
    outgoing = Outgoing(text.encode(errors="surrogatepass"), message, "the raw message", sent)
    with connection.explaining():
        # Whatever comes back for it later is no breach.
        connection.wire.give_up(message.get("id"))
        connection.wire.give_up(None)
        if not answered:
            await connection.wire.tell(outgoing, seconds)
            return None
        try:
            return await connection.wire.exchange(outgoing, seconds, any_error=True)
        except (RpcError, HttpError) as refusal:
            if refusal.error is None:
                raise
            return {"error": refusal.error, "status": refusal.status}


def _usual_headers(connection: Connection, message: Json) -> dict[str, str]:
    headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: connection.revision}
    if connection.is_stateless and isinstance(method := message.get("method"), str):
        headers[inbound.MCP_METHOD_HEADER] = inbound.encode_header_value(method)
        params = message.get("params")
        if isinstance(params, dict) and isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(method)), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
    return headers
