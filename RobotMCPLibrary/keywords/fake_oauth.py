"""Starting the fake OAuth server, and looking at or ending what it has granted."""

from pathlib import Path
from typing import Any, Literal

from ..masking import secrets
from ..runtime.programs import default_environment
from ..runtime.settings import parse_timeout
from ..servers.oauth_handle import OAuthFakeHandle
from .argument_types import Duration, Names, Switch, Text
from .base import Keywords, keyword, parsed, reveal
from .dotted import dotted
from .fakes import access_options, checked, logged, new_fake, tolerated


class FakeOAuthKeywords(Keywords, tag="Fakes"):
    @keyword("Start Fake OAuth Server")
    def start_fake_oauth_server(
        self,
        dcr: Switch = True,
        client_id: str | None = None,
        client_secret: Text | None = None,
        required_scope: str | None = None,
        token_ttl: Duration = 3600,
        login: str = "auto",
        *,
        tool_scopes: str | None = None,
        port: int = 0,
        config: Path | None = None,
        contract: Path | None = None,
        replay: Path | None = None,
        protocol: str | None = None,
        page_size: int | None = None,
        strict: Switch | None = None,
        tolerate: Names | None = None,
        allow_host: Names | None = None,
        transport: Literal["http", "sse"] | None = None,
        resumable: Switch | None = None,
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
          If the fake never has such a tool, the test or suite fails as it ends.

        The other arguments are as in `Start Fake HTTP Server`.

        ```robotframework
        ${fake}=    Start Fake OAuth Server    required_scope=calculate
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Call Tool    whoami
        Get Result Value    $.scope    ==    calculate
        ```
        """
        access = access_options(allow_host, transport, resumable)
        fake = new_fake(default_environment(), config, contract, replay, protocol, page_size, access)
        from ..servers.oauth.fake import start
        from ..servers.oauth.options import Options

        secret = reveal(client_secret, "client_secret") or ""
        secrets.add(secret)
        seconds = parsed("token_ttl", token_ttl, parse_timeout)
        given = {
            "dcr": str(dcr),
            "client_id": client_id or "",
            "client_secret": secret,
            "required_scope": required_scope or "",
            "token_ttl": str(seconds).removesuffix(".0"),
            "login": login,
            "tool_scopes": tool_scopes or "",
        }
        return logged(start(fake, Options(given), port, tolerated(self.settings, strict, tolerate)))

    @keyword("Expire Access Tokens")
    def expire_access_tokens(self, fake: OAuthFakeHandle) -> None:
        """Makes every access token that the fake has issued expire now. Refresh tokens still work.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Expire Access Tokens    ${fake}
        Call Tool    whoami
        ```
        """
        _checked(fake).server.grants.expire_access_tokens()

    @keyword("Get Fake Grants")
    def get_fake_grants(self, fake: OAuthFakeHandle, user: str | None = None) -> list[dict[str, Any]]:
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
        return [dotted(grant) for grant in _checked(fake).describe_grants(user)]

    @keyword("Revoke Fake Grants")
    def revoke_fake_grants(self, fake: OAuthFakeHandle, user: str | None = None) -> None:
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
        _checked(fake).revoke_grants(user)


def _checked(handle: object) -> OAuthFakeHandle:
    return checked(handle, OAuthFakeHandle, "'Start Fake OAuth Server'")
