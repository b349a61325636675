"""The shapes of a server's results and notifications, in each revision."""

from typing import Any

from . import meta, request_shapes
from .breaches import Kind
from .grammar import (
    ANYTHING,
    BOOLEAN,
    COUNT,
    ID,
    INTEGER,
    NUMBER,
    OBJECT,
    TEXT,
    TEXTS,
    URI,
    Fields,
    Place,
    Report,
    Shape,
    choice,
    list_of,
    map_of,
    record,
    tagged,
)
from .notifications import LOG_LEVELS
from .part_shapes import ROLE, Parts

_MOST_COMPLETIONS = 100


class Messages:
    """`results`, `notifications` and `requests` hold the shapes of one revision by method."""

    def __init__(self, revision: str) -> None:
        parts = Parts(revision)
        self._parts = parts
        self._result_meta = parts.since("2026-07-28", {f"{meta.SERVER_INFO}?": parts.implementation()})
        self._cached = parts.since("2026-07-28", {"ttlMs": COUNT, "cacheScope": choice("public", "private")})
        self.tool = parts.tool()
        self.requests = request_shapes.requests(parts)
        self._input_requests = map_of(tagged("method", self.requests))
        self.any_result = self._result({})
        self.results = self._feature_results() | self._opening_results() | self._task_results()
        self.page_of_any_tools = self._page("tools", ANYTHING)
        self.input_required = self._result(
            {"inputRequests?": self._input_requests, "requestState?": TEXT}, _asks_for_something
        )
        self.created_task = self._result(parts.task() if parts.is_stateless else {"task": record(parts.task())})
        self.notifications = self._notifications()

    def _result(self, fields: Fields, *rules: Shape) -> Shape:
        return record(fields | {"_meta?": record(self._result_meta)}, *rules)

    def _page(self, key: str, item: Shape) -> Shape:
        return self._result({key: list_of(item), "nextCursor?": TEXT} | self._cached)

    def _feature_results(self) -> dict[str, Shape]:
        parts = self._parts
        content = parts.content()
        structured = parts.since("2025-06-18", {"structuredContent?": ANYTHING if parts.is_stateless else OBJECT})
        prompt_message = record({"role": ROLE, "content": content})
        completion = record({"values": TEXTS, "total?": INTEGER, "hasMore?": BOOLEAN}, _has_few_values)
        return {
            "tools/list": self._page("tools", self.tool),
            "tools/call": self._result({"content": list_of(content), "isError?": BOOLEAN} | structured),
            "resources/list": self._page("resources", parts.resource()),
            "resources/templates/list": self._page("resourceTemplates", parts.resource_template()),
            "resources/read": self._result({"contents": list_of(parts.resource_contents())} | self._cached),
            "prompts/list": self._page("prompts", parts.prompt()),
            "prompts/get": self._result({"messages": list_of(prompt_message), "description?": TEXT}),
            "completion/complete": self._result({"completion": completion}),
        }

    def _opening_results(self) -> dict[str, Shape]:
        parts = self._parts
        greeting = {"capabilities": parts.capabilities(), "instructions?": TEXT}
        if parts.is_stateless:
            return {
                "server/discover": self._result(greeting | {"supportedVersions": TEXTS} | self._cached),
                "subscriptions/listen": record({"_meta": record(self._result_meta | {meta.SUBSCRIPTION_ID: ID})}),
            }
        empty = dict.fromkeys(
            ["ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"], self.any_result
        )
        handshake = self._result(greeting | {"protocolVersion": TEXT, "serverInfo": parts.implementation()})
        return empty | {"initialize": handshake}

    def _task_results(self) -> dict[str, Shape]:
        task = self._parts.task()
        if self._parts.is_stateless:
            details = {
                "input_required": record({"inputRequests": self._input_requests}),
                "completed": record({"result": OBJECT}),
                "failed": record({"error": record({"code": INTEGER, "message": TEXT})}),
            }
            return {"tasks/get": self._result(task, tagged("status", details, ANYTHING))}
        state = self._result(task)
        results = {"tasks/get": state, "tasks/cancel": state, "tasks/list": self._page("tasks", record(task))}
        return self._parts.only("2025-11-25", results)

    def _notifications(self) -> dict[str, Shape]:
        parts = self._parts
        changes = {f"{name}ListChanged?": BOOLEAN for name in ("tools", "prompts", "resources")}
        agreed = record(changes | {"resourceSubscriptions?": TEXTS})
        progress = {"progressToken": ID, "progress": NUMBER, "total?": NUMBER}
        # In 2025-11-25 alone, a cancellation need not name a request.
        request_id = "requestId?" if parts.revision == "2025-11-25" else "requestId"
        params: dict[str, Fields] = {
            "progress": progress | parts.since("2025-03-26", {"message?": TEXT}),
            "message": {"level": choice(*LOG_LEVELS), "data": ANYTHING, "logger?": TEXT},
            "cancelled": {request_id: ID, "reason?": TEXT},
            "resources/updated": {"uri": URI},
            "tools/list_changed": {},
            "prompts/list_changed": {},
            "resources/list_changed": {},
        }
        params |= parts.only("2025-11-25", {"tasks/status": parts.task()})
        params |= parts.only("2025-11-25", {"elicitation/complete": {"elicitationId": TEXT}})
        params |= parts.since("2026-07-28", {"tasks": parts.task()})
        params |= parts.since("2026-07-28", {"subscriptions/acknowledged": {"notifications": agreed}})
        own_meta = {"_meta?": record(parts.since("2026-07-28", {f"{meta.SUBSCRIPTION_ID}?": ID}))}
        return {
            f"notifications/{name}": record({"params" if fields else "params?": record(fields | own_meta)})
            for name, fields in params.items()
        }


def _has_few_values(completion: Any, place: Place, report: Report) -> None:
    values = completion.get("values")
    if isinstance(values, list) and len(values) > _MOST_COMPLETIONS:
        said = f"has {len(values):,} items, and may have {_MOST_COMPLETIONS}"
        report.add(Kind.TOO_MANY_COMPLETIONS, (place, "values"), said)


def _asks_for_something(result: Any, place: Place, report: Report) -> None:
    if not result.get("inputRequests") and result.get("requestState") is None:
        report.add(Kind.EMPTY_INPUT_REQUIRED, place, "is input_required, with no request for input and no requestState")
