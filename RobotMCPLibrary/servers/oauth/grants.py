"""What users have allowed, and the codes and tokens that stand for it."""

import base64
import hashlib
import re
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...values.json_values import Json
from .clients import Client
from .config import Config
from .wire import Rejection


@dataclass(frozen=True)
class Account:
    id: str
    name: str  # Two accounts may have the same name.


@dataclass(frozen=True)
class Grant:
    """One client's access to one resource. With client credentials, the account stands for the client itself."""

    account: Account
    client: Client
    resource: str
    scopes: tuple[str, ...]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    created: float = field(default_factory=time.time)

    def describe(self) -> Json:
        return {
            "user": self.account.name,
            "user_id": self.account.id,
            "client_id": self.client.id,
            "client_name": self.client.name,
            "scope": " ".join(self.scopes),
            "grant_id": self.id,
        }


@dataclass
class _Code:
    grant: Grant
    challenge: str
    redirect_uri: str
    expires: float
    used: bool = False


class Grants:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._live: dict[str, Grant] = {}
        self._codes: dict[str, _Code] = {}
        self._access_tokens: dict[str, tuple[Grant, float]] = {}
        self._refresh_tokens: dict[str, Grant] = {}
        self._rotated: set[str] = set()
        self.account_names: set[str] = set()  # It keeps those of revoked grants too.
        self.refreshes = Counter[str]()  # The keys are the ids of grants.

    def __iter__(self) -> Iterator[Grant]:
        return iter(list(self._live.values()))

    def of(self, account: Account) -> list[Grant]:
        return [grant for grant in self if grant.account == account]

    def revoke(self, grant: Grant) -> None:
        """Ends the grant and all its tokens."""
        self._live.pop(grant.id, None)

    def expire_access_tokens(self) -> None:
        # The loop is over a copy, since any thread may call this.
        for token, (grant, _) in list(self._access_tokens.items()):
            self._access_tokens[token] = grant, 0

    def for_access_token(self, token: str) -> Grant:
        grant, expires = self._access_tokens.get(token, (None, 0))
        if not grant:
            problem = "is unknown"
        elif grant.id not in self._live:
            problem = "was revoked"
        elif expires <= time.monotonic():
            problem = "has expired"
        else:
            return grant
        raise Rejection("invalid_token", f"The access token {problem}.", 401)

    def revoke_token(self, token: str, client: Client) -> None:
        """Ends the grant of a token of either kind. By RFC 7009, an unknown token is no error."""
        grant = self._refresh_tokens.get(token)
        if token in self._access_tokens:
            grant, _ = self._access_tokens[token]
        if grant:
            _check_holder(grant, client, "token")
            self.revoke(grant)

    def new_code(self, grant: Grant, challenge: str, redirect_uri: str) -> str:
        code = self._new_secret()
        self._codes[code] = _Code(grant, challenge, redirect_uri, time.monotonic() + self._config.code_ttl)
        return code

    def redeem(self, code: str, client: Client, verifier: str, redirect_uri: str | None, resource: str | None) -> Json:
        issued = self._codes.get(code)
        if not issued:
            raise Rejection("invalid_grant", "The code is unknown.")
        _check_holder(issued.grant, client, "code")
        if not _proves(verifier, issued.challenge):
            raise Rejection("invalid_grant", "The code_verifier doesn't match the code_challenge.")
        if issued.used:
            self.revoke(issued.grant)
            raise Rejection("invalid_grant", "The code has been used before, so its tokens are now revoked.")
        if issued.expires <= time.monotonic():
            raise Rejection("invalid_grant", "The code has expired.")
        # OAuth 2.1 lets a client leave it out.
        if redirect_uri not in (None, issued.redirect_uri):
            raise Rejection("invalid_grant", "The redirect_uri isn't the one that the code was sent to.")
        _check_resource(issued.grant, resource)
        issued.used = True
        return self.issue(issued.grant)

    def refresh(self, token: str, client: Client, scopes: tuple[str, ...], resource: str | None) -> Json:
        grant = self._refresh_tokens.get(token)
        if not grant:
            raise Rejection("invalid_grant", "The refresh token is unknown.")
        _check_holder(grant, client, "refresh token")
        if grant.id not in self._live:
            raise Rejection("invalid_grant", "The grant was revoked.")
        if token in self._rotated:
            self.revoke(grant)
            raise Rejection("invalid_grant", "The refresh token has been used before, so the grant is now revoked.")
        if not set(scopes) <= set(grant.scopes):
            raise Rejection("invalid_scope", "A refresh can't add scopes.")
        _check_resource(grant, resource)
        self._rotated.add(token)
        self.refreshes[grant.id] += 1
        return self.issue(grant, scopes)

    def issue(self, grant: Grant, fewer_scopes: tuple[str, ...] = (), refreshable: bool = True) -> Json:
        self._live[grant.id] = grant
        self.account_names.add(grant.account.name)
        scopes = fewer_scopes or grant.scopes
        ttl = self._config.token_ttl
        token = self._new_secret()
        self._access_tokens[token] = replace(grant, scopes=scopes), time.monotonic() + ttl
        answer = {"access_token": token, "token_type": "Bearer", "expires_in": ttl}
        if scopes:
            answer["scope"] = " ".join(scopes)
        if refreshable:
            refresh_token = self._new_secret()
            self._refresh_tokens[refresh_token] = grant
            answer["refresh_token"] = refresh_token
        return answer

    def _new_secret(self) -> str:
        secret = secrets.token_urlsafe()
        self._config.on_secret(secret)
        return secret


def _proves(verifier: str, challenge: str) -> bool:
    """Tells whether the PKCE verifier is well formed, and is the one that the challenge was made from."""
    if not re.fullmatch(r"[\w.~-]{43,128}", verifier, re.ASCII):
        return False
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=") == challenge


def _check_holder(grant: Grant, client: Client, what: str) -> None:
    if grant.client != client:
        raise Rejection("invalid_grant", f"The {what} belongs to another client.")


def _check_resource(grant: Grant, resource: str | None) -> None:
    if resource not in (None, grant.resource):
        raise Rejection("invalid_target", f"The grant is for {grant.resource}.")
