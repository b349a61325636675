"""Settings: a Robot variable wins over the environment, which wins over the import argument."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, Generic, TypeVar

from robot.api import FatalError
from robot.running import EXECUTION_CONTEXTS
from robot.utils import timestr_to_secs

from ..protocol.revisions import REVISIONS
from ..runtime.scopes import ScopedValue
from ..values.booleans import parse_boolean

T = TypeVar("T")


def parse_timeout(value: Any) -> float:
    try:
        seconds = float(value.total_seconds() if isinstance(value, timedelta) else timestr_to_secs(value))
    except (ValueError, TypeError, OverflowError):
        seconds = 0
    if not 0 < seconds < math.inf:
        raise ValueError("expected a time above zero, such as 5s or 1 min")
    return seconds


def parse_protocol(value: object) -> str:
    if (text := str(value).strip().lower()) not in ("auto", *REVISIONS):
        raise ValueError(f"expected auto or one of {', '.join(REVISIONS)}")
    return text


def _parse_mebibytes(value: object) -> int:
    if not (text := str(value).strip()).isdecimal() or not int(text):
        raise ValueError("expected a whole number of MiB above zero")
    return int(text) * 2**20


@dataclass(frozen=True)
class Setting(Generic[T]):
    name: str
    parse: Callable[[Any], T]
    default: Any


TIMEOUT = Setting("timeout", parse_timeout, "30s")
PROTOCOL = Setting("protocol", parse_protocol, "auto")
STRICT = Setting("strict", parse_boolean, True)
KEEP = Setting("keep", parse_boolean, False)
STEP = Setting("step", parse_boolean, False)
MAX_MESSAGE_MIB = Setting("max_message_mib", _parse_mebibytes, 64)
BROWSER = Setting("browser", str, "")
HEADLESS = Setting("headless", parse_boolean, True)
UPDATE_CONTRACTS = Setting("update_contracts", parse_boolean, False)
_ALL: list[Setting[Any]] = [TIMEOUT, PROTOCOL, STRICT, KEEP, STEP, MAX_MESSAGE_MIB, BROWSER, HEADLESS, UPDATE_CONTRACTS]

timeout_override = ScopedValue[float]()


@cache
def _parse_text(parse: Callable[[str], T], text: str) -> T:
    return parse(text)


class Settings:
    """The settings as one import of the library sees them: `settings[STRICT]`."""

    def __init__(self, **import_arguments: Any) -> None:
        self._import_arguments = import_arguments

    def __getitem__(self, setting: Setting[T]) -> T:
        variable = f"RFMCP_{setting.name.upper()}"
        # Not BuiltIn's get_variable_value: for an unset variable it searches all others for a near miss.
        context = EXECUTION_CONTEXTS.current
        if context and (value := context.variables.current.store.get(variable, None, decorated=False)) is not None:
            origin = f"Robot variable {variable}"
        elif value := os.environ.get(variable):
            origin = f"environment variable {variable}"
        else:
            origin = f"import argument {setting.name}"
            value = self._import_arguments.get(setting.name, setting.default)
        try:
            return _parse_text(setting.parse, value) if isinstance(value, str) else setting.parse(value)
        except ValueError as error:
            raise FatalError(f"The {origin} is '{value}': {error}.") from None

    def check(self) -> None:
        """Stop the run if any setting doesn't parse."""
        for setting in _ALL:
            self[setting]
