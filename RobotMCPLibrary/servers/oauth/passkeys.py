"""Accounts that are made and signed in to with a passkey, and their browser sessions."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import webauthn
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from webauthn.helpers import bytes_to_base64url, options_to_json_dict, structs
from webauthn.helpers.exceptions import WebAuthnException

from ...values.json_values import Json
from .config import Config
from .grants import Account
from .wire import NO_STORE, Rejection, read_object

_CEREMONY_SECONDS = 300
_MAX_NAME_LENGTH = 64
_MAX_ALLOWED_PASSKEYS = 64  # Chromium refuses a longer list.
_VERIFIED = structs.UserVerificationRequirement.REQUIRED


@dataclass(frozen=True)
class Session:
    account: Account
    form_key: str = field(default_factory=secrets.token_urlsafe)  # It shows that a form came from our own page.


@dataclass
class _Passkey:
    account: Account
    public_key: bytes
    sign_count: int


@dataclass(frozen=True)
class _Ceremony:
    challenge: bytes
    new_account: Account | None
    started: float = field(default_factory=time.monotonic)


class PasskeyLogin:
    def __init__(self, config: Config) -> None:
        self._config = config
        issuer = urlsplit(config.issuer)
        self._host = issuer.hostname or ""
        # Browsers share cookies between the ports of a host.
        self._cookie = f"session_{issuer.port}"
        self._passkeys: dict[bytes, _Passkey] = {}
        self._ceremonies: dict[str, _Ceremony] = {}
        self._sessions: dict[str, Session] = {}

    def session(self, request: HTTPConnection) -> Session | None:
        return self._sessions.get(request.cookies.get(self._cookie, ""))

    async def begin(self, request: Request) -> Response:
        body = await self._read(request)
        name = str(body.get("name", "")).strip()
        creating = bool(body.get("create"))
        lacks_name = creating and not name
        if lacks_name or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
            raise Rejection("invalid_request", f"Enter a name of 1 to {_MAX_NAME_LENGTH} characters.")
        account = Account(secrets.token_hex(8), name) if creating else None
        options = self._creation_options(account) if account else self._request_options(name)
        ceremony = secrets.token_urlsafe()
        self._ceremonies[ceremony] = _Ceremony(options.challenge, account)
        return JSONResponse({"ceremony": ceremony, "options": options_to_json_dict(options)}, headers=NO_STORE)

    async def finish(self, request: Request) -> Response:
        body = await self._read(request)
        ceremony = self._ceremonies.pop(str(body.get("ceremony")), None)
        if not ceremony or time.monotonic() - ceremony.started > _CEREMONY_SECONDS:
            raise Rejection("invalid_request", "The challenge is unknown, used or expired.")
        try:
            account = self._verify(ceremony, body["credential"])
        except (WebAuthnException, ValueError, LookupError, TypeError, AttributeError) as error:
            raise Rejection("access_denied", f"The passkey was refused: {error}") from None
        key = secrets.token_urlsafe()
        self._config.on_secret(key)
        self._sessions[key] = Session(account)
        response = JSONResponse({"name": account.name}, headers=NO_STORE)
        response.set_cookie(self._cookie, key, httponly=True, samesite="lax")
        return response

    async def sign_out(self, request: Request) -> Response:
        self._check_origin(request)
        self._sessions.pop(request.cookies.get(self._cookie, ""), None)
        response = Response(status_code=204)
        response.delete_cookie(self._cookie)
        return response

    async def _read(self, request: Request) -> Json:
        self._check_origin(request)
        return await read_object(request, "invalid_request")

    def _check_origin(self, request: Request) -> None:
        if request.headers.get("origin", self._config.issuer) != self._config.issuer:
            raise Rejection("access_denied", f"Open this page at {self._config.issuer}.", 403)

    def _creation_options(self, account: Account) -> structs.PublicKeyCredentialCreationOptions:
        return webauthn.generate_registration_options(
            rp_id=self._host,
            rp_name=self._config.name,
            user_id=account.id.encode(),
            user_name=account.name,
            authenticator_selection=structs.AuthenticatorSelectionCriteria(
                resident_key=structs.ResidentKeyRequirement.REQUIRED, user_verification=_VERIFIED
            ),
        )

    def _request_options(self, name: str) -> structs.PublicKeyCredentialRequestOptions:
        """With no name the browser picks, and all servers on localhost are one site to it."""
        ids = [id_ for id_, passkey in self._passkeys.items() if passkey.account.name == name]
        if name and not ids:
            raise Rejection("access_denied", "No account has that name.")
        return webauthn.generate_authentication_options(
            rp_id=self._host,
            user_verification=_VERIFIED,
            allow_credentials=[structs.PublicKeyCredentialDescriptor(id_) for id_ in ids[-_MAX_ALLOWED_PASSKEYS:]],
        )

    def _verify(self, ceremony: _Ceremony, credential: Json) -> Account:
        expected: dict[str, Any] = {
            "expected_challenge": ceremony.challenge,
            "expected_rp_id": self._host,
            "expected_origin": self._config.issuer,
            "require_user_verification": True,
        }
        account = ceremony.new_account
        if account:
            made = webauthn.verify_registration_response(credential=credential, **expected)
            if made.credential_id in self._passkeys:
                raise ValueError("it belongs to an account already")
            self._passkeys[made.credential_id] = _Passkey(account, made.credential_public_key, made.sign_count)
            return account
        passkey = self._passkeys.get(webauthn.base64url_to_bytes(credential["rawId"]))
        handle = credential["response"].get("userHandle")
        if not passkey or (handle and handle != bytes_to_base64url(passkey.account.id.encode())):
            raise ValueError("it belongs to no account here")
        verified = webauthn.verify_authentication_response(
            credential=credential,
            credential_public_key=passkey.public_key,
            credential_current_sign_count=passkey.sign_count,
            **expected,
        )
        passkey.sign_count = verified.new_sign_count
        return passkey.account
