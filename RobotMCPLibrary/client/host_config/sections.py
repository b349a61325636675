"""Finds a server by its name, wherever in a config file its host keeps the servers."""

from pathlib import Path
from typing import Any, NamedTuple

from ...masking import secrets
from ...values.json_values import Json, as_dict, as_list
from .entry import TARGET_KEYS, Entry
from .folders import Folders
from .hosts import CodexEntry, ContinueEntry, OpencodeEntry, ZedEntry

_SECTIONS: dict[tuple[str, ...], type[Entry]] = {
    ("mcpServers",): Entry,
    ("servers",): Entry,
    # VS Code's settings may be nested or dotted, and a .code-workspace file has them one level down.
    ("mcp", "servers"): Entry,
    ("mcp.servers",): Entry,
    ("settings", "mcp", "servers"): Entry,
    ("settings", "mcp.servers"): Entry,
    ("customizations", "vscode", "mcp", "servers"): Entry,  # This is a dev container's.
    ("context_servers",): ZedEntry,
    ("mcp_servers",): CodexEntry,
}
# One brace too early puts such a key among the servers.
_SETTINGS_OF_A_SERVER = {"env", "envFile", "environment", "args", "cwd", "headers"}


class _Listed(NamedTuple):
    name: str
    fields: Any
    form: type[Entry]


def find(file: Path, data: Any, name: str) -> Entry:
    listed = _servers(data)
    # In ~/.claude.json, a project's own servers hide the user's.
    of_project = _section(_at(data, "projects", Path.cwd().as_posix(), "mcpServers"), Entry)
    found = _named(of_project, name) or _named(listed, name)
    if not found:
        raise ValueError(_what_it_has(data, [*of_project, *listed]))
    first = found[0]
    if any(other.fields != first.fields for other in found):
        raise ValueError("two sections or entries define it differently")
    if not isinstance(first.fields, dict):
        raise ValueError("the entry must be an object")
    for other in [*of_project, *listed]:
        if other.name in _SETTINGS_OF_A_SERVER and not as_dict(other.fields).keys() & set(TARGET_KEYS):
            raise ValueError(f"'{other.name}' stands beside the servers, where it is ignored. Move it into an entry")
    return first.form(first.fields, Folders(file, data))


def _servers(data: Any) -> list[_Listed]:
    listed = []
    for keys, form in _SECTIONS.items():
        listed += _section(_at(data, *keys), form)
    # Other hosts have settings under "mcp", where opencode has its servers.
    listed += _section(_entries_among(_at(data, "mcp")), OpencodeEntry)
    for fields in map(as_dict, as_list(as_dict(data).get("mcpServers"))):
        if isinstance(fields.get("name"), str):
            listed.append(_Listed(fields["name"], fields, ContinueEntry))
    # A plugin's .mcp.json has its servers at the top.
    return listed or _section(_entries_among(as_dict(data)), Entry)


def _what_it_has(data: Any, listed: list[_Listed]) -> str:
    section = as_dict(data).get("mcpServers")
    if isinstance(section, str) or any(isinstance(item, str) for item in as_list(section)):
        return "its 'mcpServers' only names another file. Give the path of that file"
    if listed:
        clause = "it has only " + secrets.quote(", ".join(f"'{server.name}'" for server in listed))
    elif _at(data, "projects"):
        clause = "its servers are under 'projects', and none of those is the folder that this run started in"
    else:
        clause = "it has no 'mcpServers' or 'servers', and no server under 'mcp' or 'mcp_servers'"
    if any("uses" in as_dict(item) for item in as_list(section)):
        clause += ". A block that 'uses' names is not fetched"
    return clause


def _at(data: Any, *keys: str) -> Json:
    for key in keys:
        data = as_dict(data).get(key)
    return as_dict(data)


def _entries_among(values: Json) -> Json:
    """Returns those of the values that have a command or a URL."""
    return {name: fields for name, fields in values.items() if as_dict(fields).keys() & set(TARGET_KEYS)}


def _section(servers: Json, form: type[Entry]) -> list[_Listed]:
    return [_Listed(name, fields, form) for name, fields in servers.items()]


def _named(listed: list[_Listed], name: str) -> list[_Listed]:
    return [server for server in listed if server.name == name]
