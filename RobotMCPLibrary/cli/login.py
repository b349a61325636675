"""`rfmcp login`: lets a person sign in once, and keeps the tokens for later runs."""

import argparse
from typing import TYPE_CHECKING

from ..errors import UsageError
from ..masking import secrets
from . import server

if TYPE_CHECKING:
    from ..auth.options import ClientOptions
    from ..auth.state import State
    from ..client.connection import Connection

_USAGE = """%(prog)s [options] URL --state FILE
       %(prog)s [options] --config FILE NAME --state FILE"""


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "login",
        usage=_USAGE,
        help="sign in with your own browser, and keep the tokens",
        description="Signs you in with your own browser, and keeps the tokens in the file that --state names. "
        "The other commands take that file as --state, and New OAuth User as state=.",
    )
    server.add_options(parser)
    add = parser.add_argument_group("the login, as for New OAuth User").add_argument
    add("--client-id", metavar="ID", help="a client that is registered already (default: one registers itself)")
    add("--redirect-uri", metavar="URI", help="the client's, on localhost or 127.0.0.1 (default: a free port)")
    add("--scope", metavar="'A B'", help="scopes between spaces (default: those that the server asks for)")
    add("--issuer", metavar="URL", help="the only authorization server to use")
    add("--resource", metavar="URI", help="the resource to ask for; '' sends none")
    add("--parameter", action="append", default=[], metavar="NAME=VALUE", help="one more for the authorize URL")
    add("--assume-pkce", action="store_true", help="go on at a server that lists no PKCE method")
    add("--allow-http", action="store_true", help="let tokens go over plain HTTP to another host")
    add("--no-browser", action="store_true", help="only print the address to open")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..auth.person_login import PersonLogin
    from ..auth.user import User, server_key
    from ..runtime import loop
    from . import saved_user

    if options.state is None:
        raise UsageError("Name the file to keep the login in with --state FILE.")
    target = server.target_without_user(options)
    state = saved_user.state_for(target, options)
    login = PersonLogin(opens_browser=not options.no_browser)
    user = User(saved_user.name_in(state), _client(options), login, saved_user.SECONDS, state=state, owns_state=False)
    target.user = user
    connection, seconds = server.connection_to(target, options)
    # If the server had forgotten the saved client, the person would see an error, and we would wait in vain.
    with state.changing() as contents:
        earlier = contents.logins_at(server_key(target.target))
        for saved in earlier:
            saved.redirect_uri = None
    user.sign_in(target.target)
    lines = [f"Signed in. The tokens are in {options.state}: keep it out of version control."]
    lines += _replace_earlier(state, server_key(target.target), {saved.id for saved in earlier})
    if not user.session().tokens.refresh_token:
        lines.append("There is no refresh token, so the login ends with its access token. Try --scope offline_access.")
    lines.append(f"In a suite: {'    '.join(saved_user.keyword_row(user, options))}")
    if secrets.mask(lines[-1]) != lines[-1]:
        lines.append(f"Put the value in place of {secrets.MASK}, from a variable.")
    print(secrets.mask("\n".join(lines)), flush=True)
    loop.run(_try_the_token(connection, seconds))
    return 0


def _replace_earlier(state: "State", url: str, earlier: set[str]) -> list[str]:
    """The person may be someone else now, and a suite with the earlier options would go on as the old account."""
    with state.changing() as contents:
        for logins in contents.servers[url].values():
            logins[:] = [saved for saved in logins if saved.id not in earlier]
    lines = ["This login replaces the file's earlier ones at this server."] if earlier else []
    if contents.passkeys or contents.cookies or len(contents.servers) > 1:
        lines.append("Its passkeys, cookies and logins elsewhere stay, so give another account a file of its own.")
    return lines


async def _try_the_token(connection: "Connection", seconds: float) -> None:
    try:
        await connection.open(seconds)
    finally:
        await connection.close()


def _client(options: argparse.Namespace) -> "ClientOptions":
    from ..auth.options import ANY_PORT_URI, ClientOptions
    from ..auth.secret_fields import learn_fields

    if not all("=" in given for given in options.parameter):
        raise UsageError("--parameter takes NAME=VALUE.")
    parameters = dict(given.split("=", 1) for given in options.parameter)
    learn_fields(parameters)
    secrets.learn_command(url for url in (options.redirect_uri, options.issuer, options.resource) if url)
    return ClientOptions(
        id=options.client_id or None,
        secret=server.client_secret(options),
        issuer=options.issuer or None,
        scopes=options.scope.split() if options.scope else None,
        redirect_uri=options.redirect_uri or ANY_PORT_URI,
        allow_http=options.allow_http,
        parameters=parameters,
        resource=options.resource,
        assume_pkce=options.assume_pkce,
    )
