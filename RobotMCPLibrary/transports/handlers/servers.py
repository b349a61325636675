"""Brings each kind of target down to the SDK's low-level server, and hands it the test's context."""

import inspect
import sys
from asyncio import AbstractEventLoop
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from mcp.server import MCPServer, Server

from ...errors import UsageError
from . import functions


def _frameworks() -> Iterator[type]:
    yield Server
    yield MCPServer
    # FastMCP is optional. If the target uses it, it has been imported by now.
    fastmcp = sys.modules.get("fastmcp")
    if fastmcp and hasattr(fastmcp, "FastMCP"):
        yield fastmcp.FastMCP


def is_server(value: object) -> bool:
    return any(isinstance(value, framework) for framework in _frameworks())


def framework_of(server: object) -> type:
    """Returns the framework's class of which `server` is an instance."""
    return next(framework for framework in _frameworks() if isinstance(server, framework))


def build(label: str, found: Any, context: Mapping[str, Any], loop: AbstractEventLoop) -> tuple[Any, Mapping[str, Any]]:
    """Returns the server to run, and the context if it is still to go into the lifespan's state."""
    if callable(found) and not is_server(found):
        signature = inspect.signature(found)
        try:
            signature.bind(**context)
        except TypeError as error:
            takes = ", ".join(signature.parameters) or "nothing"
            raise UsageError(f"The context doesn't fit '{label}', which takes {takes}: {error}.") from None
        found = found(**context)
        context = {}
        if inspect.isawaitable(found):
            found = loop.run_until_complete(found)
    if isinstance(found, Mapping):
        found = functions.serve(label, found, context)
        context = {}
    if not is_server(found):
        raise UsageError(
            f"'{label}' gives a {type(found).__name__}. Expected an MCPServer, a low-level Server, a FastMCP, "
            "a mapping of names to functions, or a function that returns one of these."
        )
    return found, context


def low_level_of(server: object) -> Server[Any]:
    """Returns the SDK's low-level server inside `server`. Neither MCPServer nor FastMCP has a public way to it."""
    for candidate in (server, getattr(server, "_lowlevel_server", None), getattr(server, "_mcp_server", None)):
        if isinstance(candidate, Server):
            return candidate
    raise UsageError(
        f"RobotMCPLibrary can't find the low-level server inside the {framework_of(server).__name__} of this release. "
        "Install an earlier release, or use Connect To MCP Server."
    )


def inject(label: str, state: Any, context: Mapping[str, Any]) -> None:
    """Replaces values in what the lifespan yielded. A misspelt name fails, as it would leave the real site in place."""
    if not context:
        return
    # The SDK wraps the state if an extension has a lifespan too.
    state = getattr(state, "lifespan_context", state)
    is_mapping = isinstance(state, MutableMapping)
    known = [*map(str, state)] if is_mapping else [name for name in dir(state) if not name.startswith("_")]
    unknown = context.keys() - known
    if unknown:
        raise UsageError(
            f"The context has {', '.join(sorted(unknown))}, but what the lifespan of '{label}' yields has "
            f"{', '.join(known) or 'nothing to replace'}. To set environment variables, use env=."
        )
    for name, value in context.items():
        if is_mapping:
            state[name] = value
        else:
            object.__setattr__(state, name, value)  # This works on a frozen dataclass too.
