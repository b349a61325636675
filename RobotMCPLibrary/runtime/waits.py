"""Deadlines that fail with a message."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from ..errors import NoAnswer
from .loop import Deadline


@contextlib.asynccontextmanager
async def within(seconds: float | None, what: str) -> AsyncIterator[None]:
    """`what` is the message's start, such as: Server 'x' did not answer."""
    try:
        async with asyncio.timeout(None) as limit:
            deadline = seconds and Deadline(seconds, lambda: limit.reschedule(0))
            try:
                yield
            finally:
                if deadline:
                    deadline.cancel()
    except TimeoutError:
        raise NoAnswer(f"{what} within {seconds:g} s.") from None
