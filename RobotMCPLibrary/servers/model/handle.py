"""What `Start Fake Model` returns. Importing this loads nothing heavy."""

import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...errors import Failure
from ...runtime import scopes
from ...values.json_values import Json
from ..front.handle import FrontHandle
from .conversation import Reply

if TYPE_CHECKING:
    from .app import ModelApp

_DUMMY_KEY = "dummy-key-for-a-fake-model"
_SHOWN = 5


@dataclass(eq=False, kw_only=True)
class ModelHandle(FrontHandle):
    app: "ModelApp" = field(repr=False)
    # These tests and suites will check, as they end, that their replies have been asked for.
    _checking: weakref.WeakSet[scopes.Scope] = field(default_factory=weakref.WeakSet, repr=False)

    @property
    def env(self) -> dict[str, str]:
        """The environment variables that send the usual SDKs here, and that replace any real key."""
        url = str(self.url)
        # Anthropic's SDKs add the version themselves.
        root = url.removesuffix("/v1")
        return {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_BASE": url,
            "OPENAI_API_KEY": _DUMMY_KEY,
            "ANTHROPIC_BASE_URL": root,
            "ANTHROPIC_API_URL": root,
            "ANTHROPIC_API_BASE": root,
            "ANTHROPIC_API_KEY": _DUMMY_KEY,
            # Otherwise openai-agents sends each conversation to OpenAI, whatever the base URL is.
            "OPENAI_AGENTS_DISABLE_TRACING": "1",
        }

    def queue_for_scope(self, reply: Reply) -> None:
        """Queues a reply until the current test or suite ends, which fails unless it was asked for."""
        self.check_running()
        scope = scopes.current()
        self.app.script.queue(reply, scope)
        if scope not in self._checking:
            self._checking.add(scope)
            scope.defer(f"the replies of model '{self}'", lambda: self._withdraw_replies(scope))

    def requests_during(self, scope: scopes.Scope) -> list[Json]:
        return self.app.describe(self.front.record.during(scope))

    def raise_breaches(self, scope: scopes.Scope, *, at_its_end: bool = False) -> None:
        """Fails for the requests that got no reply. Only the end does that, where no keyword can catch the failure."""
        problems = self.app.script.take_problems(scope) if at_its_end else []
        if problems:
            raise Failure(_listing([f"Model '{self}' {problem}" for problem in dict.fromkeys(problems)]))

    def _withdraw_replies(self, scope: scopes.Scope) -> None:
        self._checking.discard(scope)
        left = self.app.script.withdraw(scope)
        if not left:
            return
        came = len(self.requests_during(scope))
        said = f"Model '{self}' was never asked for {len(left)} of its replies. Requests in this {scope.kind}: {came}."
        if not came:
            said += " Give the client the model's env, and wait for the client."
        raise Failure(said).add(_listing([f"  Left over: {reply}" for reply in left]))


def _listing(lines: list[str]) -> str:
    more = [f"... and {len(lines) - _SHOWN} more."] if len(lines) > _SHOWN else []
    return "\n".join(lines[:_SHOWN] + more)
