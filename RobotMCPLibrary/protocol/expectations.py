"""Judges what a server sends unasked by what came before: what it has declared, and what each side has asked for."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from . import meta
from .breaches import Flaw, Kind
from .envelope import is_id
from .revisions import STATELESS_REVISIONS

_LOG = "notifications/message"
_CANCELLED = "notifications/cancelled"
_ACKNOWLEDGED = "notifications/subscriptions/acknowledged"
_REMEMBERED_TOKENS = 10_000


class Change(NamedTuple):
    """A notification of this change needs the `flag` of a `capability`, and in the stateless era a `filter_field`."""

    capability: str
    flag: str
    filter_field: str

    def is_declared(self, capabilities: Json) -> bool:
        return bool(as_dict(capabilities.get(self.capability)).get(self.flag))


CHANGES = {
    "notifications/tools/list_changed": Change("tools", "listChanged", "toolsListChanged"),
    "notifications/prompts/list_changed": Change("prompts", "listChanged", "promptsListChanged"),
    "notifications/resources/list_changed": Change("resources", "listChanged", "resourcesListChanged"),
    "notifications/resources/updated": Change("resources", "subscribe", "resourceSubscriptions"),
}
# Before this revision, keeping to the declared capabilities is only recommended.
CAPABILITIES_BIND_FROM = "2025-06-18"


@dataclass(slots=True)
class _Token:
    """`users` counts the unanswered requests and the running tasks that have this progress token."""

    users: int = 0
    progress: float | None = None


@dataclass(slots=True)
class _Request:
    method: Any
    token: _Token | None
    wants_logs: bool
    task_id: Any


@dataclass(slots=True)
class _Subscription:
    wanted: Json
    is_acknowledged: bool = False


class Expectations:
    """A request that we have cancelled counts as open until it is answered, since the server may not know yet."""

    def __init__(self) -> None:
        self.sees_every_request = True  # Over several streams, a request may be overtaken, or lost with its stream.
        self._ids_of_server: set[Any] = set()
        self._revision = ""
        self._capabilities: Json = {}
        self._early: set[str] = set()
        self._open: dict[Any, _Request] = {}
        self._wanting_logs = 0
        self._tokens: dict[Any, _Token] = {}
        self._token_limit = 2 * _REMEMBERED_TOKENS
        self._token_of_task: dict[Any, _Token] = {}
        self._task_ids: set[Any] = set()
        self._subscriptions: dict[Any, _Subscription] = {}

    def agree(self, revision: str, capabilities: Json) -> list[Flaw]:
        """Takes what the server has declared, and returns the flaws of what it sent before that was known."""
        self._revision = revision
        self._capabilities = capabilities
        return [flaw for method in sorted(self._early) for flaw in self._undeclared(method)]

    def sent(self, message: Any) -> None:
        """Takes a message of the client's, which may be malformed on purpose."""
        if "method" not in as_dict(message) or not is_id(message.get("id")):
            return
        params = as_dict(message.get("params"))
        own_meta = as_dict(params.get("_meta"))
        token = None
        if is_id(own_meta.get("progressToken")):
            token = self._tokens.setdefault(own_meta["progressToken"], _Token())
            token.users += 1
            token.progress = None
            self._forget_old_tokens()
        request = _Request(message["method"], token, meta.LOG_LEVEL in own_meta, params.get("taskId"))
        self._open[message["id"]] = request
        self._wanting_logs += request.wants_logs
        if request.method == "subscriptions/listen":
            self._subscriptions[message["id"]] = _Subscription(as_dict(params.get("notifications")))

    def _forget_old_tokens(self) -> None:
        """A proxy may follow one session for days."""
        if len(self._tokens) > self._token_limit:
            known = list(self._tokens.items())
            in_use = [(name, token) for name, token in known[:-_REMEMBERED_TOKENS] if token.users]
            self._tokens = dict(in_use + known[-_REMEMBERED_TOKENS:])
            self._token_limit = 2 * len(self._tokens)

    def is_open(self, id: Any) -> bool:
        return id in self._open

    def answered(self, id: Any, result: Json) -> list[Flaw]:
        """`result` is empty if the answer was an error."""
        request = self._open.pop(id, None)
        if request is None:
            return []
        self._wanting_logs -= request.wants_logs
        task = result if result.get("resultType") == "task" else as_dict(result.get("task"))
        if request.token and is_id(task.get("taskId")):
            self._token_of_task[task["taskId"]] = request.token
        elif request.token:
            request.token.users -= 1
        has_ended = request.method == "tasks/result" or result.get("status") in ("completed", "failed", "cancelled")
        if has_ended and is_id(request.task_id) and request.task_id in self._token_of_task:
            self._token_of_task.pop(request.task_id).users -= 1
        return self._of_new_task(task.get("taskId")) if request.method == "tools/call" else []

    def _of_new_task(self, task_id: Any) -> list[Flaw]:
        if not is_id(task_id):
            return []
        if task_id in self._task_ids:
            return [Flaw(Kind.WRONG_TASK, "gave a new task the id of an earlier one")]
        self._task_ids.add(task_id)
        return []

    def asked(self, id: Any) -> list[Flaw]:
        """Takes the id of a request that the server has sent within a session."""
        # The stateless era forbids the request itself.
        if id in self._ids_of_server and self._revision not in STATELESS_REVISIONS:
            return [Flaw(Kind.REUSED_ID, "sent a request with the id of an earlier one of its own")]
        self._ids_of_server.add(id)
        return []

    def flaws(self, message: Json, *, in_order: bool = True) -> list[Flaw]:
        """Judges a notification. One that is not `in_order` came on a stream that an answer may have overtaken."""
        method = message["method"]
        params = as_dict(message.get("params"))
        if method == "notifications/progress":
            return self._of_progress(params, in_order)
        if not self._revision:
            if method == _LOG or method in CHANGES:
                self._early.add(method)
            return []
        if self._revision not in STATELESS_REVISIONS:
            return self._of_cancellation(params) if method == _CANCELLED else self._undeclared(method)
        if method in CHANGES or method == _ACKNOWLEDGED:
            return self._of_subscription(method, params)
        if method == _CANCELLED and not self._subscription(params.get("requestId")):
            return [Flaw(Kind.STRAY_CANCEL, "cancelled something other than a subscriptions/listen of ours")]
        flaws = self._undeclared(method)
        if method == _LOG and not self._wanting_logs:
            flaws.append(Flaw(Kind.STRAY_LOG, "sent a log message while no request that asks for them was open"))
        return flaws

    def _undeclared(self, method: str) -> list[Flaw]:
        if method == _LOG and self._capabilities.get("logging") is None:
            return [Flaw(Kind.UNDECLARED_LOG, "sent a log message without declaring the capability logging")]
        change = CHANGES.get(method)
        if change and self._revision >= CAPABILITIES_BIND_FROM and not change.is_declared(self._capabilities):
            return [Flaw(Kind.UNDECLARED_CHANGE, f"sent {method} without declaring {change.capability}.{change.flag}")]
        return []

    def _of_cancellation(self, params: Json) -> list[Flaw]:
        id = params.get("requestId")
        if self.sees_every_request and is_id(id) and id not in self._ids_of_server:
            return [Flaw(Kind.STRAY_CANCEL, "cancelled a request that it never sent")]
        return []

    def _of_progress(self, params: Json, in_order: bool) -> list[Flaw]:
        name = params.get("progressToken")
        if not is_id(name):
            return []  # Its shape is at fault, and that is reported.
        token = self._tokens.get(name)
        if token is None:
            return [Flaw(Kind.STRAY_PROGRESS, "reported progress for a token that no request had")]
        flaws = []
        if in_order and not token.users:
            flaws.append(Flaw(Kind.STRAY_PROGRESS, "reported progress for a request that it had already answered"))
        progress = params.get("progress")
        if isinstance(progress, int | float):
            # Requests that the test has given one token count up apart from each other.
            if token.progress is not None and progress <= token.progress and token.users <= 1:
                said = f"reported progress {quote(progress)} after {quote(token.progress)}, not more"
                flaws.append(Flaw(Kind.PROGRESS_ORDER, said))
            token.progress = progress
        return flaws

    def _of_subscription(self, method: str, params: Json) -> list[Flaw]:
        subscription = self._subscription(as_dict(params.get("_meta")).get(meta.SUBSCRIPTION_ID))
        if subscription is None:
            return [Flaw(Kind.STRAY_CHANGE, f"sent {method} without the id of a subscriptions/listen of ours")]
        if method == _ACKNOWLEDGED:
            subscription.is_acknowledged = True
        elif not subscription.is_acknowledged:
            return [Flaw(Kind.STRAY_CHANGE, f"sent {method} before it acknowledged the subscription")]
        elif not subscription.wanted.get(CHANGES[method].filter_field):
            return [Flaw(Kind.STRAY_CHANGE, f"sent {method} to a subscription that did not ask for it")]
        return []

    def _subscription(self, id: Any) -> _Subscription | None:
        return self._subscriptions.get(id) if is_id(id) else None
