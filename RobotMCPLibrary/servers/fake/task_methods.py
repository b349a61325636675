"""A fake's tasks, as revision 2025-11-25 has them, and as the extension of the stateless era does."""

import asyncio
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel.server import Server
from mcp.shared.inbound import decode_header_value
from mcp_types.methods import validate_client_result
from pydantic import ValidationError

from ...protocol import headers
from ...protocol.revisions import STATELESS_REVISIONS
from ...values.json_values import Json, as_dict
from ..front import task_rules
from ..front.backend import ClientOf, Context
from .catalog import TOOL, Item
from .engine import Fake
from .peers import Peer
from .step_runner import ask_client
from .task import Task

_REVISION = "2025-11-25"
_CAPABILITY: Json = {"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}}


class TaskCreated(Exception):
    """Answers a call with `result`, which the SDK would refuse as that of a tool."""

    def __init__(self, task: Task) -> None:
        state = task.describe()
        self.result = {"resultType": "task", **state} if task.is_stateless else {"task": state}


class TaskMethods:
    """Holds the tasks of one stdio process, one HTTP+SSE session or one Streamable HTTP endpoint."""

    def __init__(self, fake: Fake, client_of: ClientOf) -> None:
        self._fake = fake
        self._client_of = client_of
        self._tasks: dict[str, Task] = {}

    def add_to(self, server: Server[Any]) -> None:
        handlers = {"get": self._get, "result": self._result, "update": self._update, "cancel": self._cancel}
        for verb, handler in (handlers | {"list": self._list}).items():
            server.add_request_handler(f"tasks/{verb}", types.RequestParams, handler)

    def capabilities(self, revision: str) -> Json:
        """Returns what to declare, which is nothing unless some tool can run as a task."""
        if not any(task_rules.support_of(tool.definition) for tool in self._fake.catalog[TOOL].values()):
            return {}
        if revision in STATELESS_REVISIONS:
            return task_rules.EXTENSION
        return {"tasks": _CAPABILITY} if revision == _REVISION else {}

    def new_task(self, context: Context, peer: Peer, tool: Item) -> Task | None:
        """Returns the task for a call, or None if it is to run as usual. Raises if it can't be called in this way."""
        params = dict(context.params or {})
        if context.protocol_version in STATELESS_REVISIONS:
            refusal = task_rules.stateless_refusal(tool.definition, params)
            is_wanted = task_rules.has_extension(params)
            owner = None
        elif peer.was_offered("tasks"):
            refusal = task_rules.session_refusal(tool.definition, params)
            is_wanted = params.get("task") is not None
            owner = self._client_of(context)
        else:
            return None
        if refusal:
            raise refusal
        return Task(owner) if is_wanted and task_rules.support_of(tool.definition) else None

    def keep(self, task: Task) -> None:
        self._tasks[task.id] = task

    def cancel_all(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _check_offered(self, context: Context) -> None:
        if context.protocol_version in STATELESS_REVISIONS:
            has_tasks = bool(self._tasks or self.capabilities(context.protocol_version))
            is_offered = has_tasks and context.method not in ("tasks/result", "tasks/list")
        else:
            peer = self._fake.peers.get(self._client_of(context))
            is_offered = peer is not None and peer.was_offered("tasks") and context.method != "tasks/update"
        if not is_offered:
            raise MCPError(types.METHOD_NOT_FOUND, "Method not found", context.method)

    def _find(self, context: Context) -> Task:
        self._check_offered(context)
        owner = None
        if context.protocol_version in STATELESS_REVISIONS:
            _check_name_header(context)
            if not task_rules.has_extension(as_dict(context.params)):
                raise task_rules.missing_extension()
        else:
            owner = self._client_of(context)
        task = self._tasks.get(str(as_dict(context.params).get("taskId")))
        if not task or task.owner is not owner:
            raise MCPError(types.INVALID_PARAMS, "Task not found")
        return task

    async def _get(self, context: Context, _: types.RequestParams) -> Json:
        task = self._find(context)
        state = task.describe()
        if not task.is_stateless:
            return state
        if task.error:
            state["error"] = task.error.error.model_dump(mode="json", exclude_none=True)
        elif task.status == "completed":
            state["result"] = task.result
        elif task.questions:
            state["inputRequests"] = dict(task.questions)
        return state

    async def _list(self, context: Context, _: types.RequestParams) -> Json:
        self._check_offered(context)
        if as_dict(context.params).get("cursor") is not None:
            raise MCPError(types.INVALID_PARAMS, "Invalid cursor")
        client = self._client_of(context)
        return {"tasks": [task.describe() for task in self._tasks.values() if task.owner is client]}

    async def _cancel(self, context: Context, _: types.RequestParams) -> Json:
        task = self._find(context)
        if task.ended.is_set() and not task.is_stateless:
            raise MCPError(types.INVALID_PARAMS, f"The task has already ended as {task.status}")
        task.cancel()
        return {} if task.is_stateless else task.describe()

    async def _update(self, context: Context, _: types.RequestParams) -> Json:
        task = self._find(context)
        given = as_dict(as_dict(context.params).get("inputResponses"))
        replies = {name: reply for name, reply in given.items() if name in task.questions}
        for name, reply in replies.items():
            method = task.questions[name]["method"]
            try:
                validate_client_result(method, _REVISION, reply)
            except ValidationError:
                raise MCPError(types.INVALID_PARAMS, f"The reply to {method} is not valid") from None
        for name, reply in replies.items():
            task.take_reply(name, reply)
        return {}

    async def _result(self, context: Context, _: types.RequestParams) -> Json:
        task = self._find(context)
        self._client_of(context).settle(context)
        asking = asyncio.create_task(_put_questions(task, context))
        try:
            await task.ended.wait()
        finally:
            asking.cancel()
        if task.error:
            raise task.error
        if task.result is None:
            raise MCPError(types.INVALID_PARAMS, "The task was cancelled, so it has no result")
        return task.related({key: value for key, value in task.result.items() if key != "resultType"})


async def _put_questions(task: Task, context: Context) -> None:
    """In 2025-11-25, a task's questions go to a client that waits in `tasks/result`."""
    async with task.asking:
        while await task.has_questions.wait():
            name, request = next(iter(task.questions.items()))
            try:
                task.take_reply(name, await ask_client(context, request | {"params": task.related(request["params"])}))
            except MCPError as error:
                task.fail(error)
            except ValidationError:
                task.fail(MCPError(types.INVALID_PARAMS, f"The reply to {request['method']} is not valid"))


def _check_name_header(context: Context) -> None:
    """The SDK compares this header with the body only for the methods that it knows."""
    if context.request is None:
        return
    task_id = as_dict(context.params).get("taskId")
    if isinstance(task_id, str) and decode_header_value(context.request.headers.get(headers.NAME)) != task_id:
        raise MCPError(types.HEADER_MISMATCH, "The Mcp-Name header must repeat the taskId")
