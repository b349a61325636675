"""Finds out whether the SDK's HTTP transport would refuse a call, for a fault that keeps the call from it.

A copy of the call goes through the transport, and is stopped before the backend.
"""

import asyncio
import json
import uuid

from mcp.server.context import CallNext, HandlerResult
from starlette.types import ASGIApp, Message, Scope

from ...values.json_values import Json
from .backend import Context
from .received import parse_body
from .record import refusal_in

_KEY = "rfmcp.dry_run"


async def refusal_of(call: Json, scope: Scope, app: ASGIApp) -> str | None:
    # An id of its own keeps the copy apart from the call, which a delay lets through later.
    body = json.dumps(call | {"id": uuid.uuid4().hex}).encode()
    incoming = asyncio.Queue[Message]()
    incoming.put_nowait({"type": "http.request", "body": body})
    sent: list[Message] = []

    async def keep(message: Message) -> None:
        sent.append(message)

    await app({**scope, _KEY: True}, incoming.get, keep)
    if not sent:
        return None
    answer = b"".join(message.get("body", b"") for message in sent)
    return refusal_in(sent[0]["status"], parse_body(answer))


async def stop_before_backend(ctx: Context, call_next: CallNext) -> HandlerResult:
    """This middleware answers the copy, so that no tool runs."""
    is_copy = ctx.method == "tools/call" and ctx.request is not None and _KEY in ctx.request.scope
    if is_copy:
        return {"content": [], "resultType": "complete"}
    return await call_next(ctx)
