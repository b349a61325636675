"""What a state file holds, and how its text is read."""

import json
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ValidationError

from ..masking import secrets
from ..masking.ordinary import is_ordinary
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from .secret_fields import learn_fields
from .tokens import Tokens

VERSION = 1


def _having(**types: type | UnionType) -> AfterValidator:
    def check(item: Json) -> Json:
        if not all(isinstance(item.get(name), kind) for name, kind in types.items()):
            raise ValueError
        return item

    return AfterValidator(check)


class SavedLogin(BaseModel):
    """The tokens of one login, as they were last refreshed. `options` says what the user asked for."""

    id: str
    options: Json
    tokens: Tokens
    redirect_uri: str | None = None  # With None, the client in the tokens is not used for another login.
    is_refused: bool = False  # A provider may end all of a user's logins each time that it sees this refresh token.


class Contents(BaseModel):
    """Passkeys are as DevTools describes them, and cookies as Playwright does."""

    rfmcp_state: int = VERSION
    user: str | None = None
    login_args: list[str] = []
    """These are digests of the plain arguments that the user's logins were made with."""
    passkeys: list[Annotated[Json, _having(credentialId=str, privateKey=str, rpId=str, signCount=int)]] = []
    cookies: list[Annotated[Json, _having(name=str, value=str, domain=str, path=str, expires=int | float)]] = []
    servers: dict[str, dict[str, list[SavedLogin]]] = {}
    """The logins are filed by server, then by issuer, with the newest last."""

    def logins_at(self, server: str) -> list[SavedLogin]:
        return [login for logins in self.servers.get(server, {}).values() for login in logins]

    def render(self) -> str:
        """Returns a single line, which any CI can hold as a secret."""
        return self.model_dump_json() + "\n"

    def learn_secrets(self) -> None:
        for passkey in self.passkeys:
            secrets.add(passkey["privateKey"])
        for cookie in self.cookies:
            _learn_cookie(cookie["name"], cookie["value"])
        for server in self.servers:
            secrets.learn_request(server, {})
            for login in self.logins_at(server):
                _learn_login(login)


class Unreadable(Exception):
    """Its message goes on from the name of the state, and quotes nothing that is in it."""


def parse(text: str | bytes) -> Contents:
    """The secrets in the text are known from now on."""
    if not text.strip():
        raise Unreadable("is empty")
    try:
        # A Secret that was read from a file may begin with that file's byte-order mark.
        fields = as_dict(json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text))
    except (ValueError, RecursionError):
        raise Unreadable("is damaged: it is not JSON. Quotes around it, or base64, must be taken off first") from None
    version = fields.get("rfmcp_state")
    if not isinstance(version, int):
        raise Unreadable("is not a user's state: it has no format version")
    if version != VERSION:
        raise Unreadable(f"has format version {version}, and this RobotMCPLibrary reads version {VERSION}")
    try:
        contents = Contents.model_validate(fields)
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        raise Unreadable(f"is damaged: its {quote(place[0]) if place else 'contents'} can't be read") from None
    contents.learn_secrets()
    return contents


def merged(
    saved: Sequence[Json], before: Sequence[Json], after: Sequence[Json], key: Callable[[Json], Any]
) -> list[Json]:
    """Applies to `saved` only what changed from `before` to `after`, so that another process's changes stay."""
    result = {key(item): item for item in saved}
    for item in before:
        is_gone = key(item) not in map(key, after)
        if is_gone and result.get(key(item)) == item:
            del result[key(item)]
    for item in after:
        if item not in before:
            result[key(item)] = item
    return list(result.values())


def _learn_cookie(name: str, value: str) -> None:
    if is_ordinary(value):
        secrets.learn({"Cookie": f"{name}={value}"})  # As a known secret, `dark` would be masked all over the log.
    else:
        secrets.add(value)


def _learn_login(login: SavedLogin) -> None:
    tokens = login.tokens
    secrets.add(tokens.access_token)
    secrets.add(tokens.refresh_token or "")
    learn_fields(tokens.extra)
    for option in login.options.values():
        learn_fields(as_dict(option))
    if tokens.client:
        secrets.add(tokens.client.client_secret or "")
        learn_fields(tokens.client.extra)
