"""A tool call that the server runs as a task: built into 2025-11-25, and an extension since."""

import asyncio

from ..errors import Failure, Refusal
from ..masking.secrets import quote
from ..protocol.breaches import Flaw, Kind
from ..protocol.envelope import is_error_object, title_of
from ..protocol.meta import RELATED_TASK
from ..runtime.waits import within
from ..values.json_values import Json, as_dict
from .conversation import Conversation

_ENDED = ("completed", "failed", "cancelled")
_POLL_MS = 250
_SHORTEST_POLL_MS = 10
_CANCEL_SECONDS = 5


class Task:
    def __init__(self, connection: Conversation, params: Json, created: Json) -> None:
        self._connection = connection
        self._params = params
        self._title = quote(title_of("tools/call", params))
        was_asked_for = "tasks" in connection.declared if connection.is_stateless else "task" in params
        if not was_asked_for:
            flaw = Flaw(Kind.UNASKED_TASK, "a task, which the client did not ask for")
            connection.dispatcher.reject(f"answered {self._title} with", [flaw])
        self.state = self._checked(created if connection.is_stateless else created.get("task"))
        self.id: str = self.state["taskId"]

    async def refresh(self, seconds: float | None) -> Json:
        before = self.state["status"]
        state = self._checked(await self._ask("tasks/get", seconds))
        self._require_own_id("tasks/get", "$.taskId", state["taskId"])
        if before in _ENDED and state["status"] != before:
            flaw = Flaw(Kind.REVIVED_TASK, f"the status {state['status']}, though it had ended as {before}")
            self._connection.dispatcher.reject(f"gave the task of {self._title}", [flaw])
        self.state = state
        return self.state

    async def outcome(self, seconds: float | None) -> Json:
        """Returns the call's result. If the wait is given up, the task is cancelled."""
        connection = self._connection
        try:
            async with within(seconds, f"{connection.subject} did not finish the task of {self._title}"):
                result = await (self._poll() if connection.is_stateless else self._ask("tasks/result", None))
        except (Failure, asyncio.CancelledError) as error:
            if connection.is_open and self.state["status"] not in _ENDED and not isinstance(error, Refusal):
                await self._cancel()
            raise
        if not connection.is_stateless:
            related = as_dict(as_dict(result.get("_meta")).get(RELATED_TASK))
            self._require_own_id("tasks/result", f"the taskId of {RELATED_TASK} in $._meta", related.get("taskId"))
        connection.session.check("tools/call", self._params, {"resultType": "complete", **result})
        return result

    def _require_own_id(self, method: str, place: str, id: object) -> None:
        if id != self.id:
            found = "missing" if id is None else f"'{quote(id)}'"
            flaw = Flaw(Kind.WRONG_TASK, f"{place} is {found}")
            self._connection.dispatcher.reject(f"answered {method} for the task '{quote(self.id)}', but", [flaw])

    async def _cancel(self) -> None:
        connection = self._connection
        try:
            state = await self._ask("tasks/cancel", _CANCEL_SECONDS)
        except Failure as refusal:
            connection.dispatcher.warn(f"The task may still be running. {refusal}")
            return
        # The stateless era only acknowledges the wish.
        if not connection.is_stateless and state.get("status") != "cancelled":
            said = "accepted tasks/cancel, but did not cancel the task,"
            connection.dispatcher.breach(Kind.UNCANCELLED_TASK, said, state)

    async def _poll(self) -> Json:
        connection = self._connection
        answered: set[str] = set()
        state = await self.refresh(None)
        while state["status"] not in _ENDED:
            asked = {key: ask for key, ask in as_dict(state.get("inputRequests")).items() if key not in answered}
            if asked:
                answered.update(asked)
                await self._ask("tasks/update", None, inputResponses=connection.inbound.supply(asked, self._title))
            else:
                await asyncio.sleep(_poll_seconds(state))
            state = await self.refresh(None)
        if state["status"] == "cancelled":
            raise Failure(f"{connection.subject} cancelled the task of {self._title}.")
        if state["status"] == "failed" and is_error_object(state.get("error")):
            raise connection.dispatcher.rpc_error(state["error"], self._title)
        result = state.get("result")
        if state["status"] == "failed" or not isinstance(result, dict):
            raise Failure(f"{connection.subject} ended the task of {self._title} with no outcome: {quote(state)}")
        return result

    async def _ask(self, method: str, seconds: float | None, **params: Json) -> Json:
        return await self._connection.request(method, {"taskId": self.id, **params}, seconds)

    def _checked(self, state: object) -> Json:
        """Refuses a task that can't be followed, even if the breach in it is tolerated."""
        statuses = ("working", "input_required", *_ENDED)
        if (
            not isinstance(state, dict)
            or not isinstance(state.get("taskId"), str)
            or state.get("status") not in statuses
        ):
            raise Failure(f"{self._connection.subject} gave {self._title} a task with no id or status: {quote(state)}")
        return state


def _poll_seconds(state: Json) -> float:
    interval = state.get("pollIntervalMs")
    if not isinstance(interval, int | float):
        interval = _POLL_MS
    return max(interval, _SHORTEST_POLL_MS) / 1000
