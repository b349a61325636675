"""The requests and notifications that clients have sent."""

import asyncio
import bisect
import contextlib
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...runtime import scopes
from ...values.json_values import Json, as_dict


def _open_scopes() -> list[weakref.ref[scopes.Scope]]:
    return [weakref.ref(scope) for scope in scopes.stack]


@dataclass(eq=False)
class Received:
    """A request or notification as it arrived."""

    message: Json
    headers: Mapping[str, str]
    # A time would not do: on Windows the clock can't tell the end of one test from the start of the next.
    during: list[weakref.ref[scopes.Scope]] = field(default_factory=_open_scopes)
    waited_for: bool = False

    @property
    def params(self) -> Json:
        return as_dict(self.message.get("params"))

    @property
    def names(self) -> tuple[str, ...]:
        """Its method, and then the tool if it calls one."""
        method = self.message["method"]
        tool = self.params.get("name")
        if method == "tools/call" and isinstance(tool, str):
            return method, tool
        return (method,)


class Record:
    """Grows on the front's loop. Any thread may read it."""

    def __init__(self) -> None:
        self.received: list[Received] = []
        self._arrival = asyncio.Event()

    def add(self, received: Received) -> None:
        self.received.append(received)
        self._arrival.set()

    def during(self, scope: scopes.Scope) -> list[Received]:
        """Returns what has come since `scope`, which is still open, began."""
        return self.received[self._first_during(scope) :]

    async def wait_for(self, name: str, scope: scopes.Scope, seconds: float) -> Received | None:
        """Returns the oldest message of this method or tool in `scope` that no earlier wait has returned."""
        position = self._first_during(scope)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    for received in self.received[position:]:
                        if name in received.names and not received.waited_for:
                            received.waited_for = True
                            return received
                    position = len(self.received)
                    self._arrival.clear()
                    await self._arrival.wait()
        return None

    def _first_during(self, scope: scopes.Scope) -> int:
        reference = weakref.ref(scope)
        return bisect.bisect_left(self.received, True, key=lambda received: reference in received.during)
