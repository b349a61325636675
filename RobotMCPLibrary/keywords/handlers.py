"""The keyword that calls a Python server's handlers with no transport."""

from collections.abc import Mapping

from ..runtime import sdk
from .argument_types import Duration, JsonObject, Names, Switch
from .base import json_object, keyword, texts
from .connections import ConnectionKeywords


class HandlerKeywords(ConnectionKeywords, tag="Connections"):
    @keyword("Connect To MCP Handlers")
    def connect_to_mcp_handlers(
        self,
        target: str,
        *,
        alias: str | None = None,
        context: JsonObject | None = None,
        env: JsonObject | None = None,
        protocol: str | None = None,
        timeout: Duration | None = None,
        strict: Switch | None = None,
        capabilities: Names | JsonObject | None = None,
        tolerate: Names | None = None,
    ) -> str:
        """Runs a Python server's handlers inside Robot, with no transport. All other keywords then work as usual.

        `target` is `path.py:attribute` or `module:attribute`. The attribute is an `MCPServer`, a low-level `Server`,
        a `FastMCP`, a mapping of tool names to functions, or a function that returns one of these.

        - `context` is a dictionary of values for the handlers, such as a site's address and a token. They replace
          those that a server's lifespan yields, fill the parameters of a mapping's functions, or are the arguments
          of the function that makes the server. A name that fits nothing fails.
        - `env` sets environment variables while the handlers are in use.
        - The other options are those of `Connect To MCP Server`.

        A handler's crash fails the call with its traceback, even in `Call Tool And Expect Error`. Whatever the server
        does only when it is served is bypassed: authorization, HTTP middleware, and gating in its `main`.

        ```robotframework
        Connect To MCP Handlers    notes.py:server    context={"site": "https://staging.example"}
        Call Tool    link    note=7
        Get Result Text    ==    https://staging.example/notes/7
        ```
        """
        sdk.load()
        from ..client.handler_target import HandlerTarget

        values = json_object(context, "context")
        if isinstance(context, Mapping):
            # Revealing copies lists and dictionaries. Those with no secret in them are passed as the same objects.
            for name, given in context.items():
                if isinstance(given, list | dict) and given == values[name]:
                    values[name] = given
        built = HandlerTarget(target, env=texts(env, "env"), context=values)
        return self._connect(built, alias, alias, protocol, timeout, strict, capabilities, tolerate)
