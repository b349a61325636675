"""All that the front and the server behind it know of each other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ...runtime.own_client import Sender
from ...values.json_values import Json
from .received import Received

Context = ServerRequestContext[Any, Any]


@dataclass(eq=False, kw_only=True)
class Client:
    """One stdio process, one HTTP session, or one HTTP request that has no session."""

    # These are the variables that a stdio client gave the process that it started.
    environment: Mapping[str, str] = field(default_factory=dict)
    # Over HTTP, a message that belongs to no request reaches a client only while it holds a stream open.
    listening: bool = False

    def settle(self, context: Context, refused: str | None = None) -> None:
        """Tells the record that the server has taken a request, or why it hasn't.

        It is optional. It spares a question the wait for a slow answer, and shows a refusal that looks like a result.
        """

    def web_request(self, context: Context) -> Request | None:
        """Returns the HTTP request that has the client's credentials. Over stdio there is none."""
        return context.request

    def write_stderr(self, line: str) -> None:
        """Writes to the server's stderr, which only a client over stdio has."""


ClientOf = Callable[[Context], Client]


class Service(Protocol):
    """What the front can ask of anything that stands behind it."""

    @property
    def protocol(self) -> str:
        """The only revision that it speaks, or "auto". The front turns away requests of the other era."""

    async def on_listening(self, client: Client) -> None:
        """Is called when an HTTP client has opened its stream, so that what was kept for it can be sent."""

    def on_gone(self, client: Client) -> None:
        """Is called once for each client, when its process, session or lone request has ended."""

    def tools(self) -> Mapping[str, Json]:
        """Returns the definition of each tool that it offers now, by name. Any thread may call this."""

    def capabilities_needed(self, tool: str, arguments: Json) -> list[Json]:
        """Returns the capabilities without which a client's next such call would be refused. It changes nothing."""

    def has_offered(self, tool: str) -> bool:
        """Tells a tool that has been removed from a misspelt one. Keywords call this, on their own thread."""


class Backend(Service, Protocol):
    """Answers what the SDK has parsed. It needs to know nothing of transports, the record or faults."""

    def new_server(self, client_of: ClientOf) -> Server[Any]:
        """Returns a server for one stdio process or one HTTP endpoint. `client_of` tells who sent a request."""


class Outlet(Protocol):
    """The way back to a client for whom one stream carries all that the server says."""

    sender: Sender
    environment: Mapping[str, str]
    is_stdio: bool

    def pass_back(self, data: bytes, carrier: Received | None = None) -> None:
        """Takes a message or junk. `carrier` is the request on whose stream it came, if that is known."""

    def write_stderr(self, line: str) -> None:
        """Writes to the server's stderr, which only a client over stdio has."""

    def end(self, exit_code: int) -> None:
        """Ends the client's process, or its stream."""


class Line(Protocol):
    """The backend's end of the conversation with one `Outlet`."""

    def take(self, data: bytes, received: Received) -> None:
        """Takes what the client has sent as `received`. A fault may have made `data` differ from that."""

    async def take_posted(self, data: bytes, received: Received) -> Response | None:
        """Does the same over HTTP+SSE, and returns the response to the POST if that is not to be 202."""

    async def close(self) -> None:
        """Is called when the client has gone."""


class StreamableServer(Protocol):
    """Serves Streamable HTTP for as long as `run` is entered. The SDK's session manager is one."""

    def run(self) -> AbstractAsyncContextManager[Any]: ...

    async def handle_request(self, scope: Scope, receive: Receive, send: Send) -> None: ...


class RawBackend(Service, ABC):
    """Gets what the front lets through as it came, even junk and batches, with no SDK in between."""

    @abstractmethod
    def open_line(self, outlet: Outlet) -> Line: ...

    @abstractmethod
    def new_streamable_server(self) -> StreamableServer: ...
