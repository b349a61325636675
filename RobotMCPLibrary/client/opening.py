"""Opens a conversation with a server, and tries the older ways if the newest fails."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..errors import Failure, GoneAtDiscovery
from ..protocol.meta import Declared
from ..transports.base import Transport
from .dispatcher import Dispatcher
from .session import InBothEras, Session


@dataclass(frozen=True)
class Opened:
    """`transport` is the one that worked. `gone_at_discovery` is set if server/discover ended the server at first."""

    session: Session
    transport: Transport
    gone_at_discovery: Failure | None = None


async def open_session(
    transport: Transport,
    start: Callable[[Transport], Awaitable[Dispatcher]],
    protocol: str,
    declared: Declared,
    seconds: float,
) -> Opened:
    """`start` closes the dispatcher that it last returned, and returns a new and open one for the transport."""

    started: list[Dispatcher] = []

    async def attempt(over: Transport, wanted: str) -> Session:
        started.append(await start(over))
        session = Session(started[-1], declared)
        await session.negotiate(wanted, seconds)
        return session

    try:
        return Opened(await attempt(transport, protocol), transport)
    except InBothEras:
        started[-1].note("It started so slowly that it was offered both eras. It is started again, for the newer.")
        return Opened(await attempt(transport, started[-1].revision), transport)
    except GoneAtDiscovery as failure:
        started[-1].note(f"{failure} It is tried again, with the handshake.")
        # What an earlier process wrote explains nothing about the next.
        stderr = started[-1].transport.stderr
        stderr.quote_from = stderr.written if transport.name == "stdio" else 0
        return Opened(await attempt(transport, "handshake"), transport, failure)
    except Failure as failure:
        older = transport.fallback(failure)
        if older is None:
            raise
        started[-1].note(f"The POST was refused, so the {older.name} transport is tried.")
        try:
            return Opened(await attempt(older, protocol), older)
        except Failure:
            if older.is_confirmed:
                raise
            raise failure from None
