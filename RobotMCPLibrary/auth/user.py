"""A named user: their OAuth client, their tokens for each server, and the way they log in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Any

from ..errors import Failure, UsageError
from ..runtime import loop, scopes, sdk
from ..runtime.settings import Settings
from .login_attempt import Trip, step_failure
from .options import ClientOptions

if TYPE_CHECKING:
    from ..browser.profile import Profile
    from .session import Session


@dataclass(frozen=True)
class Login:
    """The tester's keyword that clicks through the authorize page."""

    keyword: str
    args: Sequence[Any] = field(repr=False)


class User:
    def __init__(
        self, name: str, client: ClientOptions, login: Login | None, seconds: float, settings: Settings
    ) -> None:
        self.name = name
        self.client = client
        self.login = login
        self.seconds = seconds
        self.logins = 0
        self.redirected_to: str | None = None
        self._settings = settings
        self._cookies = CookieJar()
        self._sessions: dict[str, Session] = {}
        self._latest_url: str | None = None
        self._profile: Profile | None = None
        # Made now, so that cleanups registered from here on still have the user's browser.
        self._entry = scopes.current().defer(f"OAuth user '{name}'", self._close)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<OAuth user {self.name!r}>"

    async def auth_for(self, url: str, seconds: float | None = None) -> "Session":
        """`seconds` is the connection's timeout."""
        session = self.session(url)
        session.flows.seconds = self.client.seconds or seconds or self.seconds
        return session

    def session(self, url: str | None = None) -> "Session":
        """The user's standing with the server at `url`, or with the one they used last."""
        self._check_alive()
        if not (url := url or self._latest_url):
            raise UsageError(f"User '{self}' hasn't connected to a server. Connect with user=, or name the server.")
        if url not in self._sessions:
            sdk.load()
            from .session import Session

            self._sessions[url] = Session(self, url)
        self._latest_url = url
        return self._sessions[url]

    @property
    def profile(self) -> "Profile":
        """The user's part of the browser. Use it on the keyword thread."""
        self._check_alive()
        if not self._profile:
            from ..browser.profile import Profile

            self._profile = Profile(self.name, self._settings, self.seconds)
        return self._profile

    async def visit(self, url: str, redirect_uri: str | None, login: Login | None, seconds: float) -> str:
        """Take the user from an authorize URL to the redirect, and return the URL that they arrived at."""
        from . import redirects

        self._check_alive()
        trip = Trip(self.name, url, redirect_uri, seconds)
        if login := login or self.login:
            arrival = await loop.on_keyword_thread(lambda: self._log_in(trip, login))
        else:
            arrival = await redirects.follow(trip, self._cookies)
        self.logins += 1
        self.redirected_to = arrival.partition("?")[0]
        return arrival

    def _log_in(self, trip: Trip, login: Login) -> str:
        try:
            return self.profile.log_in(trip, login)
        except Failure:
            raise
        except (AssertionError, ConnectionError) as error:  # Browser's own
            raise step_failure("authorization", self.name, trip.url, f"the browser failed: {error}") from None

    def _check_alive(self) -> None:
        if (scope := self._entry.scope) not in scopes.stack:
            raise UsageError(
                f"User '{self}' ended with the {scope.kind} '{scope.name}'. Make shared users in Suite Setup."
            )

    def _close(self) -> None:
        if self._profile:
            self._profile.close()
