"""What `Start MCP Proxy` returns. Importing this loads nothing heavy."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from ...errors import Failure
from ...runtime import loop, scopes
from ...runtime.stderr import Stderr
from ...runtime.waits import within
from ..front.handle import FrontHandle

if TYPE_CHECKING:
    from .real_server import RealServer

T = TypeVar("T")


@dataclass(eq=False, kw_only=True)
class ProxyHandle(FrontHandle):
    """A running proxy. It has `url`, `sse_url`, and `command` with `args`, whatever transport its server has."""

    server: "RealServer" = field(repr=False)

    @property
    def stderr(self) -> Stderr:
        return self.server.stderr

    async def wait_for(self, find: Callable[[], T | None], what: str, seconds: float) -> T:
        """Waits for something on the stderr of any of the server's processes."""
        try:
            async with within(seconds, f"{self.server.subject} did not {what}"):
                return await self.stderr.until(find, lambda: None)
        except Failure as failure:
            raise failure.add_stderr(self.stderr.last_lines()) from None

    def raise_breaches(self, scope: scopes.Scope, *, at_its_end: bool = False) -> None:
        """Fails for what clients or the server have done wrong during `scope`."""
        if self.server.checks:
            loop.run(self._finish_checks())
        super().raise_breaches(scope, at_its_end=at_its_end)

    async def _finish_checks(self) -> None:
        if self.server.checks:
            await asyncio.wait(self.server.checks)
