"""What a proxy knows of the server behind it, whichever client is talking to it."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from ...client.connection import Connection
from ...errors import Failure
from ...masking import secrets
from ...protocol.breaches import Flaw
from ...runtime import transcript
from ...runtime.event import Event
from ...runtime.own_client import Sender
from ...runtime.stderr import Stderr
from ...runtime.waits import within
from ...transports.base import Receiver, Transport
from ...transports.http import HttpTransport
from ...transports.stdio import StdioTransport
from ...values.json_values import Json, as_dict, as_list
from ..front.judge import Judge
from ..front.received import During

# These are about one connection, or about the proxy's own address.
_HOP_HEADERS = frozenset(
    "host origin referer connection keep-alive te trailer upgrade expect transfer-encoding content-length "  # noqa: SIM905
    "content-encoding accept-encoding proxy-authorization proxy-authenticate proxy-connection alt-svc".split()
)
_TRANSPORT_HEADERS = ("accept", "content-type", "last-event-id", "cache-control")


class _AllStderr(Stderr):
    """This has the lines of all the server's processes, each of which logs its own."""

    def _record(self, text: str) -> None:
        pass


class RealServer:
    """Use it on the loop. `connection` is the proxy's own, and is open only while it asks for the tools."""

    judge: Judge

    def __init__(self, connection: Connection, seconds: float) -> None:
        self.label = connection.label
        self.subject = f"Server '{self.label}'"
        self.max_bytes = connection.max_bytes
        self.seconds = seconds
        # Each client gets another like this one. It is replaced if a URL turns out to have HTTP+SSE.
        self.transport = connection.transport
        self.stderr = _AllStderr() if isinstance(self.transport, StdioTransport) else self.transport.stderr
        self.stderr.label = self.label
        # This is replaced and never changed, so that any thread can read it.
        self.tools: Mapping[str, Json] = {}
        # These are forgotten when the server says that its tools have changed.
        self.output_schemas: dict[str, Any] = {}
        # This is what it last declared in each revision, for requests that belong to no session.
        self.capabilities: dict[str, Json] = {}
        # Where there is no log, these are told of the proxy's notes and of the server's stderr.
        self.tell: Callable[[str], None] | None = None
        self.tell_stderr: Callable[[str], None] | None = None
        # A verdict on a test waits for these.
        self.checks: set[asyncio.Task[None]] = set()
        self._connection = connection
        self._tasks: set[asyncio.Task[None]] = set()

    def new_transport(self, sender: Sender) -> Transport:
        transport = self.transport.another()
        transport.is_marked_as_ours = sender is not Sender.OUTSIDE
        return transport

    def headers_from(self, sent: Mapping[str, str]) -> dict[str, str]:
        """Returns a client's headers that go on to the server. Those that the proxy was given take their place."""
        if not isinstance(self.transport, HttpTransport):
            return {}
        own = {name.lower() for name in self.transport.headers}
        if self.transport.auth:
            own.add("authorization")
        return {name: value for name, value in sent.items() if is_end_to_end(name) and name not in own}

    def headers_across(self, sent: Mapping[str, str]) -> dict[str, str]:
        """Does the same where the server has another transport than the client, with other headers of its own."""
        return {
            name: value
            for name, value in self.headers_from(sent).items()
            if name not in _TRANSPORT_HEADERS and not name.startswith("mcp-") and value.isascii()
        }

    async def turns_out_older(self, failure: Exception, client_headers: Mapping[str, str], receiver: Receiver) -> bool:
        """Tries HTTP+SSE after a refusal of a greeting that suggests it. If that works, it is used from now on."""
        if self.transport.name == "sse":
            return True
        older = self.transport.fallback(failure) if isinstance(failure, Failure) else None
        if not isinstance(older, HttpTransport):
            return False
        trial = older.another()
        assert isinstance(trial, HttpTransport)
        trial.headers |= client_headers
        with contextlib.suppress(Failure):
            try:
                async with within(self.seconds, "It did not open a stream"):
                    await trial.open(receiver)
            finally:
                await trial.close()
        if trial.is_confirmed:
            self.transport = older
        return trial.is_confirmed

    def note_tools(self, listed: Any) -> None:
        """A tool stays known once it has been listed, since servers offer different tools to different clients."""
        named = {tool["name"]: tool for tool in as_list(listed) if isinstance(as_dict(tool).get("name"), str)}
        self.tools = {**self.tools, **named}
        self.output_schemas |= {name: tool.get("outputSchema") for name, tool in named.items()}

    async def ask_for_tools(self) -> None:
        """Connects as our own client does, and so also logs a user in."""
        connection = self._connection
        try:
            await connection.open(self.seconds)
            self.transport = connection.transport
            if "tools" in connection.capabilities:
                with connection.explaining():
                    self.note_tools(await connection.list_all("tools/list", "tools", self.seconds))
        finally:
            await connection.close()

    def blame(self, flaw: Flaw, evidence: Any, during: During) -> None:
        """Notes a breach. The flaw's text follows the server's name in a sentence."""
        shown = "." if evidence is None else f":\n  {secrets.quote(evidence)}"
        said = Failure(f"{self.subject} behind the proxy {flaw.text.removesuffix(',')}{shown}")
        if not self.tell:
            said.add(self.stderr.last_lines())
        self.judge.blame_server(self.label, flaw, during, str(said))

    def note_end(self, failure: Exception, *, warns: bool) -> None:
        """An outside client over HTTP learns only of a 502, so its own failure would not name the cause."""
        said = Failure(str(failure))
        if warns and not self.tell:
            said.add(self.stderr.last_lines())
        self.note(str(said), warns=warns)

    def note(self, text: str, *, warns: bool = False) -> None:
        """Tells of something that the proxy has done or seen, which is no message."""
        if self.tell:
            self.tell(text)
        else:
            transcript.record(Event("warning" if warns else "note", self.label, transcript.CLIENT, text))

    def spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Starts work that the proxy waits for when it stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def wind_up(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)


def is_end_to_end(header: str) -> bool:
    return header not in _HOP_HEADERS and not header.startswith("access-control-")
