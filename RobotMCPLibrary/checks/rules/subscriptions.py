"""Checks of subscriptions/listen, by which a client of the stateless era hears that a list has changed."""

import asyncio

from ...errors import Failure
from ...protocol.expectations import CHANGES
from ...protocol.revisions import STATELESS_REVISIONS
from ..check import Check, Findings
from ..probe import Probe
from ..reply import Reply
from ..verdict import Skip


async def _answer_before_acknowledgment(probe: Probe) -> Reply | None:
    """Subscribes to each list that may change, as a client does when it connects, and then cancels that."""
    changes = [change for change in CHANGES.values() if change.flag == "listChanged"]
    wanted = {change.filter_field: True for change in changes if change.is_declared(probe.capabilities)}
    if not wanted:
        raise Skip("The server declares no listChanged.")

    async def listen() -> Reply | None:
        acknowledged = probe.dispatcher.acknowledged
        acknowledged.clear()
        stream = asyncio.create_task(probe.ask("subscriptions/listen", {"notifications": wanted}))
        acknowledgment = asyncio.create_task(acknowledged.wait())
        try:
            # The request has a timeout, which ends this wait too.
            await asyncio.wait([stream, acknowledgment], return_when=asyncio.FIRST_COMPLETED)
            return None if acknowledged.is_set() else stream.result()
        finally:
            stream.cancel()
            acknowledgment.cancel()
            await asyncio.gather(stream, acknowledgment, return_exceptions=True)

    return await probe.once("subscription", listen)


@Check(
    "subscriptions.acknowledged",
    "MUST",
    "A subscription starts with its acknowledgment",
    fix="Send notifications/subscriptions/acknowledged at once, with the request's id as subscriptionId in _meta.",
    clause="basic/patterns/subscriptions#acknowledgment",
    revisions=STATELESS_REVISIONS,
)
async def acknowledged(probe: Probe) -> Findings:
    reply = await _answer_before_acknowledgment(probe)
    if reply is None:
        return
    if reply.result is None:
        raise Skip("It needs a subscription, and the server refused it.")
    yield f"{reply} It had not acknowledged it."


@Check(
    "subscriptions.accepted",
    "portability",
    "A server that declares listChanged accepts subscriptions/listen",
    fix="Answer subscriptions/listen, or drop listChanged. No other way is left for such notifications.",
    clause="basic/patterns/subscriptions",
    revisions=STATELESS_REVISIONS,
)
async def accepted(probe: Probe) -> Findings:
    try:
        reply = await _answer_before_acknowledgment(probe)
    except Failure:
        raise Skip("It needs an answer, and subscriptions.acknowledged got none.") from None
    if reply is not None and reply.result is None:
        yield str(reply)
