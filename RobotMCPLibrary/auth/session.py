"""One user's tokens for one server, and what happens when the server refuses them."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine
from typing import TYPE_CHECKING, Any

import httpx2

from ..errors import Failure, UsageError
from ..runtime import loop, sdk, transcript
from ..runtime.event import Event
from ..transports.certificates import Certificates
from . import same_issuer
from .advice import on_new_token_refused
from .login_attempt import StepFailure, party
from .options import ClientOptions
from .route import Route
from .tokens import Tokens

if TYPE_CHECKING:
    from mcp.client.oauth import Challenge

    from .flows import Flows, Visit
    from .saved_logins import SavedLogins
    from .state_format import SavedLogin


class Session(httpx2.Auth):
    """Logs in at the first refusal. After that only `sign_in` and step-up do, so a lost grant can't go unnoticed.

    A saved login stands in for the first one. Only if it turns out dead before it has ever worked is it replaced.
    """

    def __init__(
        self, user: str, client: ClientOptions, url: str, seconds: float, visit: "Visit", saved: "SavedLogins | None"
    ) -> None:
        self._user = user
        self._client = client
        self._visit = visit
        self.route = Route(url, seconds)
        self._flows: Flows | None = None
        self._tokens: Tokens | None = None
        self._ended: str | None = None  # This says why the tokens can't be renewed any more.
        self._lock = asyncio.Lock()
        self._renewal: asyncio.Task[None] | None = None
        self._refreshes: set[asyncio.Task[None]] = set()
        self._has_reached_server = False
        self._saved = saved
        self._login: SavedLogin | None = None  # This is the one in the state that the tokens belong to.
        self._has_looked_in_state = False
        self._is_untried = False  # The tokens come from the state, and nothing has shown yet that they work.
        self._is_borrowed = False  # It was another process or user that got the tokens.
        if not (saved and saved.at_any_issuer()):
            self._load_flows()  # A login is likely, and the import is better done before a request is under way.

    @property
    def _url(self) -> str:
        return self.route.url

    def spell_url_as(self, url: str) -> None:
        """Until a login has worked, the latest spelling holds, since the server may answer at only one of them."""
        if not self._tokens:
            self.route.url = url

    def offer(self, certificates: Certificates) -> None:
        """The OAuth steps use the certificates that last reached the server, and until then the latest offered."""
        if not self._has_reached_server:
            self.route.certificates = certificates

    @property
    def tokens(self) -> Tokens:
        if not self._tokens:
            raise UsageError(f"User '{self._user}' has no token for {self._url}: the server hasn't asked for a login.")
        return self._tokens

    async def current_refresh_token(self) -> str:
        async with self._turn():
            return self._refresh_token

    @property
    def _refresh_token(self) -> str:
        if not self.tokens.refresh_token:
            raise Failure(f"User '{self._user}' got no refresh token. Some servers want the scope offline_access.")
        return self.tokens.refresh_token

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        await self.renew_if_due()
        if self._is_untried and self._ended and _is_awaited(request):
            await self._log_in(self._tokens, None)
        # It recovers once from a 401 and once from a 403, so that no request loops.
        tried: set[bool] = set()
        while True:
            sent = self._tokens
            if sent:
                request.headers["Authorization"] = f"Bearer {sent.access_token}"
            response = yield request
            self._has_reached_server = True
            self.route.certificates = request.extensions.get("rfmcp.certificates", self.route.certificates)
            challenge = self._load_flows().challenge_in(response) if response.status_code in (401, 403) else None
            is_accepted = challenge.insufficient_scope if challenge else response.is_success
            if is_accepted and sent is self._tokens:
                self._is_untried = False
            if not challenge:
                return
            self._record(response, challenge)
            if challenge.insufficient_scope in tried:
                advice: str | None = self._new_token_is_refused(challenge)
            else:
                tried.add(challenge.insufficient_scope)
                advice = await self._recover(sent, challenge, may_log_in=_is_awaited(request))
                if self._is_borrowed:
                    tried.clear()  # These tokens are another process's, and may be as dead as the last.
            if advice:
                response.extensions["rfmcp.advice"] = [advice]
                return

    async def sign_in(self, visit: "Visit") -> None:
        async with self._turn(restoring=False):
            await self._obtain(None, visit, may_share=False)

    async def refresh(self, refresh_token: str | None = None) -> None:
        """Raises if it is refused. `refresh_token` is sent in place of the current one, or of a first login."""
        await asyncio.shield(self._start_refresh(self._refresh_now(refresh_token)))

    def _start_refresh(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """A refresh outlives those who wait for it: a rotated refresh token that is lost ends the grant."""
        task = asyncio.create_task(work)
        self._refreshes.add(task)
        task.add_done_callback(self._refreshes.discard)
        return task

    async def _refresh_now(self, refresh_token: str | None) -> None:
        async with self._turn():
            self._is_untried = False
            if refresh_token and not self._tokens:
                self._keep_login(await self._load_flows().resume(refresh_token))
            else:
                old = self.tokens.model_copy(update={"refresh_token": refresh_token or self._refresh_token})
                self._keep_renewed(await self._load_flows().refresh(old))

    async def revoke(self) -> str | None:
        """Returns a warning, if any. The tokens are kept, so that it is the server that refuses the next call."""
        async with self._turn():
            self._is_untried = False
            warning = await self._load_flows().revoke(self.tokens)
            if self._client.grant == "client_credentials":
                self._ended = "Its access was revoked."
            return warning

    async def renew_if_due(self) -> None:
        if self._saved and not self._has_looked_in_state:
            async with self._lock:
                await self._restore()
        if self._tokens and self._tokens.expires_soon:
            await self._renew(self._tokens)

    async def finish_renewal(self) -> None:
        """Waits for a refresh that a timeout or Ctrl-C has left running, so that its rotated token is saved."""
        if self._refreshes:
            await asyncio.wait(self._refreshes, timeout=self.route.seconds)

    async def live_token(self) -> str:
        await self.renew_if_due()
        if self.tokens.expired and self._ended:
            raise Failure(self._why_not_renewed())
        return self.tokens.access_token

    def _load_flows(self) -> "Flows":
        """The flows need the SDK, which takes a second to import. A saved token that is still good does without."""
        if not self._flows:
            with loop.deadlines_paused():
                sdk.load()
                from .flows import Flows

            self._flows = Flows(self._user, self._client, self.route)
            if self._tokens:
                self._flows.bind_client(self._tokens.authorization_server.issuer)
        return self._flows

    def _new_token_is_refused(self, challenge: "Challenge") -> str:
        refusal = f"It refuses the token that user '{self._user}' has just been given."
        return refusal if challenge.insufficient_scope else f"{refusal}\n{on_new_token_refused(self._client)}"

    def _why_not_renewed(self) -> str:
        return f"The token of user '{self._user}' can't be renewed. {self._ended}\nSign In Again gets a new one."

    async def _recover(self, sent: Tokens | None, challenge: "Challenge", may_log_in: bool) -> str | None:
        """Gets other tokens than `sent`, or returns why not."""
        if sent and not challenge.insufficient_scope:
            await self._renew(sent)
            if self._tokens is not sent:
                return None
            if not self._is_untried:
                return self._why_not_renewed()
        elif sent and not self._client.step_up:
            return f"User '{self._user}' asks for more scopes only with step_up=True."
        if not may_log_in:
            return "No keyword waits for this request, so it starts no login."
        await self._log_in(sent, challenge)
        return None

    async def _log_in(self, old: Tokens | None, challenge: "Challenge | None") -> None:
        async with self._turn(restoring=False):
            if self._tokens is old:
                is_first = not old or self._is_untried
                await self._obtain(challenge, self._visit, may_share=is_first)

    async def _obtain(self, challenge: "Challenge | None", visit: "Visit", may_share: bool) -> None:
        """With `may_share`, a login that another process has made meanwhile will do."""
        discovery, scopes = await self._load_flows().discover(challenge, self._tokens)
        newest = self._saved.newest(discovery.authorization_server.issuer) if self._saved else None
        if newest and may_share and newest.tokens != self._tokens:
            self._adopt(newest)
            return
        if newest and not self._load_flows().redirect_uri:
            self._load_flows().reuse(newest.tokens.client, newest.redirect_uri)
        try:
            self._keep_login(await self._load_flows().obtain(discovery, scopes, visit))
        except StepFailure as failure:
            if self._saved and newest:
                # The server may have forgotten the client without saying so, and then no later run could log in.
                self._saved.update(newest.model_copy(update={"redirect_uri": None}))
            if self._saved and may_share:
                failure.add(self._saved.why_none_served())
            raise

    @contextlib.asynccontextmanager
    async def _turn(self, restoring: bool = True) -> AsyncIterator[None]:
        """Nobody else gets tokens meanwhile, in any process, and the tokens in hand are the login's latest."""
        async with self._lock, self._saved.state.turn() if self._saved else contextlib.nullcontext():
            if restoring:
                await self._restore()
            if self._saved and self._login:
                self._login = self._saved.current(self._login)
                if self._login.tokens != self._tokens:
                    self._tokens = self._login.tokens
                    self._is_borrowed = True
            yield

    async def _restore(self) -> None:
        """Takes the newest saved login, but only one from the issuer that the server names today."""
        if self._has_looked_in_state or self._tokens or not self._saved:
            return
        logins = self._saved.at_any_issuer()
        if logins:
            newest = self._saved.newest(await self._todays_issuer(logins[-1].tokens))
            if newest:
                self._adopt(newest)
        self._has_looked_in_state = True

    async def _todays_issuer(self, saved: Tokens) -> str:
        may_spare_sdk = not self._flows and not saved.expires_soon
        if may_spare_sdk and await same_issuer.is_confirmed(self._user, self.route, saved, self._client.allow_http):
            return saved.authorization_server.issuer
        discovery, _ = await self._load_flows().discover(None, saved)
        return discovery.authorization_server.issuer

    def _adopt(self, login: "SavedLogin") -> None:
        assert self._saved
        self._login = login
        self._tokens = login.tokens
        self._ended = None
        self._is_untried = True
        self._is_borrowed = True
        note = f"User '{self._user}' uses the login in the {self._saved.state.label}."
        transcript.record(Event("note", transcript.CLIENT, transcript.CLIENT, note))

    def _keep_login(self, tokens: Tokens) -> None:
        self._keep(tokens)
        self._login = None  # If saving fails, the tokens belong to no saved login.
        if self._saved:
            self._login = self._saved.add(tokens, self._load_flows().redirect_uri)

    def _keep_renewed(self, tokens: Tokens) -> None:
        self._keep(tokens)
        if self._saved and self._login:
            self._login = self._login.model_copy(update={"tokens": tokens, "is_refused": False})
            self._saved.update(self._login)

    def _keep(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._ended = None
        self._is_untried = False
        self._is_borrowed = False

    async def _renew(self, old: Tokens) -> None:
        # All who wait share one attempt.
        if self._tokens is not old:
            return
        if not self._renewal or self._renewal.done():
            self._renewal = self._start_refresh(self._renew_once(old))
        await asyncio.shield(self._renewal)

    async def _renew_once(self, old: Tokens) -> None:
        async with self._turn():
            is_renewed_already = self._tokens is not old and not self.tokens.expires_soon
            if is_renewed_already or self._ended:
                return
            if self._client.grant == "client_credentials":
                self._keep_renewed(await self._load_flows().renew_credentials(self.tokens))
            elif not self.tokens.refresh_token:
                self._ended = "The authorization server gave no refresh token."
            elif self._login and self._login.is_refused:
                self._ended = "The authorization server has refused its refresh token before."
            else:
                await self._refresh_or_end()

    async def _refresh_or_end(self) -> None:
        flows = self._load_flows()
        try:
            self._keep_renewed(await flows.refresh(self.tokens))
        except Failure as failure:
            if not flows.needs_login(failure):
                raise
            self._ended = str(failure)
            if self._saved and self._login and flows.is_dead_grant(failure):
                self._saved.update(self._login.model_copy(update={"is_refused": True}))

    def _record(self, response: httpx2.Response, challenge: "Challenge") -> None:
        title = f"challenge: HTTP {response.status_code}"
        transcript.record(Event("notification", party(self._url), transcript.CLIENT, title, challenge.params))


def _is_awaited(request: httpx2.Request) -> bool:
    in_session = request.method != "POST" and "mcp-session-id" in request.headers
    return not in_session and request.extensions.get("mcp.message_kind") != "background"
