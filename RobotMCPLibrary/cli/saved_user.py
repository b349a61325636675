"""The user as whom a command acts when it is given `--state`."""

import argparse
import json
from pathlib import Path
from typing import NoReturn

from ..auth import state as states
from ..auth.login_attempt import LoginAttempt
from ..auth.options import ClientOptions, is_plain_http
from ..auth.state import State
from ..auth.user import User, server_key
from ..authoring.cells import cell
from ..client.targets import Target
from ..errors import UsageError
from ..masking import secrets
from ..protocol.urls import check_url

# Each connection replaces this with its own timeout.
SECONDS = 30.0
_SIGN_IN = "Sign in with: rfmcp login URL --state FILE"


def state_for(target: Target, options: argparse.Namespace) -> State:
    if not target.is_url:
        raise UsageError("A login and --state are for a server with a URL.")
    if target.has_authorization:
        raise UsageError("Give --state or a token, not both.")
    secrets.learn_request(target.target, {})
    check_url(target.target)
    output = getattr(options, "outputdir", None)
    return states.in_file(options.state, None if output is None else Path(output).absolute())


def name_in(state: State) -> str:
    return state.read().user or "Tester"


def user_in(state: State, url: str, client_secret: str | None) -> User:
    """Returns the user of the newest login at `url`. Their tokens are refreshed, but they never log in."""
    contents = state.read()
    logins = contents.logins_at(server_key(url))
    if not logins:
        others = f", only for {secrets.quote(', '.join(contents.servers))}" if contents.servers else ""
        raise UsageError(f"The {state.label} has no login for {secrets.quote(url)}{others}. {_SIGN_IN}")
    login = max(logins, key=lambda login: login.tokens.issued_at)
    client = login.tokens.client
    needs_secret = client and client.kind == "pre_registered" and client.token_endpoint_auth_method != "none"
    if needs_secret and not client_secret:
        raise UsageError(f"The login in the {state.label} is a client's that has a secret. Give --client-secret-env.")
    # The login has been made, so whoever made it has allowed these.
    has_plain_http = any(map(is_plain_http, [url, login.tokens.authorization_server.issuer]))
    options = ClientOptions.asking_for(login.options, secret=client_secret, allow_http=has_plain_http, assume_pkce=True)

    def refuse(user: User, attempt: LoginAttempt) -> NoReturn:
        raise UsageError(f"The login in the {state.label} no longer works. {_SIGN_IN}")

    return User(name_in(state), options, refuse, SECONDS, state=state, owns_state=False)


def keyword_row(user: User, options: argparse.Namespace, state_cell: str | None = None) -> list[str]:
    """Returns the cells of a `New OAuth User` that finds the same login. A client's secret is a variable in them."""
    cells = ["New OAuth User", cell(user.name), f"state={state_cell or cell(options.state)}"]
    for name, value in user.client.asked_for().items():
        text = json.dumps(value) if isinstance(value, dict) else str(value)
        cells.append(f"{name}={cell(text)}")
    if user.client.allow_http:
        cells.append("allow_http=True")
    if options.client_secret_env:
        cells.append(f"client_secret=${{{options.client_secret_env.upper()}}}")
    return cells
