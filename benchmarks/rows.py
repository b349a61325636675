"""What a workload module declares: rows, each the ratio of two sides."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Robot:
    """A whole `robot` run, which must pass.

    `suite` is a whole suite, or test cases to run with the library imported. It has the variables ${PYTHON} and
    ${ROOT}, and the commands @{EVERYTHING}, @{MEMORY} and @{INSTANT} (see servers/instant.py).
    With `timed`, only the test of that name counts, so that start-up doesn't hide how the work grows.
    """

    label: str
    suite: str
    _: KW_ONLY
    peer: bool = False
    timed: str | None = None
    arguments: Sequence[str] = ()

    @property
    def text(self) -> str:
        text = textwrap.dedent(self.suite).lstrip("\n")
        library = "MCPClientLibrary" if self.peer else "RobotMCPLibrary"
        return text if text.startswith("***") else f"*** Settings ***\nLibrary    {library}\n*** Test Cases ***\n{text}"


@dataclass(frozen=True)
class Python:
    """Python code, which must exit with 0. It has the variables of a `Robot` side as globals.

    With `timed`, it prints the seconds that count as its last line.
    """

    label: str
    code: str
    _: KW_ONLY
    timed: bool = False

    @property
    def text(self) -> str:
        return textwrap.dedent(self.code)


Side = Robot | Python


@dataclass(frozen=True)
class Row:
    """The ratio `a / b` of time and of peak memory, with its targets. `name` selects it on the command line."""

    name: str
    title: str
    a: Side
    b: Side
    _: KW_ONLY
    at_least: float | None = None
    at_most: float | None = None
    memory_at_least: float | None = None
    memory_at_most: float | None = None
    in_mean: bool = False


def versus_peer(name: str, title: str, *, peer: str, ours: str, at_least: float = 1, in_mean: bool = False) -> Row:
    """The same work in both libraries. We may take 1.25 times the peer's memory."""
    sides = Robot("peer", peer, peer=True), Robot("ours", ours)
    return Row(name, title, *sides, at_least=at_least, memory_at_least=1 / 1.25, in_mean=in_mean)


def growth(name: str, title: str, suite: Callable[[int], str], n: int, *, timed: str | None = None) -> Row:
    """Ten times the work may take ten times the time and memory, and a fifth more for noise."""
    large, small = (Robot(f"{size:,}", suite(size), timed=timed) for size in (10 * n, n))
    return Row(name, title, large, small, at_most=12, memory_at_most=12)
