"""Puts the site together: the page, its API, the authorization server and the two MCP servers."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from RobotMCPLibrary.servers.oauth import AuthorizationServer, Config

from .api import Api
from .errors import Refused
from .jev import Jev
from .store import Store
from .tabs import Tabs
from .tools import HostedTools, HubTools, mcp_server

HERE = Path(__file__).parent
HOSTED_PATH = "/ai/mcp"
HUB_PATH = "/mcp"
# This policy is sent as a header, so that it holds whoever frames the sandbox.
SANDBOX_POLICY = "sandbox allow-scripts; default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self'"


def _own_pages_only(app: ASGIApp, origin: str) -> ASGIApp:
    """Browsers send our cookie from any port of localhost. Static files are for all: the sandbox has no origin."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_private = scope["type"] != "lifespan" and not scope["path"].startswith("/static/")
        if is_private and Headers(scope=scope).get("origin", origin) != origin:
            await PlainTextResponse(f"Open the site at {origin}.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def build_app(origin: str) -> Starlette:
    store, tabs = Store(), Tabs()
    jev = Jev(store)
    oauth = AuthorizationServer(
        Config(issuer=origin, resources=[origin + HOSTED_PATH], name="Loopery", login="passkey", scopes=["listen"])
    )
    hosted = mcp_server("loopery", HostedTools(store, tabs, jev))
    hub = mcp_server("loopery-hub", HubTools(store, tabs, jev))
    hosted_app = hosted.streamable_http_app(streamable_http_path=HOSTED_PATH, stateless_http=True)
    hub_app = hub.streamable_http_app(streamable_http_path=HUB_PATH, stateless_http=True)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with hosted.session_manager.run(), hub.session_manager.run():
            yield

    sandbox_headers = {"Content-Security-Policy": SANDBOX_POLICY}
    return Starlette(
        routes=[
            Route("/", lambda _: FileResponse(HERE / "pages/index.html")),
            Route("/sandbox", lambda _: FileResponse(HERE / "pages/sandbox.html", headers=sandbox_headers)),
            Mount("/static", CORSMiddleware(StaticFiles(directory=HERE / "static"), allow_origins=["*"])),
            Route(HOSTED_PATH, oauth.protect(hosted_app, origin + HOSTED_PATH)),
            Route(HUB_PATH, hub_app),
            *Api(store, tabs, jev, oauth).routes,
            *oauth.routes,
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"]),
            Middleware(_own_pages_only, origin),
        ],
        exception_handlers={Refused: lambda _, refusal: PlainTextResponse(str(refusal), 400)},
        lifespan=lifespan,
    )
