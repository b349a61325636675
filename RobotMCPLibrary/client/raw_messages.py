"""Sends a message to the server as it is, for negative tests."""

from collections.abc import Mapping
from typing import Any

from ..errors import HttpError, RpcError
from ..protocol import headers
from ..protocol.envelope import is_id
from ..transports.base import Outgoing
from ..values import json_text
from ..values.json_values import as_dict, as_list
from .link import Link
from .receiver import Batch
from .results import Result


class BatchResult(Result):
    """The answers to a batch. Its data is their list."""

    def json(self) -> Any:
        return self.raw["answers"]


async def send_raw(
    link: Link, data: bytes, own_headers: Mapping[str, str], answered: bool, seconds: float
) -> Result | None:
    """Returns the whole message that answers it, or None if it isn't to be `answered`."""
    try:
        value = json_text.parse(data.decode(errors="surrogatepass"))
    except ValueError:
        value = None
    message = as_dict(value)
    sent_headers = headers.for_message(link.revision, message.get("method"), message.get("params"))
    sent_headers |= {name.lower(): value for name, value in own_headers.items()}
    outgoing = Outgoing(data, message, "the raw message", sent_headers)
    origin = f"the raw message to server '{link.label}'"
    dispatcher = link.dispatcher
    requests = [item for item in map(as_dict, as_list(value)) if "method" in item and is_id(item.get("id"))]
    for request in requests:
        dispatcher.expectations.sent(request)
    # Whatever comes back for it later is no breach.
    for id in [None, message.get("id"), *(request["id"] for request in requests)]:
        dispatcher.give_up(id)
    with link.explaining():
        if not answered:
            await dispatcher.tell(outgoing, seconds)
            return None
        batch = Batch({request["id"] for request in requests})
        dispatcher.batch = batch
        try:
            reply = await dispatcher.exchange(outgoing, seconds, any_error=True)
        except (RpcError, HttpError) as refusal:
            if refusal.error is None:
                raise
            reply = {"error": refusal.error, "status": refusal.status}
        finally:
            dispatcher.batch = None
    return BatchResult({"answers": batch.answers}, origin) if batch.answers else Result(reply, origin)
