"""Plays an answer's steps to one client, in either era.

After a handshake, a question is a request to the client. In the stateless era it ends the round with `input_required`,
and the request state says where the next round goes on.
"""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any, get_args

from mcp import MCPError, types
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.subscriptions import ResourceUpdated
from mcp_types.methods import validate_client_result
from pydantic import RootModel, ValidationError

from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...values.json_values import Json
from ..front.backend import Client, Context
from . import steps
from .answers import Answer, fill
from .catalog import Item
from .engine import LIST_CHANGED, Fake
from .peers import Peer

_LEVELS = get_args(types.LoggingLevel)


@dataclass
class _Progress:
    """How far a request has got. Between rounds, the client holds this as the sealed request state."""

    answer_id: int | None = None
    steps_done: int = 0
    replies: Json = field(default_factory=dict)
    # A replay notes here what came of each of its questions.
    outcomes: list[Json] = field(default_factory=list)


class InputRequired(Exception):
    """Ends a round of the stateless era with `result`."""

    def __init__(self, requests: Json, progress: _Progress) -> None:
        state = json.dumps(vars(progress))
        self.result = {"resultType": "input_required", "inputRequests": requests, "requestState": state}


class StepRunner:
    """Serves one request. `values` is what placeholders can name: the arguments, and the client's replies so far."""

    def __init__(self, fake: Fake, client: Client, peer: Peer, context: Context, arguments: Json) -> None:
        self._fake = fake
        self._client = client
        self._peer = peer
        self._context = context
        self._params = context.params or {}
        state = self._params.get("requestState")
        self.progress = _Progress(**json.loads(state)) if state else _Progress()
        self.stateless = context.protocol_version in STATELESS_REVISIONS
        self.values = arguments | self.progress.replies
        # A recorded text has no placeholders, whatever it looks like.
        self.is_literal = False

    async def run(self, item: Item) -> Answer | None:
        """Chooses the answer, and does all that comes before it. Returns None if the item has none that fits."""
        answer = self._choose_answer(item)
        if not answer:
            return None
        self.progress.answer_id = id(answer)
        for step in answer.steps[self.progress.steps_done :]:
            await self.take(step)
            self.progress.steps_done += 1
        if answer.delay:
            await asyncio.sleep(answer.delay)
        return answer

    def _choose_answer(self, item: Item) -> Answer | None:
        if self.progress.answer_id is None:
            return item.next_answer(self.values)
        for answer in item.answers:
            if id(answer) == self.progress.answer_id:
                return answer
        raise MCPError(types.INVALID_PARAMS, f"The {item} has changed since it asked for input")

    async def take(self, step: steps.Step) -> None:
        match step:
            case steps.Wait():
                await asyncio.sleep(step.wait)
            case steps.Progress():
                await self._report(step)
            case steps.Log():
                await self._log(step)
            case steps.Stderr():
                self._client.write_stderr(self._filled(step.stderr))
            case steps.Changed():
                await self._fake.announce(LIST_CHANGED[step.changed])
            case steps.Updated():
                await self._fake.announce(ResourceUpdated(self._filled(step.updated)))
            case steps.Notify():
                await self._notify(step.notify, step.params)
            case _:
                await self.ask(steps.questions(step))

    async def ask(self, questions: list[steps.Question]) -> None:
        """Puts the replies among the `values`."""
        await self._ask([question for question in questions if self._can_ask(question)])

    def _filled(self, template: Any) -> Any:
        return template if self.is_literal else fill(template, self.values)

    async def _report(self, step: steps.Progress) -> None:
        await self._context.session.report_progress(step.progress, step.total, self._filled(step.message))

    async def _log(self, step: steps.Log) -> None:
        least_wanted = self._peer.log_level
        if self.stateless:
            least_wanted = self._params["_meta"].get(types.LOG_LEVEL_META_KEY)
        is_wanted = least_wanted in _LEVELS and _LEVELS.index(least_wanted) <= _LEVELS.index(step.level)
        if not is_wanted:
            return
        params = {"level": step.level, "data": step.log}
        if step.logger:
            params["logger"] = step.logger
        await self._notify("notifications/message", params)

    async def _notify(self, method: str, params: Json | None) -> None:
        notification: Any = types.Notification[Any, str](method=method, params=self._filled(params))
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
            if question.name in self.progress.replies:
                continue
            request = self._filled(question.request(self.stateless))
            try:
                reply = await self._reply_to(question.name, request)
            except ValidationError:
                raise MCPError(types.INVALID_PARAMS, f"The reply to {request['method']} is not valid") from None
            if reply is None:
                unanswered[question.name] = request
            else:
                self.values[question.name] = reply
                self.progress.replies[question.name] = reply
        if unanswered:
            raise InputRequired(unanswered, self.progress)

    async def _reply_to(self, name: str, request: Json) -> Json | None:
        """Returns None if it takes another round of the stateless era to get the reply."""
        if not self.stateless:
            return await ask_client(self._context, request)
        replies = self._params.get("inputResponses") or {}
        reply: Json | None = replies.get(name)
        if reply is not None:
            validate_client_result(request["method"], HANDSHAKE_REVISIONS[-1], reply)
        return reply


async def ask_client(context: Context, request: Json) -> Json:
    """Sends a request on the stream of the one that is being served, and returns the client's result."""
    message: Any = types.Request[Any, str](**request)
    related = ServerMessageMetadata(related_request_id=context.request_id)
    reply = await context.session.send_request(message, RootModel[Json], metadata=related)
    return reply.root
