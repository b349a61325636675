"""How clients reach a front over HTTP, and which of them it lets in."""

import hmac
import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..models import Model


class Access(Model):
    """The options that only a server over HTTP has, by their names in a config file."""

    transport: Literal["http", "sse"] = "http"
    resumable: bool = False
    token: str | None = Field(default=None, repr=False)
    allowed_hosts: list[str] = Field(default_factory=list, alias="allowHost")

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: str | None) -> str | None:
        # An empty one is most likely an unset variable, which must not leave the server open.
        if token is not None and not re.fullmatch("[!-~]+", token):
            raise ValueError("Expected the key alone: printable ASCII with no spaces, and not empty")
        return token

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("allowed_hosts")
    @classmethod
    def _are_names(cls, names: list[str]) -> list[str]:
        if not all(re.fullmatch(r"[\w-]+(\.[\w-]+)*", name, re.ASCII) for name in names):
            raise ValueError("Expected names such as host.docker.internal, with no scheme, port or wildcard")
        return [name.lower() for name in names]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.resumable and self.transport == "sse":
            raise ValueError("HTTP+SSE has no resumption, so it can't be resumable")
        return self


class KeyGuard:
    """Lets a request through to `app` only if it has the API key, as a bearer token or in `X-API-Key`."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app = app
        self._key = key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        offered = _keys_in(Headers(scope=scope))
        app = self._app
        if not offered:
            said = "An API key is required, as a bearer token or in X-API-Key."
            app = PlainTextResponse(said, 401, {"WWW-Authenticate": "Bearer"})
        elif not any(hmac.compare_digest(key.encode(), self._key) for key in offered):
            app = PlainTextResponse("The API key is wrong.", 401, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
        await app(scope, receive, send)


def _keys_in(headers: Headers) -> list[str]:
    keys = headers.getlist("x-api-key")
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        keys.append(token.strip())
    return keys
