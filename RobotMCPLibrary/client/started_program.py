"""Holds what a server and a client that a test has started have in common: a process, and what it writes."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from ..errors import Disconnected, Failure
from ..runtime.processes import Child
from ..runtime.programs import Program, describe_exit
from ..runtime.stderr import Stderr
from ..runtime.waits import within

T = TypeVar("T")

_EXIT_SECONDS = 0.3


@dataclass(eq=False, kw_only=True)
class StartedProgram:
    """Its stdout is no protocol stream here. Without a `stdout` of its own, it goes into `stderr`."""

    role: ClassVar[str]

    label: str
    program: Program = field(repr=False)
    stderr: Stderr = field(default_factory=Stderr, repr=False)
    stdout: Stderr | None = field(default=None, repr=False)
    child: Child | None = field(default=None, repr=False)

    @property
    def subject(self) -> str:
        return f"{self.role} '{self.label}'"

    @property
    def exit_code(self) -> int | None:
        return self.child.exited.result() if self.child and self.child.exited.done() else None

    @property
    def streams(self) -> list[Stderr]:
        return [self.stdout, self.stderr] if self.stdout else [self.stderr]

    async def launch(self) -> Child:
        def on_exit(_: object) -> None:
            self._end_lines()
            self.stderr.changed.set()

        for stream in self.streams:
            stream.label = self.label
            # One wait hears of both streams.
            stream.changed = self.stderr.changed
        self.child = await self.program.start(self.streams[0].feed, self.stderr.feed)
        self.child.exited.add_done_callback(on_exit)
        return self.child

    def ending(self) -> str | None:
        return None if self.exit_code is None else describe_exit(self.exit_code)

    async def ending_soon(self) -> str:
        """Says how the program ended. If its exit is why a connection was lost, that follows within moments."""
        if self.child:
            await asyncio.wait([self.child.exited], timeout=_EXIT_SECONDS)
        return f"It {self.ending()}." if self.ending() else ""

    async def wait_for(self, find: Callable[[], T | None], what: str, seconds: float) -> T:
        def check() -> None:
            if self.ending():
                raise Disconnected(f"{self.subject} {self.ending()} and did not {what}.")

        try:
            async with within(seconds, f"{self.subject} did not {what}"):
                return await self.stderr.until(find, check)
        except Failure as failure:
            raise failure.add_stderr(self.last_lines()) from None

    def last_lines(self) -> str:
        return "\n".join(filter(None, (stream.last_lines() for stream in self.streams)))

    async def stop(self) -> None:
        if self.child:
            await self.child.stop(exits_at_eof=False)
        self._end_lines()

    def _end_lines(self) -> None:
        for stream in self.streams:
            stream.end_line()
