"""A user's part of the shared browser: a context, its pages and passkeys. Use it on the keyword thread."""

import contextlib
import uuid
from typing import TYPE_CHECKING, Any

from robot.api import logger
from robot.errors import ExecutionFailed

from ..auth.login_attempt import Trip, query_of
from ..errors import Failure, UsageError
from ..lifetime import keyword_calls
from ..masking import secrets
from ..masking.secrets import quote
from ..runtime import scopes, transcript
from ..runtime.settings import Settings
from . import shared_browser

if TYPE_CHECKING:
    from ..auth.user import Login

_LOOK_MILLISECONDS = 10_000


class Profile:
    def __init__(self, name: str, settings: Settings, seconds: float) -> None:
        self._name = name
        self._settings = settings
        self._seconds = seconds
        self._id = uuid.uuid4().hex
        self._home = shared_browser.current()
        self._context = ""

    def passkeys(self) -> list[dict[str, Any]]:
        return list(self._browser().call("Passkeys", id=self._id))

    def set_verified(self, verified: bool) -> None:
        """Until the test or suite ends."""
        shared = self._browser()
        before = shared.call("SetVerified", id=self._id, verified=verified)
        scopes.current().defer("passkey verification", lambda: shared.call("SetVerified", id=self._id, verified=before))

    def switch_to(self) -> None:
        """Until the test or suite ends."""
        shared = self._browser()
        place = shared.place()
        scopes.current().defer("the switch of user", lambda: shared.go_back(place))
        self._enter(shared)

    def open_page(self, url: str) -> Any:
        self.switch_to()
        shared = self._browser()
        page = shared.library.new_page(url)
        scopes.current().defer("a user's page", lambda: shared.close_page(page["page_id"]))
        return page

    def log_in(self, trip: Trip, login: "Login") -> str:
        """In a tab of its own, which leaves every other page as it was."""
        shared = self._browser()
        with contextlib.ExitStack() as undo:
            undo.callback(shared.go_back, shared.place())
            self._enter(shared)
            shared.call("BeginTrip", context=None, id=self._id, redirectUri=trip.redirect_uri)
            undo.callback(shared.call, "EndTrip", id=self._id)
            with shared.quietly():
                shared.library.new_page()
            trip.begin()
            transcript.flush()  # the steps so far stand above the login keyword's
            try:
                trip.end(arrival := self._travel(shared, trip, login))
            except Failure as failure:
                raise Failure(f"{failure}{self._look(shared)}") from None
            return arrival

    def close(self) -> None:
        self._home.close_context(self._context)
        self._home.call("Forget", id=self._id)

    def _browser(self) -> shared_browser.SharedBrowser:
        if shared_browser.current() is not self._home:
            raise UsageError(
                f"The cookies and passkeys of user '{self._name}' are in another instance of Browser than this "
                "suite's. Import Browser with the same arguments in every suite that the user appears in."
            )
        return self._home

    def _enter(self, shared: shared_browser.SharedBrowser) -> None:
        if self._context and shared.has_context(self._context):
            shared.enter(self._context)
        else:
            self._context = shared.new_context(self._settings)
            shared.call("Adopt", context=None, id=self._id)

    def _travel(self, shared: shared_browser.SharedBrowser, trip: Trip, login: "Login") -> str:
        outcome = self._follow(shared, "Navigate", trip.seconds, page=None, url=trip.url)
        # A server that knows the user may redirect at once, and then there is nothing to click.
        if not outcome.keys() & {"arrived", "problem"}:
            try:
                keyword_calls.run_keyword(login.keyword, login.args, seconds=self._seconds)
            except (ExecutionFailed, Failure) as error:
                if getattr(error, "exit", False) or getattr(error, "test_timeout", False):
                    raise
                self._follow(shared, "TripOutcome", 0)
                raise trip.failure(f"the login keyword '{login.keyword}' failed: {error}") from None
            outcome = self._follow(shared, "TripOutcome", trip.seconds)
        if "arrived" in outcome:
            return outcome["redirect"]
        waited = f"the login keyword '{login.keyword}' ended, but no redirect came in {trip.seconds:g} s."
        raise trip.failure(quote(outcome.get("problem", waited)))

    def _follow(
        self, shared: shared_browser.SharedBrowser, function: str, seconds: float, **arguments: Any
    ) -> dict[str, str]:
        """How far the trip has come after `function`. Its code is masked from now on."""
        outcome = shared.call(function, id=self._id, milliseconds=seconds * 1000, **arguments)
        secrets.add(query_of(outcome.get("redirect", "")).get("code", ""))
        return {name: value for name, value in outcome.items() if value}

    def _look(self, shared: shared_browser.SharedBrowser) -> str:
        """Logs a screenshot, and returns what the page says."""
        try:
            seen = shared.call("Look", id=self._id, milliseconds=_LOOK_MILLISECONDS)
        except AssertionError:
            return "\nThe page is closed or doesn't respond, so there is no screenshot."
        logger.info(
            f'<img alt="The failed login" src="data:image/png;base64,{seen["png"]}" width="640" border="1">', html=True
        )
        return f"\nThe page {quote(seen['url'].partition('?')[0])} says: {quote(' '.join(seen['text'].split()), 300)}"
