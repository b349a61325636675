"""Plays an answer's steps to one client, in either era.

After a handshake, a question is a request to the client. In the stateless era it ends the round with `input_required`,
and the request state says where the next round goes on.
"""

import asyncio
import json
from typing import Any, get_args

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.subscriptions import ResourceUpdated
from mcp_types.methods import validate_client_result
from pydantic import RootModel, ValidationError

from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...values.json_values import Json
from . import steps
from .answers import Answer, fill
from .catalog import Item
from .engine import LIST_CHANGED, Fake, Peer

Context = ServerRequestContext[Any, Any]

_LEVELS = get_args(types.LoggingLevel)


class InputRequired(Exception):
    def __init__(self, requests: Json, state: Json) -> None:
        self.result = {"resultType": "input_required", "inputRequests": requests, "requestState": json.dumps(state)}


class Play:
    """`values` is what placeholders can name: the arguments, and the client's replies so far."""

    def __init__(self, fake: Fake, peer: Peer, context: Context, arguments: Json) -> None:
        self._fake = fake
        self._peer = peer
        self._context = context
        self._params = context.params or {}
        self.stateless = context.protocol_version in STATELESS_REVISIONS
        self._state = json.loads(self._params.get("requestState") or '{"answer": null, "step": 0, "replies": {}}')
        self.values = arguments | self._state["replies"]

    async def answer(self, item: Item) -> Answer | None:
        """Choose the answer, and do all that comes before it."""
        if self._state["answer"] is None:
            answer = item.next_answer(self.values)
        elif not (answer := next((one for one in item.answers if id(one) == self._state["answer"]), None)):
            raise MCPError(types.INVALID_PARAMS, f"The {item} has changed since it asked for input")
        if answer:
            self._state["answer"] = id(answer)
            for step in answer.steps[self._state["step"] :]:
                await self._take(step)
                self._state["step"] += 1
            if answer.delay:
                await asyncio.sleep(answer.delay)
        return answer

    async def _take(self, step: steps.Step) -> None:
        match step:
            case steps.Wait():
                await asyncio.sleep(step.wait)
            case steps.Progress():
                await self._context.session.report_progress(step.progress, step.total, fill(step.message, self.values))
            case steps.Log():
                least = self._peer.log_level
                if self.stateless:
                    least = self._params["_meta"].get(types.LOG_LEVEL_META_KEY)
                if least in _LEVELS[: _LEVELS.index(step.level) + 1]:
                    logger = {"logger": step.logger} if step.logger else {}
                    await self._notify("notifications/message", {"level": step.level, "data": step.log, **logger})
            case steps.Stderr():
                self._peer.write_stderr(fill(step.stderr, self.values))
            case steps.Changed():
                await self._fake.announce(LIST_CHANGED[step.changed])
            case steps.Updated():
                await self._fake.announce(ResourceUpdated(fill(step.updated, self.values)))
            case steps.Notify():
                await self._notify(step.notify, step.params)
            case _:
                await self._ask([question for question in steps.questions(step) if self._can_ask(question)])

    async def _notify(self, method: str, params: Json | None) -> None:
        notification: Any = types.Notification[Any, str](method=method, params=fill(params, self.values))
        await self._context.session.send_notification(notification, self._context.request_id)

    def _can_ask(self, question: steps.Question) -> bool:
        needed = question.needs()
        if self._context.session.check_client_capability(types.ClientCapabilities.model_validate(needed)):
            return True
        if question.optional:
            return False
        code = types.MISSING_REQUIRED_CLIENT_CAPABILITY if self.stateless else types.INVALID_REQUEST
        message = f"The client has not declared the capability {', '.join(needed)}"
        raise MCPError(code, message, {"requiredCapabilities": needed})

    async def _ask(self, questions: list[steps.Question]) -> None:
        unanswered = {}
        for question in questions:
            if question.name in self._state["replies"]:
                continue
            request = fill(question.request(self.stateless), self.values)
            try:
                if self.stateless:
                    if (reply := (self._params.get("inputResponses") or {}).get(question.name)) is None:
                        unanswered[question.name] = request
                        continue
                    validate_client_result(request["method"], HANDSHAKE_REVISIONS[-1], reply)
                else:
                    reply = await self._request(request)
            except ValidationError:
                raise MCPError(types.INVALID_PARAMS, f"The reply to {request['method']} is not valid") from None
            self.values[question.name] = self._state["replies"][question.name] = reply
        if unanswered:
            raise InputRequired(unanswered, self._state)

    async def _request(self, request: Json) -> Json:
        message: Any = types.Request[Any, str](**request)
        related = ServerMessageMetadata(related_request_id=self._context.request_id)
        return (await self._context.session.send_request(message, RootModel[Json], metadata=related)).root
