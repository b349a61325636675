"""How a command is told which server to use."""

import argparse
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import HttpError, UsageError
from ..protocol.breaches import parse_tolerated
from ..protocol.revisions import REVISIONS

if TYPE_CHECKING:
    from ..client.connection import Connection
    from ..client.targets import Target

USAGE = """%(prog)s [options] URL
       %(prog)s [options] -- COMMAND [ARGS...]
       %(prog)s [options] --config FILE NAME"""
NAME_ONE = "Name one server: a URL, a command after --, or --config FILE NAME."


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="*", help=argparse.SUPPRESS)
    add_named_options(parser)


def add_named_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the server").add_argument
    add("--config", nargs=2, metavar=("FILE", "NAME"), help="a server in an MCP host's config file")
    add("--env", action="append", default=[], metavar="NAME[=VALUE]", help="for a command; NAME alone passes ours on")
    add("--header", action="append", default=[], metavar="'NAME: VALUE'", help="for a URL")
    add("--token-env", metavar="NAME", help="the environment variable that holds a bearer token")
    add("--state", metavar="FILE", help="a user's state file, such as rfmcp login writes")
    add("--client-secret-env", metavar="NAME", help="with --state: the variable that holds the OAuth client's secret")
    add("--ca-file", metavar="FILE", help="private CAs to trust, besides the system's")
    add("--client-cert", metavar="FILE", help="a client certificate, for a server that asks for one")
    add("--client-key", metavar="FILE", help="its key, unless that is in the same file")
    add("--protocol", choices=["auto", *REVISIONS], help="the revision of MCP (default: the server's newest)")
    add("--tolerate", action="append", metavar="ID[,ID...]", help="breaches that only warn, by their ids")
    add("--timeout", metavar="TIME", help="for each request (default: 30s)")


def target_of(options: argparse.Namespace) -> "Target":
    target = target_without_user(options)
    if options.state is not None:
        from . import saved_user

        state = saved_user.state_for(target, options)
        if not Path(options.state).expanduser().is_file():
            raise UsageError(f"There is no state file '{options.state}'. Make one with rfmcp login.")
        target.user = saved_user.user_in(state, target.target, client_secret(options))
        options.user = target.user
    elif options.client_secret_env:
        raise UsageError("--client-secret-env is for the login in --state.")
    return target


def client_secret(options: argparse.Namespace) -> str | None:
    from ..masking import secrets

    if not options.client_secret_env:
        return None
    secret = _from_environment(options.client_secret_env, "--client-secret-env")
    secrets.add(secret)
    return secret


def target_without_user(options: argparse.Namespace) -> "Target":
    from ..client.host_config import read_server
    from ..client.targets import Target
    from ..masking import secrets
    from ..runtime.settings import Settings
    from ..transports.certificates import CertificateOptions

    if bool(options.config) == bool(options.target):
        raise UsageError(NAME_ONE)
    if options.config and (options.env or options.header):
        raise UsageError("With --config, put env and headers in the file.")
    if options.config:
        has_credentials = bool(options.token_env or options.state)
        target = Target(**asdict(read_server(*options.config, has_credentials=has_credentials)))
    else:
        target = Target(options.target[0], options.target[1:], dict(map(_variable, options.env)))
        target.headers = dict(map(_header, options.header))
    given = CertificateOptions(options.ca_file, options.client_cert, options.client_key, are_flags=True)
    target.use_certificates(given, Settings())
    if options.token_env:
        if target.has_authorization:
            raise UsageError("Give --token-env or an Authorization header, not both.")
        token = _from_environment(options.token_env, "--token-env")
        target.use_token(token, "The environment variable that --token-env names")
    secrets.learn_nameless([target.target, *target.args, *target.env.values()])
    return target


def connection_to(target: "Target", options: argparse.Namespace) -> tuple["Connection", float]:
    """Returns a connection that is not yet open, and the time for each request."""
    from ..runtime import loop
    from ..runtime.settings import MAX_MESSAGE_MIB, PROTOCOL, STRICT, TIMEOUT, TOLERATE, Settings, parse_timeout

    settings = Settings()
    try:
        settings.check()
        seconds = parse_timeout(options.timeout) if options.timeout else settings[TIMEOUT]
    except ValueError as error:
        raise UsageError(f"--timeout is '{options.timeout}': {error}.") from None
    try:
        tolerate = parse_tolerated(options.tolerate) if options.tolerate else settings[TOLERATE]
    except ValueError as error:
        raise UsageError(f"--tolerate is '{','.join(options.tolerate)}': {error}.") from None
    chosen: dict[str, Any] = {
        "protocol": options.protocol or settings[PROTOCOL],
        "strict": settings[STRICT],
        "tolerate": tolerate,
        "max_bytes": settings[MAX_MESSAGE_MIB],
    }
    return loop.run(target.connection(options.config and options.config[1], **chosen)), seconds


def add_login_advice(error: BaseException) -> None:
    if isinstance(error, HttpError) and error.status == 401:
        error.add("Give a token that it accepts with --token-env, or the --state that rfmcp login writes.")


def _variable(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition("=")
    return name, value if has_value else _from_environment(name, "--env")


def _header(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition(":")
    if not has_value:
        raise UsageError("--header takes 'NAME: VALUE'.")
    return name.strip(), value.strip()


def _from_environment(name: str, option: str) -> str:
    if name not in os.environ:
        # It may be the secret itself, given by mistake.
        shown = f" {name}" if name.isidentifier() and name.isupper() else ""
        raise UsageError(f"{option} takes the name of an environment variable, and the variable{shown} is not set.")
    return os.environ[name]
