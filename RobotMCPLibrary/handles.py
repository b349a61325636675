"""What the `Start ...` keywords return."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .lifetime.scopes import Entry


@dataclass(eq=False, kw_only=True)
class ServerHandle:
    """A running server: reach it at `url`, or start `command` with `args`. `entry` stops it."""

    label: str
    url: str | None = None
    command: str | None = None
    args: Sequence[str] = ()
    entry: Entry | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.label
