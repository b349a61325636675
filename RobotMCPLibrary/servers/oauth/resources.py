"""The protected resources: their metadata (RFC 9728) and the bearer check (RFC 6750)."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from .config import Config
from .grants import Grant, Grants
from .wire import Rejection

METADATA_PATH = "/.well-known/oauth-protected-resource"


class Resources:
    def __init__(self, config: Config, grants: Grants) -> None:
        self._config = config
        self._grants = grants

    def named(self, url: str | None) -> str | None:
        """Returns the resource that a client's `resource` parameter stands for."""
        if url is None:
            return None
        for resource in self._config.resources:
            if url.rstrip("/") in (resource.rstrip("/"), _by_address(resource).rstrip("/")):
                return resource
        raise Rejection("invalid_target", f"The resource must be {' or '.join(self._config.resources)}.")

    def metadata(self, request: HTTPConnection) -> Response:
        path = request.path_params["path"].rstrip("/")
        for resource in self._config.resources:
            if path in ("", urlsplit(resource).path.rstrip("/")):
                scopes = self._config.first_scopes or self._config.all_scopes
                return JSONResponse(
                    {
                        "resource": _as_reached(resource, request),
                        "resource_name": self._config.name,
                        "authorization_servers": [self._config.issuer],
                        "scopes_supported": list(scopes),
                        "bearer_methods_supported": ["header"],
                    }
                )
        return Response(status_code=404)

    def check(self, request: HTTPConnection, resource: str, scopes: Sequence[str]) -> Grant | Response:
        """Returns the grant behind the request's token, or the refusal to answer with."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        wanted = list(dict.fromkeys([*self._config.required_scopes, *scopes]))
        if scheme.lower() != "bearer":
            refusal = Rejection("unauthorized", "An access token is required.", 401)
            return _challenge(refusal, {}, request, resource, wanted)
        try:
            grant = self._grants.for_access_token(token.strip())
            if grant.resource != resource:
                raise Rejection("invalid_token", "The access token is for another resource.", 401)
            missing = [scope for scope in wanted if scope not in grant.scopes]
            if missing:
                raise Rejection("insufficient_scope", f"The access token lacks the scope {' '.join(missing)}.", 403)
        except Rejection as refusal:
            return _challenge(refusal, refusal.fields, request, resource, wanted)
        return grant


def _challenge(
    refusal: Rejection, fields: Mapping[str, str], request: HTTPConnection, resource: str, scopes: Sequence[str]
) -> Response:
    url = urlsplit(_as_reached(resource, request))
    metadata = url._replace(path=METADATA_PATH + url.path).geturl()
    fields = {**fields, "scope": " ".join(scopes), "resource_metadata": metadata}
    response = refusal.response()
    parameters = [f'{name}="{value}"' for name, value in fields.items() if value]
    response.headers["WWW-Authenticate"] = "Bearer " + ", ".join(parameters)
    return response


def _by_address(resource: str) -> str:
    return resource.replace("://localhost", "://127.0.0.1", 1)


def _as_reached(resource: str, request: HTTPConnection) -> str:
    """Clients refuse metadata that names another host than they asked, and people type either."""
    return _by_address(resource) if request.headers.get("host", "").startswith("127.0.0.1") else resource
