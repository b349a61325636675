"""One user's tokens for one server, and what happens when the server refuses them."""

import asyncio
from collections.abc import AsyncGenerator

import httpx2
from mcp.client.oauth import AuthorizationRequiredError, Challenge, Tokens

from ..errors import Failure, UsageError
from ..runtime import transcript
from ..runtime.event import Event
from .advice import on_new_token_refused
from .flows import Flows, Visit
from .login_attempt import party
from .options import ClientOptions


class Session(httpx2.Auth):
    """Logs in at the first refusal. After that only `sign_in` and step-up do, so a lost grant can't go unnoticed."""

    def __init__(self, user: str, client: ClientOptions, url: str, seconds: float, visit: Visit) -> None:
        self._user = user
        self._client = client
        self._visit = visit
        self.flows = Flows(user, client, url, seconds)
        self._tokens: Tokens | None = None
        self._ended: str | None = None  # This says why the tokens can't be renewed any more.
        self._lock = asyncio.Lock()
        self._renewal: asyncio.Task[None] | None = None

    @property
    def _url(self) -> str:
        return self.flows.url

    def spell_url_as(self, url: str) -> None:
        """Until a login has worked, the latest spelling holds, since the server may answer at only one of them."""
        if not self._tokens:
            self.flows.url = url

    @property
    def tokens(self) -> Tokens:
        if not self._tokens:
            raise UsageError(f"User '{self._user}' has no token for {self._url}: the server hasn't asked for a login.")
        return self._tokens

    @property
    def refresh_token(self) -> str:
        if not self.tokens.refresh_token:
            raise Failure(f"User '{self._user}' got no refresh token. Some servers want the scope offline_access.")
        return self.tokens.refresh_token

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        await self.renew_if_due()
        # It recovers once from a 401 and once from a 403, so that no request loops.
        tried: set[bool] = set()
        while True:
            sent = self._tokens
            if sent:
                request.headers["Authorization"] = f"Bearer {sent.access_token}"
            response = yield request
            challenge = Challenge.from_response(response, self._url)
            if not challenge:
                return
            self._record(response, challenge)
            if challenge.insufficient_scope in tried:
                advice: str | None = self._new_token_is_refused(challenge)
            else:
                tried.add(challenge.insufficient_scope)
                advice = await self._recover(sent, challenge, may_log_in=_is_awaited(request))
            if advice:
                response.extensions["rfmcp.advice"] = [advice]
                return

    async def sign_in(self, visit: Visit) -> None:
        async with self._lock:
            await self._obtain(None, visit)

    async def refresh(self, refresh_token: str | None = None) -> None:
        """Raises if it is refused. `refresh_token` is sent in place of the current one, or of a first login."""
        async with self._lock:
            if refresh_token and not self._tokens:
                self._tokens = await self.flows.resume(refresh_token)
            else:
                old = self.tokens.model_copy(update={"refresh_token": refresh_token or self.refresh_token})
                self._tokens = await self.flows.refresh(old)
            self._ended = None

    async def revoke(self) -> str | None:
        """Returns a warning, if any. The tokens are kept, so that it is the server that refuses the next call."""
        async with self._lock:
            warning = await self.flows.revoke(self.tokens)
            if self._client.grant == "client_credentials":
                self._ended = "Its access was revoked."
            return warning

    async def renew_if_due(self) -> None:
        if self._tokens and self._tokens.expires_soon:
            await self._renew(self._tokens)

    async def live_token(self) -> str:
        await self.renew_if_due()
        if self.tokens.expired and self._ended:
            raise Failure(self._why_not_renewed())
        return self.tokens.access_token

    def _new_token_is_refused(self, challenge: Challenge) -> str:
        refusal = f"It refuses the token that user '{self._user}' has just been given."
        return refusal if challenge.insufficient_scope else f"{refusal}\n{on_new_token_refused(self._client)}"

    def _why_not_renewed(self) -> str:
        return f"The token of user '{self._user}' can't be renewed. {self._ended}\nSign In Again gets a new one."

    async def _recover(self, sent: Tokens | None, challenge: Challenge, may_log_in: bool) -> str | None:
        """Gets other tokens than `sent`, or returns why not."""
        if sent and not challenge.insufficient_scope:
            await self._renew(sent)
            return self._why_not_renewed() if self._tokens is sent else None
        if sent and not self._client.step_up:
            return f"User '{self._user}' asks for more scopes only with step_up=True."
        if not may_log_in:
            return "No keyword waits for this request, so it starts no login."
        async with self._lock:
            if self._tokens is sent:
                await self._obtain(challenge, self._visit)
        return None

    async def _obtain(self, challenge: Challenge | None, visit: Visit) -> None:
        self._tokens = await self.flows.obtain(challenge, self._tokens, visit)
        self._ended = None

    async def _renew(self, old: Tokens) -> None:
        # All who wait share one attempt. It outlives them: a rotated refresh token that is lost ends the grant.
        if self._tokens is not old:
            return
        if not self._renewal or self._renewal.done():
            self._renewal = asyncio.create_task(self._renew_once(old))
        await asyncio.shield(self._renewal)

    async def _renew_once(self, old: Tokens) -> None:
        async with self._lock:
            if self._tokens is not old or self._ended:
                return
            if self._client.grant == "client_credentials":
                self._tokens = await self.flows.renew_credentials(old)
            elif not old.refresh_token:
                self._ended = "The authorization server gave no refresh token."
            else:
                try:
                    self._tokens = await self.flows.refresh(old)
                except Failure as failure:
                    if not isinstance(failure.__cause__, AuthorizationRequiredError):
                        raise
                    self._ended = str(failure)

    def _record(self, response: httpx2.Response, challenge: Challenge) -> None:
        title = f"challenge: HTTP {response.status_code}"
        transcript.record(Event("notification", party(self._url), transcript.CLIENT, title, challenge.params))


def _is_awaited(request: httpx2.Request) -> bool:
    in_session = request.method != "POST" and "mcp-session-id" in request.headers
    return not in_session and request.extensions.get("mcp.message_kind") != "background"
