"""The fake OAuth server: a fake MCP server behind the authorization server."""

from collections.abc import Callable, Collection

from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ...errors import UsageError
from ...masking import secrets
from ...protocol.breaches import Kind
from ...runtime import hosting, loop, scopes
from ..fake import builtin_tools
from ..fake.answers import Answer
from ..fake.backend import front_for
from ..fake.catalog import TOOL, Call, Item
from ..fake.engine import Fake
from ..front import http
from ..front.core import Front
from ..front.received import MAX_REQUEST_BYTES
from ..front.web_recorder import received_in
from ..oauth_handle import OAuthFakeHandle
from .config import Config
from .login_judge import LoginJudge
from .options import Options
from .resources import METADATA_PATH
from .server import SERVER_METADATA_PATH, AuthorizationServer

_ENDPOINTS = ("/register", "/authorize", "/token", "/revoke", METADATA_PATH, SERVER_METADATA_PATH)


class OAuthFake:
    """Surrounds a fake's MCP endpoint with an authorization server, and gives it `whoami` for `print_envs`."""

    server: AuthorizationServer
    url: str

    def __init__(self, fake: Fake, options: Options, on_secret: Callable[[str], None] = Config.on_secret) -> None:
        if fake.access.token:
            raise UsageError("The OAuth fake issues its own tokens. For a plain API key, use the HTTP fake.")
        self._fake = fake
        self._options = options
        self._on_secret = on_secret
        if fake.catalog[TOOL].get("print_envs") in builtin_tools.TOOLS:
            del fake.catalog[TOOL]["print_envs"]
            fake.load(_WHOAMI)

    def check_tool_scopes(self) -> None:
        """Raises if a scope is asked of a tool that the fake has never had, and so has guarded nothing."""
        unknown = self._options.tool_scopes.keys() - self._fake.tools_ever
        if unknown:
            tools = secrets.quote(", ".join(self._fake.catalog[TOOL])) or "none"
            raise UsageError(
                f"The tool scopes name '{min(unknown)}', which is no tool of the fake, so they guard nothing. "
                f"Its tools: {tools}."
            )

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        options = self._options
        issuer = f"http://localhost:{site.port}"
        self.url = issuer + front.paths[0]
        config = Config(
            issuer=issuer,
            resources=[self.url],
            other_hosts=front.access.allowed_hosts,
            login=options.login,
            scopes=["read", "write", *(scope for needed in options.tool_scopes.values() for scope in needed)],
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
        front.record.observers.append(http.TokenJudge(front))
        routes = [Route(path, guarded, max_body_size=MAX_REQUEST_BYTES) for path in front.paths]
        app = Router([*routes, *self.server.routes])
        front.record.observers.append(LoginJudge(front))
        return http.with_faults(front, _ENDPOINTS, app)

    def _with_tool_scopes(self, endpoint: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            names = received_in(scope).names
            needed = self._options.tool_scopes.get(names[-1], []) if names[0] == "tools/call" else []
            await self.server.protect(endpoint, self.url, needed)(scope, receive, send)

        return serve


def start(fake: Fake, options: Options, port: int = 0, tolerated: Collection[Kind] = ()) -> OAuthFakeHandle:
    """Starts it on the background loop, until the current test or suite ends."""
    front = front_for(fake, "http")
    oauth = OAuthFake(fake, options, secrets.add)
    running = loop.run(http.start(front, port, oauth))
    issuer = oauth.server.config.issuer
    handle = OAuthFakeHandle(label=oauth.url, url=oauth.url, front=front, fake=fake, issuer=issuer, server=oauth.server)
    handle.stop_with_scope(running.stop)
    handle.watch_clients(tolerated)
    handle.recover_after_tests(running)
    # Tools may be added at any time, so only the end shows that a name was wrong.
    scopes.current().defer(f"the tool scopes of server '{handle}'", oauth.check_tool_scopes)
    return handle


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
