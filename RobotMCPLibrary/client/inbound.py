"""Takes what a server sends unasked: notifications, and requests for the client's input."""

import itertools
from collections.abc import Callable
from typing import Any

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..protocol import envelope, meta, shapes
from ..protocol.breaches import Flaw, Kind
from ..protocol.expectations import CAPABILITIES_BIND_FROM
from ..runtime import scopes
from ..values.json_values import Json, as_dict
from . import inbox, queued_answers
from .dispatcher import NOT_SUPPORTED
from .link import Link
from .receiver import key_of

_KEYWORD_FOR = {"sampling": "Queue Sampling Answer", "elicitation": "Queue Elicitation Answer"}


class _Unanswerable(Exception):
    """The server asked for what it may, and the test has no answer that fits. The text says what to do."""


class Inbound:
    def __init__(self, link: Link) -> None:
        self._link = link
        self.notifications = inbox.Inbox()
        self.requests = inbox.Inbox()
        self.on_acknowledged: Callable[[Json], None] = lambda params: None
        self.on_tools_changed: Callable[[], None] = lambda: None
        self._tokens = itertools.count(1)
        self._asked_in: dict[Any, scopes.Scope] = {}

    def expect_progress(self, token: Any = None) -> Any:
        """A request is going out with this token, or with a new one. An earlier request may have had the same."""
        if token is None:
            token = next(self._tokens)
        if envelope.is_id(token):
            self._asked_in[token] = scopes.current()
        return token

    def on_notification(self, message: Json, size: int) -> None:
        dispatcher = self._link.dispatcher
        method = message["method"]
        params = message.get("params", {})
        for flaw in dispatcher.notification_flaws(message):
            dispatcher.breach(flaw.kind, f"{flaw},", message)
        if method == "notifications/progress":
            asked_in = self._asked_in.get(key_of(params.get("progressToken")))
            if asked_in and asked_in not in scopes.stack:
                return  # An earlier test's call is still running.
        elif method == "notifications/subscriptions/acknowledged":
            self.on_acknowledged(params)
            return
        elif method == "notifications/cancelled":
            reason = f": {quote(params['reason'])}" if params.get("reason") else "."
            cancelled = Failure(f"{dispatcher.subject} cancelled subscriptions/listen{reason}")
            dispatcher.end_standing(params.get("requestId"), cancelled)
        elif method == "notifications/tools/list_changed":
            self.on_tools_changed()
        self._keep(self.notifications, message, size)

    def _keep(self, kept: inbox.Inbox, message: Json, size: int = 0) -> None:
        if not kept.add(message, size):
            limits = f"{inbox.MAX_MESSAGES:,} messages or {inbox.MAX_BYTES // 2**20} MiB"
            self._link.dispatcher.overflow(f"sent more than our limit of {limits} unasked in one test")
        self._link.stderr.changed.set()

    async def on_request(self, message: Json) -> Json:
        """Returns the reply's `result` or `error`."""
        link = self._link
        dispatcher = link.dispatcher
        method = quote(message["method"], 200)
        flaws = [
            Flaw(flaw.kind, f"sent {method}, in which {flaw}") for flaw in shapes.request_flaws(link.revision, message)
        ]
        if link.is_stateless:
            flaws.append(Flaw(Kind.STATELESS_REQUEST, f"sent a request, which MCP {link.revision} forbids"))
        flaws += [Flaw(flaw.kind, f"asked for {flaw}") for flaw in self._unoffered(message)]
        for flaw in flaws:
            dispatcher.breach(flaw.kind, f"{flaw},", message)
        if message["method"] == "ping":
            return {"result": {}}
        self._keep(self.requests, message)
        if any(flaw.kind not in link.tolerated for flaw in flaws):
            queued_answers.forfeit([message])
            return NOT_SUPPORTED
        try:
            return self._answer(message)
        except _Unanswerable as error:
            hint = str(error)
        dispatcher.interrupt(lambda when: Failure(f"{link.subject} asked for {method} {when}. {hint}"))
        return NOT_SUPPORTED

    def supply(self, asked: Json, title: str) -> Json:
        """Returns the `inputResponses` for the `inputRequests` of a result or a task, whose shape has been judged."""
        unanswered = dict(asked)
        responses = {}
        try:
            for key, sent in asked.items():
                request = {**as_dict(sent), "method": str(as_dict(sent).get("method"))}
                self._keep(self.requests, request)
                self._link.dispatcher.reject(f"asked during {title} for", self._unoffered(request))
                del unanswered[key]
                responses[key] = self._result_for(request, title)
        finally:
            queued_answers.forfeit(unanswered.values())
        return responses

    def _result_for(self, request: Json, title: str) -> Any:
        try:
            answer = self._answer(request)
            if "result" in answer:
                return answer["result"]
            hint = "The client declined, which ends the call."
        except _Unanswerable as error:
            hint = str(error)
        raise Failure(f"{self._link.subject} asked for {quote(request['method'])} during {title}. {hint}")

    def _unoffered(self, request: Json) -> list[Flaw]:
        link = self._link
        method = request["method"]
        capability = queued_answers.CAPABILITY_FOR.get(method)
        if capability is None:
            return []
        if capability in link.declared:
            needed = shapes.unoffered(link.revision, request, meta.capabilities_for(link.declared, link.revision))
        else:
            needed = capability
        if needed is None:
            return []
        said = f"{method}, but the client did not declare capabilities={needed}"
        if link.revision < CAPABILITIES_BIND_FROM:
            link.dispatcher.warn(f"{link.subject} asked for {said}. MCP {link.revision} only advises against that.")
            return []
        return [Flaw(Kind.UNOFFERED_REQUEST, said)]

    def _answer(self, request: Json) -> Json:
        capability = queued_answers.CAPABILITY_FOR.get(request["method"])
        if capability is None or capability not in self._link.declared:
            return NOT_SUPPORTED
        params = as_dict(request.get("params"))
        try:
            answer = queued_answers.answer(capability, _with_usable_form(params))
        except UsageError as error:
            raise _Unanswerable(f"The queued answer doesn't fit: {error}") from None
        if answer is None:
            raise _Unanswerable(f"No answer is queued: use {_KEYWORD_FOR[capability]}.\nIt asked: {quote(params)}")
        return answer


def _with_usable_form(params: Json) -> Json:
    """Returns the params with objects where a form has them, since a tolerated breach may have left anything there."""
    schema = as_dict(params.get("requestedSchema"))
    fields = {name: as_dict(field) for name, field in as_dict(schema.get("properties")).items()}
    return {**params, "requestedSchema": {**schema, "properties": fields}}
