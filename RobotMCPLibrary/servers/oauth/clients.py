"""The clients that the server knows: registering them, and checking who calls."""

import base64
import hmac
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote_plus, urlsplit

from ...protocol import loopback
from ...values.json_values import Json
from .config import Config
from .wire import Parameters, Rejection

AUTH_METHODS = ("none", "client_secret_basic", "client_secret_post")
GRANT_TYPES = ("authorization_code", "refresh_token", "client_credentials")

_UNSAFE_SCHEMES = ("", "http", "javascript", "data", "vbscript", "file", "blob", "about")


@dataclass(frozen=True)
class Client:
    id: str
    name: str
    secret: str | None = field(repr=False)
    redirect_uris: Sequence[str] | None  # None allows any on loopback.
    grant_types: Sequence[str] = GRANT_TYPES

    def allows(self, redirect_uri: str) -> bool:
        if redirect_uri in (self.redirect_uris or ()):
            return True
        asked = _on_loopback(redirect_uri)
        if not asked:
            return False
        return self.redirect_uris is None or asked in map(_on_loopback, self.redirect_uris)


class Clients:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._known: dict[str, Client] = {}
        if config.client_id:
            self._known[config.client_id] = Client(config.client_id, config.client_id, config.client_secret, None)

    def find(self, client_id: str) -> Client:
        if client_id not in self._known:
            raise Rejection("invalid_client", "The client_id is unknown.")
        return self._known[client_id]

    def register(self, metadata: Json) -> Json:
        """Registers a client as RFC 7591 describes, and returns the answer for it."""
        name = metadata.get("client_name", "Unnamed app")
        method = metadata.get("token_endpoint_auth_method", "client_secret_basic")
        grant_types = metadata.get("grant_types", ["authorization_code"])
        uris = metadata.get("redirect_uris") or []
        if not isinstance(name, str) or not name.isprintable() or not isinstance(grant_types, list):
            raise Rejection("invalid_client_metadata", "client_name must be a line of text, and grant_types a list.")
        if method not in AUTH_METHODS:
            raise Rejection(
                "invalid_client_metadata", f"token_endpoint_auth_method must be {' or '.join(AUTH_METHODS)}."
            )
        if not isinstance(uris, list) or not all(map(_may_register, uris)):
            raise Rejection("invalid_redirect_uri", "A redirect URI must be HTTPS, on loopback or an app's own scheme.")
        if not uris and "authorization_code" in grant_types:
            raise Rejection("invalid_redirect_uri", "redirect_uris is missing.")

        secret = self._config.client_secret or None
        if not secret and method != "none":
            secret = secrets.token_urlsafe()
        granted = tuple(kind for kind in GRANT_TYPES if kind in grant_types or kind == "refresh_token")
        client = Client(f"client-{secrets.token_hex(8)}", name, secret, uris, granted)
        self._known[client.id] = client
        answer = {
            "client_id": client.id,
            "client_id_issued_at": int(time.time()),
            "client_name": name,
            "redirect_uris": uris,
            "grant_types": list(granted),
            "response_types": ["code"],
            "token_endpoint_auth_method": "client_secret_post" if secret and method == "none" else method,
        }
        if secret:
            self._config.on_secret(secret)
            answer |= {"client_secret": secret, "client_secret_expires_at": 0}
        return answer

    def authenticate(self, authorization: str, form: Parameters) -> Client:
        scheme, _, credentials = authorization.partition(" ")
        is_basic = scheme.lower() == "basic"
        if is_basic and "client_secret" in form:
            raise Rejection("invalid_request", "The client secret is both in the header and in the body.")
        secret: str | None
        if is_basic:
            client_id, secret = _decode_basic(credentials)
        else:
            client_id = form["client_id"]
            secret = form.get("client_secret")
        client = self._known.get(client_id)
        if not client or form.get("client_id", client_id) != client_id:
            problem = "The client_id is unknown."
        elif not hmac.compare_digest((client.secret or "").encode(), (secret or "").encode()):
            problem = "The client secret is wrong." if secret else "The client secret is missing."
        else:
            return client
        raise Rejection("invalid_client", problem, 401, {"WWW-Authenticate": 'Basic realm="token"'})


def _decode_basic(credentials: str) -> tuple[str, str]:
    try:
        client_id, secret = base64.b64decode(credentials, validate=True).decode().split(":", 1)
    except ValueError:
        raise Rejection("invalid_request", "The Basic credentials are malformed.") from None
    return unquote_plus(client_id), unquote_plus(secret)


def _split(uri: object) -> SplitResult | None:
    # Browsers read a backslash as a slash, so they would see another host than we do.
    if not isinstance(uri, str) or not uri.isprintable() or set(uri) & set("#\\ "):
        return None
    try:
        parts = urlsplit(uri)
        _ = parts.port  # Reading it raises for a port that is no number.
    except ValueError:
        return None
    return None if "@" in parts.netloc else parts


def _on_loopback(uri: str) -> tuple[str | None, str, str] | None:
    """Returns a loopback URI less its port, which may change from one login to the next (RFC 8252)."""
    parts = _split(uri)
    if parts and parts.scheme == "http" and parts.hostname in loopback.HOSTS:
        return parts.hostname, parts.path, parts.query
    return None


def _may_register(uri: object) -> bool:
    parts = _split(uri)
    if not parts:
        return False
    return parts.scheme not in _UNSAFE_SCHEMES or _on_loopback(str(uri)) is not None
