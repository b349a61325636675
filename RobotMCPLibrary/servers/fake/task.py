"""One call of a tool that runs as a task: its status, its questions to the client, and its outcome."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

from mcp import MCPError, types

from ...protocol.meta import RELATED_TASK
from ...values.json_values import Json, as_dict
from ..front.backend import Client, Context
from . import steps
from .engine import Fake
from .peers import Peer
from .step_runner import StepRunner

_POLL_MS = 50


class Task:
    def __init__(self, owner: Client | None) -> None:
        """`owner` is the client that may ask about it. In the stateless era there is none: the id is the key."""
        self.id = uuid.uuid4().hex
        self.owner = owner
        self.status = "working"
        self.message: str | None = None
        self.result: Json | None = None
        self.error: MCPError | None = None
        self.ended = asyncio.Event()
        # These are the requests that the client has yet to reply to, by name.
        self.questions: dict[str, Json] = {}
        self.has_questions = asyncio.Event()
        # Whoever holds this puts the questions to the client, so that none is asked twice.
        self.asking = asyncio.Lock()
        self._replies: Json = {}
        self._all_replied = asyncio.Event()
        self._created = _now()
        self._updated = self._created

    @property
    def is_stateless(self) -> bool:
        return self.owner is None

    def describe(self) -> Json:
        """Returns the fields of a task, less its outcome. It has no time to live, since the fake keeps it."""
        state: Json = {"taskId": self.id, "status": self.status}
        state |= {"createdAt": self._created, "lastUpdatedAt": self._updated}
        if self.message:
            state["statusMessage"] = self.message
        if self.is_stateless:
            return state | {"ttlMs": None, "pollIntervalMs": _POLL_MS}
        return state | {"ttl": None, "pollInterval": _POLL_MS}

    def related(self, fields: Json | None) -> Json:
        """Returns the parameters or the result, with this task named in `_meta`."""
        fields = fields or {}
        return fields | {"_meta": as_dict(fields.get("_meta")) | {RELATED_TASK: {"taskId": self.id}}}

    def start(self, work: Callable[[], Awaitable[Json]]) -> None:
        self._worker = asyncio.create_task(self._work(work))

    def update(self, status: str, message: str | None = None) -> None:
        if not self.ended.is_set():
            self.status = status
            self.message = message
            self._updated = _now()

    def cancel(self) -> None:
        self._end("cancelled")

    def fail(self, error: MCPError) -> None:
        if not self.ended.is_set():
            self.error = error
            self._end("failed", error.message)

    async def ask(self, questions: dict[str, Json]) -> Json:
        """Returns the client's reply to each of the requests, by name."""
        self._replies = {}
        self._all_replied.clear()
        self.questions = questions
        self.has_questions.set()
        self.update("input_required")
        await self._all_replied.wait()
        return self._replies

    def take_reply(self, name: str, reply: Json) -> None:
        if self.questions.pop(name, None) is None:
            return
        self._replies[name] = reply
        if not self.questions:
            self.has_questions.clear()
            self.update("working")
            self._all_replied.set()

    async def _work(self, work: Callable[[], Awaitable[Json]]) -> None:
        try:
            self.result = await work()
        except MCPError as error:
            self.fail(error)
        except Exception as error:  # Otherwise the client would wait for ever.
            self.fail(MCPError(types.INTERNAL_ERROR, str(error)))
        else:
            # In 2025-11-25 an error result fails its task. In the extension, only a JSON-RPC error does.
            has_failed = self.result.get("isError") and not self.is_stateless
            self._end("failed" if has_failed else "completed")

    def _end(self, status: str, message: str | None = None) -> None:
        self.update(status, message)
        self.questions = {}
        self.has_questions.clear()
        self.ended.set()
        self._worker.cancel()


class TaskRunner(StepRunner):
    """Plays steps after their request has been answered with `task`, so nothing can go on that request's stream."""

    def __init__(self, task: Task, fake: Fake, client: Client, peer: Peer, context: Context, arguments: Json) -> None:
        super().__init__(fake, client, peer, context, arguments)
        self._task = task

    async def _report(self, step: steps.Progress) -> None:
        message = self._filled(step.message)
        self._task.update("working", message)
        token = as_dict(self._params.get("_meta")).get("progressToken")
        if token is not None:
            params = {"progressToken": token, "progress": step.progress, "total": step.total, "message": message}
            await self._send("notifications/progress", {key: item for key, item in params.items() if item is not None})

    async def _notify(self, method: str, params: Json | None) -> None:
        await self._send(method, self._filled(params))

    async def _send(self, method: str, params: Json | None) -> None:
        """A stateless client has no stream on which it could get a task's notification."""
        if not self.stateless:
            notification: Any = types.Notification[Any, str](method=method, params=self._task.related(params))
            await self._peer.notify(notification)

    async def _ask(self, questions: list[steps.Question]) -> None:
        if questions:
            requests = {question.name: self._filled(question.request(self.stateless)) for question in questions}
            self.values |= await self._task.ask(requests)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
