"""Proves, once for each framework, that `crashes.py` sees a crash in the release that is installed.

`crashes.py` relies on how the frameworks call handlers and wrap their exceptions, which no release promises to keep.
If that changed, a crash would pass as an expected error. So before the first server of a framework is used, a small
server of that framework is made to crash in each kind of handler and in both eras.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Iterator
from contextvars import ContextVar
from importlib.metadata import version
from typing import Any, NoReturn

import anyio
import mcp_types
from mcp.server import Server
from mcp.shared.message import SessionMessage

from ...errors import UsageError
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...values.json_values import Json
from . import crashes, output, servers, serving

_REQUESTS: dict[str, Json] = {
    "tools/call": {"name": "crash", "arguments": {}},
    "resources/read": {"uri": "trial://crash"},
    "prompts/get": {"name": "crash"},
}
_HANDSHAKE = {
    "protocolVersion": HANDSHAKE_REVISIONS[-1],
    "capabilities": {},
    "clientInfo": {"name": "trial", "version": "1"},
}
_STATELESS_META = {
    mcp_types.PROTOCOL_VERSION_META_KEY: STATELESS_REVISIONS[-1],
    mcp_types.CLIENT_CAPABILITIES_META_KEY: {},
}

_proven: set[type] = set()
_in_trial: ContextVar[bool] = ContextVar("in_trial", default=False)


async def prove(server: Any) -> None:
    """Raises a `UsageError` unless crashes are seen in the framework of `server`."""
    framework = servers.framework_of(server)
    if framework in _proven:
        return
    try:
        # A task has its own context, so nothing that the trial sets reaches the user's server.
        missed = await asyncio.create_task(_missed_crashes(framework))
    except Exception as error:
        raise _unfit(framework, f"a trial of it failed with {crashes.only_cause(error)!r}") from None
    if missed:
        raise _unfit(framework, f"a crash in {missed[0]} went unseen in a trial")
    _proven.add(framework)


def _unfit(framework: type, cause: str) -> UsageError:
    package = framework.__module__.partition(".")[0]
    return UsageError(
        f"RobotMCPLibrary can't tell a crash from a refusal in the {framework.__name__} of {package} "
        f"{version(package)}: {cause}. Install an earlier {package}, or use Connect To MCP Server."
    )


async def _missed_crashes(framework: type) -> list[str]:
    """Returns the methods whose crash was answered as if it were a refusal."""
    output.own(lambda _: None)
    with _tracebacks_unlogged():
        server = _crashing_server(framework)
        low_level = servers.low_level_of(server)
        crashes.watch(server, low_level)
        async with low_level.lifespan(low_level) as state:
            in_handshake_era = await _missed_in_era(low_level, state, stateless=False)
            in_stateless_era = await _missed_in_era(low_level, state, stateless=True)
    return in_handshake_era + in_stateless_era


def _crashing_server(framework: type) -> Any:
    def crash() -> str:
        raise ZeroDivisionError

    async def handler(context: object, params: object) -> NoReturn:
        raise ZeroDivisionError

    if framework is Server:
        return Server("trial", on_call_tool=handler, on_read_resource=handler, on_get_prompt=handler)
    server = framework("trial")
    server.tool()(crash)
    server.resource("trial://crash")(crash)
    server.prompt()(crash)
    return server


async def _missed_in_era(server: Server[Any], state: object, *, stateless: bool) -> list[str]:
    inbox, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
    answers: asyncio.Queue[str | BaseException] = asyncio.Queue()

    def deliver(answered: mcp_types.RequestId | None, outcome: str | BaseException) -> None:
        if answered is not None:
            answers.put_nowait(outcome)

    async def ask(method: str, params: Json) -> str | BaseException:
        request = mcp_types.JSONRPCRequest(jsonrpc="2.0", id=method, method=method, params=params)
        inbox.send_nowait(SessionMessage(request))
        return await answers.get()

    missed = []
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(serving.serve, server, state, incoming, deliver)
        with inbox:
            if not stateless:
                await ask("initialize", _HANDSHAKE)
                initialized = mcp_types.JSONRPCNotification(jsonrpc="2.0", method="notifications/initialized")
                inbox.send_nowait(SessionMessage(initialized))
            meta = {"_meta": _STATELESS_META} if stateless else {}
            for method, params in _REQUESTS.items():
                if not isinstance(await ask(method, params | meta), ZeroDivisionError):
                    missed.append(method)
    return missed


@contextlib.contextmanager
def _tracebacks_unlogged() -> Iterator[None]:
    """Drops what the trial logs. FastMCP would draw each traceback in colour, which takes longer than the trial."""

    def is_from_elsewhere(_: logging.LogRecord) -> bool:
        return not _in_trial.get()

    _in_trial.set(True)
    log_handlers = [*logging.root.handlers, *logging.getLogger("fastmcp").handlers]
    for handler in log_handlers:
        handler.addFilter(is_from_elsewhere)
    try:
        yield
    finally:
        for handler in log_handlers:
            handler.removeFilter(is_from_elsewhere)
