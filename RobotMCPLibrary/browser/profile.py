"""A user's part of the shared browser: a context, its pages and passkeys. Use it on the keyword thread."""

import contextlib
import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from robot.api import logger

from ..auth.login_attempt import LoginAttempt, StepFailure, query_of
from ..auth.user import Authenticator, User
from ..errors import Failure, UsageError
from ..lifetime import keyword_calls, robot_internals
from ..masking import secrets
from ..masking.secrets import quote
from ..runtime import loop, scopes, transcript
from ..runtime.settings import Settings
from ..transports.certificates import Certificates
from . import browser_internals, login_steps, shared_browser
from .shared_browser import SharedBrowser

if TYPE_CHECKING:
    from ..auth.state import State

_LOOK_MILLISECONDS = 10_000

_profiles: "WeakKeyDictionary[User, Profile]" = WeakKeyDictionary()


def profile_of(user: User, settings: Settings) -> "Profile":
    """Returns the user's profile, which is made on first use and closed when the user ends."""
    user.check_alive()
    user.check_account()
    if user not in _profiles:
        _profiles[user] = Profile(user.name, settings, user.seconds, user.authenticator, user.state)
        user.on_end(_profiles[user].close)
        user.share_certificates(_profiles[user].use)
    return _profiles[user]


class Profile:
    def __init__(
        self, name: str, settings: Settings, seconds: float, authenticator: Authenticator, state: "State | None"
    ) -> None:
        from .gateway import Gateway  # It is too slow to import with the library.

        self._gateway = Gateway()
        self._name = name
        self._authenticator = authenticator
        self._settings = settings
        self._seconds = seconds
        self._id = uuid.uuid4().hex
        self._home = shared_browser.current()
        self._context = ""
        self._state = state
        # These are what the browser held when it last agreed with the state.
        self._agreed_passkeys: list[Any] = []
        self._agreed_cookies: list[Any] = []

    def use(self, certificates: Certificates) -> None:
        self._gateway.use(certificates)

    def passkeys(self) -> list[dict[str, Any]]:
        shared = self._browser()
        self._sync()
        return list(shared.call("Passkeys", id=self._id))

    def set_verified(self, verified: bool) -> None:
        """Says whether the user passes their authenticator's check, until the test or suite ends."""
        shared = self._browser()
        before = shared.call("SetVerified", id=self._id, verified=verified)
        scopes.current().defer("passkey verification", lambda: shared.call("SetVerified", id=self._id, verified=before))

    def switch_to(self) -> None:
        """Makes Browser's keywords act as the user, until the test or suite ends."""
        shared = self._browser()
        place = shared.place()
        scopes.current().defer("the switch of user", lambda: shared.go_back(place))
        scopes.current().defer("the selectors of a user", shared.look_inside(None))
        self._enter(shared)
        if self._state:
            scopes.current().defer("saving a user's state", self._sync)

    def open_page(self, url: str) -> Any:
        self.switch_to()
        shared = self._browser()
        self._gateway.forget_problems()
        try:
            page = shared.library.new_page(url)
        except AssertionError as error:
            if not browser_internals.is_network_error(error):
                raise
            problems = loop.run(self._gateway.explain([url, *self._gateway.troubled_sites()], self._seconds))
            if not problems:
                raise
            raise Failure("\n".join([*problems, f"Browser says: {quote(str(error).splitlines()[0])}"])) from None
        scopes.current().defer("a user's page", lambda: shared.close_page(page["page_id"]))
        return page

    def log_in(self, attempt: LoginAttempt, keyword: str, args: Sequence[Any]) -> str:
        """Logs in with `keyword` in a tab of its own, which leaves every other page as it was."""
        shared = self._browser()
        with contextlib.ExitStack() as undo:
            undo.callback(shared.go_back, shared.place())
            undo.callback(shared.look_inside(None))
            self._enter(shared)
            undo.callback(self._sync)  # A login that fails may have made the account's only passkey.
            shared.call("BeginAttempt", context=None, id=self._id, redirectUri=attempt.redirect_uri)
            undo.callback(shared.call, "EndAttempt", id=self._id)
            with browser_internals.quietly():
                shared.library.new_page()
            self._gateway.forget_problems()
            attempt.begin()
            transcript.flush()  # In the log, the steps so far stand above the login keyword's.
            try:
                arrival = self._travel(shared, attempt, keyword, args)
                attempt.end(arrival)
            except StepFailure as failure:
                unreached = shared.call("Unreached", id=self._id)
                failure.add("\n".join(loop.run(self._gateway.explain(unreached, self._seconds))))
                raise self._with_the_page(failure, shared) from None
            return arrival

    def close(self) -> None:
        try:
            self._sync()
        finally:
            self._home.close_context(self._context)
            loop.run(self._gateway.close())
            self._home.call("Forget", id=self._id)

    def _sync(self) -> None:
        """Saves what has changed in the browser, and gives the browser what has changed in the user's state."""
        if not self._state:
            return
        from ..auth.state import Belongings

        held = self._home.call("Belongings", id=self._id)
        has_context = held["cookies"] is not None
        before = Belongings(self._agreed_passkeys, self._agreed_cookies if has_context else [])
        now = Belongings(held["passkeys"], held["cookies"] or [])
        saved = self._state.exchange(before, now)
        new = [cookie for cookie in saved.cookies if has_context and cookie not in now.cookies]
        gone = [cookie for cookie in now.cookies if cookie not in saved.cookies]
        if new or gone or saved.passkeys != now.passkeys or not self._agreed_passkeys:
            held = self._home.call("Restore", id=self._id, passkeys=saved.passkeys, cookies=new, goneCookies=gone)
        self._agreed_passkeys = held["passkeys"]
        self._agreed_cookies = held["cookies"] or []

    def _browser(self) -> SharedBrowser:
        if shared_browser.current() is not self._home:
            raise UsageError(
                f"The cookies and passkeys of user '{self._name}' are in another instance of Browser than this "
                "suite's. Import Browser with the same arguments in every suite that the user appears in."
            )
        return self._home

    def _enter(self, shared: SharedBrowser) -> None:
        if self._context and shared.has_context(self._context):
            shared.enter(self._context)
        else:
            self._context = shared.new_context(self._settings, loop.run(self._gateway.start()))
            shared.call("Adopt", context=None, id=self._id, authenticator=self._authenticator)
            self._agreed_cookies = []
        self._sync()

    def _travel(self, shared: SharedBrowser, attempt: LoginAttempt, keyword: str, args: Sequence[Any]) -> str:
        outcome = self._follow(shared, "Navigate", attempt.seconds, page=None, url=attempt.url)
        # A server that knows the user may redirect at once, and then there is nothing to click.
        if "arrived" not in outcome and "problem" not in outcome:
            self._run_keyword(shared, attempt, keyword, args)
            outcome = self._follow(shared, "AttemptOutcome", attempt.seconds)
        elif "arrived" in outcome:
            logger.info(f"The server redirected at once, so the login keyword '{keyword}' was not run.")
        if "arrived" in outcome:
            return outcome["redirect"]
        waited = f"the login keyword '{keyword}' ended, but no redirect came in {attempt.seconds:g} s."
        raise attempt.failure(quote(outcome.get("problem", waited)))

    def _run_keyword(self, shared: SharedBrowser, attempt: LoginAttempt, keyword: str, args: Sequence[Any]) -> None:
        """Passkey autofill, or a page that remembers the user, may finish while the keyword waits for a field.

        That is excused only if the keyword had not acted on the page. Otherwise a provider that no longer asks for a
        second factor, or for consent, would go unnoticed.
        """
        try:
            keyword_calls.run_keyword(keyword, args, seconds=self._seconds)
        except (robot_internals.ExecutionFailed, Failure) as error:
            if robot_internals.stops_the_test(error):
                raise
            arrived = "arrived" in self._follow(shared, "AttemptOutcome", 0)
            was_waiting = isinstance(error, Failure) or browser_internals.waited_in_vain(error)
            failed = f"the login keyword '{keyword}' failed: {error}"
            if not (arrived and was_waiting):
                raise attempt.failure(failed) from None
            login = robot_internals.running_step().body.filter(keywords=True)[-1]
            if not login_steps.only_waited_for_a_field(login):
                raise attempt.failure(f"{failed}\nThe redirect had already come.") from None
            logger.warn(
                f"User '{self._name}' reached the redirect while '{keyword}' waited for its first field, so the rest "
                "of that keyword, and any check in it, did not run. If the page is meant to finish by itself, give "
                "login=No Operation."
            )

    def _follow(self, shared: SharedBrowser, function: str, seconds: float, **arguments: Any) -> dict[str, str]:
        """Returns how far the attempt has come after `function`. Its code is masked from now on."""
        outcome = shared.call(function, id=self._id, milliseconds=seconds * 1000, **arguments)
        secrets.add(query_of(outcome.get("redirect", "")).get("code", ""))
        return {name: value for name, value in outcome.items() if value}

    def _with_the_page(self, failure: StepFailure, shared: SharedBrowser) -> StepFailure:
        """Logs a screenshot, and returns the failure with what the page says, and what it asked for in vain."""
        try:
            seen = shared.call("Look", id=self._id, milliseconds=_LOOK_MILLISECONDS)
        except AssertionError:
            unseen = "The page is closed or doesn't respond, so there is no screenshot."
            return StepFailure(f"{failure}\n{unseen}", failure.said)
        logger.info(
            f'<img alt="The failed login" src="data:image/png;base64,{seen["png"]}" width="640" border="1">', html=True
        )
        address = seen["url"].partition("?")[0]
        text = " ".join(seen["text"].split())
        lines = [str(failure), f"The page {quote(address)} says: {quote(text, 300)}"]
        outcome = self._follow(shared, "AttemptOutcome", 0)
        if "advice" in outcome and outcome["advice"] not in lines[-1]:
            lines.append(outcome["advice"])
        return StepFailure("\n".join(lines), f"{failure.said} {text}")
