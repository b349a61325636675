"""The authorization server's routes, and what an application that mounts them can ask of it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ...errors import UsageError
from . import pages
from .authorize import AuthorizeEndpoint, known_scopes
from .clients import AUTH_METHODS, GRANT_TYPES, Client, Clients
from .config import Config
from .grants import Account, Grant, Grants
from .resources import METADATA_PATH, Resources
from .wire import MAX_BODY_BYTES, NO_STORE, Parameters, Rejection, read_form, read_object

if TYPE_CHECKING:
    from .passkeys import PasskeyLogin

SERVER_METADATA_PATH = "/.well-known/oauth-authorization-server"


class AuthorizationServer:
    """Add `routes` at the root of a Starlette application, and wrap each MCP endpoint with `protect`."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.grants = Grants(config)
        self.resources = Resources(config, self.grants)
        self._clients = Clients(config)
        self._login = _passkey_login(config) if config.login == "passkey" else None
        authorize = AuthorizeEndpoint(config, self._clients, self.grants, self.resources, self._login)
        self.routes = [
            _route(SERVER_METADATA_PATH, self._metadata, "GET"),
            _route(METADATA_PATH + "{path:path}", self._resource_metadata, "GET"),
            _route("/register", self._register, "POST"),
            _route("/authorize", authorize.handle, "GET", "POST"),
            _route("/token", self._token, "POST"),
            _route("/revoke", self._revoke, "POST"),
        ]
        if self._login:
            self.routes += [
                _route("/passkey/begin", self._login.begin, "POST"),
                _route("/passkey/finish", self._login.finish, "POST"),
                _route("/sign-out", self._login.sign_out, "POST"),
            ]

    def protect(self, app: ASGIApp, resource: str, scopes: Sequence[str] = ()) -> ASGIApp:
        """Returns `app` behind the bearer check. It finds the caller's `Grant` in `request.auth`."""
        if resource not in self.config.resources:
            raise UsageError(f"{resource} isn't among this server's resources.")
        return _Protected(app, lambda request: self.resources.check(request, resource, scopes))

    def account_of(self, request: HTTPConnection) -> Account | None:
        """Returns who is signed in to the browser that sent this request or opened this WebSocket."""
        session = self._login.session(request) if self._login else None
        return session.account if session else None

    def sign_in_page(self) -> Response:
        """Returns a page that signs the visitor in with a passkey, then loads its own URL again."""
        return pages.sign_in(self.config.name)

    async def _metadata(self, request: Request) -> Response:
        issuer = self.config.issuer_for(request)
        methods = [method for method in AUTH_METHODS if method != "none" or not self.config.client_secret]
        return JSONResponse(
            {
                "issuer": issuer,
                "authorization_endpoint": f"{issuer}/authorize",
                "token_endpoint": f"{issuer}/token",
                "revocation_endpoint": f"{issuer}/revoke",
                **({"registration_endpoint": f"{issuer}/register"} if self.config.dcr else {}),
                "scopes_supported": self.config.all_scopes,
                "response_types_supported": ["code"],
                "grant_types_supported": GRANT_TYPES,
                "code_challenge_methods_supported": ["S256"],
                "token_endpoint_auth_methods_supported": methods,
                "revocation_endpoint_auth_methods_supported": methods,
                "authorization_response_iss_parameter_supported": True,
            }
        )

    async def _resource_metadata(self, request: Request) -> Response:
        return self.resources.metadata(request)

    async def _register(self, request: Request) -> Response:
        if not self.config.dcr:
            raise Rejection("access_denied", "Dynamic registration is off. Use the static client_id.", 403)
        metadata = await read_object(request, "invalid_client_metadata")
        return JSONResponse(self._clients.register(metadata), 201, NO_STORE)

    async def _token(self, request: Request) -> Response:
        client, form = await self._client_request(request)
        resource = self.resources.named(form.get("resource"))
        grant_type = form["grant_type"]
        if grant_type in GRANT_TYPES and grant_type not in client.grant_types:
            raise Rejection("unauthorized_client", f"The client has not registered for the grant type {grant_type}.")
        match grant_type:
            case "authorization_code":
                verifier = form["code_verifier"]
                redirect_uri = form.get("redirect_uri")
                answer = self.grants.redeem(form["code"], client, verifier, redirect_uri, resource)
            case "refresh_token":
                answer = self.grants.refresh(form["refresh_token"], client, known_scopes(self.config, form), resource)
            case "client_credentials" if client.secret:
                scopes = known_scopes(self.config, form) or tuple(self.config.required_scopes)
                grant = Grant(Account(client.id, client.name), client, resource or self.config.resources[0], scopes)
                answer = self.grants.issue(grant, refreshable=False)
            case "client_credentials":
                raise Rejection("unauthorized_client", "Client credentials need a client with a secret.")
            case _:
                raise Rejection("unsupported_grant_type", f"The grant_type must be {' or '.join(GRANT_TYPES)}.")
        return JSONResponse(answer, headers=NO_STORE)

    async def _revoke(self, request: Request) -> Response:
        client, form = await self._client_request(request)
        self.grants.revoke_token(form["token"], client)
        return Response(headers=NO_STORE)

    async def _client_request(self, request: Request) -> tuple[Client, Parameters]:
        form = await read_form(request)
        return self._clients.authenticate(request.headers.get("authorization", ""), form), form


class _Protected:
    """This is a class, because Starlette's Route takes any function for a request handler, not an app."""

    def __init__(self, app: ASGIApp, check: Callable[[HTTPConnection], Grant | Response]) -> None:
        self._app = app
        self._check = check

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            outcome = self._check(HTTPConnection(scope))
            if isinstance(outcome, Response):
                return await outcome(scope, receive, send)
            scope["auth"] = outcome
        return await self._app(scope, receive, send)


def _route(path: str, handle: Callable[[Request], Awaitable[Response]], *methods: str) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            return await handle(request)
        except Rejection as refusal:
            return refusal.response()

    return Route(path, endpoint, methods=methods, max_body_size=MAX_BODY_BYTES)


def _passkey_login(config: Config) -> "PasskeyLogin":
    try:
        from .passkeys import PasskeyLogin
    except ModuleNotFoundError as error:
        raise UsageError(
            f'Passkey login needs the package {error.name}. Run: pip install "robotframework-robotmcp[browser]"'
        ) from None
    return PasskeyLogin(config)
