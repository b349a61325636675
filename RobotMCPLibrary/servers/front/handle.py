"""What a suite holds of a running front. Importing this loads nothing heavy."""

from collections.abc import Callable, Collection, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from ...errors import Failure, UsageError
from ...masking import secrets
from ...protocol.breaches import Kind
from ...runtime import loop, scopes
from ...runtime.handles import ServerHandle
from ...values.json_values import Json

if TYPE_CHECKING:
    from .core import Front
    from .http import HttpFront

_HINTS = {
    "expire_session": " Only revisions before 2026-07-28 have sessions, and a server need not open one.",
    "drop_stream": " A client must hold a stream open for a tenth of a second: GET, or from 2026-07-28 "
    "subscriptions/listen.",
}


@dataclass(eq=False, kw_only=True)
class FrontHandle(ServerHandle):
    """A server that can be questioned and broken, whatever stands behind its front. Use it on the keyword thread."""

    front: "Front" = field(repr=False)

    def stop_with_scope(self, stop: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Has `stop` run on the loop when the current test or suite ends."""

        # The argument keeps the handle alive, and so among the running servers, even if the suite drops it.
        def undo(_held: FrontHandle = self) -> None:
            loop.run(stop())
            self.raise_breaches(scope, at_its_end=True)

        scope = scopes.current()
        self.entry = scope.defer(f"server '{self}'", undo)

    def watch_clients(self, tolerated: Collection[Kind]) -> None:
        """Logs and judges outside clients. A breach fails the test in which it came, even on a suite's server."""
        self.front.watch(self.label, tolerated)
        scopes.current().after_inner.append(self._fail_for_breaches)

    def recover_after_tests(self, running: "HttpFront") -> None:
        """Brings a suite's server back when a test in which it crashed ends."""

        def recover(ending: scopes.Scope) -> None:
            if running.crashed.done() and self.entry and self.entry.pending:
                ending.defer(f"the crash of server '{self}'", lambda: loop.run(running.recover()))

        scopes.current().after_inner.append(recover)

    def raise_breaches(self, scope: scopes.Scope, *, at_its_end: bool = False) -> None:
        """Fails for what clients have done wrong during `scope`, unless that has been reported."""
        judge = self.front.judge
        failure = judge.take_failure(scope, at_its_end=at_its_end) if judge else None
        if failure:
            raise failure

    def _fail_for_breaches(self, ending: scopes.Scope) -> None:
        # The scope is given something to undo only if it must fail, since that adds a step to the log.
        try:
            self.raise_breaches(ending, at_its_end=True)
        except Failure as failure:
            ending.defer(f"the clients of server '{self}'", partial(_raise, failure))

    def check_running(self) -> None:
        if not self.entry or not self.entry.pending:
            raise UsageError(f"Server '{self}' has been stopped.")

    def inject_for_scope(self, fields: Json) -> None:
        """Injects a fault until the current test or suite ends, which fails unless it struck as often as it was to."""
        self.check_running()
        fault = self.front.inject(fields)
        subject = f"'{fault.kind}'"
        if fault.on:
            subject += f" on '{secrets.quote(fault.on)}'"

        def withdraw() -> None:
            self.front.withdraw(fault)
            if isinstance(fault.times, int) and 0 < fault.strikes < fault.times:
                raise Failure(
                    f"The fault {subject} struck {fault.strikes} of {fault.times} times: server '{self}' got no more "
                    "requests that it fits. If any number will do, use times=always."
                )
            if fault.has_struck:
                return
            if fault.meetings and fault.after >= fault.meetings:
                raise Failure(
                    f"The fault {subject} never struck: after={fault.after} lets that many pass, and server "
                    f"'{self}' got {fault.meetings} that it fits."
                )
            hint = _HINTS.get(fault.kind, "")
            raise Failure(f"The fault {subject} never struck: server '{self}' got no request that it fits.{hint}")

        scopes.current().defer(f"fault {subject}", withdraw)
        if fault.kind == "drop_stream":
            loop.run(self.front.streams.drop_open())


def _raise(failure: Failure) -> None:
    raise failure
