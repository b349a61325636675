"""Turns the arguments of the connecting keywords into a Target."""

import re
from collections.abc import Sequence
from typing import Any

from ..client import misspelt_options, queued_answers
from ..client.targets import TRANSPORTS, Target
from ..errors import UsageError
from ..protocol.meta import Declared
from ..runtime.handles import ServerHandle
from ..transports.certificates import CertificateOptions
from .base import as_text, json_object, texts

CERTIFICATE_OPTIONS = ("ca_file", "client_cert", "client_key")


def command_line(args: Sequence[Any], options: Sequence[str]) -> list[str]:
    """Returns a program's arguments. A list stands for its items, which are never taken for misspelt `options`."""
    words: list[str] = []
    for arg in args:
        if isinstance(arg, str):
            misspelt_options.refuse(arg, words, options)
        items = arg if isinstance(arg, list | tuple) else [arg]
        words += [as_text(item, "an argument") for item in items]
    return words


def build_target(
    target: Any,
    args: Sequence[str] = (),
    *,
    env: Any = None,
    cwd: Any = None,
    headers: Any = None,
    token: Any = None,
    user: Any = None,
    transport: str | None = None,
) -> Target:
    if transport is not None:
        transport = transport.lower()
        if transport not in TRANSPORTS:
            raise UsageError(f"Argument transport is '{transport}': expected one of {', '.join(TRANSPORTS)}.")
    if user is not None and not hasattr(user, "auth_for"):
        raise UsageError("Argument user takes what New OAuth User returned.")
    server = target if isinstance(target, ServerHandle) else None
    if server:
        if server.entry and not server.entry.pending:
            raise UsageError(f"Server '{server.label}' has been stopped.")
        if server.command and (transport == "stdio" or not server.url):
            target = server.command
            args = [*server.args, *args]
        else:
            target = server.sse_url if server.sse_url and transport == "sse" else server.url
    elif isinstance(target, list | tuple) and target:
        words = [as_text(word, "the command") for word in target]
        target = words[0]
        args = [*words[1:], *args]
    built = Target(
        target=as_text(target, "target").strip(),
        args=args,
        env=texts(env, "env"),
        cwd=None if cwd is None else as_text(cwd, "cwd"),
        headers=texts(headers, "headers"),
        transport=transport,
        user=user,
        server=server,
    )
    if sum([token is not None, user is not None, built.has_authorization]) > 1:
        raise UsageError("Give only one of token=, user= and an Authorization header.")
    if token is not None:
        built.use_token(as_text(token, "token"), "Argument token")
    return built


def certificate_options(ca_file: Any, client_cert: Any, client_key: Any) -> CertificateOptions:
    given = zip(CERTIFICATE_OPTIONS, (ca_file, client_cert, client_key), strict=True)
    paths = [None if value is None else as_text(value, name) for name, value in given]
    return CertificateOptions(paths[0], paths[1], paths[2])


def declared_capabilities(given: Any) -> Declared:
    """`given` is the protocol's own JSON, a list of names, or names in one text."""
    if isinstance(given, dict) or str(given).lstrip().startswith("{"):
        return queued_answers.declare([]) | json_object(given, "capabilities")
    if isinstance(given, list | tuple):
        return queued_answers.declare([str(name) for name in given])
    return queued_answers.declare(re.findall(r"[^\s,]+", str(given or "").lower()))
