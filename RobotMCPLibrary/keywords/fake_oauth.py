"""The fake OAuth server."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robot.api.types import Secret
from robot.utils import DotDict

from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import loop
from ..runtime.settings import parse_timeout
from ..servers.fake.handle import FakeHandle
from .base import Keywords, keyword, parsed, reveal
from .fakes import new_fake, owned

if TYPE_CHECKING:
    from ..servers.oauth import AuthorizationServer
    from ..servers.oauth.grants import Grant


@dataclass(eq=False, kw_only=True)
class OAuthFakeHandle(FakeHandle):
    issuer: str
    server: "AuthorizationServer" = field(repr=False)


class FakeOAuthKeywords(Keywords, tag="Fakes"):
    @keyword("Start Fake OAuth Server")
    def start_fake_oauth_server(
        self,
        dcr: object = True,
        client_id: str | None = None,
        client_secret: str | Secret | None = None,
        required_scope: str | None = None,
        token_ttl: object = 3600,
        login: str = "auto",
        *,
        tool_scopes: str | None = None,
        port: int = 0,
        config: Path | None = None,
        contract: Path | None = None,
        protocol: str | None = None,
        page_size: int | None = None,
    ) -> OAuthFakeHandle:
        """Starts a fake MCP server behind its own OAuth 2.1 authorization server, and returns its handle.

        The MCP server is at `${fake.url}`, and the authorization server at `${fake.issuer}`. It offers `calculator_add`
        and `whoami`, and can be programmed like any fake. It stops with the test or suite that started it.

        - `dcr`: whether clients may register themselves. If not, `client_id` is required, and is the only client.
        - `client_id`: a client that needs no registration. It may use any loopback redirect URI.
        - `client_secret`: required of every client at the token endpoint, in the body or by Basic authentication.
        - `required_scope`: an authorization request without it gets HTTP 400.
        - `token_ttl`: how long an access token lasts, in whole seconds or as a time such as `2 min`.
        - `login`: `auto` redirects at once with a code. `passkey` shows a page to sign in on, and asks for consent.
        - `tool_scopes`: such as `calculator_add=write`. A call without that scope gets 403 `insufficient_scope`.

        The other arguments are those of `Start Fake HTTP Server`.

        ```robotframework
        ${fake}=    Start Fake OAuth Server    required_scope=calculate
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Call Tool    whoami
        Get Result Value    $.scope    ==    calculate
        ```
        """
        fake = new_fake("http", None, config, contract, protocol, page_size)
        from ..servers.front import http
        from ..servers.oauth.fake import OAuthFake
        from ..servers.oauth.options import Options

        secrets.add(secret := reveal(client_secret, "client_secret") or "")
        given = {
            "dcr": str(dcr),
            "client_id": client_id or "",
            "client_secret": secret,
            "required_scope": required_scope or "",
            "token_ttl": str(parsed("token_ttl", token_ttl, parse_timeout)).removesuffix(".0"),
            "login": login,
            "tool_scopes": tool_scopes or "",
        }
        running = loop.run(http.start(fake, port, oauth := OAuthFake(fake, Options(given), secrets.add)))
        server = oauth.server
        handle = OAuthFakeHandle(label=oauth.url, url=oauth.url, fake=fake, issuer=server.config.issuer, server=server)
        return owned(handle, running.stop)

    @keyword("Expire Access Tokens")
    def expire_access_tokens(self, fake: object) -> None:
        """Makes every access token that the fake has issued expire now. Refresh tokens still work.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Expire Access Tokens    ${fake}
        Call Tool    whoami
        ```
        """
        _server_of(fake).grants.expire_access_tokens()

    @keyword("Get Fake Grants")
    def get_fake_grants(self, fake: object, user: str | None = None) -> list[dict[str, Any]]:
        """Returns the grants that are in force at the fake, oldest first: all, or those of the account named `user`.

        Each has what `whoami` shows (`user`, `user_id`, `client_id`, `client_name`, `scope`, `grant_id`), and the
        number of its `refreshes`. With `login=auto` the account is `tester` unless the client sends a `login_hint`.
        Once `tester` has logged in there, a name that never has is an error.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Refresh Access Token    ${alice}
        ${grants}=    Get Fake Grants    ${fake}
        Should Be Equal    ${grants}[0][refreshes]    ${1}
        ```
        """
        from ..servers.oauth.fake import describe

        grants = _server_of(fake).grants
        return [DotDict(describe(grant), refreshes=grants.refreshes[grant.id]) for grant in _grants_of(fake, user)]

    @keyword("Revoke Fake Grants")
    def revoke_fake_grants(self, fake: object, user: str | None = None) -> None:
        """Ends grants on the fake's side, unknown to their clients: all, or those of the account named `user`.

        Fails if there is none.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Revoke Fake Grants    ${fake}
        Call Tool And Expect Error    HTTP 401*    whoami
        ```
        """
        grants = _server_of(fake).grants
        if not (chosen := _grants_of(fake, user)):
            others = secrets.quote(", ".join(dict.fromkeys(grant.account.name for grant in grants))) or "nobody"
            raise Failure(f"Fake '{fake}' has no such grant to revoke. It has grants of {others}.")
        for grant in chosen:
            grants.revoke(grant)


def _grants_of(fake: object, user: str | None) -> list["Grant"]:
    from ..servers.oauth.authorize import DEFAULT_ACCOUNT

    server = _server_of(fake)
    names = server.grants.account_names
    # Or a check that Alice has no grants left would pass, whatever she has as the default account.
    if server.config.login == "auto" and DEFAULT_ACCOUNT in names and user not in (None, *names):
        raise UsageError(
            f"Fake '{fake}' has had no login as '{secrets.quote(str(user))}'. With login=auto everyone is "
            f"""'{DEFAULT_ACCOUNT}', unless New OAuth User has parameters={{"login_hint": "a name"}}."""
        )
    return [grant for grant in server.grants if user in (None, grant.account.name)]


def _server_of(handle: object) -> "AuthorizationServer":
    if not isinstance(handle, OAuthFakeHandle):
        raise UsageError(f"Expected what 'Start Fake OAuth Server' returned, but got '{secrets.quote(str(handle))}'.")
    return handle.server
