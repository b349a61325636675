"""The host's side of the conversation with one app. All of it runs on the loop."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...errors import Closed, Failure, NoAnswer, RpcError, UsageError
from ...masking import secrets
from ...masking.secrets import quote
from ...protocol import apps, envelope, error_codes, meta
from ...protocol.breaches import Kind
from ...runtime import transcript
from ...runtime.event import Event
from ...runtime.transcript import CLIENT
from ...values import json_text
from ...values.json_values import Json, as_dict
from ..connection import Connection
from ..inbox import Inbox
from .calls import Calls
from .context import Context
from .findings import Findings
from .tool_app import ToolApp

_TEARDOWN_ID = "teardown"
_CAPABILITIES: Json = {
    **{name: {} for name in ("openLinks", "downloadFile", "serverTools", "serverResources", "logging")},
    "message": {"text": {}, "image": {}},
    "updateModelContext": {"text": {}, "image": {}, "structuredContent": {}},
}


class Bridge:
    """`outbox` holds what the host's page is to do next: pass a `message` on to the app, or lay out its `frame`."""

    def __init__(self, connection: Connection, app: ToolApp, context: Context, seconds: float) -> None:
        self.label = f"app '{quote(app.tool['name'], 200)}'"
        self.app = app
        self.context = context
        self.findings = Findings(self.label, connection.tolerated)
        self.requests = Inbox()
        self.outbox: asyncio.Queue[Json] = asyncio.Queue()
        self.queued = 0
        self.changed = asyncio.Event()
        self.calls = Calls(self.findings, seconds)
        self.is_greeted = False
        self.is_initialized = False
        self.teardown: Event | None = None  # This is our request, until the app answers it.
        self.display_modes: list[str] = list(apps.DISPLAY_MODES)
        self._connection = connection
        self._seconds = seconds
        self._is_closed = False
        self._told: Json = {}  # The app knows this much of the context.
        self._wanted_height: float | None = None

    def start(self) -> None:
        self._lay_out()
        params = {"html": self._without_secrets(self.app.html, "its HTML")}
        self._queue({"message": envelope.message("ui/notifications/sandbox-resource-ready", params)})

    def show_in(self, context: Context) -> None:
        if context.display_mode not in ("inline", *self.display_modes):
            modes = quote(self.display_modes)
            raise Failure(f"The {self.label} can't be shown as {context.display_mode}. It declares only {modes}.")
        self.context = context
        self._lay_out()
        changes = {name: value for name, value in context.for_app().items() if self._told.get(name) != value}
        if changes and self.is_initialized:
            self._told |= changes
            self._tell("ui/notifications/host-context-changed", changes)

    def ask_to_tear_down(self) -> None:
        if self.is_initialized:
            self.teardown = self._tell("ui/resource-teardown", {"reason": "The test has ended."}, _TEARDOWN_ID)

    def close(self) -> None:
        self._is_closed = True
        self.calls.close()

    def receive(self, data: bytes) -> None:
        if self._is_closed:
            return
        self.changed.set()
        try:
            message = json_text.parse(data.decode())
        except ValueError:
            message = data.decode(errors="replace")
        secrets.learn(message)
        fields = as_dict(message)
        method = fields.get("method")
        title = quote(envelope.title_of(method, fields.get("params")), 200) if isinstance(method, str) else "a message"
        is_request = method is not None and envelope.is_id(fields.get("id"))
        event = Event("request" if is_request else "notification", self.label, CLIENT, title, message, len(data))
        problem = apps.message_problem(message)
        if not problem and method is None:
            self._take_answer(event)
            return
        event.failed = bool(problem)
        transcript.record(event)
        # The reply is added to this copy, which tests get.
        kept = {"params": {}, **fields}
        if isinstance(method, str) and not self.requests.add(kept, len(data)):
            self.findings.add(None, "sent more messages in one test than we keep.")
        if problem:
            self.findings.add(Kind.APP_MESSAGE, f"sent a message {problem}:\n  {quote(message)}")
            if is_request:
                self._reply(event, kept, _error(error_codes.INVALID_PARAMS, f"This is a message {problem}."))
        elif is_request:
            self.calls.start(title, kept, self._answer(event, kept))
        else:
            self._take_notification(message["method"], kept["params"])

    def _take_answer(self, event: Event) -> None:
        event.kind = "response"
        if self.teardown and event.body.get("id") == _TEARDOWN_ID:
            event.title = self.teardown.title
            event.request = self.teardown
            self.teardown = None
            error = as_dict(event.body.get("error"))
            if error and error.get("code") != error_codes.METHOD_NOT_FOUND:
                self.findings.add(Kind.APP_ERROR, f"answered {event.title} with an error: {quote(error)}")
        else:
            self.findings.add(Kind.APP_MESSAGE, f"sent an answer to no request:\n  {quote(event.body)}")
        transcript.record(event)

    def _take_notification(self, method: str, params: Json) -> None:
        if method == "ui/notifications/size-changed":
            self._wanted_height = params.get("height", self._wanted_height)
            self._lay_out()
        elif method == "ui/notifications/initialized" and not self.is_greeted:
            self.findings.add(Kind.APP_HANDSHAKE, f"sent {method} before ui/initialize was answered.")
        elif method == "ui/notifications/initialized" and not self.is_initialized:
            self.is_initialized = True
            self._tell("ui/notifications/tool-input", {"arguments": self.app.arguments})
            self._tell("ui/notifications/tool-result", self.app.result.raw)
        elif method == "notifications/cancelled":
            self.calls.cancel(params.get("requestId"))
        elif method not in apps.PARAMS:
            self.findings.warn(f"sent {quote(method)}, which this host doesn't know.")

    async def _answer(self, request: Event, kept: Json) -> None:
        try:
            outcome = await self._outcome(kept["method"], kept["params"])
        except RpcError as error:
            outcome = {"error": error.error}
        except Closed:
            return  # The test has disconnected. An error of our making would be blamed on the app.
        except NoAnswer:
            self.calls.give_up(request.title, self._seconds)
            outcome = _error(error_codes.INTERNAL_ERROR, "The request timed out.")
        except Exception as error:
            why = str(error) if isinstance(error, Failure | UsageError) else quote(repr(error))
            self.findings.add(None, f"sent {request.title}, which failed. {why}")
            # Our own words may quote the server's address or its stderr, which are not for the app.
            outcome = _error(error_codes.INTERNAL_ERROR, "The request failed.")
        self._reply(request, kept, outcome)

    async def _outcome(self, method: str, params: Json) -> Json:
        if method not in apps.PARAMS:
            self.findings.warn(f"sent {quote(method)}, which this host doesn't offer.")
            return _error(error_codes.METHOD_NOT_FOUND, "Method not found")
        if not self.is_greeted and method not in ("ui/initialize", "ping"):
            self.findings.add(Kind.APP_HANDSHAKE, f"sent {method} before ui/initialize.")
        match method:
            case "ui/initialize":
                return {"result": self._greet(params)}
            case "tools/call":
                return await self._call_tool(params["name"], params.get("arguments", {}))
            case "resources/read" | "resources/list":
                passed_on: Json = {name: params[name] for name in ("uri", "cursor") if name in params}
                return {"result": await self._connection.request(method, passed_on, self._seconds)}
            case "ui/request-display-mode":
                if params["mode"] in self.display_modes:
                    self.show_in(replace(self.context, display_mode=params["mode"]))
                return {"result": {"mode": self.context.display_mode}}
        return {"result": {}}

    def _greet(self, params: Json) -> Json:
        self.is_greeted = True
        self.display_modes = params["appCapabilities"].get("availableDisplayModes", self.display_modes)
        if self.context.display_mode not in self.display_modes:
            self.show_in(replace(self.context, display_mode="inline"))
        self._told = self.context.for_app()
        constant = {"toolInfo": {"tool": self.app.tool}, "availableDisplayModes": list(apps.DISPLAY_MODES)}
        return {
            "protocolVersion": apps.REVISION,
            "hostInfo": meta.CLIENT,
            "hostCapabilities": _CAPABILITIES,
            "hostContext": {**self._told, **constant, "platform": "web"},
        }

    async def _call_tool(self, name: str, arguments: Json) -> Json:
        tools = self._connection.tools
        tool = await tools.find(name, self._seconds)
        if tool and apps.is_visible(tool, "app"):
            return {"result": (await tools.call(name, arguments, self._seconds)).raw}
        why = "whose _meta.ui.visibility lacks 'app'." if tool else f"which isn't listed. {tools.nearest(name)}"
        self.findings.add(Kind.APP_TOOL, f"called the tool '{quote(name)}', {why}")
        return _error(error_codes.INVALID_PARAMS, "Apps can't call this tool.")

    def _reply(self, request: Event, kept: Json, outcome: Json) -> None:
        kept |= outcome
        message = {
            "jsonrpc": "2.0",
            "id": kept["id"],
            **self._without_secrets(outcome, f"the answer to {request.title}"),
        }
        failed = "error" in outcome or outcome["result"].get("isError") is True
        self._send(Event("response", CLIENT, self.label, request.title, message, failed=failed, request=request))

    def _tell(self, method: str, params: Json, id: str | None = None) -> Event:
        message = envelope.message(method, self._without_secrets(params, method), id)
        return self._send(Event("request" if id else "notification", CLIENT, self.label, method, message))

    def _send(self, event: Event) -> Event:
        event.size = len(envelope.dump(event.body))
        self._queue({"message": event.body})
        return transcript.record(event)

    def _lay_out(self) -> None:
        self._queue({"frame": self.context.frame(self._wanted_height)})

    def _queue(self, item: Json) -> None:
        self.queued += 1
        self.outbox.put_nowait(item)
        self.changed.set()

    def _without_secrets(self, value: Any, where: str) -> Any:
        """It is a finding, or a test that looks for the secret in the app would pass because of us."""
        cleaned = _each_text(value, lambda text: secrets.replace(text, secrets.find_declared(text)))
        if cleaned != value:
            self.findings.add(Kind.APP_SECRET, f"would have got a secret in {where}. It got {secrets.MASK} instead.")
        return cleaned


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
