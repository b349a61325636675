"""Finds what an entry relies on that we support and Claude's hosts don't. Their files are known by their names."""

import os
from pathlib import Path
from typing import Any

from ...masking.secrets import quote
from ...values.json_values import as_dict
from .entry import Entry, ServerConfig
from .folders import CLAUDE_DESKTOP

_CLAUDE_CODE = (".mcp.json", ".claude.json")


def warning(file: Path, data: Any, name: str, entry: Entry, server: ServerConfig) -> str | None:
    """Returns a warning if the entry, which works for us, may not work in its host."""
    faults = [f"ignores '{key}'" for key in ("cwd", "envFile") if entry.has(key)]
    if file.name == CLAUDE_DESKTOP:
        host = "Claude Desktop"
        if name not in as_dict(as_dict(data).get("mcpServers")):
            faults.append("reads only 'mcpServers'")
        faults += [f"fills no variable in '{filled.place}'" for filled in entry.filled()]
        faults += [f"needs an absolute path in '{place}'" for place in _relative_paths(entry, server)]
    elif file.name in _CLAUDE_CODE and "servers" not in as_dict(data):  # Visual Studio's .mcp.json has that key.
        host = "Claude Code"
        foreign = [filled for filled in entry.filled() if not filled.is_plain]
        faults += [f"fills only ${{NAME}} from the environment in '{filled.place}'" for filled in foreign]
    else:
        return None
    if not faults:
        return None
    return f"Server '{quote(name)}' may not work in {host}, which {quote('; '.join(dict.fromkeys(faults)))}."


def _relative_paths(entry: Entry, server: ServerConfig) -> list[str]:
    """Returns the places that name a file from our working folder, which the host doesn't share."""
    if server.cwd is None:
        return []
    places = ["command"] if entry.has_relative_command() else []
    for index, argument in enumerate(server.args):
        # Unlike `Path`, these take any text, however long.
        path = os.path.join(server.cwd, argument)  # noqa: PTH118
        if argument and path != argument and os.path.exists(path):  # noqa: PTH110
            places.append(f"args[{index}]")
    return places
