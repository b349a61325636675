"""Runs the user's own MCP client, such as an agent, for a test."""

import asyncio
import contextlib
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..errors import Breach, Failure, UsageError
from ..masking.secrets import quote
from ..runtime import loop, scopes
from ..runtime.programs import Program
from ..runtime.stderr import Stderr
from .started_program import StartedProgram

T = TypeVar("T")

# What a client sent just before it crashed may still be on its way, perhaps through a relay process.
_LAST_REQUEST_SECONDS = 2.0

# A program that has raised an error takes a while to unload its libraries and exit.
_EXITING_SECONDS = 2.0
_LEAST_EXITING_SECONDS = 0.5
# A streamed `Total: 1` may be the start of `Total: 100`.
_GROWING_LINE_SECONDS = 0.3

_started = scopes.ScopedValue[list["ClientHandle"]]()


@dataclass(eq=False, kw_only=True)
class ClientHandle(StartedProgram):
    """A client that exits with an error fails the test in which it does, unless that test waits for its exit."""

    role = "Client"

    _is_exit_judged: bool = field(default=False, repr=False)
    _is_last_output_shown: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        return self.label

    @property
    def has_crashed(self) -> bool:
        return bool(self.exit_code) and not self._is_exit_judged

    async def start(self) -> None:
        child = await self.launch()
        # Nobody will type, and many agents read a piped stdin to its end before they begin.
        child.close_stdin()

    async def wait_for_exit(self, expected_code: int, seconds: float) -> str | None:
        """Returns what the client wrote, or None if a part is lost, so that no absence is proved of the rest."""
        code = await self.wait_for(lambda: self.exit_code, "exit", seconds)
        self._is_exit_judged = True
        if code != expected_code:
            said = f"{self.subject} {self.ending()}, but code {expected_code} was expected."
            raise Failure(said).add_stderr(self.last_lines())
        if not all(stream.is_complete() for stream in self.streams):
            return None
        return "\n".join(filter(None, (stream.text() for stream in self.streams)))

    def last_lines(self) -> str:
        self._is_last_output_shown = self.exit_code is not None
        return super().last_lines()

    async def describe(self) -> str:
        said = f"{self.subject} {self.ending() or 'is still running'}."
        lines = self.last_lines()
        return f"{said}\n{lines}" if lines else f"{said} It has written nothing."

    async def fail_if_crashed(self) -> None:
        if not self.has_crashed:
            return
        self._is_exit_judged = True
        said = f"{self.subject} {self.ending()}. If it should, say so: Wait For MCP Client    code={self.exit_code}"
        raise Failure(said).add_stderr("" if self._is_last_output_shown else self.last_lines())

    async def finish(self) -> None:
        """Ends the client. The exit that this causes is no crash."""
        try:
            if self.child:
                quiet_seconds = min(stream.quiet_seconds for stream in self.streams)
                patience = max(_EXITING_SECONDS - quiet_seconds, _LEAST_EXITING_SECONDS)
                await asyncio.wait([self.child.exited], timeout=None if self.child.is_gone else patience)
            await self.fail_if_crashed()
        finally:
            self._is_exit_judged = True
            await self.stop()


def start(program: Program) -> ClientHandle:
    """Starts a client that ends with the current test or suite. Call it on the keyword's thread."""
    label = quote(str(program), 200)
    # Python holds back what it prints to a pipe, so a wait for that would last until the client's exit.
    program = replace(program, env={"PYTHONUNBUFFERED": "1", **program.env})
    # The streams are kept apart, since a line of the log may come in the middle of a streamed answer.
    stdout, stderr = Stderr("output", _GROWING_LINE_SECONDS), Stderr("stderr", _GROWING_LINE_SECONDS)
    client = ClientHandle(label=label, program=program, stdout=stdout, stderr=stderr)

    def fail_inner_scope(ending: scopes.Scope) -> None:
        if client.has_crashed:
            ending.defer(f"the crash of client '{label}'", lambda: loop.run(client.fail_if_crashed()))

    scope = scopes.current()
    scope.defer(f"client '{label}'", lambda: loop.run(client.finish()))
    loop.run(client.start())
    scope.after_inner.append(fail_inner_scope)
    _started.set([client, *(_started.here() or [])])
    return client


def _in_open_scopes() -> list[ClientHandle]:
    """Returns the clients of this test and of its suites, newest first."""
    return [client for clients in _started.all() for client in clients]


def chosen(given: object) -> ClientHandle:
    """Returns the client that a keyword was given, or else the newest."""
    clients = _in_open_scopes()
    if given is None and clients:
        return clients[0]
    if given is None:
        raise UsageError("No client has been started in this test or its suite. Use Start MCP Client first.")
    if not isinstance(given, ClientHandle):
        raise UsageError("Argument client takes what Start MCP Client returned.")
    if given not in clients:
        raise UsageError(f"{given.subject} has ended with the test or suite that started it.")
    return given


@contextlib.contextmanager
def output_in_failures() -> Iterator[None]:
    """Adds to a failure what has become of the clients, which is often why a fake did not get a request."""
    try:
        yield
    except Breach:
        raise
    except Failure as failure:
        clients = _in_open_scopes()
        of_this_test = _started.here() or []
        for client in reversed(clients):
            is_history = client.exit_code is not None and not client.has_crashed and client not in of_this_test
            if not is_history:
                failure.add(loop.run(client.describe()))
        raise


def none_left_after_crash() -> bool:
    clients = _in_open_scopes()
    return any(client.has_crashed for client in clients) and all(client.ending() for client in clients)


async def unless_crashed(waiting: Coroutine[Any, Any, T]) -> T | None:
    """Gives up the wait, and returns None, once a client has crashed and no other is left."""
    task = asyncio.ensure_future(waiting)
    try:
        for client in _in_open_scopes():
            if client.child:
                either: list[asyncio.Future[Any]] = [task, client.child.exited]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([task], timeout=_LAST_REQUEST_SECONDS if none_left_after_crash() else None)
        return task.result() if task.done() else None
    finally:
        task.cancel()
