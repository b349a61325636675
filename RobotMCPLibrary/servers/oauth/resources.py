"""The protected resources: their metadata (RFC 9728) and the bearer check (RFC 6750)."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from .config import Config, on_host
from .grants import Grant, Grants
from .wire import Rejection

METADATA_PATH = "/.well-known/oauth-protected-resource"


class Resources:
    def __init__(self, config: Config, grants: Grants) -> None:
        self._config = config
        self._grants = grants
        self._aliases = ("127.0.0.1", *config.other_hosts)

    def named(self, url: str | None) -> str | None:
        """Returns the resource that a client's `resource` parameter stands for."""
        if url is None:
            return None
        for resource in self._config.resources:
            spellings = [resource, *(on_host(resource, host) for host in self._aliases)]
            if url.rstrip("/") in [spelling.rstrip("/") for spelling in spellings]:
                return resource
        raise Rejection("invalid_target", f"The resource must be {' or '.join(self._config.resources)}.")

    def metadata(self, request: HTTPConnection) -> Response:
        path = request.path_params["path"].rstrip("/")
        for resource in self._config.resources:
            if path in ("", urlsplit(resource).path.rstrip("/")):
                scopes = self._config.first_scopes or self._config.all_scopes
                return JSONResponse(
                    {
                        "resource": self._as_reached(resource, request),
                        "resource_name": self._config.name,
                        "authorization_servers": [self._config.issuer_for(request)],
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
            return _challenge(refusal, {}, self._as_reached(resource, request), wanted)
        try:
            grant = self._grants.for_access_token(token.strip())
            if grant.resource != resource:
                raise Rejection("invalid_token", "The access token is for another resource.", 401)
            missing = [scope for scope in wanted if scope not in grant.scopes]
            if missing:
                raise Rejection("insufficient_scope", f"The access token lacks the scope {' '.join(missing)}.", 403)
        except Rejection as refusal:
            return _challenge(refusal, refusal.fields, self._as_reached(resource, request), wanted)
        return grant

    def _as_reached(self, resource: str, request: HTTPConnection) -> str:
        """Clients refuse metadata that names another host than they asked."""
        host = request.url.hostname or ""
        return on_host(resource, host) if host in self._aliases else resource


def _challenge(refusal: Rejection, fields: Mapping[str, str], resource: str, scopes: Sequence[str]) -> Response:
    url = urlsplit(resource)
    metadata = url._replace(path=METADATA_PATH + url.path).geturl()
    fields = {**fields, "scope": " ".join(scopes), "resource_metadata": metadata}
    response = refusal.response()
    parameters = [f'{name}="{value}"' for name, value in fields.items() if value]
    response.headers["WWW-Authenticate"] = "Bearer " + ", ".join(parameters)
    return response
