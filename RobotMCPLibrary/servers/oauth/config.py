"""How an authorization server is set up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from starlette.requests import HTTPConnection


@dataclass(frozen=True, kw_only=True)
class Config:
    # The issuer is an origin, such as http://localhost:4002. Browsers refuse passkeys for 127.0.0.1.
    issuer: str
    # Tokens are for these URLs. A client that names none gets the first.
    resources: Sequence[str]
    # A client that can't reach the issuer's host, as from a container, may use one of these names in its place.
    other_hosts: Sequence[str] = ()
    name: str = "Fake OAuth server"
    login: Literal["auto", "passkey"] = "auto"
    scopes: Sequence[str] = ("read", "write")
    # The resources' metadata suggests these scopes, or all if there are none here.
    first_scopes: Sequence[str] = ()
    # Every authorization request and every token must have these.
    required_scopes: Sequence[str] = ()
    dcr: bool = True
    client_id: str | None = None
    client_secret: str | None = None
    token_ttl: int = 3600
    code_ttl: float = 60
    # This is called with each code, token, cookie and client secret that the server makes.
    on_secret: Callable[[str], None] = lambda secret: None

    @property
    def all_scopes(self) -> list[str]:
        return list(dict.fromkeys([*self.scopes, *self.required_scopes]))

    def issuer_for(self, request: HTTPConnection) -> str:
        """Returns the issuer by the name that this request's client knows it by."""
        host = request.url.hostname or ""
        return on_host(self.issuer, host) if host in self.other_hosts else self.issuer


def on_host(url: str, host: str) -> str:
    """Returns a URL of localhost with another name for this machine."""
    return url.replace("://localhost", f"://{host}", 1)
