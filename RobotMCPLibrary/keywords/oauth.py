"""OAuth users, their logins and their tokens."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from robot.api import logger
from robot.api.types import Secret

from ..auth.options import ClientOptions
from ..auth.secret_fields import learn_fields
from ..auth.user import Authenticator, Login, User
from ..browser.keyword_login import keyword_login
from ..errors import UsageError
from ..lifetime import robot_internals
from ..masking import secrets
from ..protocol.urls import check_url
from ..runtime import loop
from ..runtime.handles import ServerHandle
from ..transports.certificates import CertificateOptions
from ..values.booleans import parse_boolean
from .argument_types import Duration, JsonObject, Switch, Text
from .base import Keywords, as_text, json_object, keyword, parsed, reveal

if TYPE_CHECKING:
    from ..auth.session import Session
    from ..auth.state import State

Server = ServerHandle | str


class OAuthKeywords(Keywords, tag="OAuth"):
    @keyword("New OAuth User")
    def new_oauth_user(
        self,
        name: str,
        login: str | None = None,
        client_id: str | None = None,
        client_secret: Text | None = None,
        scope: str | None = None,
        redirect_uri: str = "http://127.0.0.1:{port}/callback",
        grant: Literal["authorization_code", "client_credentials"] = "authorization_code",
        *,
        login_args: list[Any] | Secret | None = None,
        step_up: Switch = False,
        client_name: str = "RobotMCPLibrary",
        client_metadata_url: str | None = None,
        private_key: Text | None = None,
        auth_method: Literal["client_secret_basic", "client_secret_post"] | None = None,
        issuer: str | None = None,
        allow_http: Switch = False,
        parameters: JsonObject | None = None,
        token_parameters: JsonObject | None = None,
        resource: str | None = None,
        assume_pkce: Switch = False,
        key_id: str | None = None,
        assertion_audience: Literal["issuer", "endpoint"] = "issuer",
        authenticator: Authenticator = "platform",
        state: Path | Text | None = None,
        timeout: Duration | None = None,
    ) -> User:
        """Returns a user to pass to `Connect To MCP Server` as `user=`. They last as long as this test or suite.

        The user logs in when a server first refuses them, and their tokens are refreshed as needed. They never log in
        a second time unasked: once the grant is gone, calls fail with HTTP 401 until `Sign In Again`.

        - `login`: your keyword, run with the authorize page open in this user's browser context. It gets `login_args`
          (a list, or one `Secret`), or else the user's name if it needs an argument. Without it, redirects are followed
          with no browser.
        - `client_id`, `client_secret`: a client that is registered already. By default one registers itself, as
          `client_name`. `auth_method` says how the secret is sent, and `private_key` (PEM text) replaces it.
        - `client_metadata_url`: the client's id, at servers that support client ID metadata documents.
        - `issuer`: the only authorization server to use, whichever the MCP server names.
        - `allow_http`: whether tokens may go over plain HTTP to a host that isn't loopback, such as a container.
        - `scope`: scopes between spaces. By default, those that the MCP server asks for.
        - `step_up`: whether to log in again for more scopes after a 403 `insufficient_scope`.
        - `redirect_uri`: on `localhost` or `127.0.0.1`. `{port}` stands for a free port.
        - `grant`: `client_credentials` is for a client that acts as itself, with no login.
        - `parameters`: more parameters for the authorize URL, such as `login_hint`. An empty value leaves one out:
          `{"prompt": ""}` drops the `prompt=consent` that goes with the scope `offline_access`.
        - `token_parameters`: more parameters for each request for tokens, such as Auth0's `audience`.
        - `resource`: the resource to ask for, in place of the one in the server's metadata. `${EMPTY}` sends none.
        - `assume_pkce`: whether to go on with S256 at a server that lists no PKCE method.
        - `key_id`, `assertion_audience`: the `kid` of the `private_key`, and whether what it signs is addressed to the
          issuer or to the endpoint that is called.
        - `authenticator`: where the user's passkeys are: in their device, or on a `security_key`.
        - `state`: a file that keeps the user's passkeys, cookies and tokens from run to run, or a `Secret` with the
          text of one. If its tokens are dead at the first connect, the user logs in once.
        - `timeout`: for each step of a login, your keyword included. By default a step has the connection's
          timeout, and your keyword the MCP timeout.

        `${user.name}` is the name, `${user.logins}` counts the logins, and `${user.redirected_to}` is where the last
        code was sent.

        ```robotframework
        ${fake}=    Start Fake OAuth Server    dcr=False    client_id=my-app
        ${alice}=    New OAuth User    Alice    client_id=my-app    scope=read write
        Connect To MCP Server    ${fake}    user=${alice}
        Call Tool    whoami
        Get Result Value    $.scope    ==    read write
        ```
        """
        secrets.learn_command(url for url in (redirect_uri, client_metadata_url, issuer, resource) if url)
        if login and grant == "client_credentials":
            raise UsageError("With grant=client_credentials nobody logs in, so there is no use for login=.")
        options = ClientOptions(
            name=client_name,
            id=client_id or None,
            secret=_secret(client_secret, "client_secret"),
            private_key=_secret(private_key, "private_key"),
            auth_method=auth_method,
            metadata_url=client_metadata_url or None,
            issuer=issuer or None,
            grant=grant,
            scopes=scope.split() if scope else None,
            redirect_uri=redirect_uri,
            step_up=parsed("step_up", step_up, parse_boolean),
            allow_http=parsed("allow_http", allow_http, parse_boolean),
            seconds=None if timeout is None else self.seconds(timeout),
            parameters=_parameters(parameters, "parameters"),
            token_parameters=_parameters(token_parameters, "token_parameters"),
            resource=resource,
            assume_pkce=parsed("assume_pkce", assume_pkce, parse_boolean),
            key_id=key_id or None,
            assertion_audience=assertion_audience,
        )
        own_login = self._login(login, login_args, name)
        certificates = CertificateOptions().read(self.settings)
        user = User(name, options, own_login, self.seconds(timeout), authenticator, _state(state))
        user.certificates = certificates
        user.tie_state_to(login_args if isinstance(login_args, list) else [])
        return user

    @keyword("Authorize")
    def authorize(
        self,
        user: User,
        url: str,
        *,
        login: str | None = None,
        login_args: list[Any] | Secret | None = None,
        redirect_uri: str | None = None,
    ) -> str:
        """Takes the user through an authorize URL that another client made, until the code has reached that client.

        Returns where the code went, without the query. Fails if the redirect brings an error, or nobody listens there.
        `login` and `login_args` replace the user's own this once, which a user with `state` refuses. Give
        `redirect_uri` if no URL on the way names it.

        A stdio server that signs in before it answers, as `mcp-remote` does, never lets a test get this far. Connect
        to it with `user=` instead.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    python    oauth_proxy.py    ${fake.url}
        Start Tool Call    whoami
        ${url}=    Wait For Server Stderr    Sign in at (.+)
        Authorize    ${alice}    ${url}
        Wait For Tool Call
        Get Result Value    $.client_name    ==    Example proxy
        ```
        """
        person = user_of(user)
        secrets.learn_command([reveal(url, "url"), redirect_uri or ""])
        check_url(url)
        if redirect_uri:
            check_url(redirect_uri)
        loop.run(person.authorize(url, redirect_uri, self._login(login, login_args, person.name)))
        return str(person.redirected_to)

    @keyword("Sign In Again")
    def sign_in_again(
        self,
        user: User,
        server: Server | None = None,
        *,
        login: str | None = None,
        login_args: list[Any] | Secret | None = None,
    ) -> None:
        """Logs the user in anew. Their open connections use the new token from the next request on.

        `server` is a URL or what a `Start ...` keyword returned. Here and in the other keywords for tokens, it is by
        default the one that the user was last connected to or named with, whichever connection is current. `login`
        and `login_args` replace the user's own this once, which a user with `state` refuses. The browser keeps its
        cookies, so the site may remember them.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Revoke Access    ${alice}
        Sign In Again    ${alice}
        Call Tool    whoami
        ```
        """
        url = _url_of(server)
        user_of(user).sign_in(url, self._login(login, login_args, str(user)))

    @keyword("Refresh Access Token")
    def refresh_access_token(
        self, user: User, server: Server | None = None, *, refresh_token: Text | None = None
    ) -> None:
        """Swaps the user's refresh token for new tokens now, and fails if that is refused.

        `refresh_token` is sent in place of the current one: see `Get Refresh Token`. It also stands in for the first
        login, if you name the `server` and the user has the `client_id` that the token was issued to.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Refresh Access Token    ${alice}
        Call Tool    whoami
        ```
        """
        token = _secret(refresh_token, "refresh_token")
        if refresh_token is not None and not token:
            raise UsageError("refresh_token is empty. To send the user's current one, leave the argument out.")
        loop.run(_session(user, server).refresh(token))

    @keyword("Revoke Access")
    def revoke_access(self, user: User, server: Server | None = None) -> None:
        """Revokes the user's tokens at the authorization server.

        The next call still sends the revoked token, so it shows whether the MCP server refuses it. If only the refresh
        token can be revoked, this warns that the access token may live on. If neither can, it fails.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Revoke Access    ${alice}
        Call Tool And Expect Error    HTTP 401*    whoami
        ```
        """
        warning = loop.run(_session(user, server).revoke())
        if warning:
            logger.warn(warning)

    @keyword("Get Access Token")
    def get_access_token(self, user: User, server: Server | None = None) -> Secret:
        """Returns the user's access token as a `Secret`, refreshed first if it is about to expire.

        Fails if it has expired and can't be renewed.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        ${token}=    Get Access Token    ${alice}
        Connect To MCP Server    ${fake}    token=${token}
        ```
        """
        return Secret(loop.run(_session(user, server).live_token()))

    @keyword("Get Refresh Token")
    def get_refresh_token(self, user: User, server: Server | None = None) -> Secret:
        """Returns the user's refresh token as a `Secret`, and fails if they got none.

        ```robotframework
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        ${old}=    Get Refresh Token    ${alice}
        Refresh Access Token    ${alice}
        Run Keyword And Expect Error    *invalid_grant*    Refresh Access Token    ${alice}    refresh_token=${old}
        ```
        """
        return Secret(loop.run(_session(user, server).current_refresh_token()))

    def _login(self, name: str | None, args: list[Any] | Secret | None, user_name: str) -> Login | None:
        if isinstance(args, Secret):
            args = [args]
        # The keyword gets each `Secret` as it is, but the mask must know it.
        secrets.learn(reveal(args, "login_args"))
        return keyword_login(name, args, user_name, self.settings)


def user_of(user: object) -> User:
    if not isinstance(user, User):
        raise UsageError(f"Expected what 'New OAuth User' returned, but got '{secrets.quote(str(user))}'.")
    return user


def _session(user: object, server: object) -> "Session":
    url = _url_of(server)
    return user_of(user).session(url)


def _state(given: Path | Text | None) -> "State | None":
    if given is None:
        return None
    from ..auth import state

    text = str(reveal(given, "state"))
    if isinstance(given, Secret):
        return state.in_text(text)
    return state.in_file(text, Path(robot_internals.variable("OUTPUT_DIR")))


def _url_of(server: object) -> str | None:
    if server is None:
        return None
    url = server.url if isinstance(server, ServerHandle) else server
    if not (isinstance(url, str) and url.lower().startswith(("http://", "https://"))):
        raise UsageError(f"Expected the URL of a server, or its handle, but got '{secrets.quote(str(server))}'.")
    secrets.learn_request(url, {})
    check_url(url)
    return url


def _parameters(value: JsonObject | None, name: str) -> dict[str, str]:
    """Some parameters are JSON, such as `claims` and `authorization_details`."""
    given = json_object(value, name)
    learn_fields(given)
    return {
        str(key): json.dumps(item) if isinstance(item, dict | list | bool) else as_text(item, f"{key} in {name}")
        for key, item in given.items()
    }


def _secret(value: Text | None, name: str) -> str | None:
    text = reveal(value, name) or ""
    secrets.add(text)
    return text or None
