"""What all keyword modules share."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from robot.api.types import Secret

from ..errors import UsageError
from ..reporting import log, secrets
from ..settings import TIMEOUT, Settings, parse_timeout, timeout_override

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


class Keywords:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.settings_checked = False

    def seconds(self, timeout: object = None) -> float:
        """A keyword's own `timeout=`, else what `Set MCP Timeout` set, else the setting."""
        if timeout is not None:
            return parsed("timeout", timeout, parse_timeout)
        return timeout_override.get() or self.settings[TIMEOUT]


def keyword(name: str) -> Callable[[F], F]:
    """Publish a method as a keyword that logs the transcript when it ends."""

    def publish(method: F) -> F:
        @functools.wraps(method)
        def run(self: Keywords, /, *args: Any, **named: Any) -> Any:
            if not self.settings_checked:
                self.settings.check()
                self.settings_checked = True
            try:
                return method(self, *args, **named)
            finally:
                log.flush()

        run.robot_name = name  # type: ignore[attr-defined]
        return cast(F, run)

    return publish


def parsed(name: str, value: object, parse: Callable[[Any], T]) -> T:
    try:
        return parse(value)
    except ValueError as error:
        raise UsageError(f"Argument {name} is '{secrets.quote(value)}': {error}.") from None


def reveal(value: Any, name: str) -> Any:
    """`value` with each `Secret` in it unwrapped, and known to the mask from now on."""
    if isinstance(value, str):
        if secrets.MASK in value:
            raise UsageError(
                f"The value of {name} holds '{secrets.MASK}', which is what Robot makes of a Secret inside other text. "
                "Pass the Secret alone, or join it first: VAR    ${joined: Secret}    Bearer ${token}"
            )
        return value
    if isinstance(value, Secret):
        secrets.add(value.value)
        return value.value
    if isinstance(value, Mapping):
        return {key: reveal(item, name) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [reveal(item, name) for item in value]
    return value
