"""The logins in a user's state that belong to one server, and to what the user asks for there."""

import uuid
from collections.abc import Sequence

from ..values.json_values import Json
from .state import State
from .state_format import Contents, SavedLogin
from .tokens import Tokens

# After `Sign In Again` in one process, others still share the login before it.
_MOST_LOGINS = 3


class SavedLogins:
    """A login with other `options` is never used: its tokens may allow more, or less, than the test means them to."""

    def __init__(self, state: State, server: str, options: Json, login_args: Sequence[str]) -> None:
        self._login_args = login_args
        self.state = state
        self._server = server
        self._options = options

    def at_any_issuer(self) -> list[SavedLogin]:
        return self._fitting(self.state.read().logins_at(self._server))

    def newest(self, issuer: str) -> SavedLogin | None:
        logins = self._fitting(self._at(self.state.read(), issuer))
        self.state.check_account(self._login_args)  # A login notes its account before it saves its tokens.
        return logins[-1] if logins else None

    def current(self, login: SavedLogin) -> SavedLogin:
        """Returns the same login, with the tokens that another process may have got for it."""
        copies = [saved for saved in self.at_any_issuer() if saved.id == login.id]
        return max([*copies, login], key=lambda copy: copy.tokens.issued_at)

    def add(self, tokens: Tokens, redirect_uri: str | None) -> SavedLogin:
        """Saves a new login. A dead one stays for now, since that is how other processes learn that it is dead."""
        login = SavedLogin(id=uuid.uuid4().hex, options=self._options, tokens=tokens, redirect_uri=redirect_uri)
        with self.state.changing() as contents:
            logins = self._at(contents, tokens.authorization_server.issuer)
            logins.append(login)
            for oldest in self._fitting(logins)[:-_MOST_LOGINS]:
                logins.remove(oldest)
        return login

    def update(self, login: SavedLogin) -> None:
        with self.state.changing() as contents:
            logins = self._at(contents, login.tokens.authorization_server.issuer)
            ids = [saved.id for saved in logins]
            if login.id in ids:
                logins[ids.index(login.id)] = login
            else:
                logins.insert(0, login)

    def why_none_served(self) -> str:
        """Returns a line for the failure of a login that the state was meant to spare."""
        contents = self.state.read()
        logins = contents.logins_at(self._server)
        if not logins:
            return f"The {self.state.label} has no login for this server."
        if self._fitting(logins):
            return f"The login in the {self.state.label} no longer works."
        saved = logins[-1].options
        differing = sorted(name for name in saved | self._options if saved.get(name) != self._options.get(name))
        return f"The login in the {self.state.label} is not used, as these options differ: {', '.join(differing)}."

    def _fitting(self, logins: list[SavedLogin]) -> list[SavedLogin]:
        return [login for login in logins if login.options == self._options]

    def _at(self, contents: Contents, issuer: str) -> list[SavedLogin]:
        return contents.servers.setdefault(self._server, {}).setdefault(issuer, [])
