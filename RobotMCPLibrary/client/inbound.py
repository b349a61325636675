"""Takes what a server sends unasked: notifications, and requests for the client's input."""

import itertools
from collections.abc import Callable
from typing import Any

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..protocol import envelope
from ..runtime import scopes
from ..values.json_values import Json
from . import inbox, queued_answers
from .dispatcher import NOT_SUPPORTED
from .link import Link

_KEYWORD_FOR = {"sampling": "Queue Sampling Answer", "elicitation": "Queue Elicitation Answer"}


class _Unanswerable(Exception):
    """The server asked for what we can't give. There is a `hint` if the test is at fault, and not the server."""

    def __init__(self, what_it_did: str, hint: str = "") -> None:
        self.what_it_did = what_it_did
        self.hint = hint


class Inbound:
    def __init__(self, link: Link) -> None:
        self._link = link
        self.notifications = inbox.Inbox()
        self.requests = inbox.Inbox()
        self.on_acknowledged: Callable[[Json], None] = lambda params: None
        self.on_tools_changed: Callable[[], None] = lambda: None
        self._tokens = itertools.count(1)
        self._progress: dict[Any, float] = {}
        self._asked_in: dict[Any, scopes.Scope] = {}

    def expect_progress(self, token: Any = None) -> Any:
        """A request is going out with this token, or with a new one. An earlier request may have had the same."""
        if token is None:
            token = next(self._tokens)
        if envelope.is_id(token):
            self._progress.pop(token, None)
            self._asked_in[token] = scopes.current()
        return token

    def on_notification(self, message: Json, size: int) -> None:
        from ..protocol.shapes import notification_problem

        method = message["method"]
        problem = notification_problem(self._link.revision, message)
        if problem:
            self._link.dispatcher.breach(f"sent a {method} in which {problem},", message)
        elif method == "notifications/progress":
            asked_in = self._asked_in.get(message["params"]["progressToken"])
            if asked_in and asked_in not in scopes.stack:
                return  # An earlier test's call is still running.
            self._check_progress(message["params"])
        elif method == "notifications/subscriptions/acknowledged":
            self.on_acknowledged(message.get("params", {}))
            return
        if method == "notifications/tools/list_changed":
            self.on_tools_changed()
        self._keep(self.notifications, message, size)

    def _check_progress(self, params: Json) -> None:
        token = params["progressToken"]
        progress = params["progress"]
        before = self._progress.get(token)
        if before is not None and progress <= before:
            self._link.dispatcher.breach(f"reported progress {progress} after {before}, not more,", params)
        self._progress[token] = progress

    def _keep(self, kept: inbox.Inbox, message: Json, size: int = 0) -> None:
        if not kept.add(message, size):
            limits = f"{inbox.MAX_MESSAGES:,} messages or {inbox.MAX_BYTES // 2**20} MiB"
            self._link.dispatcher.overflow(f"sent more than the limit of {limits} unasked in one test")
        self._link.stderr.changed.set()

    async def on_request(self, message: Json) -> Json:
        """Returns the reply's `result` or `error`."""
        dispatcher = self._link.dispatcher
        if self._link.is_stateless:
            dispatcher.breach(f"sent a request, which MCP {self._link.revision} forbids,", message)
        if message["method"] == "ping":
            return {"result": {}}
        try:
            return self._answer(message)
        except _Unanswerable as error:
            said, hint = error.what_it_did, error.hint
        if hint:
            dispatcher.interrupt(lambda when: Failure(f"{dispatcher.subject} {said} {when}. {hint}"))
        else:
            dispatcher.breach(said, message)
        return NOT_SUPPORTED

    def supply(self, asked: Json, title: str) -> Json:
        """Returns the `inputResponses` for a result's or a task's `inputRequests`."""
        try:
            return {key: self._result_for(request) for key, request in asked.items()}
        except _Unanswerable as error:
            said = f"{self._link.subject} {error.what_it_did} during {quote(title)}. {error.hint}"
            raise Failure(said.strip()) from None

    def _result_for(self, request: Json) -> Any:
        answer = self._answer(request)
        if "result" not in answer:
            raise _Unanswerable(f"asked for {quote(request['method'])}", "The client declined, which ends the call.")
        return answer["result"]

    def _answer(self, request: Json) -> Json:
        from ..protocol.shapes import request_flaws

        method = request["method"]
        params = request.get("params") or {}
        self._keep(self.requests, request)
        capability = queued_answers.CAPABILITY_FOR.get(method)
        if capability is None:
            return NOT_SUPPORTED
        if capability not in self._link.declared:
            raise _Unanswerable(f"asked for {method}, but the client did not declare capabilities={capability},")
        problem = "; ".join(map(str, request_flaws(self._link.revision, request)))
        if problem:
            raise _Unanswerable(f"sent a {method} in which {problem},")
        try:
            answer = queued_answers.answer(capability, params)
        except UsageError as error:
            raise _Unanswerable(f"asked for {method}", f"The queued answer doesn't fit: {error}") from None
        if answer is None:
            hint = f"No answer is queued: use {_KEYWORD_FOR[capability]}.\nIt asked: {quote(params)}"
            raise _Unanswerable(f"asked for {method}", hint)
        return answer
