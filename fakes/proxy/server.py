"""The proxy's own MCP server: the tools of the current environment, and `use_environment`."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from .upstream import SignInNeeded, Upstream

Context = ServerRequestContext[Any]


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)


class Proxy:
    """The environment belongs to the process: in the stateless era a tool list may not vary by connection."""

    def __init__(self, *upstreams: Upstream) -> None:
        self._upstreams = {upstream.name: upstream for upstream in upstreams}
        self._current = upstreams[0]
        self._tools: list[types.Tool] = []
        self._subscriptions = InMemorySubscriptionBus()
        self._switch = types.Tool(
            name="use_environment",
            description="Switch to another environment. If it needs a sign-in, the URL is logged on stderr.",
            input_schema={
                "type": "object",
                "properties": {"environment": {"type": "string", "enum": list(self._upstreams)}},
                "required": ["environment"],
            },
        )

    async def serve(self) -> None:
        server: Server[Any] = Server(
            "loopery-proxy",
            version="1.0",
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=ListenHandler(self._subscriptions),
        )
        options = server.create_initialization_options(NotificationOptions(tools_changed=True))
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, options)
        finally:
            for upstream in self._upstreams.values():
                await upstream.close()

    async def _list_tools(self, ctx: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        self._tools = self._tools or await self._tools_of(self._current)
        return types.ListToolsResult(tools=[self._switch, *self._tools], ttl_ms=0)

    async def _tools_of(self, upstream: Upstream) -> list[types.Tool]:
        async with upstream.connect() as client:
            return (await client.list_tools()).tools

    async def _call_tool(self, ctx: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name == self._switch.name:
            return await self._use_environment(ctx, str((params.arguments or {}).get("environment")))
        upstream = self._current
        try:
            async with upstream.connect() as client:
                return await client.call_tool(params.name, params.arguments)
        except SignInNeeded:
            url = await upstream.start_sign_in()
            return _result(f"Signed out of {upstream.name}. Sign in, then repeat the call: {url}", is_error=True)

    async def _use_environment(self, ctx: Context, name: str) -> types.CallToolResult:
        upstream = self._upstreams.get(name)
        if not upstream:
            return _result(f"There is no environment '{name}'. There are: {', '.join(self._upstreams)}.", is_error=True)
        try:
            self._tools = await self._tools_after_sign_in(upstream)
        except SignInNeeded:
            return _result(f"The sign-in to {name} failed. Still using {self._current.name}.", is_error=True)
        self._current = upstream
        await self._announce_new_tools(ctx)
        return _result(f"Now using {name}.")

    async def _tools_after_sign_in(self, upstream: Upstream) -> list[types.Tool]:
        try:
            return await self._tools_of(upstream)
        except SignInNeeded:
            await upstream.sign_in()
            return await self._tools_of(upstream)

    async def _announce_new_tools(self, ctx: Context) -> None:
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            await self._subscriptions.publish(ToolsListChanged())
        else:
            await ctx.session.send_tool_list_changed()
