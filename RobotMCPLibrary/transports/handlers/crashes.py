"""Tells a handler's crash from its refusal. The frameworks send both as errors, and keep the cause to themselves.

This relies on how the frameworks work inside, so `crash_trial.py` checks it against the installed releases.
"""

import asyncio
import functools
import itertools
import logging
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType
from typing import Any

from mcp.server import Server
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver.exceptions import UnexpectedResourceError, UnexpectedToolError
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, RequestId
from pydantic import ValidationError

from ...masking.secrets import quote

_LINES_AT_EACH_END = 15
_FRAMEWORKS = {"mcp", "fastmcp"}
_PLUMBING = {*_FRAMEWORKS, "anyio", "asyncio", "concurrent", "contextlib", "importlib", "pydantic", "threading"}
_PLUMBING |= {"selectors", "_frozen_importlib", "_frozen_importlib_external", __name__.partition(".")[0]}

# These are context variables, because connections may share one server object.
by_request: ContextVar[dict[RequestId | None, BaseException]] = ContextVar("by_request")
_tool_errors: ContextVar[list[BaseException]] = ContextVar("tool_errors")


def watch(server: Any, low_level: Server[Any]) -> None:
    """Has `server` put each crash in `by_request`, before it sends the answer that hides it."""
    if _watch_request not in low_level.middleware:
        low_level.middleware.insert(0, _watch_request)
        if server is not low_level:
            server.call_tool = _watch_tools(server.call_tool)


async def _watch_request(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    found = by_request.get(None)
    if ctx.request_id is None or found is None:
        return await call_next(ctx)
    errors: list[BaseException] = []
    _tool_errors.set(errors)
    try:
        return await call_next(ctx)
    except (Exception, SystemExit, KeyboardInterrupt, asyncio.CancelledError) as error:
        if _cancels_this_request(error):
            raise
        errors.append(error)
        if _first_crash(errors) is not None:
            # Some crashes, such as a SystemExit, would end the event loop if they went on.
            raise MCPError(INTERNAL_ERROR, "The handler crashed") from None
        raise
    finally:
        crash = _first_crash(errors)
        if crash is not None:
            found[ctx.request_id] = crash


def _cancels_this_request(error: BaseException) -> bool:
    """A handler that awaits a cancelled task of its own gets a CancelledError too, and that one is a crash."""
    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) and task is not None and task.cancelling() > 0


def _first_crash(errors: list[BaseException]) -> BaseException | None:
    return next((crash for crash in map(_crash, errors) if crash is not None), None)


def logs_a_crash(record: logging.LogRecord) -> bool:
    """Says whether this is the SDK's own traceback of a request, which would bury ours under its frames."""
    return bool(record.exc_info) and record.name.startswith("mcp.") and _tool_errors.get(None) is not None


def _watch_tools(call_tool: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(call_tool)
    async def watched(*args: Any, **named: Any) -> Any:
        errors = _tool_errors.get([])
        inner = _tool_errors.set([])  # A tool that calls another may deal with its crash.
        try:
            return await call_tool(*args, **named)
        except Exception as error:
            errors.append(error)
            raise
        finally:
            _tool_errors.reset(inner)

    return watched


def _crash(error: BaseException) -> BaseException | None:
    """Returns what went wrong under the framework's wrappers, or None if the request was refused on purpose."""
    unexpected = False
    while _raised_by_framework(error):
        unexpected |= isinstance(error, UnexpectedToolError | UnexpectedResourceError)
        is_internal = isinstance(error, MCPError) and error.code == INTERNAL_ERROR
        if is_internal and isinstance(error.__context__, ValidationError):
            return error.__context__  # The handler returned something that is no result.
        if error.__cause__ is None:
            break
        error = error.__cause__
    bad_arguments = isinstance(error, ValidationError) and _raised_by_framework(error)
    deliberate = any(kind.__module__.partition(".")[0] in _FRAMEWORKS for kind in type(error).__mro__)
    is_refusal = (bad_arguments or deliberate) and not unexpected
    return None if is_refusal else error


def _raised_by_framework(error: BaseException) -> bool:
    packages = [_package(frame) for frame, _ in traceback.walk_tb(error.__traceback__)]
    return next((package for package in reversed(packages) if package != "pydantic"), None) in _FRAMEWORKS


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def only_cause(error: BaseException) -> BaseException:
    """Returns `error` without the task groups that it passed through."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def describe(error: BaseException) -> str:
    """Returns the traceback, from the first line of the server's own code."""
    error = only_cause(error)
    start = error.__traceback__
    while start and _package(start.tb_frame) in _PLUMBING:
        start = start.tb_next
    return _quoted(traceback.format_exception(type(error), error, start))


def describe_stack(innermost: FrameType | None) -> str:
    """Returns the stack that ends in a frame, from the first line of the server's own code."""
    stack = reversed([*traceback.walk_stack(innermost)]) if innermost else ()
    own = itertools.dropwhile(lambda each: _package(each[0]) in _PLUMBING, stack)
    return _quoted(traceback.StackSummary.extract(own).format())


def _quoted(parts: list[str]) -> str:
    lines = "".join(parts).splitlines()
    if len(lines) > 2 * _LINES_AT_EACH_END:
        lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = ["  ..."]
    return "\n".join(quote(line) for line in lines)
