"""How a check can end."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    status: Literal["PASS", "FAIL", "WARN", "SKIP"]
    message: str = ""


class Skip(Exception):
    """The check doesn't apply to this server."""


class Undecided(Exception):
    """Something other than the rule kept the server from answering, such as a rate limit."""
