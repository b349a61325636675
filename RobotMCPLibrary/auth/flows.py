"""Getting, refreshing and revoking tokens for one user and server, with the SDK's steps."""

import contextlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import httpx2
from mcp.client.oauth import (
    AuthorizationRequiredError,
    AuthorizationServerMetadata,
    Challenge,
    Discovery,
    OAuthError,
    OAuthSteps,
    RegisteredClient,
    ServerSettings,
    StepContext,
)
from mcp.client.oauth import Tokens as SdkTokens
from pydantic import BaseModel

from . import advice
from .login_attempt import StepFailure, query_of, step_failure
from .options import ClientOptions
from .route import Route
from .steps import Step
from .tokens import Client, Tokens

Visit = Callable[[str, str, float], Awaitable[None]]
"""A visit takes the user from an authorize URL to a redirect URI. The server gets so many seconds to answer."""

_Model = TypeVar("_Model", bound=BaseModel)

_STEPS = OAuthSteps()
_OFFLINE = "offline_access"
_CLIENT_IS_UNKNOWN = re.compile(r"(invalid|unauthorized|unknown)[ _]client|client.{0,60}(not found|unknown)", re.I)


class Flows:
    """The SDK's `OAuthApp` won't do for tests: it signs in again unasked, and backs off and gives up by the clock."""

    def __init__(self, user: str, app: ClientOptions, route: Route) -> None:
        self._route = route
        self._user = user
        self._app = app
        self._token_parameters = app.to_send(app.token_parameters)
        settings = ServerSettings(
            issuer=app.issuer,
            scopes=app.scopes,
            allow_fixed_redirect_uri=True,  # Each login has a listener of its own.
            authorization_params=app.to_send(app.parameters),
            resource=app.resource or None,
            assume_pkce_support=app.assume_pkce,
            registration_params={"token_endpoint_auth_method": app.auth_method} if app.auth_method else {},
            allow_insecure_http=app.allow_http,
        )
        self._context = StepContext(
            server_url=route.url, settings=settings, client_name=app.name, client_metadata_url=app.metadata_url
        )
        self._registered: RegisteredClient | None = None
        self._is_from_earlier_run = False

    @property
    def redirect_uri(self) -> str | None:
        """This is where the latest login came back to."""
        return self._context.settings.redirect_uri

    def challenge_in(self, response: httpx2.Response) -> Challenge | None:
        return Challenge.from_response(response, self._route.url)

    def needs_login(self, failure: Exception) -> bool:
        return isinstance(failure.__cause__, AuthorizationRequiredError)

    def is_dead_grant(self, failure: Exception) -> bool:
        cause = failure.__cause__
        return isinstance(cause, AuthorizationRequiredError) and cause.error_code == "invalid_grant"

    def bind_client(self, issuer: str) -> None:
        self._configure(client=self._static_client(issuer))

    def reuse(self, client: Client | None, redirect_uri: str | None) -> None:
        """Has the next login use a client that registered itself in an earlier run, if it can."""
        if client and client.kind == "dynamic" and redirect_uri and self._app.allows_redirect_to(redirect_uri):
            self._registered = _as(RegisteredClient, client)
            self._is_from_earlier_run = True
            self._configure(redirect_uri=redirect_uri)

    async def obtain(self, discovery: Discovery, scopes: Sequence[str], visit: Visit) -> Tokens:
        """Gets new tokens, by the user's grant."""
        if self._app.grant == "client_credentials":
            return await self._client_credentials(discovery, scopes)
        may_be_forgotten = self._is_from_earlier_run
        self._is_from_earlier_run = False
        try:
            return await self._authorize(discovery, scopes, visit)
        except StepFailure as failure:
            if not (may_be_forgotten and _CLIENT_IS_UNKNOWN.search(failure.said)):
                raise
        return await self._authorize(discovery, scopes, visit)

    async def renew_credentials(self, old: Tokens) -> Tokens:
        server = _as(AuthorizationServerMetadata, old.authorization_server)
        discovery = Discovery(authorization_server=server, resource=old.resource or "")
        return await self._client_credentials(discovery, old.requested_scopes)

    async def refresh(self, tokens: Tokens) -> Tokens:
        old = _as(SdkTokens, tokens)
        async with self._step("refresh", old.authorization_server) as context:
            return _as(Tokens, await _STEPS.refresh(context, old, **self._token_parameters))

    async def resume(self, refresh_token: str) -> Tokens:
        """Gets the first tokens from a refresh token that was given out earlier, with no login."""
        discovery, scopes = await self.discover(None, None)
        client = None
        # A client that registered itself now would not be the one that the token belongs to.
        if self._app.id or self._app.metadata_url:
            async with self._step("registration", discovery.authorization_server) as context:
                client = await _STEPS.get_client(context, discovery, scopes)
        stored = SdkTokens(
            access_token="unknown",
            refresh_token=refresh_token,
            requested_scopes=tuple(scopes),
            authorization_server=discovery.authorization_server,
            resource=discovery.resource,
            client=client,
        )
        try:
            return await self.refresh(_as(Tokens, stored))
        except StepFailure as failure:
            if not client and self.needs_login(failure):
                failure.add("Give New OAuth User the client_id= that the token was issued to.")
            raise

    async def revoke(self, tokens: Tokens) -> str | None:
        """Returns a warning if only the refresh token could be revoked, which RFC 7009 allows."""
        lives_on = f"The access token of user '{self._user}' was not revoked, and may live on until it expires."
        if tokens.refresh_token:
            await self._revoke_one(_as(SdkTokens, tokens))
        try:
            await self._revoke_one(_as(SdkTokens, tokens).model_copy(update={"refresh_token": None}))
        except StepFailure as failure:
            if tokens.refresh_token:
                return f"{lives_on} The refresh token was revoked.\n{failure}"
            failure.add(lives_on)
            raise
        return None

    async def _revoke_one(self, tokens: SdkTokens) -> None:
        """Revokes the refresh token if there is one, and otherwise the access token."""
        server = tokens.authorization_server
        async with self._step("revocation", server, server.revocation_endpoint) as context:
            if not await _STEPS.revoke(context, tokens):
                raise step_failure("revocation", self._user, server.issuer, "its metadata has no revocation_endpoint.")

    async def discover(self, challenge: Challenge | None, old: Tokens | None) -> tuple[Discovery, list[str]]:
        """Returns the authorization server and the resource, and the scopes to ask for: after a 403, `old`'s too."""
        url = challenge.server_url if challenge else self._route.url
        tokens = _as(SdkTokens, old) if old else None
        self._context = replace(self._context, server_url=url, challenge=challenge, tokens=tokens)
        async with self._step("discovery") as context:
            discovery = await _STEPS.discover(context)
            scopes = await _STEPS.select_scopes(context, discovery)
        self.bind_client(discovery.authorization_server.issuer)
        asked = [*(self._app.scopes or ()), *(challenge.scopes if challenge else ()), *discovery.scopes]
        # The SDK adds this scope unasked.
        return discovery, [scope for scope in scopes if scope != _OFFLINE or scope in asked]

    async def _client_credentials(self, discovery: Discovery, scopes: Sequence[str]) -> Tokens:
        parameters = {**self._token_parameters, "grant_type": "client_credentials"}
        async with self._step("client credentials", discovery.authorization_server) as context:
            tokens = await _STEPS.request_tokens(context, discovery, context.settings.client, scopes, **parameters)
        return _as(Tokens, tokens)

    async def _authorize(self, discovery: Discovery, scopes: Sequence[str], visit: Visit) -> Tokens:
        from .callback import listening

        server = discovery.authorization_server
        last_uri = self._context.settings.redirect_uri
        # A server that has forgotten a client never says so to the client, so it is kept only if this login works.
        registered = self._registered
        self._registered = None
        async with listening(self._app.redirect_uri, last_uri) as callback:
            self._configure(redirect_uri=callback.uri)
            can_reuse = callback.uri == last_uri and _still_fits(registered, discovery, scopes)
            reusable = registered if can_reuse else None
            async with self._step("registration", server) as context:
                client = await _STEPS.get_client(replace(context, reusable_client=reusable), discovery, scopes)
            async with self._step("authorization", server) as context:
                pending = await _STEPS.start_authorization(context, discovery, client, scopes)
            await self._log_in(visit, pending.url, callback.uri)
        async with self._step("token exchange", server) as context:
            tokens = await _STEPS.finish_authorization(
                context, pending, callback.received or "", **self._token_parameters
            )
        self._registered = client if client.kind == "dynamic" else None
        return _as(Tokens, tokens)

    async def _log_in(self, visit: Visit, url: str, redirect_uri: str) -> None:
        try:
            await visit(url, redirect_uri, self._route.seconds)
        except StepFailure as failure:
            way_out = advice.on_login(failure.said, query_of(url), self._app)
            failure.add(way_out or "")
            raise

    def _static_client(self, issuer: str) -> RegisteredClient | None:
        """A client given by its id belongs to the first issuer that it is used with, so no other gets its secret."""
        if self._context.settings.client or not self._app.id:
            return self._context.settings.client
        return RegisteredClient(
            issuer=issuer,
            client_id=self._app.id,
            client_secret=self._app.secret,
            assertion_provider=self._sign if self._app.private_key else None,
            token_endpoint_auth_method=self._app.auth_method,
        )

    async def _sign(self, audience: str) -> str:
        from . import keys

        return keys.assertion(self._app.id or "", audience, self._app.private_key or "", self._app.key_id)

    def _signing_for(self, endpoint: str) -> ServerSettings:
        """Returns the settings with a client whose assertions name `endpoint`, where the SDK would name the issuer."""
        settings = self._context.settings
        assert settings.client
        client = settings.client.model_copy(update={"assertion_provider": lambda _issuer: self._sign(endpoint)})
        return replace(settings, client=client)

    def _configure(self, **changes: object) -> None:
        settings = replace(self._context.settings, **changes)  # type: ignore[arg-type]
        self._context = replace(self._context, settings=settings)

    @contextlib.asynccontextmanager
    async def _step(
        self, name: str, server: AuthorizationServerMetadata | None = None, endpoint: str | None = None
    ) -> AsyncIterator[StepContext]:
        """`endpoint` is where the client will prove who it is, if that isn't the token endpoint.

        A `Failure` from here has the SDK's error as its cause.
        """
        step = Step(name, self._user, self._context.server_url, self._route)
        self._configure(token_timeout=3 * self._route.seconds)  # The SDK allows a third of it for connecting.
        settings = self._context.settings
        if server and self._app.assertion_audience == "endpoint":
            settings = self._signing_for(endpoint or server.token_endpoint)
        try:
            async with step.running(self._route.seconds):
                yield replace(self._context, settings=settings, http_client_factory=step.new_client)
        except OAuthError as error:
            raise step.failure(error, advice.on_step(error, server, self._app)) from error


def _as(kind: type[_Model], value: BaseModel) -> _Model:
    """Converts between one of the SDK's models and ours with the same fields."""
    return kind.model_validate_json(value.model_dump_json())


def _still_fits(client: RegisteredClient | None, discovery: Discovery, scopes: Sequence[str]) -> bool:
    if not client or client.issuer != discovery.authorization_server.issuer:
        return False
    return "scope" not in client.extra or set(scopes) <= set(str(client.extra["scope"]).split())
