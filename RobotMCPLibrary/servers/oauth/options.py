"""The fake OAuth server's options, as a keyword's arguments or as environment variables."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...errors import UsageError
from ...values.booleans import parse_boolean

_VARIABLES = {
    "dcr": "FAKE_DCR",
    "client_id": "FAKE_CLIENT_ID",
    "client_secret": "FAKE_CLIENT_SECRET",
    "required_scope": "FAKE_REQUIRED_SCOPE",
    "token_ttl": "FAKE_TOKEN_TTL_SEC",
    "login": "FAKE_LOGIN",
    "tool_scopes": "FAKE_TOOL_SCOPES",
}
_MAX_TTL_SECONDS = 10**9


class Options:
    """`given` holds text by argument name. An empty value counts as none. `names` are those that errors use."""

    def __init__(self, given: Mapping[str, str], names: Mapping[str, str] | None = None) -> None:
        self._given = given
        self._names = names or {name: name for name in _VARIABLES}
        self.dcr: bool = self._parse("dcr", parse_boolean, True)
        self.client_id = given.get("client_id", "").strip() or None
        self.client_secret = given.get("client_secret") or None
        self.required_scopes: list[str] = self._parse("required_scope", _scopes, [])
        self.token_ttl: int = self._parse("token_ttl", _seconds, 3600)
        self.login = self._parse("login", _login, "auto")
        self.tool_scopes: dict[str, list[str]] = self._parse("tool_scopes", _tool_scopes, {})
        if not self.dcr and not self.client_id:
            raise UsageError(f"{self._names['client_id']} is required when {self._names['dcr']} is off.")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Options":
        return cls({name: environment.get(variable, "") for name, variable in _VARIABLES.items()}, _VARIABLES)

    def _parse(self, name: str, parse: Callable[[str], Any], default: Any) -> Any:
        text = self._given.get(name, "").strip()
        try:
            return parse(text) if text else default
        except ValueError as error:
            raise UsageError(f"{self._names[name]} is {text!r}: {error}.") from None


def _scopes(text: str) -> list[str]:
    if not re.fullmatch(r"[ !#-\[\]-~]+", text):  # RFC 6749 allows these, in section 3.3.
        raise ValueError("expected scopes between spaces, in ASCII without quotes or backslashes")
    return text.split()


def _seconds(text: str) -> int:
    if not re.fullmatch("[0-9]{1,10}", text) or not 0 < int(text) <= _MAX_TTL_SECONDS:
        raise ValueError(f"expected a whole number of seconds from 1 to {_MAX_TTL_SECONDS:,}")
    return int(text)


def _login(text: str) -> str:
    if text.lower() not in ("auto", "passkey"):
        raise ValueError("expected auto or passkey")
    return text.lower()


def _tool_scopes(text: str) -> dict[str, list[str]]:
    pairs = [re.fullmatch(r"\s*([\w./-]+)\s*=\s*(\S.*)", pair) for pair in text.split(",")]
    found = {pair[1]: _scopes(pair[2]) for pair in pairs if pair}
    if len(found) != len(pairs):
        raise ValueError("expected pairs such as calculator_add=write between commas, each tool once")
    return found
