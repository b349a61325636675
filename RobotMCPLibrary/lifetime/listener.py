"""Opens and unwinds the scopes as Robot starts and ends suites and tests."""

from typing import Any

from ..settings import Settings
from . import scopes


class ScopeListener:
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def start_suite(self, data: Any, result: Any) -> None:
        scopes.stack.append(scopes.Scope("suite", data.full_name))

    def start_test(self, data: Any, result: Any) -> None:
        scopes.stack.append(scopes.Scope("test", data.full_name))

    def end_test(self, data: Any, result: Any) -> None:
        if scopes.current().name != data.full_name:
            return
        if problems := scopes.current().unwind():
            result.status = "FAIL"
            result.message = "\n\n".join(filter(None, [result.message, *problems]))
        scopes.stack.pop()

    def end_suite(self, data: Any, result: Any) -> None:
        if scopes.current().name == data.full_name:
            scopes.current().unwind()
            scopes.stack.pop()

    def close(self) -> None:
        for scope in reversed(scopes.stack):
            scope.unwind()
