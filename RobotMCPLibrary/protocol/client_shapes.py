"""The shapes of what a client sends, in each revision: requests, notifications, and replies to a server's requests."""

from functools import cache
from typing import Any

from ..values.json_values import Json, as_dict
from . import meta
from .breaches import Flaw
from .grammar import (
    BOOLEAN,
    ID,
    INTEGER,
    NUMBER,
    OBJECT,
    TEXT,
    TEXTS,
    URI,
    Fields,
    Shape,
    any_of,
    choice,
    depending,
    flaws_of,
    list_of,
    map_of,
    record,
    tagged,
)
from .lists import LISTS
from .message_shapes import Messages
from .notifications import LOG_LEVELS
from .part_shapes import Parts
from .request_shapes import sampling_message
from .revisions import REVISIONS

_ANY_CALL = record({"params?": record({"_meta?": OBJECT})})
_NOTIFICATIONS_OF_BOTH_SIDES = ("notifications/cancelled", "notifications/progress", "notifications/tasks/status")


def call_flaws(revision: str, message: Json) -> list[Flaw]:
    """Judges a request or a notification. A method that the revision lacks is no breach: it gets an error."""
    shapes = _shapes(revision)
    if "id" in message:
        return flaws_of(shapes.requests.get(message["method"], shapes.any_request), message)
    return flaws_of(shapes.notifications.get(message["method"], _ANY_CALL), message)


@cache
def _request_methods() -> set[str]:
    return {"ping", "server/discover"}.union(*(_shapes(revision).requests for revision in REVISIONS))


def needs_id(method: str) -> bool:
    """Tells whether MCP defines the method as a request, in any revision."""
    return not method.startswith("notifications/") and method in _request_methods()


def reply_flaws(revision: str, method: str, result: Json) -> list[Flaw]:
    """Judges the result with which a client has answered the server's request of this `method`."""
    return flaws_of(_shapes(revision).replies.get(method, OBJECT), result)


class _ClientShapes:
    """`requests`, `notifications` and `replies` hold the shapes of one revision by method."""

    def __init__(self, revision: str) -> None:
        self._parts = Parts(revision)
        self.replies = self._replies()
        self.any_request = self._request({})
        self.requests = {method: self._request(fields) for method, fields in self._params().items()}
        of_server = Messages(revision).notifications
        self.notifications = {name: of_server[name] for name in _NOTIFICATIONS_OF_BOTH_SIDES if name in of_server}

    def _request(self, fields: Fields) -> Shape:
        own_meta: Fields = {"progressToken?": ID}
        if self._parts.is_stateless:
            stamp = {
                meta.PROTOCOL_VERSION: TEXT,
                meta.CLIENT_CAPABILITIES: self._capabilities(),
                f"{meta.CLIENT_INFO}?": self._parts.implementation(),
                f"{meta.LOG_LEVEL}?": choice(*LOG_LEVELS),
            }
            return record({"params": record(fields | {"_meta": record(own_meta | stamp)})})
        all_optional = all(name.endswith("?") for name in fields)
        return record({"params?" if all_optional else "params": record(fields | {"_meta?": record(own_meta)})})

    def _params(self) -> dict[str, Fields]:
        parts = self._parts
        reply = depending(self._shape_of_input_response)
        next_round = parts.since("2026-07-28", {"inputResponses?": map_of(reply), "requestState?": TEXT})
        as_task = parts.only("2025-11-25", {"task?": record({"ttl?": INTEGER})})
        reference = tagged("type", {"ref/prompt": record({"name": TEXT}), "ref/resource": record({"uri": TEXT})})
        context = parts.since("2025-06-18", {"context?": record({"arguments?": map_of(TEXT)})})
        params: dict[str, Fields] = {listed.method: {"cursor?": TEXT} for listed in LISTS.values()}
        params |= {
            "tools/call": {"name": TEXT, "arguments?": OBJECT} | as_task | next_round,
            "prompts/get": {"name": TEXT, "arguments?": map_of(TEXT)} | next_round,
            "resources/read": {"uri": URI} | next_round,
            "completion/complete": {"ref": reference, "argument": record({"name": TEXT, "value": TEXT})} | context,
        }
        if parts.is_stateless:
            changes = {f"{name}ListChanged?": BOOLEAN for name in ("tools", "prompts", "resources")}
            wanted = record(changes | {"resourceSubscriptions?": TEXTS})
            params |= {f"tasks/{verb}": {"taskId": TEXT} for verb in ("get", "cancel")}
            params["tasks/update"] = {"taskId": TEXT, "inputResponses": map_of(reply)}
            return params | {"subscriptions/listen": {"notifications": wanted}}
        greeting = {"protocolVersion": TEXT, "capabilities": self._capabilities(), "clientInfo": parts.implementation()}
        params |= {
            "initialize": greeting,
            "resources/subscribe": {"uri": URI},
            "resources/unsubscribe": {"uri": URI},
            "logging/setLevel": {"level": choice(*LOG_LEVELS)},
        }
        of_tasks = {f"tasks/{verb}": {"taskId": TEXT} for verb in ("get", "result", "cancel")}
        return params | parts.only("2025-11-25", of_tasks | {"tasks/list": {"cursor?": TEXT}})

    def _capabilities(self) -> Shape:
        parts = self._parts
        return record(
            {"experimental?": map_of(OBJECT), "roots?": record(parts.until("2025-11-25", {"listChanged?": BOOLEAN}))}
            | {"sampling?": record(parts.since("2025-11-25", {"context?": OBJECT, "tools?": OBJECT}))}
            | parts.since("2025-06-18", {"elicitation?": OBJECT})
            | parts.since("2025-11-25", {"elicitation?": record({"form?": OBJECT, "url?": OBJECT})})
            | parts.only("2025-11-25", {"tasks?": record({"list?": OBJECT, "cancel?": OBJECT, "requests?": OBJECT})})
            | parts.since("2026-07-28", {"extensions?": map_of(OBJECT)})
        )

    def _replies(self) -> dict[str, Shape]:
        parts = self._parts
        # The specification's TypeScript allows any number in a form. Its JSON Schema says integer, by a slip.
        single_values = [TEXT, NUMBER, BOOLEAN]
        entered = any_of(*single_values, TEXTS) if parts.revision >= "2025-11-25" else any_of(*single_values)
        return {
            "sampling/createMessage": record({"model": TEXT, "stopReason?": TEXT}, sampling_message(parts)),
            "roots/list": record({"roots": list_of(record({"uri": URI, "name?": TEXT} | parts.meta))}),
            "elicitation/create": record(
                {"action": choice("accept", "decline", "cancel"), "content?": map_of(entered)}
            ),
        }

    def _shape_of_input_response(self, response: Any) -> Shape:
        """A stateless request doesn't say what it was asked, so a reply is known by its fields."""
        fields = as_dict(response)
        if "roots" in fields:
            return self.replies["roots/list"]
        is_sample = "action" not in fields and not fields.keys().isdisjoint({"role", "model"})
        return self.replies["sampling/createMessage" if is_sample else "elicitation/create"]


_shapes = cache(_ClientShapes)
