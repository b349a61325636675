"""Runs the user's own HTTP server for a test."""

import asyncio
import contextlib
import random
import socket
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..errors import Disconnected, NoAnswer, UsageError
from ..masking.secrets import quote
from ..protocol.urls import check_url
from ..runtime.handles import ServerHandle
from ..runtime.programs import Program
from ..runtime.waits import within
from ..transports.certificates import NONE, Certificates
from .started_program import StartedProgram

if TYPE_CHECKING:
    import httpx2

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


@dataclass(frozen=True)
class _Sign:
    """What one request shows of a server. `problem` says why it can't be used, or why it may not be."""

    is_there: bool = False
    problem: str = ""


@dataclass(eq=False, kw_only=True)
class StartedServer(StartedProgram, ServerHandle):
    role = "Server"

    url: str
    port: int
    certificates: Certificates = field(default=NONE, repr=False)

    @classmethod
    def prepare(cls, program: Program, url: str | None, certificates: Certificates) -> "StartedServer":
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
        return cls(label=quote(str(program), 200), url=url, port=listening, program=program, certificates=certificates)

    async def start(self, seconds: float) -> None:
        from ..transports.http_client import new_client

        subject, url = self.subject, quote(self.url)
        sign = _Sign()
        try:
            async with new_client(self.certificates) as client, within(seconds, f"{subject} did not answer at {url}"):
                sign = await self._knock(client)
                if sign.is_there:
                    raise UsageError(f"Something already answers at {url}, so the tests wouldn't reach the new server.")
                child = await self.launch()
                while not sign.is_there:
                    await asyncio.wait([child.exited], timeout=_RETRY_SECONDS)
                    if child.exited.done():
                        raise Disconnected(f"{subject} {self.ending()} before it answered at {url}.")
                    sign = await self._knock(client)
        except NoAnswer as failure:
            raise failure.add(sign.problem) from None
        if sign.problem:
            raise Disconnected(f"{subject} listens at {url}, but {sign.problem}")

    async def _knock(self, client: "httpx2.AsyncClient") -> _Sign:
        import ssl

        import httpx2

        from ..transports import tls

        try:
            # A GET or a HEAD would open a session, or a stream that never answers.
            async with client.stream("OPTIONS", self.url) as response:
                return _Sign(is_there=response.status_code not in (502, 503, 504))
        except (httpx2.TransportError, ssl.SSLError) as error:
            refusal = tls.refusal_in(error, self.certificates)
            if refusal:
                return _Sign(is_there=True, problem=refusal)
            # A forwarded port also hangs up, until the server behind it listens.
            if tls.may_refuse_client(error, self.url):
                return _Sign(problem=f"It closes each connection. {tls.on_silent_close(self.certificates)}")
            return _Sign()
