"""Brings each kind of target down to the SDK's low-level server, and hands it the test's context."""

import inspect
import sys
from asyncio import AbstractEventLoop
from collections.abc import Mapping, MutableMapping
from typing import Any

from mcp.server import MCPServer, Server

from ...errors import UsageError
from . import functions


def is_server(value: object) -> bool:
    fastmcp = sys.modules.get("fastmcp.server.server")  # optional, and loaded by now if the target uses it
    return isinstance(value, (Server, MCPServer, *([fastmcp.FastMCP] if fastmcp else [])))


def build(label: str, found: Any, context: Mapping[str, Any], loop: AbstractEventLoop) -> tuple[Any, Mapping[str, Any]]:
    """The server to run, and the context if it is still to go into the lifespan's state."""
    if callable(found) and not is_server(found):
        signature = inspect.signature(found)
        try:
            signature.bind(**context)
        except TypeError as error:
            takes = ", ".join(signature.parameters) or "nothing"
            raise UsageError(f"The context doesn't fit '{label}', which takes {takes}: {error}.") from None
        found, context = found(**context), {}
        if inspect.isawaitable(found):
            found = loop.run_until_complete(found)
    if isinstance(found, Mapping):
        found, context = functions.serve(label, found, context), {}
    if not is_server(found):
        raise UsageError(
            f"'{label}' gives a {type(found).__name__}. Expected an MCPServer, a low-level Server, a FastMCP, "
            "a mapping of names to functions, or a function that returns one of these."
        )
    return found, context


def low_level_of(server: Any) -> Any:
    """Neither framework has a public way to it."""
    return getattr(server, "_lowlevel_server", None) or getattr(server, "_mcp_server", server)


def inject(label: str, state: Any, context: Mapping[str, Any]) -> None:
    """Replace values in what the lifespan yielded. A misspelt name would leave the real site in place, so it fails."""
    if not context:
        return
    state = getattr(state, "lifespan_context", state)  # the SDK wraps it if an extension has a lifespan too
    is_mapping = isinstance(state, MutableMapping)
    known = [*map(str, state)] if is_mapping else [name for name in dir(state) if not name.startswith("_")]
    if unknown := context.keys() - known:
        raise UsageError(
            f"The context has {', '.join(sorted(unknown))}, but what the lifespan of '{label}' yields has "
            f"{', '.join(known) or 'nothing to replace'}. To set environment variables, use env=."
        )
    for name, value in context.items():
        if is_mapping:
            state[name] = value
        else:
            object.__setattr__(state, name, value)  # a frozen dataclass too
