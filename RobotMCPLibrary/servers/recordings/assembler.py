"""Puts a front's messages together as the entries of a recording, which are the same in either era."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from ...protocol import carriage, error_codes, meta
from ...values.json_values import Json, as_dict, canonical
from ..front.received import Received
from ..front.record import FIRST_REFUSING_STATUS, Sent
from .entries import BEFORE_CALL, CALLS, COMPLETION, LIST_FIELDS, QUESTIONS, ROOTS, Recorded, essential_params

# The answer that follows one of these faults is still the server's.
_HARMLESS_FAULTS = (None, "delay", "junk", "cut_stream")
# With an HTTP error status, any other error is about the transport, and not about the call.
_ERRORS_OF_A_CALL = (error_codes.INVALID_PARAMS, error_codes.METHOD_NOT_FOUND, error_codes.MISSING_CAPABILITY)
_PROGRESS = "notifications/progress"
_STEP_NOTIFICATIONS = (_PROGRESS, "notifications/message")
_PARAMS_CARRIAGE = ("progressToken", "elicitationId", "task", "_meta")


@dataclass(eq=False)
class _Call:
    """A call that is under way. In the stateless era, or as a task, it takes several requests."""

    method: str
    params: Json
    steps: list[Json] = field(default_factory=list)
    # These are the steps that a later request will bring the reply to, by the server's names for them.
    unanswered: dict[str, Json] = field(default_factory=dict)

    def note_questions(self, requests: Any) -> None:
        for name, request in as_dict(requests).items():
            if name not in self.unanswered and as_dict(request).get("method") in QUESTIONS:
                self.unanswered[name] = _step("ask", request)
                self.steps.append(self.unanswered[name])

    def note_replies(self, replies: Any) -> None:
        for name, reply in as_dict(replies).items():
            if name in self.unanswered:
                self.unanswered.pop(name)["reply"] = _essential_result(as_dict(reply))

    def ended_by(self, answer: Json) -> Recorded | None:
        if isinstance(answer.get("result"), dict):
            return Recorded(self.method, self.params, _essential_result(answer["result"]), steps=self.steps)
        if isinstance(answer.get("error"), dict):
            return Recorded(self.method, self.params, error=answer["error"], steps=self.steps)
        return None


class Assembler:
    def __init__(self) -> None:
        self._open: dict[Received, _Call] = {}
        # These wait for the client's next round, or for its question about their task.
        self._between_rounds: dict[Hashable, _Call] = {}
        self._tasks: dict[str, _Call] = {}
        # These are the server's own requests, by their session and id.
        self._asked: dict[tuple[str, str], Json] = {}
        # This has each session's latest request for roots outside a call, until its next call is recorded.
        self._roots_asked: dict[str, Json] = {}
        self._page_after: dict[tuple[str, str], int] = {}

    def note_received(self, received: Received) -> None:
        params = received.params
        method = received.message.get("method")
        if received.is_reply:
            self._note_reply(received)
        elif method == "notifications/cancelled":
            self._forget_cancelled(received)
        elif method in CALLS and received.is_request:
            self._open[received] = self._call_of(received)
        elif method in ("tasks/get", "tasks/result", "tasks/update") and str(params.get("taskId")) in self._tasks:
            call = self._tasks[str(params["taskId"])]
            call.note_replies(params.get("inputResponses"))
            self._open[received] = call

    def note_sent(self, sent: Sent) -> None:
        message = as_dict(sent.body)
        is_question = message.get("method") in QUESTIONS and "id" in message
        if not is_question and message.get("method") not in _STEP_NOTIFICATIONS:
            return
        call = self._call_behind(sent)
        step = _step("ask" if is_question else "notify", message)
        if call:
            call.steps.append(step)
        elif message["method"] == ROOTS:
            step[BEFORE_CALL] = True
            self._roots_asked[sent.session] = step
        else:
            return
        if is_question:
            self._asked[sent.session, repr(message["id"])] = step

    def forget(self, received: Received) -> None:
        self._open.pop(received, None)

    def entry_for(self, received: Received) -> Recorded | Json | None:
        """Returns the exchange that this answer ends, or what the server says of itself in it."""
        call = self._open.pop(received, None)
        if not _is_the_servers_answer(received):
            return None
        method = received.message["method"]
        result = as_dict(received.response.get("result"))
        if call:
            ended = self._go_on(call, received, result)
            if ended and method != COMPLETION and "reply" in self._roots_asked.get(received.session, {}):
                ended.steps.insert(0, self._roots_asked.pop(received.session))
            return ended
        if method in LIST_FIELDS and result:
            return self._page(received, result)
        if method in ("initialize", "server/discover") and result:
            return _self_description(received, result)
        return None

    def _call_of(self, received: Received) -> _Call:
        call = _Call(received.message["method"], essential_params(received.params))
        is_later_round = "requestState" in received.params or "inputResponses" in received.params
        if not is_later_round:
            return call
        # The earlier round is copied and stays, since a client may send this one again, or with another reply.
        call = copy.deepcopy(self._between_rounds.get(_round_key(call, received.params), call))
        call.note_replies(received.params.get("inputResponses"))
        return call

    def _go_on(self, call: _Call, received: Received, result: Json) -> Recorded | None:
        method = received.message["method"]
        if method in CALLS:
            task_id = (result if result.get("resultType") == "task" else as_dict(result.get("task"))).get("taskId")
            if received.got_input_required:
                call.note_questions(result.get("inputRequests"))
                self._between_rounds[_round_key(call, result)] = call
                return None
            if task_id is not None and "content" not in result:
                self._tasks[str(task_id)] = call
                return None
            return call.ended_by(received.response)
        call.note_questions(result.get("inputRequests"))
        ended = call.ended_by(received.response if method == "tasks/result" else result)
        is_first_to_end_it = ended and self._tasks.pop(str(received.params["taskId"]), None)
        return ended if is_first_to_end_it else None

    def _page(self, received: Received, result: Json) -> Recorded | None:
        """Cursors are left out, since they may differ from one run to the next."""
        method = received.message["method"]
        cursor = received.params.get("cursor")
        page = 1 if cursor is None else self._page_after.get((method, canonical(cursor)))
        if not page:
            return None
        more = result.get("nextCursor") is not None
        if more:
            self._page_after[method, canonical(result["nextCursor"])] = page + 1
        return Recorded(method, result=_essential_result(result), page=page, more=more)

    def _note_reply(self, received: Received) -> None:
        step = self._asked.pop((received.session, repr(received.body["id"])), None)
        if step and "error" in received.body:
            step["error"] = received.body["error"]
        elif step:
            step["reply"] = _essential_result(as_dict(received.body["result"]))

    def _forget_cancelled(self, cancellation: Received) -> None:
        for request in list(self._open):
            is_named = request.message.get("id") == cancellation.params.get("requestId")
            if cancellation.closed_request:
                is_named = request is cancellation.closed_request
            if is_named and request.session == cancellation.session:
                del self._open[request]

    def _call_behind(self, sent: Sent) -> _Call | None:
        """Where nothing names the call, it is taken to be the session's latest that waits for no reply."""
        params = as_dict(sent.body.get("params"))
        task_id = as_dict(as_dict(params.get("_meta")).get(meta.RELATED_TASK)).get("taskId")
        if task_id is not None:
            return self._tasks.get(str(task_id))
        if sent.request in self._open:
            return self._open[sent.request]
        requests = [request for request in reversed(self._open) if request.session == sent.session]
        if sent.body["method"] == _PROGRESS:
            token = params.get("progressToken")
            requests = [r for r in requests if as_dict(r.params.get("_meta")).get("progressToken") == token]
        calls = [self._open[request] for request in requests]
        return min(calls, key=_waits_for_reply, default=None)


def _waits_for_reply(call: _Call) -> bool:
    last = call.steps[-1] if call.steps else {}
    return "ask" in last and "reply" not in last and "error" not in last


def _is_the_servers_answer(received: Received) -> bool:
    if not received.is_request or received.fault not in _HARMLESS_FAULTS or not isinstance(received.response, dict):
        return False
    code = as_dict(received.response.get("error")).get("code")
    if (received.status or 0) >= FIRST_REFUSING_STATUS:
        return code in _ERRORS_OF_A_CALL
    # The client will try again in another revision, and a replay may well speak this one.
    return code != error_codes.UNSUPPORTED_REVISION


def _round_key(call: _Call, round_fields: Json) -> Hashable:
    return call.method, canonical(call.params), canonical(round_fields.get("requestState"))


def _step(kind: str, message: Json) -> Json:
    params = {key: value for key, value in as_dict(message.get("params")).items() if key not in _PARAMS_CARRIAGE}
    return {kind: message["method"], "params": params} if params else {kind: message["method"]}


def _essential_result(result: Json) -> Json:
    return {key: value for key, value in carriage.answer_in(result).items() if key != "nextCursor"}


def _self_description(received: Received, result: Json) -> Json:
    description = {
        "serverInfo": result.get("serverInfo") or as_dict(result.get("_meta")).get(meta.SERVER_INFO),
        "revision": result.get("protocolVersion") or as_dict(received.params.get("_meta")).get(meta.PROTOCOL_VERSION),
        "capabilities": result.get("capabilities"),
        "instructions": result.get("instructions"),
    }
    return {key: value for key, value in description.items() if value is not None}
