"""What all keyword modules share."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from robot.api.types import Secret

from ..assertions.matching import refuse_slip
from ..client.connection import Connection
from ..errors import Breach, UsageError
from ..lifetime import swallowed
from ..masking import secrets
from ..reporting import log
from ..runtime.settings import TIMEOUT, Settings, parse_timeout, timeout_override
from ..values import json_text
from . import latest_result

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


class Keywords:
    """A topic's keywords. `class ToolKeywords(Keywords, tag="Tools")` gives each of its own that tag in libdoc."""

    def __init_subclass__(cls, tag: str | None = None) -> None:
        for method in vars(cls).values():
            if hasattr(method, "robot_name"):
                method.topic = tag

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.settings_checked = False

    def seconds(self, timeout: object = None, connection: Connection | None = None) -> float:
        """The keyword's own `timeout=` wins, then `Set MCP Timeout`, then the connection's, then the setting."""
        if timeout is not None:
            return parsed("timeout", timeout, parse_timeout)
        of_connection = connection.seconds if connection else None
        return timeout_override.get() or of_connection or self.settings[TIMEOUT]


def keyword(name: str) -> Callable[[F], F]:
    """Publishes a method as a keyword that logs the transcript when it ends."""

    def publish(method: F) -> F:
        @functools.wraps(method)
        def run(self: Keywords, /, *args: Any, **named: Any) -> Any:
            if not self.settings_checked:
                self.settings.check()
                self.settings_checked = True
            try:
                return latest_result.run_keyword(name, method, (self, *args), named)
            except Breach as breach:
                # While a server starts, a proxy in front of it may answer with a page of its own.
                if not name.startswith("Connect"):
                    swallowed.keep_if_retried(breach)
                raise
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
    """Returns `value` with each `Secret` in it unwrapped, and known to the mask from now on."""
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


def json_value(value: Any, name: str) -> Any:
    """Reads an argument that is JSON text, the same in Python's spelling, or the value itself."""
    revealed = reveal(value, name)
    found = parsed(name, revealed, json_text.parse_typed) if isinstance(revealed, str) else revealed
    if isinstance(value, Secret):
        secrets.add_texts_in(found)
    refuse_slip(revealed, name)
    return found


def json_object(value: Any, name: str) -> dict[str, Any]:
    """Reads an argument that is a dictionary, or text that spells one. None gives an empty one."""
    revealed = reveal(value, name)
    try:
        found = json_text.parse_typed(revealed) if isinstance(revealed, str) else revealed
    except ValueError as error:
        found = error
    if isinstance(value, Secret):
        secrets.add_texts_in(found)
    if found is None or isinstance(found, dict):
        refuse_slip(revealed, name)
        return found or {}
    # The value isn't quoted: it may be a secret that we haven't learnt.
    why = f": {found}" if isinstance(found, ValueError) else f", not {json_text.type_of(found)}"
    raise UsageError(f'Argument {name} must be a dictionary, or JSON such as {{"name": "value"}}{why}.')


def as_text(value: Any, name: str) -> str:
    revealed = reveal(value, name)
    if revealed is None or isinstance(revealed, dict | list):
        raise UsageError(f"The value of {name} must be text or a number, not {json_text.type_of(revealed)}.")
    if isinstance(revealed, bytes | bytearray):
        raise UsageError(f"The value of {name} must be text or a number, not bytes. Use Decode Bytes To String.")
    return str(revealed)


def texts(value: Any, name: str) -> dict[str, str]:
    """Reads a dictionary of text, such as `env` or `headers`."""
    return {str(key): as_text(item, f"{key} in {name}") for key, item in json_object(value, name).items()}
