"""How an authorization server is set up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Config:
    issuer: str  # an origin, such as http://localhost:4002. Browsers refuse passkeys for 127.0.0.1
    resources: Sequence[str]  # the URLs that tokens are for. A client that names none gets the first
    name: str = "Fake OAuth server"
    login: Literal["auto", "passkey"] = "auto"
    scopes: Sequence[str] = ("read", "write")
    first_scopes: Sequence[str] = ()  # what the resources' metadata suggests, if not all
    required_scopes: Sequence[str] = ()  # of every authorization request and token
    dcr: bool = True
    client_id: str | None = None
    client_secret: str | None = None
    token_ttl: int = 3600
    code_ttl: float = 60
    on_secret: Callable[[str], None] = lambda secret: None  # told of each code, token, cookie and client secret

    @property
    def all_scopes(self) -> list[str]:
        return list(dict.fromkeys([*self.scopes, *self.required_scopes]))
