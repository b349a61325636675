"""Child processes, each in a group of its own that ends with it."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from typing import cast

GRACE_SECONDS = 2.0


class Child(asyncio.SubprocessProtocol):
    """`exited` gets the exit code, once what the child wrote has been passed on."""

    def __init__(self, on_stdout: Callable[[bytes], None], on_stderr: Callable[[bytes], None]) -> None:
        self._readers = {1: on_stdout, 2: on_stderr}
        self.exited: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        self.pid = self._transport.get_pid()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._readers[fd](data)

    def process_exited(self) -> None:
        # A grandchild may hold the pipes open for ever.
        asyncio.get_running_loop().call_later(0.1, self.connection_lost, None)

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.exited.done():
            self.exited.set_result(cast(int, self._transport.get_returncode()))

    def write(self, data: bytes) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(data)

    def close_stdin(self) -> None:
        self._stdin.close()

    async def stop(self, *, exits_at_eof: bool = True) -> None:
        """End the whole tree: end-of-file, time to finish, SIGTERM, time again, SIGKILL."""
        self.close_stdin()
        if exits_at_eof:
            await asyncio.wait([self.exited], timeout=GRACE_SECONDS)
        for number in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, number)
            await asyncio.wait([self.exited], timeout=GRACE_SECONDS)
        self._transport.close()


async def start(
    command: Sequence[str],
    env: Mapping[str, str],
    cwd: str | None,
    on_stdout: Callable[[bytes], None],
    on_stderr: Callable[[bytes], None],
) -> Child:
    _, child = await asyncio.get_running_loop().subprocess_exec(
        lambda: Child(on_stdout, on_stderr), *command, env=env, cwd=cwd, start_new_session=True
    )
    return child
