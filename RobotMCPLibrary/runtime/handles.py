"""Defines the handles that the `Start ...` keywords return."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field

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
