"""What a suite holds of a running front. Importing this loads nothing heavy."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...errors import Failure, UsageError
from ...masking import secrets
from ...runtime import loop, scopes
from ...runtime.handles import ServerHandle
from ...values.json_values import Json

if TYPE_CHECKING:
    from .core import Front


@dataclass(eq=False, kw_only=True)
class FrontHandle(ServerHandle):
    """A server that can be questioned and broken, whatever stands behind its front. Use it on the keyword thread."""

    front: "Front" = field(repr=False)

    def stop_with_scope(self, stop: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Has `stop` run on the loop when the current test or suite ends."""

        # The argument keeps the handle alive, and so among the running servers, even if the suite drops it.
        def undo(_held: FrontHandle = self) -> None:
            loop.run(stop())

        self.entry = scopes.current().defer(f"server '{self}'", undo)

    def check_running(self) -> None:
        if not self.entry or not self.entry.pending:
            raise UsageError(f"Server '{self}' has been stopped.")

    def inject_for_scope(self, fields: Json) -> None:
        """Injects a fault until the current test or suite ends, which fails if the fault never struck."""
        self.check_running()
        fault = self.front.inject(fields)
        subject = f"'{fault.kind}'"
        if fault.on:
            subject += f" on '{secrets.quote(fault.on)}'"

        def withdraw() -> None:
            self.front.withdraw(fault)
            if fault.has_struck:
                return
            hint = " Only revisions before 2026-07-28 have sessions." if fault.kind == "expire_session" else ""
            raise Failure(f"The fault {subject} never struck: server '{self}' got no request that it fits.{hint}")

        scopes.current().defer(f"fault {subject}", withdraw)
