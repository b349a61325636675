"""The web app around a proxy, which keeps others from using a credential that it holds."""

import hmac
from secrets import token_urlsafe

from starlette.datastructures import Headers
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ...client.targets import Target
from ...masking import secrets
from ...runtime import hosting
from ..front.core import Front
from ..front.received import PATH_PREFIX, SSE_PATH
from ..front.web_recorder import received_in
from . import refusals

_FORBIDDEN = 403


def holds_credential(target: Target) -> bool:
    """Any header may be one. So may a key that a command is given, since its process then acts for any client."""
    if target.user or target.headers or target.certificates.identity:
        return True
    has_login = target.is_url and "@" in target.target.partition("://")[2].partition("/")[0]
    given = [" ".join([target.target, *target.args]), *(f"{name}={value}" for name, value in target.env.items())]
    return has_login or any(map(secrets.find, given))


class Entrance:
    """With a key, a request needs that at the start of its path, and must not come from a page of another origin."""

    url: str
    sse_url: str

    def __init__(self, *, has_key: bool) -> None:
        key = token_urlsafe(24) if has_key else ""
        secrets.add(key)
        self._prefix = f"/{key}" if key else ""

    def gate(self, app: ASGIApp) -> ASGIApp:
        """Cuts the key from a path, so that the record has the same paths with and without one."""

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            start = scope["path"][: len(self._prefix)]
            if hmac.compare_digest(start.encode(), self._prefix.encode()):
                scope[PATH_PREFIX] = self._prefix
                scope["path"] = scope["path"].removeprefix(self._prefix) or "/"
            await app(scope, receive, send)

        return serve

    def build_app(self, front: Front, site: hosting.Site, endpoint: ASGIApp) -> ASGIApp:
        self.url = site.url + self._prefix + front.paths[0]
        self.sse_url = site.url + self._prefix + SSE_PATH
        router = Router([Route(path, endpoint) for path in front.paths], redirect_slashes=False)

        async def guard(scope: Scope, receive: Receive, send: Send) -> None:
            app: ASGIApp = router
            if any(origin != site.url for origin in Headers(scope=scope).getlist("origin")):
                said = "It holds a credential, so it serves no web page of another origin."
                app = refusals.own_response(received_in(scope), _FORBIDDEN, said)
            elif PATH_PREFIX not in scope:
                said = "It holds a credential, so its URL has a key. Use the whole URL that it gave."
                app = refusals.own_response(received_in(scope), _FORBIDDEN, said)
            await app(scope, receive, send)

        return guard if self._prefix else router
