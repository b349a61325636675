"""What a user's app asks for, and how it names itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

from ..errors import UsageError
from ..masking.secrets import quote
from ..protocol.loopback import is_loopback
from ..protocol.urls import check_url
from ..values.json_values import Json

FREE_PORT = "{port}"
ANY_PORT_URI = f"http://127.0.0.1:{FREE_PORT}/callback"

# The listener is on 127.0.0.1, so no other loopback host will do.
_REDIRECT_URI = re.compile(r"http://(localhost|127\.0\.0\.1):(?P<port>\{port\}|[1-9][0-9]{0,4})([/?][!-\"$-z|~]*)?")
_OWN_PARAMETERS = {
    *("response_type", "client_id", "redirect_uri", "scope", "resource", "state"),
    *("code_challenge", "code_challenge_method"),
}
_OWN_TOKEN_PARAMETERS = {
    *("grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "resource"),
    *("client_id", "client_secret", "client_assertion", "client_assertion_type"),
}


@dataclass(frozen=True, kw_only=True, repr=False)
class ClientOptions:
    name: str = "RobotMCPLibrary"
    id: str | None = None
    secret: str | None = None
    private_key: str | None = None
    auth_method: str | None = None
    metadata_url: str | None = None
    issuer: str | None = None
    grant: str = "authorization_code"
    seconds: float | None = None  # With None, each connection's own timeout holds.
    scopes: Sequence[str] | None = None
    redirect_uri: str = ANY_PORT_URI
    step_up: bool = False
    allow_http: bool = False
    parameters: Mapping[str, str] = field(default_factory=dict)
    token_parameters: Mapping[str, str] = field(default_factory=dict)
    resource: str | None = None  # With None, the server's metadata names it. If it is empty, none is sent.
    assume_pkce: bool = False
    key_id: str | None = None
    assertion_audience: str = "issuer"

    def __post_init__(self) -> None:
        self._check_credentials()
        self._check_addresses()
        self._check_parameters()

    def to_send(self, parameters: Mapping[str, str]) -> dict[str, str | None]:
        """Returns `parameters` or `token_parameters` for the SDK, which leaves out a name whose value is None."""
        sent = {name: value or None for name, value in parameters.items()}
        if self.resource == "":
            sent["resource"] = None
        return sent

    def asked_for(self) -> Json:
        """Returns the options that decide what a token is good for, by their names in `New OAuth User`."""
        named = {
            "client_id": self.id,
            "client_metadata_url": self.metadata_url,
            "issuer": self.issuer,
            "grant": None if self.grant == "authorization_code" else self.grant,
            "scope": " ".join(sorted(self.scopes)) if self.scopes else None,
            "step_up": self.step_up or None,
            "resource": self.resource,
            "parameters": dict(self.parameters) or None,
            "token_parameters": dict(self.token_parameters) or None,
        }
        return {name: value for name, value in named.items() if value is not None}

    @classmethod
    def asking_for(cls, asked: Json, **others: Any) -> Self:
        """Returns options whose `asked_for` is `asked`."""
        return cls(
            id=asked.get("client_id"),
            metadata_url=asked.get("client_metadata_url"),
            issuer=asked.get("issuer"),
            grant=asked.get("grant", "authorization_code"),
            scopes=asked.get("scope", "").split() or None,
            step_up=asked.get("step_up", False),
            resource=asked.get("resource"),
            parameters=asked.get("parameters", {}),
            token_parameters=asked.get("token_parameters", {}),
            **others,
        )

    def allows_redirect_to(self, uri: str) -> bool:
        pattern = re.escape(self.redirect_uri).replace(re.escape(FREE_PORT), r"\d+")
        return bool(re.fullmatch(pattern, uri))

    def _check_credentials(self) -> None:
        if not self.id and (self.secret or self.private_key or self.grant == "client_credentials"):
            raise UsageError("client_secret, private_key and grant=client_credentials need a client_id.")
        if self.secret and self.private_key:
            raise UsageError("Give client_secret or private_key, not both.")
        if self.grant == "client_credentials" and not (self.secret or self.private_key):
            raise UsageError("grant=client_credentials needs a client_secret or a private_key.")
        if self.id and self.auth_method and not self.secret:
            raise UsageError(f"auth_method={self.auth_method} needs a client_secret.")
        if not self.private_key and (self.key_id or self.assertion_audience != "issuer"):
            raise UsageError("key_id and assertion_audience need a private_key.")
        if self.private_key:
            from . import keys

            keys.load(self.private_key)

    def _check_addresses(self) -> None:
        if self.issuer:
            check_url(self.issuer)
        if self.resource:
            _check_resource(self.resource)
        if self.id and self.metadata_url:
            raise UsageError("Give client_id or client_metadata_url, not both: the URL is a client's id.")
        if self.metadata_url and not re.fullmatch(r"https://[^/\s#@]+/[^\s#]+", self.metadata_url):
            raise UsageError(f"The client_metadata_url must be HTTPS, with a path: '{quote(self.metadata_url)}'.")
        if not _can_listen_at(self.redirect_uri):
            raise UsageError(
                f"Nothing here can listen at the redirect_uri '{quote(self.redirect_uri)}'. It must be like "
                f"http://localhost:8765/callback or http://127.0.0.1:{FREE_PORT}/callback, where any port will do."
            )

    def _check_parameters(self) -> None:
        if self.parameters and self.grant == "client_credentials":
            raise UsageError(
                "parameters= is for the authorize URL, which grant=client_credentials never opens. "
                "Use token_parameters=."
            )
        _refuse_own(_OWN_PARAMETERS & self.parameters.keys(), "parameters")
        _refuse_own(_OWN_TOKEN_PARAMETERS & self.token_parameters.keys(), "token_parameters")


def is_plain_http(url: str) -> bool:
    """Tells whether tokens may go to `url` only with `allow_http`."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not is_loopback(parts.hostname)


def _refuse_own(names: set[str], option: str) -> None:
    if names:
        instead = " Use resource=." if "resource" in names else ""
        listed = ", ".join(sorted(names))
        raise UsageError(f"The login sets {listed} itself, so that can't be among the {option}.{instead}")


def _check_resource(resource: str) -> None:
    from mcp.client.oauth import ServerSettings

    try:
        ServerSettings(resource=resource)
    except ValueError:
        raise UsageError(
            f"The resource '{quote(resource)}' must be a URI with no spaces, credentials, fragment or dot segments."
        ) from None


def _can_listen_at(redirect_uri: str) -> bool:
    parts = _REDIRECT_URI.fullmatch(redirect_uri)
    if not parts:
        return False
    return parts["port"] == FREE_PORT or int(parts["port"]) <= 65535
