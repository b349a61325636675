"""Runs the SDK's low-level server on streams in memory, and passes on each message or the crash that it would hide."""

from collections.abc import Callable
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream
from mcp.server import Server
from mcp.server.runner import serve_dual_era_loop
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCResponse, RequestId

from . import crashes

# This gets the id that a message answers, and either the message's text or the crash that it would hide.
Deliver = Callable[[RequestId | None, str | BaseException], None]


async def serve(
    server: Server[Any],
    state: object,
    incoming: MemoryObjectReceiveStream[SessionMessage | Exception],
    deliver: Deliver,
) -> None:
    """Answers `incoming` until it is closed. `state` is what the server's lifespan yielded."""
    crash_of: dict[RequestId | None, BaseException] = {}
    crashes.by_request.set(crash_of)
    outbox, outgoing = anyio.create_memory_object_stream[SessionMessage]()

    async def pass_on() -> None:
        with outgoing:
            async for sent in outgoing:
                message = sent.message
                answered = message.id if isinstance(message, JSONRPCResponse | JSONRPCError) else None
                if answered in crash_of:
                    deliver(answered, crash_of.pop(answered))
                else:
                    deliver(answered, message.model_dump_json(by_alias=True, exclude_unset=True))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(pass_on)
        options = server.create_initialization_options()
        await serve_dual_era_loop(server, incoming, outbox, lifespan_state=state, init_options=options)
