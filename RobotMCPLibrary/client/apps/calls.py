"""The requests of an app that have no answer yet, and which of them are worth waiting for. Use it on the loop."""

import asyncio
from collections.abc import Coroutine
from typing import Any, NamedTuple

from ...protocol.breaches import Kind
from .findings import Findings

_PATIENCE_WITH_POLLS = 2.0  # seconds


class _Call(NamedTuple):
    title: str
    request: dict[str, Any]


class Calls:
    def __init__(self, findings: Findings, seconds: float) -> None:
        self.under_way: dict[asyncio.Task[None], _Call] = {}
        self.patience = min(seconds, _PATIENCE_WITH_POLLS) if findings.tolerates(Kind.APP_PENDING) else seconds
        self._findings = findings
        self._polls: set[str] = set()

    def start(self, title: str, request: dict[str, Any], answering: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(answering)
        self.under_way[task] = _Call(title, request)
        task.add_done_callback(self.under_way.pop)

    def cancel(self, id: object) -> None:
        for task, call in self.under_way.items():
            if call.request["id"] == id and task.cancel():
                call.request["cancelled"] = True

    def close(self) -> None:
        for task in self.under_way:
            task.cancel()

    def awaited(self) -> list[asyncio.Task[None]]:
        return [task for task, call in self.under_way.items() if call.title not in self._polls]

    async def wait(self, seconds: float) -> None:
        tasks = self.awaited()
        if tasks:
            _, late = await asyncio.wait(tasks, timeout=max(seconds, 0))
            for title in [self.under_way[task].title for task in late if task in self.under_way]:
                self.give_up(title, self.patience)

    def give_up(self, title: str, seconds: float) -> None:
        if title not in self._polls or not self._findings.tolerates(Kind.APP_PENDING):
            what = f"was still waiting for the server's answer to {title} after {seconds:g} s."
            self._findings.add(Kind.APP_PENDING, f"{what} Either that hangs, or it is a long poll.")
        self._polls.add(title)

    def take_for_polls(self) -> None:
        """An app that asks anew after each answer is not waited for again."""
        self._polls |= {call.title for call in self.under_way.values()}
