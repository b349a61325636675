"""What carries messages to and from a server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ..errors import Failure
from ..runtime.stderr import Stderr


@dataclass(slots=True)
class Outgoing:
    """`message` is what `data` holds, or empty if that isn't a JSON object."""

    data: bytes
    message: Mapping[str, Any]
    title: str
    headers: Mapping[str, str]
    answered: Callable[[], bool] | None = None  # None if no answer is due


class Receiver(Protocol):
    subject: str  # how a failure message begins: Server 'python server.py'
    max_bytes: int

    def receive(self, data: bytes | bytearray | str, where: str = ...) -> None:
        """Take the text of one message."""

    def lose(self, failure: Callable[[str], Failure]) -> None:
        """The server is gone. `failure` gets words such as "during tools/list"."""

    def refuse_size(self) -> None:
        """A message is over `max_bytes`."""


class Transport(ABC):
    """Can be opened again once closed."""

    name: str
    # Whether `send` returns without waiting. If not, it runs as a task, which is cancelled if the request is given up.
    sends_at_once = False
    # Set while the way that `listen` opened is broken.
    why_not_listening = ""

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
        """The handshake is done: open the way for messages that the server sends unasked."""

    def hint(self) -> str:
        """What might explain a missing answer."""
        return ""
