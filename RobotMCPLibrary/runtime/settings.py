"""The table of settings, how each is parsed, and where it is found: the environment wins over an import argument."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from ..errors import UsageError
from ..protocol.breaches import parse_tolerated
from ..protocol.revisions import REVISIONS
from ..values import durations
from ..values.booleans import parse_boolean
from .scopes import ScopedValue

T = TypeVar("T")


def parse_timeout(value: object) -> float:
    seconds = durations.seconds_in(value)
    if seconds is None or not 0 < seconds < math.inf:
        raise ValueError("expected a time above zero, such as 5s or 1 min")
    return seconds


def parse_protocol(value: object) -> str:
    text = str(value).strip().lower()
    if text not in ("auto", *REVISIONS):
        raise ValueError(f"expected auto or one of {', '.join(REVISIONS)}")
    return text


def _parse_mebibytes(value: object) -> int:
    text = str(value).strip()
    if not text.isdecimal() or int(text) == 0:
        raise ValueError("expected a whole number of MiB above zero")
    return int(text) * 2**20


def _parse_off_if_empty(value: object) -> bool:
    return parse_boolean(str(value).strip() or False)


@dataclass(frozen=True)
class Setting(Generic[T]):
    """`parse` raises a `ValueError` that says what it expected. Its results are shared, so they must be immutable."""

    name: str
    parse: Callable[[Any], T]
    default: object

    @cached_property
    def variable(self) -> str:
        return f"RFMCP_{self.name.upper()}"


TIMEOUT = Setting("timeout", parse_timeout, "30s")
PROTOCOL = Setting("protocol", parse_protocol, "auto")
STRICT = Setting("strict", parse_boolean, True)
TOLERATE = Setting("tolerate", parse_tolerated, "")
KEEP = Setting("keep", parse_boolean, False)
STEP = Setting("step", parse_boolean, False)
MAX_MESSAGE_MIB = Setting("max_message_mib", _parse_mebibytes, 64)
BROWSER = Setting("browser", str, "")
HEADLESS = Setting("headless", parse_boolean, True)
UPDATE_CONTRACTS = Setting("update_contracts", parse_boolean, False)
UPDATE_SNAPSHOTS = Setting("update_snapshots", _parse_off_if_empty, False)
CA_FILE = Setting("ca_file", str, "")
CLIENT_CERT = Setting("client_cert", str, "")
CLIENT_KEY = Setting("client_key", str, "")
ALL: list[Setting[Any]] = [
    TIMEOUT,
    PROTOCOL,
    STRICT,
    TOLERATE,
    KEEP,
    STEP,
    MAX_MESSAGE_MIB,
    BROWSER,
    HEADLESS,
    UPDATE_CONTRACTS,
    UPDATE_SNAPSHOTS,
    CA_FILE,
    CLIENT_CERT,
    CLIENT_KEY,
]

timeout_override = ScopedValue[float]()
"""This is what `Set MCP Timeout` has set, which wins over the setting."""


class Settings:
    """The settings as one command, or one import of the library, sees them: `settings[STRICT]`."""

    error_type: type[Exception] = UsageError

    def __init__(self, **import_arguments: object) -> None:
        self._import_arguments = import_arguments

    def __getitem__(self, setting: Setting[T]) -> T:
        value, origin = self.find(setting)
        try:
            return _parse_text(setting.parse, value) if isinstance(value, str) else setting.parse(value)
        except ValueError as error:
            raise self.error_type(f"The {origin} is '{value}': {error}.") from None

    def find(self, setting: Setting[Any]) -> tuple[object, str]:
        """Returns the value before it is parsed, and the words that say where it was set."""
        text = os.environ.get(setting.variable)
        if text:
            return text, f"environment variable {setting.variable}"
        return self._import_arguments.get(setting.name, setting.default), f"import argument {setting.name}"

    def check(self) -> None:
        """Raises if any setting doesn't parse."""
        for setting in ALL:
            self[setting]


@cache
def _parse_text(parse: Callable[[str], T], text: str) -> T:
    return parse(text)
