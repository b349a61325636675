"""Defines the handles that the `Start ...` keywords return."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..protocol import loopback
from .scopes import Entry
from .stderr import Stderr

_all: "weakref.WeakSet[ServerHandle]" = weakref.WeakSet()


@dataclass(eq=False, kw_only=True)
class ServerHandle:
    """A client reaches this server at `url`, or by starting `command` with `args`. `entry` stops it."""

    label: str
    url: str | None = None
    # A server that has HTTP+SSE besides the transport at `url` has it here.
    sse_url: str | None = None
    command: str | None = None
    args: Sequence[str] = ()
    entry: Entry | None = field(default=None, repr=False)
    # A proxy has here what the server behind it writes, if that is a process that we started.
    stderr_behind: Stderr | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _all.add(self)

    def __str__(self) -> str:
        return self.label


def running() -> list[ServerHandle]:
    """Returns the servers that have yet to be stopped. Handles are held weakly, so what stops one must refer to it."""
    return [handle for handle in _all if handle.entry and handle.entry.pending]


def reached_by(target: str, args: Sequence[str]) -> ServerHandle | None:
    """Finds the running server that has this URL's address, or this command and these arguments."""
    for server in running():
        if "://" in target and server.url and _address(target) == _address(server.url):
            return server
        if (target, *args) == (server.command, *server.args):
            return server
    return None


def _address(url: str) -> tuple[str | None, int | None]:
    parts = urlsplit(url)
    host = "localhost" if parts.hostname in loopback.HOSTS else parts.hostname
    return host, parts.port
