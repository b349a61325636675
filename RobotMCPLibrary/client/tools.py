"""A server's tools: their list, and calls that are held to it."""

import asyncio
import difflib
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..errors import Failure, RpcError, ToolError
from ..masking.secrets import quote
from ..protocol import headers, shapes
from ..protocol.breaches import Flaw, Kind
from ..protocol.envelope import title_of
from ..protocol.error_codes import HEADER_MISMATCH
from ..schema import conversion
from ..values import json_text
from ..values.json_values import Json, as_dict
from .conversation import Conversation
from .results import ToolResult
from .tasks import Task

_NAMES_SHOWN = 20


class Tools:
    def __init__(self, connection: Conversation) -> None:
        self._connection = connection
        self._listed: dict[str, Json] = {}
        self._sound: dict[str, Json] = {}  # These have been checked.
        self._changes = 0
        self._is_current = False
        self._listing = asyncio.Lock()
        connection.inbound.on_tools_changed = self.forget

    def forget(self) -> None:
        self._changes += 1
        self._sound = {}
        self._listed = {}

    async def list(self, seconds: float | None) -> list[Json]:
        """Asks the server afresh. A tool with a tolerated flaw is included, unless no client could call it."""
        tools = await self._fetch(seconds)
        usable = [tool for number, tool in enumerate(tools, 1) if self._judge(tool, number)]
        self._connection.require_named("tools/list", "tools", tools)
        return usable

    async def _fetch(self, seconds: float | None) -> Any:
        changes = self._changes
        tools = await self._connection.list_all("tools/list", "tools", seconds)
        self._sound = {}
        self._listed = {tool["name"]: tool for tool in tools if _name_of(tool) is not None}
        # A list that changed while we read it serves this call, but not the next.
        self._is_current = changes == self._changes
        return tools

    def _judge(self, tool: Any, number: int | None = None) -> bool:
        """Raises the tool's flaws, and tells whether a client can call it despite those that are tolerated."""
        flaws = shapes.tool_flaws(self._connection.revision, tool)
        if not flaws:
            return True
        name = _name_of(tool)
        shown = f"number {number}" if name is None else f"'{quote(name)}'"
        self._connection.dispatcher.reject(f"lists a malformed tool, {shown}:", flaws)
        # The specification has a client drop a tool whose headers it can't send.
        has_bad_headers = any(flaw.kind is Kind.HEADER_ANNOTATION for flaw in flaws)
        return name is not None and not (has_bad_headers and self._connection.transport.name == "http")

    async def find(self, name: str, seconds: float | None) -> Json | None:
        if name in self._sound:
            return self._sound[name]
        async with self._listing:
            if name not in self._listed or not self._is_current:
                try:
                    await self._fetch(seconds)
                except RpcError as error:
                    # It must not pass for the tool's own error.
                    raise error.plain().add(f"The list is needed to call '{quote(name)}'.") from None
        tool = self._listed.get(name)
        if tool and self._judge(tool) and self._is_current:
            self._sound[name] = tool
        return tool

    def nearest(self, name: str) -> str:
        """Returns a sentence that names the closest of the tools that were last listed."""
        return nearest(name, self._listed)

    async def require_listed(self, name: str, seconds: float | None) -> None:
        """The refusal of a misspelt name says nothing of the tool that was meant."""
        if await self.find(name, seconds) is None:
            raise Failure(f"{self._connection.subject} refused every call. {self._hints(name, None, None)}")

    async def call(
        self,
        name: str,
        arguments: Any,
        seconds: float | None,
        *,
        convert: bool = False,
        on_task: Callable[[Task], None] | None = None,
    ) -> ToolResult:
        """An error result is returned, with the failure that it would make as its `error`."""
        connection = self._connection
        ends = None if seconds is None else time.monotonic() + seconds
        tool = await self.find(name, seconds)
        if convert:
            arguments = conversion.convert(arguments, tool.get("inputSchema") if tool else True, seconds)
        written = connection.stderr.written
        try:
            try:
                raw = await self._request(name, tool, arguments, seconds, on_task)
            except RpcError as error:
                if error.code != HEADER_MISMATCH:
                    raise
                self.forget()
                tool = await self.find(name, seconds)
                raw = await self._request(name, tool, arguments, seconds, on_task)
        except RpcError as error:
            error.tool_is_listed = tool is not None
            raise error.add(self._hints(name, tool, arguments)) from None
        result = ToolResult(raw, f"tools/call '{quote(name, 200)}' on server '{connection.label}'")
        if raw.get("is_error") is True and not result.is_error:
            slip = "is_error, which clients ignore, so the call counts as a success. The field is named isError"
            connection.dispatcher.warn(f"{connection.subject} answered tools/call '{quote(name)}' with {slip}.")
        if result.is_error:
            text = result.readable_text
            said = quote(text or raw, 2000)
            result.error = ToolError(
                f"{connection.subject} answered tools/call '{quote(name)}' with an error: {said}", text
            )
            result.error.tool_is_listed = tool is not None
            result.error.add(self._hints(name, tool, arguments)).add_stderr(connection.stderr.last_lines(written))
        elif tool and isinstance(tool.get("outputSchema"), dict):
            await self._check_output(name, raw, tool["outputSchema"], ends)
        return result

    async def _request(
        self,
        name: str,
        tool: Json | None,
        arguments: Any,
        seconds: float | None,
        on_task: Callable[[Task], None] | None,
    ) -> Json:
        connection = self._connection
        params = {"name": name, "arguments": arguments}
        mirrored = None
        if tool and connection.is_stateless and connection.transport.name == "http":
            mirrored = headers.for_arguments(tool.get("inputSchema"), arguments)
        if tool and self._runs_as_task(tool):
            params["task"] = {}
        raw = await connection.request("tools/call", params, seconds, mirrored)
        if shapes.is_task(connection.revision, raw):
            task = Task(connection, params, raw)
            if on_task:
                on_task(task)
            raw = await task.outcome(seconds)
        elif "task" in params and raw.get("isError") is not True:  # With an error, it hasn't accepted the request.
            flaw = Flaw(Kind.MISSING_TASK, "a plain result, though it offers a task and the client asked for one")
            connection.dispatcher.reject(f"answered {quote(title_of('tools/call', params), 200)} with", [flaw])
        return raw

    def _runs_as_task(self, tool: Json) -> bool:
        """In 2025-11-25 the client asks for a task, of a server that declares them. Later the server decides."""
        support = as_dict(tool.get("execution")).get("taskSupport")
        wanted = support == "required" or (support == "optional" and "tasks" in self._connection.declared)
        return (
            wanted
            and self._connection.revision == "2025-11-25"
            and json_text.pointed_at("#/tasks/requests/tools/call", self._connection.capabilities) is not None
        )

    async def _check_output(self, name: str, raw: Json, schema: Json, ends: float | None) -> None:
        from .structured_output import output_flaws

        seconds = None if ends is None else ends - time.monotonic()
        flaws = await output_flaws(raw, schema, self._connection.revision, seconds)
        if flaws:
            self._connection.dispatcher.reject(f"answered tools/call '{quote(name)}' with", flaws)

    def _hints(self, name: str, tool: Json | None, arguments: Any) -> str:
        if tool is None:
            return f"It lists no tool '{quote(name)}'. {self.nearest(name)}"
        known = conversion.names_in(tool.get("inputSchema"))
        if not known or not isinstance(arguments, Mapping):
            return ""
        unknown = [given for given in arguments if given not in known]
        return "\n".join(f"The tool has no argument '{quote(given)}'. {nearest(given, known)}" for given in unknown[:5])


def nearest(name: str, known: Iterable[str]) -> str:
    """Returns a sentence that names the closest of `known`, or else the first few."""
    by_lower = {other.lower(): other for other in sorted(known)}
    close = difflib.get_close_matches(name.lower(), by_lower)
    if close:
        return "Did you mean " + " or ".join(f"'{quote(by_lower[match])}'" for match in close) + "?"
    if not by_lower:
        return "It has none."
    names = [quote(other) for other in list(by_lower.values())[:_NAMES_SHOWN]]
    ending = ", ..." if len(by_lower) > _NAMES_SHOWN else "."
    return f"It has: {', '.join(names)}{ending}"


def _name_of(tool: Any) -> str | None:
    name = as_dict(tool).get("name")
    return name if isinstance(name, str) else None
