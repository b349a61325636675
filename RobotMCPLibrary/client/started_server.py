"""Runs the user's own HTTP server for a test."""

import asyncio
import contextlib
import random
import socket
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from ..errors import Disconnected, UsageError
from ..masking.secrets import quote
from ..protocol.urls import check_url
from ..runtime.handles import ServerHandle
from ..runtime.programs import Program
from ..runtime.waits import within
from .started_program import StartedProgram

_RETRY_SECONDS = 0.02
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
class StartedServer(StartedProgram, ServerHandle):
    role = "Server"

    url: str
    port: int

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

        subject, url = self.subject, quote(self.url)
        async with new_client() as client, within(seconds, f"{subject} did not answer at {url}"):
            if await answers():
                raise UsageError(f"Something already answers at {url}, so the tests wouldn't reach the new server.")
            child = await self.launch()
            while not await answers():
                await asyncio.wait([child.exited], timeout=_RETRY_SECONDS)
                if child.exited.done():
                    raise Disconnected(f"{subject} {self.ending()} before it answered at {url}.")
