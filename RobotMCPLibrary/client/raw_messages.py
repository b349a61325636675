"""Sends text to the server as it is, for negative tests."""

from collections.abc import Mapping

from ..errors import HttpError, RpcError
from ..protocol import headers
from ..transports.base import Outgoing
from ..values import json_text
from ..values.json_values import Json, as_dict
from .link import Link


async def send_raw(
    link: Link, text: str, own_headers: Mapping[str, str], answered: bool, seconds: float
) -> Json | None:
    """Returns the whole message that answers it, or None if it isn't to be `answered`."""
    try:
        message = as_dict(json_text.parse(text))
    except ValueError:
        message = {}
    sent_headers = headers.for_message(link.revision, message.get("method"), message.get("params"))
    sent_headers |= {name.lower(): value for name, value in own_headers.items()}
    outgoing = Outgoing(text.encode(errors="surrogatepass"), message, "the raw message", sent_headers)
    with link.explaining():
        # Whatever comes back for it later is no breach.
        link.dispatcher.give_up(message.get("id"))
        link.dispatcher.give_up(None)
        if not answered:
            await link.dispatcher.tell(outgoing, seconds)
            return None
        try:
            return await link.dispatcher.exchange(outgoing, seconds, any_error=True)
        except (RpcError, HttpError) as refusal:
            if refusal.error is None:
                raise
            return {"error": refusal.error, "status": refusal.status}
