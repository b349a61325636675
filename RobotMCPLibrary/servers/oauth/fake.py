"""The fake OAuth server: a fake MCP server behind the authorization server."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ...runtime import hosting
from ..fake import builtin_tools
from ..fake.answers import Answer
from ..fake.catalog import TOOL, Call, Item
from ..fake.engine import MAX_REQUEST_BYTES, Fake
from ..front import http
from .config import Config
from .grants import Grant
from .options import Options
from .server import AuthorizationServer

_ENDPOINTS = ("/register", "/authorize", "/token", "/revoke")


class OAuthFake:
    """Called with a site and its MCP endpoint, it builds the whole app."""

    server: AuthorizationServer
    url: str

    def __init__(self, fake: Fake, options: Options, on_secret: Callable[[str], None] = Config.on_secret) -> None:
        self._fake = fake
        self._options = options
        self._on_secret = on_secret
        if fake.catalog[TOOL].get("print_envs") in builtin_tools.TOOLS:
            del fake.catalog[TOOL]["print_envs"]
            fake.load(_WHOAMI)

    def __call__(self, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        options, issuer = self._options, f"http://localhost:{site.port}"
        self.url = issuer + http.PATH
        config = Config(
            issuer=issuer,
            resources=[self.url],
            login=options.login,
            scopes=["read", "write", *(scope for scopes in options.tool_scopes.values() for scope in scopes)],
            first_scopes=options.required_scopes or ["read"],
            required_scopes=options.required_scopes,
            dcr=options.dcr,
            client_id=options.client_id,
            client_secret=options.client_secret,
            token_ttl=options.token_ttl,
            on_secret=self._on_secret,
        )
        self.server = AuthorizationServer(config)
        guarded = self.server.protect(self._with_tool_scopes(endpoint) if options.tool_scopes else endpoint, self.url)
        app = Router([Route(http.PATH, guarded, max_body_size=MAX_REQUEST_BYTES), *self.server.routes])
        # For clients that run in a web page. The site has refused every origin but loopback by now.
        return CORSMiddleware(
            http.with_faults(self._fake, _ENDPOINTS, app),
            allow_origins=["*"],
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate", "Mcp-Session-Id"],
        )

    def _with_tool_scopes(self, endpoint: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            try:
                body = await Request(scope, receive).body()
            except ClientDisconnect:
                return
            scopes = self._options.tool_scopes.get(_called_tool(body), [])
            await self.server.protect(endpoint, self.url, scopes)(scope, http.replay(body, receive), send)

        return serve


def from_environment(fake: Fake, environment: Mapping[str, str]) -> OAuthFake:
    return OAuthFake(fake, Options.from_environment(environment))


def describe(grant: Grant) -> dict[str, Any]:
    return {
        "user": grant.account.name,
        "user_id": grant.account.id,
        "client_id": grant.client.id,
        "client_name": grant.client.name,
        "scope": " ".join(grant.scopes),
        "grant_id": grant.id,
    }


def _called_tool(body: bytes) -> str:
    try:
        message = json.loads(body)
        return str(message["params"]["name"]) if message["method"] == "tools/call" else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


async def _whoami(call: Call) -> Answer:
    assert call.request
    return Answer(data=describe(call.request.auth))


_WHOAMI = Item(
    TOOL,
    {
        "name": "whoami",
        "description": "Show the user, client and scope that the access token stands for.",
        "inputSchema": {"type": "object", "properties": {}},
        "annotations": {"readOnlyHint": True},
    },
    function=_whoami,
)
