"""Reads one server from the config file of an MCP host, as that host would.

Inside this package a `ValueError` holds a clause that names the cause. It may name keys, variables and lines, but never
a value, because any value may be a secret.
"""

import os
from pathlib import Path

from ...errors import UsageError
from ...masking import secrets
from ...runtime import transcript
from ...runtime.event import Event
from . import claude_limits, files, sections
from .entry import ServerConfig
from .folders import expand_home

__all__ = ["ServerConfig", "read_server"]


def read_server(path: str | os.PathLike[str], name: str, *, has_credentials: bool = False) -> ServerConfig:
    """Reads the server `name`. `has_credentials` says that the caller brings a token or a user of its own."""
    file = Path(expand_home(os.fspath(path))).absolute()
    try:
        data = files.load(file)
        entry = sections.find(file, data, name)
        server = entry.server()
    except ValueError as error:
        raise UsageError(f"Can't read server '{name}' from '{path}': {error}.") from None
    except RecursionError:
        raise UsageError(f"Can't read server '{name}' from '{path}': it is nested too deeply.") from None
    warning = claude_limits.warning(file, data, name, entry, server)
    if warning:
        transcript.record(Event("warning", transcript.CLIENT, transcript.CLIENT, warning))
    oauth_keys = entry.oauth_keys()
    if oauth_keys:
        _say_that_oauth_is_unused(name, oauth_keys, has_credentials)
    return server


def _say_that_oauth_is_unused(name: str, keys: list[str], has_credentials: bool) -> None:
    listed = ", ".join(f"'{key}'" for key in keys)
    text = f"The OAuth settings in the config of server '{secrets.quote(name)}' are not used: {listed}."
    if has_credentials:
        event = Event("note", transcript.CLIENT, transcript.CLIENT, text)
    else:
        advice = "To sign in, give them to New OAuth User as client_id=, client_secret= and scope=, and pass user=."
        event = Event("warning", transcript.CLIENT, transcript.CLIENT, f"{text} {advice}")
    transcript.record(event)
