"""The interface between a client and whatever carries its messages to and from a server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ..errors import Failure, HttpError
from ..runtime.stderr import Stderr


@dataclass(slots=True)
class Outgoing:
    """`message` is what `data` holds, or empty if that isn't a JSON object."""

    data: bytes
    message: Mapping[str, Any]
    title: str
    headers: Mapping[str, str]
    answered: Callable[[], bool] | None = None  # This is None if no answer is due.
    on_accepted: Callable[[], None] | None = None  # Over HTTP, this is called when a status of success has come.


class HttpErrorForAnother(HttpError):
    """The JSON-RPC error in its body has another id than the request, so only the status answers that."""


class Receiver(Protocol):
    subject: str  # A failure's message begins with this, such as: Server 'python server.py'
    max_bytes: int

    def receive(self, data: bytes | bytearray | str, *, on_stdout: bool = False) -> None:
        """Takes the text of one message."""

    def receive_aside(self, data: bytes | bytearray | str) -> None:
        """Takes a message from a stream of its own, so an answer that was sent later may have come already."""

    def lose(self, failure: Callable[[str], Failure]) -> None:
        """The server is gone. `failure` gets words such as "during tools/list"."""

    def refuse_size(self) -> None:
        """A message is over `max_bytes`."""


class Transport(ABC):
    """A transport can be opened again once it is closed."""

    name: str
    # If `send` has to wait, it runs as a task, which is cancelled if the request is given up.
    sends_at_once = False
    # Over HTTP, a request that meets a rate limit is sent again, if the waits that are asked for add up to no more.
    rate_limit_seconds = 0.0
    # With one stream, we see all that the server sends, in the order in which it was sent.
    has_one_stream = True
    # This is set while the way that `listen` opened is broken.
    why_not_listening = ""
    # This is set if `listen` was refused, in a way that doesn't mean that the server has no such stream.
    why_never_listened = ""
    # This is set once the server has shown that it has this transport, even if connecting then fails.
    is_confirmed = False
    # A proxy clears this for another client's messages, which a fake must not take for those of our own client.
    is_marked_as_ours = True

    def __init__(self) -> None:
        self.stderr = Stderr()

    @abstractmethod
    async def open(self, receiver: Receiver) -> None: ...

    @abstractmethod
    async def send(self, outgoing: Outgoing) -> None:
        """A Failure that this raises fails that request alone."""

    @abstractmethod
    async def close(self) -> None: ...

    async def listen(self) -> None:  # noqa: B027
        """Opens the way for messages that the server sends unasked, once the handshake is done."""

    async def listening_settled(self) -> None:  # noqa: B027
        """Waits while the way that `listen` opened is being opened again."""

    def has_session(self) -> bool:
        """Tells whether the server can know that our messages come from one client."""
        return True

    def hint(self) -> str:
        """Returns what might explain a missing answer."""
        return ""

    def fallback(self, failure: Failure) -> "Transport | None":
        """Returns another transport to try, if the failure to connect suggests one."""
        return None

    def another(self) -> "Transport":
        """Returns an unopened transport to the same server. For stdio, that means a new process."""
        raise NotImplementedError
