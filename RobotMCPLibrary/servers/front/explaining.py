"""Adds to the failure of a question what may explain it."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from ...client import started_client
from ...errors import Breach, Failure
from ...runtime import loop
from ...runtime.stderr import Stderr
from .handle import FrontHandle

P = ParamSpec("P")
T = TypeVar("T")


def explained(question: Callable[Concatenate[FrontHandle, P], T]) -> Callable[Concatenate[FrontHandle, P], T]:
    """A failure gets what has become of the clients, and the stderr of a proxy's server."""

    @functools.wraps(question)
    def ask(server: FrontHandle, /, *args: P.args, **named: P.kwargs) -> T:
        try:
            with started_client.output_in_failures():
                return question(server, *args, **named)
        except Failure as failure:
            if server.stderr_behind and not isinstance(failure, Breach):
                failure.add_stderr(loop.run(_last_lines(server.stderr_behind)))
            raise

    return ask


async def _last_lines(stderr: Stderr) -> str:
    return stderr.last_lines()
