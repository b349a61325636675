"""What a user's app asks for, and how it names itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import UsageError
from ..masking.secrets import quote
from ..protocol.urls import check_url

FREE_PORT = "{port}"

# The listener is on 127.0.0.1, so no other loopback host will do.
_REDIRECT_URI = re.compile(r"http://(localhost|127\.0\.0\.1):(?P<port>\{port\}|[1-9][0-9]{0,4})([/?][!-\"$-z|~]*)?")
_OWN_PARAMETERS = {
    *("response_type", "client_id", "redirect_uri", "scope", "resource", "state"),
    *("code_challenge", "code_challenge_method"),
}


@dataclass(frozen=True, kw_only=True, repr=False)
class ClientOptions:
    name: str
    id: str | None
    secret: str | None
    private_key: str | None
    auth_method: str | None
    metadata_url: str | None
    issuer: str | None
    grant: str
    seconds: float | None  # With None, each connection's own timeout holds.
    scopes: Sequence[str] | None
    redirect_uri: str
    step_up: bool
    allow_http: bool
    parameters: Mapping[str, str]

    def __post_init__(self) -> None:
        if not self.id and (self.secret or self.private_key or self.grant == "client_credentials"):
            raise UsageError("client_secret, private_key and grant=client_credentials need a client_id.")
        if self.secret and self.private_key:
            raise UsageError("Give client_secret or private_key, not both.")
        if self.grant == "client_credentials" and not (self.secret or self.private_key):
            raise UsageError("grant=client_credentials needs a client_secret or a private_key.")
        if self.id and self.auth_method and not self.secret:
            raise UsageError(f"auth_method={self.auth_method} needs a client_secret.")
        if self.issuer:
            check_url(self.issuer)
        if self.id and self.metadata_url:
            raise UsageError("Give client_id or client_metadata_url, not both: the URL is a client's id.")
        if self.metadata_url and not re.fullmatch(r"https://[^/\s#@]+/[^\s#]+", self.metadata_url):
            raise UsageError(f"The client_metadata_url must be HTTPS, with a path: '{quote(self.metadata_url)}'.")
        if not _can_listen_at(self.redirect_uri):
            raise UsageError(
                f"Nothing here can listen at the redirect_uri '{quote(self.redirect_uri)}'. It must be like "
                f"http://localhost:8765/callback or http://127.0.0.1:{FREE_PORT}/callback, where any port will do."
            )
        own = sorted(_OWN_PARAMETERS & self.parameters.keys())
        if own:
            raise UsageError(f"The login sets {', '.join(own)} itself, so that can't be among the parameters.")
        if self.private_key:
            from . import keys

            keys.load(self.private_key)


def _can_listen_at(redirect_uri: str) -> bool:
    parts = _REDIRECT_URI.fullmatch(redirect_uri)
    if not parts:
        return False
    return parts["port"] == FREE_PORT or int(parts["port"]) <= 65535
