"""A login by the tester's own keyword, which clicks through the authorize page in the user's part of the browser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..auth.login_attempt import LoginAttempt, step_failure
from ..auth.user import User
from ..errors import Failure, UsageError
from ..lifetime.keyword_calls import Call
from ..runtime.settings import Settings
from .profile import profile_of


@dataclass(frozen=True)
class KeywordLogin:
    keyword: str
    args: Sequence[Any] = field(repr=False)
    settings: Settings = field(repr=False)

    def __call__(self, user: User, attempt: LoginAttempt) -> str:
        try:
            return profile_of(user, self.settings).log_in(attempt, self.keyword, self.args)
        except Failure:
            raise
        except (AssertionError, ConnectionError) as error:  # Browser raises these.
            raise step_failure("authorization", user.name, attempt.url, f"the browser failed: {error}") from None


def keyword_login(
    keyword: str | None, args: Sequence[Any] | None, user_name: str, settings: Settings
) -> KeywordLogin | None:
    """Raises `UsageError` now if the keyword can't be called. With no `args`, it gets the user's name if it must."""
    if not keyword:
        if args:
            raise UsageError("login_args are for the keyword that login= names, but there is none.")
        return None
    if args is None:
        args = [] if _runs_without_arguments(keyword) else [user_name]
    Call(keyword, args, {})
    return KeywordLogin(keyword, args, settings)


def _runs_without_arguments(keyword: str) -> bool:
    try:
        Call(keyword, [], {})
    except UsageError:
        return False
    return True
