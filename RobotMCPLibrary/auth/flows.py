"""Getting, refreshing and revoking tokens for one user and server, with the SDK's steps."""

import contextlib
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace

from mcp.client.oauth import Challenge, Discovery, OAuthSteps, RegisteredClient, ServerSettings, StepContext, Tokens

from ..errors import Failure
from .login_attempt import step_failure
from .options import ClientOptions
from .steps import Step

Visit = Callable[[str, str, float], Awaitable[None]]
"""A visit takes the user from an authorize URL to a redirect URI. The server gets so many seconds to answer."""

_STEPS = OAuthSteps()
_OFFLINE = "offline_access"


class Flows:
    """The SDK's `OAuthApp` won't do for tests: it signs in again unasked, and backs off and gives up by the clock."""

    def __init__(self, user: str, app: ClientOptions, url: str, seconds: float) -> None:
        self.seconds = seconds  # Each step may take this long.
        self._user = user
        self._app = app
        settings = ServerSettings(
            issuer=app.issuer,
            scopes=app.scopes,
            allow_fixed_redirect_uri=True,  # Each login has a listener of its own.
            authorization_params=app.parameters,
            registration_params={"token_endpoint_auth_method": app.auth_method} if app.auth_method else {},
            allow_insecure_http=app.allow_http,
        )
        self._context = StepContext(
            server_url=url, settings=settings, client_name=app.name, client_metadata_url=app.metadata_url
        )
        self._registered: RegisteredClient | None = None

    async def obtain(self, challenge: Challenge | None, old: Tokens | None, visit: Visit) -> Tokens:
        """Gets new tokens, by the user's grant. After a 403, they have the scopes of `old` too."""
        self._context = replace(self._context, challenge=challenge, tokens=old)
        async with self._step("discovery") as context:
            discovery = await _STEPS.discover(context)
            scopes = await _STEPS.select_scopes(context, discovery)
        asked = [*(self._app.scopes or ()), *(challenge.scopes if challenge else ()), *discovery.scopes]
        # The SDK adds this scope unasked.
        scopes = [scope for scope in scopes if scope != _OFFLINE or scope in asked]
        self._configure(client=self._static_client(discovery.authorization_server.issuer))
        if self._app.grant == "authorization_code":
            return await self._authorize(discovery, scopes, visit)
        return await self._client_credentials(discovery, scopes)

    async def renew_credentials(self, old: Tokens) -> Tokens:
        discovery = Discovery(authorization_server=old.authorization_server, resource=old.resource or "")
        return await self._client_credentials(discovery, old.requested_scopes)

    async def refresh(self, tokens: Tokens) -> Tokens:
        async with self._step("refresh") as context:
            return await _STEPS.refresh(context, tokens)

    async def revoke(self, tokens: Tokens) -> None:
        async with self._step("revocation") as context:
            if not await _STEPS.revoke(context, tokens):
                issuer = tokens.authorization_server.issuer
                raise step_failure("revocation", self._user, issuer, "its metadata has no revocation_endpoint.")
        if tokens.refresh_token:
            # A server may leave the access token alive, and may be unable to revoke one (RFC 7009).
            with contextlib.suppress(Failure):
                await self.revoke(tokens.model_copy(update={"refresh_token": None}))

    async def _client_credentials(self, discovery: Discovery, scopes: Sequence[str]) -> Tokens:
        async with self._step("client credentials") as context:
            client = context.settings.client
            return await _STEPS.request_tokens(context, discovery, client, scopes, grant_type="client_credentials")

    async def _authorize(self, discovery: Discovery, scopes: Sequence[str], visit: Visit) -> Tokens:
        from .callback import listening

        last_uri = self._context.settings.redirect_uri
        # A server that has forgotten a client never says so to the client, so it is kept only if this login works.
        registered = self._registered
        self._registered = None
        async with listening(self._app.redirect_uri, last_uri) as callback:
            self._configure(redirect_uri=callback.uri)
            can_reuse = callback.uri == last_uri and _still_fits(registered, discovery, scopes)
            reusable = registered if can_reuse else None
            async with self._step("registration") as context:
                client = await _STEPS.get_client(replace(context, reusable_client=reusable), discovery, scopes)
            async with self._step("authorization") as context:
                pending = await _STEPS.start_authorization(context, discovery, client, scopes)
            await visit(pending.url, callback.uri, self.seconds)
        async with self._step("token exchange") as context:
            tokens = await _STEPS.finish_authorization(context, pending, callback.received or "")
        self._registered = client if client.kind == "dynamic" else None
        return tokens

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
        from .keys import sign

        now = int(time.time())
        claims = {"iss": self._app.id, "sub": self._app.id, "aud": audience, "iat": now, "exp": now + 60}
        return sign(claims | {"jti": uuid.uuid4().hex}, self._app.private_key or "")

    def _configure(self, **changes: object) -> None:
        settings = replace(self._context.settings, **changes)  # type: ignore[arg-type]
        self._context = replace(self._context, settings=settings)

    @contextlib.asynccontextmanager
    async def _step(self, name: str) -> AsyncIterator[StepContext]:
        step = Step(name, self._user, self._context.server_url)
        self._configure(token_timeout=3 * self.seconds)  # The SDK allows a third of it for connecting.
        async with step.running(self.seconds):
            yield replace(self._context, http_client_factory=step.new_client)


def _still_fits(client: RegisteredClient | None, discovery: Discovery, scopes: Sequence[str]) -> bool:
    if not client or client.issuer != discovery.authorization_server.issuer:
        return False
    return "scope" not in client.extra or set(scopes) <= set(str(client.extra["scope"]).split())
