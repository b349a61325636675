"""A login that a person makes in their own browser."""

import sys
import threading
import webbrowser
from dataclasses import dataclass

from ..runtime import loop
from . import callback
from .login_attempt import LoginAttempt, query_of
from .state import LONGEST_LOGIN_SECONDS
from .user import User


@dataclass(frozen=True)
class PersonLogin:
    opens_browser: bool

    def __call__(self, user: User, attempt: LoginAttempt) -> str:
        assert attempt.redirect_uri
        attempt.begin()
        # The URL isn't masked, or it would not work.
        print(f"Sign in at this address, in a browser on this machine:\n{attempt.url}", file=sys.stderr, flush=True)
        if self.opens_browser:
            # With some browsers, the call returns only when they end.
            threading.Thread(target=webbrowser.open, args=[attempt.url], daemon=True).start()
        state = query_of(attempt.url)["state"]
        try:
            arrival = loop.run(callback.arrival_at(attempt.redirect_uri, state, LONGEST_LOGIN_SECONDS))
        except TimeoutError:
            raise attempt.failure(f"nobody signed in within {LONGEST_LOGIN_SECONDS} s.") from None
        attempt.end(arrival)
        return arrival
