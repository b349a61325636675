"""How this library's client makes itself known to a fake, which then neither judges it nor logs it a second time.

A mark names the process that sends it, and the port that it is sent to. One that a proxy has passed on is thus void.
"""

import os
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import PurePath

HEADER = "rfmcp-client"

_RELAY = ("servers", "front", "relay.py")


class Sender(Enum):
    """Who has sent something to a fake."""

    OUTSIDE = auto()
    # Our client in this process has put its messages in the transcript already.
    THIS_PROCESS = auto()
    # This is our client too, as in `rfmcp check`.
    OTHER_PROCESS = auto()


def mark(port: int = 0) -> str:
    """Stdio has no port."""
    return f"{os.getpid()} {port}"


def sender_of(given_mark: str, port: int = 0) -> Sender:
    if given_mark == mark(port):
        return Sender.THIS_PROCESS
    return Sender.OTHER_PROCESS if given_mark.endswith(f" {port}") else Sender.OUTSIDE


def marked_arguments(args: Sequence[str]) -> Sequence[str]:
    """Returns a program's arguments, with the mark after them if they are just those of a stdio fake."""
    match args:
        case ["-I", "-S", script, _ticket] if PurePath(script).parts[-3:] == _RELAY:
            return [*args, mark()]
    return args
