"""The fake OAuth server: a fake MCP server behind the authorization server."""

import json
from collections.abc import Callable

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ...masking import secrets
from ...runtime import hosting, loop
from ..fake import builtin_tools
from ..fake.answers import Answer
from ..fake.backend import front_for
from ..fake.catalog import TOOL, Call, Item
from ..fake.engine import Fake
from ..front import http
from ..front.core import MAX_REQUEST_BYTES, Front
from ..oauth_handle import OAuthFakeHandle
from .config import Config
from .options import Options
from .server import AuthorizationServer

_ENDPOINTS = ("/register", "/authorize", "/token", "/revoke")


class OAuthFake:
    """Surrounds a fake's MCP endpoint with an authorization server, and gives it `whoami` for `print_envs`."""

    server: AuthorizationServer
    url: str

    def __init__(self, fake: Fake, options: Options, on_secret: Callable[[str], None] = Config.on_secret) -> None:
        self._options = options
        self._on_secret = on_secret
        if fake.catalog[TOOL].get("print_envs") in builtin_tools.TOOLS:
            del fake.catalog[TOOL]["print_envs"]
            fake.load(_WHOAMI)

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        options = self._options
        issuer = f"http://localhost:{site.port}"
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
        if options.tool_scopes:
            endpoint = self._with_tool_scopes(endpoint)
        guarded = self.server.protect(endpoint, self.url)
        app = Router([Route(http.PATH, guarded, max_body_size=MAX_REQUEST_BYTES), *self.server.routes])
        # Clients that run in a web page need CORS. The site has refused every origin but loopback by now.
        return CORSMiddleware(
            http.with_faults(front, _ENDPOINTS, app),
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
            guarded = self.server.protect(endpoint, self.url, scopes)
            await guarded(scope, http.replay(body, receive), send)

        return serve


def start(fake: Fake, options: Options, port: int = 0) -> OAuthFakeHandle:
    """Starts it on the background loop, until the current test or suite ends."""
    front = front_for(fake, "http")
    oauth = OAuthFake(fake, options, secrets.add)
    running = loop.run(http.start(front, port, oauth))
    issuer = oauth.server.config.issuer
    handle = OAuthFakeHandle(label=oauth.url, url=oauth.url, front=front, fake=fake, issuer=issuer, server=oauth.server)
    handle.stop_with_scope(running.stop)
    return handle


def _called_tool(body: bytes) -> str:
    try:
        message = json.loads(body)
        return str(message["params"]["name"]) if message["method"] == "tools/call" else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


async def _whoami(call: Call) -> Answer:
    assert call.request
    return Answer(data=call.request.auth.describe())


_WHOAMI = Item(
    TOOL,
    {
        "name": "whoami",
        "title": "Who am I",
        "description": "Show the user, client and scope that the access token stands for.",
        "inputSchema": {"type": "object", "properties": {}},
        "annotations": {"readOnlyHint": True},
    },
    function=_whoami,
)
