"""What a server sends unasked: notifications, and requests for the client's input."""

import itertools
from typing import TYPE_CHECKING, Any

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..protocol import envelope
from ..runtime import scopes
from ..values.json_values import Json
from . import inbox, queued_answers

if TYPE_CHECKING:
    from .connection import Connection

_NOT_SUPPORTED = {"error": {"code": -32601, "message": "Method not found"}}
_KEYWORD_FOR = {"sampling": "Queue Sampling Answer", "elicitation": "Queue Elicitation Answer"}


class Inbound:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self.notifications = inbox.Inbox()
        self.requests = inbox.Inbox()
        self._next_token = itertools.count(1).__next__
        self._progress: dict[Any, float] = {}
        self._asked_in: dict[Any, scopes.Scope] = {}

    def expect_progress(self, token: Any = None) -> Any:
        """A request is going out with this token, or with a new one. An earlier request may have had the same."""
        token = self._next_token() if token is None else token
        if envelope.is_id(token):
            self._progress.pop(token, None)
            self._asked_in[token] = scopes.current()
        return token

    def on_notification(self, message: Json, size: int) -> None:
        from ..protocol.shapes import notification_problem

        connection, method = self._connection, message["method"]
        if problem := notification_problem(connection.revision, message):
            connection.wire.breach(f"sent a {method} in which {problem},", message)
        elif method == "notifications/progress":
            asked_in = self._asked_in.get(message["params"]["progressToken"])
            if asked_in and asked_in not in scopes.stack:
                return None  # an earlier test's call is still running
            self._check_progress(message["params"])
        elif method == "notifications/subscriptions/acknowledged":
            return connection.subscriptions.acknowledge(message.get("params", {}))
        if method == "notifications/tools/list_changed":
            connection.tools.forget()
        return self._keep(self.notifications, message, size)

    async def read(self, kept: inbox.Inbox, method: str | None) -> list[Json]:
        # A dead server sends nothing, which must not pass for a quiet one.
        with self._connection.explaining():
            self._connection.wire.raise_if_broken("before its messages were read")
            if kept is self.notifications and (why := self.why_unheard(method)):
                raise Failure(why)
        return kept.all(method)

    def why_unheard(self, method: str | None) -> str:
        """Changes come on a stream of their own, which can end while the connection lives."""
        if method and not method.endswith(("/list_changed", "/updated")):
            return ""
        connection = self._connection
        ended = connection.subscriptions.why_ended() or connection.transport.why_not_listening
        return ended and f"{connection.subject} can no longer send notifications of changes.\n{ended}"

    def _check_progress(self, params: Json) -> None:
        token, progress = params["progressToken"], params["progress"]
        if token in self._progress and progress <= self._progress[token]:
            self._connection.wire.breach(
                f"reported progress {progress} after {self._progress[token]}, not more,", params
            )
        self._progress[token] = progress

    def _keep(self, kept: inbox.Inbox, message: Json, size: int = 0) -> None:
        if not kept.add(message, size):
            limits = f"{inbox.MAX_MESSAGES:,} messages or {inbox.MAX_BYTES // 2**20} MiB"
            self._connection.wire.overflow(f"sent more than the limit of {limits} unasked in one test")
        self._connection.stderr.changed.set()

    async def on_request(self, message: Json) -> Json:
        wire = self._connection.wire
        if self._connection.is_stateless:
            wire.breach(f"sent a request, which MCP {self._connection.revision} forbids,", message)
        if message["method"] == "ping":
            return {"result": {}}
        try:
            return self._answer(message)
        except _Unanswerable as error:
            said, hint = error.args
            if hint is None:
                wire.breach(said, message)
            else:
                wire.interrupt(lambda when: Failure(f"{wire.subject} {said} {when}. {hint}"))
            return _NOT_SUPPORTED

    def supply(self, asked: Json, title: str) -> Json:
        """The `inputResponses` for a result's or a task's `inputRequests`."""
        responses = {}
        for key, request in asked.items():
            try:
                if "result" not in (answer := self._answer(request)):
                    raise _Unanswerable(
                        f"asked for {quote(request['method'])}", "The client declined, which ends the call."
                    )
                responses[key] = answer["result"]
            except _Unanswerable as error:
                said, hint = error.args
                raise Failure(
                    f"{self._connection.subject} {said} during {quote(title)}. {hint or ''}".strip()
                ) from None
        return responses

    def _answer(self, request: Json) -> Json:
        from ..protocol.shapes import request_problem

        method, params = request["method"], request.get("params") or {}
        self._keep(self.requests, request)
        if (capability := queued_answers.CAPABILITY_FOR.get(method)) is None:
            return _NOT_SUPPORTED
        if capability not in self._connection.declared:
            raise _Unanswerable(f"asked for {method}, but the client did not declare capabilities={capability},", None)
        if problem := request_problem(request):
            raise _Unanswerable(f"sent a {method} in which {problem},", None)
        try:
            answer = queued_answers.answer(capability, params)
        except UsageError as error:
            raise _Unanswerable(f"asked for {method}", f"The queued answer doesn't fit: {error}") from None
        if answer is None:
            hint = f"No answer is queued: use {_KEYWORD_FOR[capability]}.\nIt asked: {quote(params)}"
            raise _Unanswerable(f"asked for {envelope.title_of(method, None)}", hint)
        return answer


class _Unanswerable(Exception):
    """Its arguments are what the server did, and a hint if the test is at fault rather than the server."""
