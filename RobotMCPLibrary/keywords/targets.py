"""From the arguments of the connecting keywords to a Target."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from ..client import queued_answers
from ..client.targets import TRANSPORTS, Target
from ..errors import UsageError
from ..masking import secrets
from ..runtime.handles import ServerHandle
from .base import as_text, json_object, texts

_SYNONYMS = {"environment": "env", "directory": "cwd", "workdir": "cwd", "bearer": "token", "auth": "token"}


def command_line(args: Sequence[Any], options: Sequence[str]) -> list[str]:
    """A program's arguments. Robot passes a misspelt option as one of these, so those are refused."""
    words: list[str] = []
    for arg in args:
        named = re.match(r"([A-Za-z_]+) ?=", arg) if isinstance(arg, str) else None
        if named and not (words and words[-1].startswith("-")) and (meant := _option_like(named[1], options)):
            raise UsageError(
                f"There is no option '{named[1]}'. Did you mean '{meant}'? "
                f'If it is an argument of the program, pass it in a list: ${{{{["{named[0]}..."]}}}}'
            )
        words += [as_text(word, "an argument") for word in (arg if isinstance(arg, list | tuple) else [arg])]
    return words


def _option_like(name: str, options: Sequence[str]) -> str | None:
    if name.isupper():  # an environment variable, as for `env` or `docker`
        return None
    name = _SYNONYMS.get(name.lower(), name.lower())
    alike = [option for option in options if sorted(option) == sorted(name) or name.startswith(f"{option}_")]
    return next(iter(difflib.get_close_matches(name, options, cutoff=0.75) + alike), None)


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
    if transport is not None and (transport := transport.lower()) not in TRANSPORTS:
        raise UsageError(f"Argument transport is '{transport}': expected one of {', '.join(TRANSPORTS)}.")
    if user is not None and not hasattr(user, "auth_for"):
        raise UsageError("Argument user takes what New OAuth User returned.")
    server = target if isinstance(target, ServerHandle) else None
    if server:
        if server.entry and not server.entry.pending:
            raise UsageError(f"Server '{server.label}' has been stopped.")
        target, args = server.url or server.command, [*server.args, *args]
    elif isinstance(target, list | tuple) and target:
        target, *args = *(as_text(word, "the command") for word in target), *args
    built = Target(as_text(target, "target").strip(), args, texts(env, "env"), None, texts(headers, "headers"))
    built.cwd = None if cwd is None else as_text(cwd, "cwd")
    built.transport, built.user, built.server = transport, user, server
    authorize(built, token)
    return built


def authorize(target: Target, token: Any) -> None:
    in_headers = any(name.lower() == "authorization" for name in target.headers)
    if sum([token is not None, target.user is not None, in_headers]) > 1:
        raise UsageError("Give only one of token=, user= and an Authorization header.")
    if token is not None:
        if not (value := re.sub(r"(?i)^bearer\s+", "", as_text(token, "token").strip())):
            raise UsageError("Argument token is empty.")
        secrets.add(value)
        target.headers = {**target.headers, "Authorization": f"Bearer {value}"}


def declared_capabilities(given: Any) -> dict[str, Any]:
    """Those named or spelt out, and those that the test has prepared an answer for."""
    if isinstance(given, dict) or str(given).lstrip().startswith("{"):
        return dict.fromkeys(queued_answers.prepared()) | json_object(given, "capabilities")
    names = set(given if isinstance(given, list | tuple) else re.findall(r"[^\s,]+", str(given or "").lower()))
    if unknown := names - set(queued_answers.CAPABILITIES):
        raise UsageError(
            f"Unknown capability '{min(unknown)}': expected some of {', '.join(queued_answers.CAPABILITIES)}."
        )
    return dict.fromkeys(names | queued_answers.prepared())
