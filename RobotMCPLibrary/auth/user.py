"""A named user: their OAuth client, their tokens for each server, and the way they log in."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from ..errors import UsageError
from ..masking import secrets
from ..runtime import loop, scopes
from ..transports.certificates import NONE, Certificates
from .login_attempt import LoginAttempt
from .options import ClientOptions

if TYPE_CHECKING:
    from http.cookiejar import CookieJar

    from .route import Route
    from .saved_logins import SavedLogins
    from .session import Session
    from .state import State

Login = Callable[["User", LoginAttempt], str]
"""A login takes a user through the authorize page, on the keyword thread, and returns the URL that they arrived at."""

Authenticator = Literal["platform", "security_key"]

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def server_key(url: str) -> str:
    """Returns the same text for all spellings of a server's URL, such as with and without a slash at the end."""
    parts = urlsplit(url)
    host = parts.netloc.lower().removesuffix(_DEFAULT_PORTS.get(parts.scheme, ""))
    return parts._replace(netloc=host, path=parts.path.rstrip("/"), fragment="").geturl()


class User:
    """A user lasts as long as the scope that made them. Without a `login`, they only follow redirects."""

    def __init__(
        self,
        name: str,
        client: ClientOptions,
        login: Login | None,
        seconds: float,
        authenticator: Authenticator = "platform",
        state: "State | None" = None,
        owns_state: bool = True,
    ) -> None:
        """A command's user has no name of their own, and uses a state without `owns_state`, whoever it belongs to."""
        if state and owns_state:
            state.claim(name)
        self.name = name
        self.state = state
        self.authenticator = authenticator
        self.client = client
        self.login = login
        self.seconds = seconds
        self._certificates = NONE
        self._on_certificates: Callable[[Certificates], None] | None = None
        self.logins = 0
        self._account: list[str] = []
        self.redirected_to: str | None = None
        self._sessions: dict[str, Session] = {}
        self._latest_url: str | None = None
        self._on_end: list[Callable[[], None]] = []
        # The entry is made now, so that cleanups registered from here on still have what the user gets later.
        self._entry = scopes.current().defer(f"OAuth user '{name}'", self._end)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<OAuth user {self.name!r}>"

    @property
    def certificates(self) -> Certificates:
        """The user's browser has these, and so does a server that they haven't connected to."""
        return self._certificates

    @certificates.setter
    def certificates(self, certificates: Certificates) -> None:
        self._certificates = certificates
        if self._on_certificates:
            self._on_certificates(certificates)

    def share_certificates(self, use: Callable[[Certificates], None]) -> None:
        """Calls `use` now and, on any thread, at each change, so that a tab that is open already follows."""
        self._on_certificates = use
        use(self._certificates)

    def tie_state_to(self, login_args: Sequence[object]) -> None:
        """Refuses a state that was saved for other arguments. Secrets and one-time codes may change."""
        texts = [one for one in login_args if isinstance(one, str) and not one.isdigit()]
        self._account = [text for text in texts if secrets.mask(text) == text]
        self.check_account()

    def check_account(self) -> None:
        """Another user or process may have logged in since this user was made."""
        if self.state:
            self.state.check_account(self._account)

    def _refuse_other(self, login: Login | None) -> None:
        """Its tokens and cookies would be saved, and later runs would act as whoever it signed in."""
        if login and self.state:
            raise UsageError(
                f"User '{self}' has a saved state, which another login could fill with another account. "
                "Give login= and login_args= to New OAuth User, or use a user without state=."
            )

    async def auth_for(
        self,
        url: str,
        seconds: float | None = None,
        certificates: Certificates = NONE,
        headers: Mapping[str, str] | None = None,
    ) -> "Session":
        """Returns what signs a connection's requests. `seconds` is the connection's timeout."""
        session = self.session(url)
        session.route.seconds = self.client.seconds or seconds or self.seconds
        session.route.headers = headers or session.route.headers
        session.offer(certificates)
        self.certificates = certificates
        return session

    def session(self, url: str | None = None) -> "Session":
        """Returns the user's standing with the server at `url`, or with the one they used last."""
        self.check_alive()
        url = url or self._latest_url
        if not url:
            raise UsageError(f"User '{self}' hasn't connected to a server. Connect with user=, or name the server.")
        key = server_key(url)
        if key not in self._sessions:
            from .session import Session

            saved = self._saved_logins(key)
            self._sessions[key] = Session(
                self.name, self.client, url, self.seconds, partial(self._visit_for, key), saved
            )
            self._sessions[key].offer(self.certificates)
        self._latest_url = url
        self._sessions[key].spell_url_as(url)
        return self._sessions[key]

    def sign_in(self, url: str | None = None, login: Login | None = None) -> None:
        """Gets new tokens, with `login` in place of the user's own. Call it on the keyword thread."""
        self._refuse_other(login)
        session = self.session(url)
        loop.run(session.sign_in(partial(self._visit_for, server_key(session.route.url), login=login)))

    async def authorize(self, url: str, redirect_uri: str | None, login: Login | None) -> None:
        """Visits another client's authorize URL. A passkey's uses must reach the server in their counter's order."""
        self._refuse_other(login)
        async with self.state.turn() if self.state else contextlib.nullcontext():
            await self.visit(url, redirect_uri, self.seconds, login)

    async def visit(
        self,
        url: str,
        redirect_uri: str | None,
        seconds: float,
        login: Login | None = None,
        route: "Route | None" = None,
    ) -> None:
        """Takes the user from an authorize URL to the redirect, with `login` in place of their own."""
        from . import redirects

        self.check_alive()
        self.check_account()
        attempt = LoginAttempt(self.name, url, redirect_uri, seconds)
        login = login or self.login
        if login:
            arrival = await loop.on_keyword_thread(partial(login, self, attempt))
        else:
            with self._cookie_jar() as cookies:
                arrival = await redirects.follow(attempt, cookies, self.certificates, route)
        self.logins += 1
        if self.state and self._account:
            self.state.note_account(self._account)
        self.redirected_to = arrival.partition("?")[0]

    def on_end(self, undo: Callable[[], None]) -> None:
        """Has `undo` called on the keyword thread when the user's scope ends."""
        self._on_end.append(undo)

    def check_alive(self) -> None:
        scope = self._entry.scope
        if scope not in scopes.stack:
            raise UsageError(
                f"User '{self}' ended with the {scope.kind} '{scope.name}'. Make shared users in Suite Setup."
            )

    async def _visit_for(
        self, server: str, url: str, redirect_uri: str | None, seconds: float, login: Login | None = None
    ) -> None:
        route = self._sessions[server].route
        self.certificates = route.certificates
        await self.visit(url, redirect_uri, seconds, login, route)

    def _saved_logins(self, server: str) -> "SavedLogins | None":
        if not self.state:
            return None
        from .saved_logins import SavedLogins

        return SavedLogins(self.state, server, self.client.asked_for(), self._account)

    def _cookie_jar(self) -> "contextlib.AbstractContextManager[CookieJar]":
        if not self.state:
            return contextlib.nullcontext(self._cookies)
        from .cookies import jar_of

        return jar_of(self.state)

    @cached_property
    def _cookies(self) -> "CookieJar":
        from http.cookiejar import CookieJar  # It is too slow to import with the library.

        return CookieJar()

    def _end(self) -> None:
        while self._on_end:
            undo = self._on_end.pop()
            undo()
        self.finish_refreshes()

    def finish_refreshes(self) -> None:
        if self.state:
            for session in self._sessions.values():
                loop.run(session.finish_renewal())
