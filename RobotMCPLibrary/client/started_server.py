"""Runs the user's own HTTP server for a test."""

import asyncio
import contextlib
import random
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import urlsplit

from ..errors import Disconnected, Failure, UsageError
from ..masking.secrets import quote
from ..protocol.urls import check_url
from ..runtime.handles import ServerHandle
from ..runtime.processes import Child
from ..runtime.programs import Program, describe_exit
from ..runtime.stderr import Stderr
from ..runtime.waits import within

T = TypeVar("T")

_RETRY_SECONDS = 0.02
_EXIT_SECONDS = 0.3
# These are below the range from which systems hand out ports. There, any program could get ours before the
# server has bound it.
_PORTS = range(20_000, 32_768)


def _free_port() -> int:
    # Parallel runs may have seeded `random` alike.
    for port in random.SystemRandom().sample(_PORTS, 100):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise UsageError(f"No free port was found from {_PORTS[0]} to {_PORTS[-1]}.")


@dataclass(eq=False, kw_only=True)
class StartedServer(ServerHandle):
    """`stderr` holds its stdout too, which is no protocol stream here."""

    url: str
    port: int
    program: Program = field(repr=False)
    stderr: Stderr = field(default_factory=Stderr, repr=False)
    child: Child | None = field(default=None, repr=False)

    @classmethod
    def prepare(cls, program: Program, url: str | None) -> "StartedServer":
        """Fills in `{port}`."""
        url = url or "http://127.0.0.1:{port}/mcp"
        # A whole command line in one cell gets its own message at the start.
        words = (program.command, *program.args, *program.env.values())
        if "{port}" in url and not any("{port}" in word for word in words):
            raise UsageError("Say where the server listens: put {port} in an argument or in env, or give a fixed url=.")
        port = _free_port()

        def fill(text: str) -> str:
            return text.replace("{port}", str(port))

        env = {name: fill(value) for name, value in program.env.items()}
        program = replace(program, args=[fill(word) for word in program.args], env=env)
        url = fill(url)
        check_url(url)
        parts = urlsplit(url)
        listening = parts.port or (443 if parts.scheme == "https" else 80)
        return cls(label=quote(str(program), 200), url=url, port=listening, program=program)

    async def start(self, seconds: float) -> None:
        import httpx2

        from ..transports.http_client import new_client

        async def answers() -> bool:
            # A GET or a HEAD would open a session, or a stream that never answers.
            with contextlib.suppress(httpx2.TransportError):
                async with client.stream("OPTIONS", self.url) as response:
                    return response.status_code not in (502, 503, 504)
            return False

        subject, url = f"Server '{self.label}'", quote(self.url)
        self.stderr.label = self.label
        async with new_client() as client, within(seconds, f"{subject} did not answer at {url}"):
            if await answers():
                raise UsageError(f"Something already answers at {url}, so the tests wouldn't reach the new server.")
            self.child = await self.program.start(self.stderr.feed, self.stderr.feed)
            self.child.exited.add_done_callback(lambda _: self.stderr.changed.set())
            while not await answers():
                await asyncio.wait([self.child.exited], timeout=_RETRY_SECONDS)
                if self.child.exited.done():
                    raise Disconnected(f"{subject} {self.ending()} before it answered at {url}.")

    def ending(self) -> str | None:
        return describe_exit(self.child.exited.result()) if self.child and self.child.exited.done() else None

    async def ending_soon(self) -> str:
        """Says how the server ended. If its exit is why a connection was lost, that follows within moments."""
        if self.child:
            await asyncio.wait([self.child.exited], timeout=_EXIT_SECONDS)
        return f"It {self.ending()}." if self.ending() else ""

    async def wait_for(self, find: Callable[[], T | None], what: str, seconds: float) -> T:
        def check() -> None:
            if self.ending():
                raise Disconnected(f"Server '{self.label}' {self.ending()} and did not {what}.")

        try:
            async with within(seconds, f"Server '{self.label}' did not {what}"):
                return await self.stderr.until(find, check)
        except Failure as failure:
            raise failure.add_stderr(self.stderr.last_lines()) from None

    async def stop(self) -> None:
        if self.child:
            await self.child.stop(exits_at_eof=False)
        self.stderr.end_line()
