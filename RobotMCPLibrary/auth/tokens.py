"""A user's tokens, as a state holds them.

The fields are those of the SDK's `Tokens`, which `Flows` converts to and from. That class takes a second to import.
"""

import time
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..values.json_values import Json

_MARGIN_SECONDS = 30


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", hide_input_in_errors=True)

    def __repr_args__(self) -> list[tuple[str, object]]:
        return []  # Any field may be a secret.


class AuthorizationServer(_Record):
    issuer: str
    token_endpoint: str
    authorization_endpoint: str | None = None
    registration_endpoint: str | None = None
    revocation_endpoint: str | None = None
    scopes_supported: tuple[str, ...] = ()
    code_challenge_methods_supported: tuple[str, ...] = ()
    token_endpoint_auth_methods_supported: tuple[str, ...] = ()
    client_id_metadata_document_supported: bool = False
    authorization_response_iss_parameter_supported: bool = False


class Client(_Record):
    issuer: str
    client_id: str
    client_secret: str | None = None
    client_secret_expires_at: float | None = None
    token_endpoint_auth_method: str | None = None
    metadata: AuthorizationServer | None = None
    kind: Literal["pre_registered", "metadata_document", "dynamic"] = "pre_registered"
    extra: Json = {}


class Tokens(_Record):
    access_token: str = Field(pattern=r"^[ -~]*[!-~]$")  # It must be fit for a header.
    refresh_token: str | None = None
    token_type: str = "Bearer"
    issued_at: float = Field(default_factory=time.time)
    expires_at: float | None = Field(default=None, allow_inf_nan=False)
    scopes: tuple[str, ...] = ()
    requested_scopes: tuple[str, ...] = ()
    authorization_server: AuthorizationServer
    resource: str | None = None
    client: Client | None = None
    extra: Json = {}

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and time.time() >= self.expires_at

    @property
    def expires_soon(self) -> bool:
        """A token that lives only briefly is good for the first half of its life."""
        if self.expires_at is None:
            return False
        half_life = max(self.expires_at - self.issued_at, 0) / 2
        return self.expires_at - time.time() <= min(_MARGIN_SECONDS, half_life)
