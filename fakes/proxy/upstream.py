"""The MCP servers behind the proxy, and the sign-in that one of them needs."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from functools import partial

import httpx2
from mcp import Client
from mcp.client.oauth import AuthorizationRequiredError, InMemoryOAuthStore, OAuthApp, OAuthError, authorize_in_browser
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp.types import INTERNAL_ERROR

APP_NAME = "Loopery proxy"
REQUEST_SECONDS = 30
SIGN_IN_SECONDS = 300
CODE_SWAP_SECONDS = 5

log = logging.getLogger("proxy")
_http_client = partial(httpx2.AsyncClient, trust_env=False, timeout=REQUEST_SECONDS)


class SignInNeeded(Exception):
    pass


class Upstream:
    def __init__(self, name: str, url: str) -> None:
        self.name = name
        app = OAuthApp(APP_NAME, store=InMemoryOAuthStore(), http_client_factory=_http_client)
        self._auth = app.auth(url, user_id="local")
        self._signing_in: asyncio.Task[None] | None = None
        self._authorize_url: asyncio.Future[str]

    @contextlib.asynccontextmanager
    async def connect(self) -> AsyncIterator[Client]:
        """Raises `SignInNeeded`, or an `MCPError` that can be passed on."""
        if self._signing_in:
            # The listener may have allowed the app a moment ago, with the code still to be swapped for a token.
            await asyncio.wait([self._signing_in], timeout=CODE_SWAP_SECONDS)
        try:
            async with _http_client(auth=self._auth) as http:
                transport = streamable_http_client(self._auth.server_url, http_client=http)
                async with Client(transport, cache=None, read_timeout_seconds=REQUEST_SECONDS) as client:
                    yield client
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, AuthorizationRequiredError):
                raise SignInNeeded from None
            if isinstance(error, MCPError):
                raise error from None
            raise MCPError(INTERNAL_ERROR, f"Cannot reach {self.name} at {self._auth.server_url}: {error}") from None

    async def start_sign_in(self) -> str:
        """Returns the authorize URL. A sign-in that is under way is kept."""
        if not self._signing_in or self._signing_in.done():
            self._authorize_url = asyncio.get_running_loop().create_future()
            self._signing_in = asyncio.create_task(self._sign_in())
        return await asyncio.shield(self._authorize_url)

    async def sign_in(self) -> None:
        """Waits until the listener has allowed the app, denied it or taken too long."""
        await self.start_sign_in()
        assert self._signing_in
        await asyncio.shield(self._signing_in)

    async def _sign_in(self) -> None:
        try:
            await authorize_in_browser(self._auth, open_url=self._announce, timeout=SIGN_IN_SECONDS)
        except OAuthError as error:
            log.warning("Not signed in to %s: %s", self.name, error)
            if not self._authorize_url.done():
                self._authorize_url.set_exception(MCPError(INTERNAL_ERROR, f"Cannot sign in to {self.name}: {error}"))
        else:
            log.info("Signed in to %s.", self.name)

    async def _announce(self, loopback_url: str) -> None:
        # The SDK hands over an address of its own that redirects. The listener should see where they are sent.
        async with _http_client() as http:
            url = (await http.get(loopback_url)).headers["location"]
        log.info("Sign in to %s at %s", self.name, url)
        self._authorize_url.set_result(url)

    async def close(self) -> None:
        """The tokens live in this process only, so a grant that outlived it would be of use to nobody."""
        if self._signing_in:
            self._signing_in.cancel()
        if await self._auth.delete_tokens(revoke=True):
            log.info("Revoked the grant for %s.", self.name)
