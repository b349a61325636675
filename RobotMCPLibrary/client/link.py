"""What a connection knows of its server: how to reach it, what was agreed with it, and whether it is still there."""

import contextlib
from collections.abc import Collection, Iterator

from ..errors import Failure, Refusal, UsageError
from ..masking.secrets import quote
from ..protocol import breaches, shapes
from ..protocol.meta import Declared
from ..protocol.revisions import STATELESS_REVISIONS
from ..runtime.handles import ServerHandle
from ..runtime.stderr import Stderr
from ..transports.base import Transport
from ..values.json_values import Json, as_dict
from .dispatcher import Dispatcher
from .results import unreadable
from .session import Session


class Link:
    """The part of a `Connection` that sends nothing."""

    session: Session
    _dispatcher: Dispatcher

    def __init__(
        self,
        transport: Transport,
        label: str,
        *,
        protocol: str = "auto",
        strict: bool = True,
        tolerate: Collection[breaches.Kind] = (),
        max_bytes: int = 64 * 2**20,
        declared: Declared | None = None,
        seconds: float | None = None,
        server: ServerHandle | None = None,
    ) -> None:
        """`declared` holds the client's capabilities, and `seconds` the connection's own timeout, if it has one."""
        self.transport = transport
        self.label = quote(label, 200)
        self.protocol = protocol
        self.tolerated_by_id = frozenset(tolerate)
        self.tolerated = self.tolerated_by_id if strict else breaches.TOLERABLE
        self.max_bytes = max_bytes
        self.declared = declared or {}
        self.seconds = seconds
        self.server = server
        # This stays true until we close the connection, even if the server dies.
        self.is_connected = False

    @property
    def subject(self) -> str:
        return f"Server '{self.label}'"

    @property
    def dispatcher(self) -> Dispatcher:
        if not self.is_connected:
            raise UsageError(f"The connection to server '{self.label}' is closed.")
        return self._dispatcher

    @property
    def is_open(self) -> bool:
        return self.is_connected and not self._dispatcher.lost

    @property
    def stderr(self) -> Stderr:
        return self.transport.stderr

    @property
    def revision(self) -> str:
        return self._dispatcher.revision

    @property
    def is_stateless(self) -> bool:
        return self.revision in STATELESS_REVISIONS

    @property
    def server_info(self) -> Json:
        return self.session.info

    @property
    def capabilities(self) -> Json:
        return as_dict(self.session.greeting.get("capabilities"))

    @property
    def instructions(self) -> str | None:
        return self.session.greeting.get("instructions")

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Adds the server's stderr to a failure. A refusal gets only what the server wrote meanwhile."""
        before = self.stderr.written
        try:
            yield
        except Failure as failure:
            since = before if isinstance(failure, Refusal) else 0
            failure.add_stderr(self.stderr.last_lines(since))
            raise

    def require_readable_capabilities(self) -> None:
        """Keeps capabilities that a tolerated breach has spoilt from passing for those of a server with nothing."""
        greeting = self.session.greeting
        if not isinstance(greeting.get("capabilities"), dict):
            raise unreadable(f"connecting to server '{self.label}'", "$.capabilities is no object", greeting)

    def require(self, method: str, keyword: str) -> None:
        """Refuses a keyword whose method the agreed revision doesn't have."""
        if not shapes.exists(method, self.revision):
            raise UsageError(
                f"{keyword} needs {method}, which MCP {self.revision} lacks. {self.subject} speaks that one."
            )
