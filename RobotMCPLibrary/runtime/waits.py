"""Gives a wait a deadline, which fails with a message that says what was waited for."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from ..errors import NoAnswer
from .loop import Deadline


@contextlib.asynccontextmanager
async def within(seconds: float | None, what: str) -> AsyncIterator[None]:
    """Raises `NoAnswer` if the block takes over `seconds`. `what` starts its message: "Server 'x' did not answer"."""
    try:
        async with asyncio.timeout(None) as limit:
            deadline = Deadline(seconds, lambda: limit.reschedule(0)) if seconds else None
            try:
                yield
            finally:
                if deadline:
                    deadline.cancel()
    except TimeoutError:
        raise NoAnswer(f"{what} within {seconds:g} s.") from None
