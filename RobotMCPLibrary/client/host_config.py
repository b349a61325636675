"""Reads one server from the config file of an MCP host, as that host would.

Messages name keys, variables and lines, and never a value: any of them may be a secret.
"""

import difflib
import io
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..errors import UsageError
from ..masking import secrets
from ..values import json_files

Transport = Literal["stdio", "http", "sse"]

_TARGETS = ("command", "url", "serverUrl", "httpUrl")
_TYPE_KEYS = ("type", "transport", "transportType")
_KEYS = (*_TARGETS, "type", "args", "env", "envFile", "cwd", "headers")
_TYPES: dict[str, Transport] = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "sse": "sse",
}

# Other uses of ${...}, such as ${1} or ${NAME%.txt}, are meant for a shell.
_VARIABLE = r"\$\{(?P<name>/|[A-Za-z_]\w*+(?::(?!-)[^{}:]*+)?)(?::-(?P<default>(?:[^{}]|\{[^{}]*+\})*+))?\}"
_GEMINI_VARIABLE = _VARIABLE + r"|\$(?P<bare>[A-Za-z_]\w*)"


@dataclass(frozen=True)
class ServerConfig:
    """`target` is a command or a URL. `transport` is None for a URL whose transport the file leaves open."""

    target: str
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    transport: Transport | None = None


def read_server(path: str | os.PathLike[str], name: str) -> ServerConfig:
    file = Path(_expand_home(os.fspath(path))).absolute()
    try:
        data = json_files.parse(json_files.read_text(file, "it"), parse_int=str, parse_float=str)
        return _Entry(_find(data, name), file).server()
    except ValueError as error:
        raise UsageError(f"Can't read server '{name}' from '{path}': {error}.") from None


def _expand_home(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (Path would drop the "./" of a command)


def _at(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _find(data: Any, name: str) -> dict[str, Any]:
    sections = [
        _at(data, "mcpServers"),
        _at(data, "servers"),
        _at(data, "mcp", "servers"),  # VS Code's settings.json, nested or dotted
        _at(data, "mcp.servers"),
        _at(data, "context_servers"),  # Zed
    ]
    if not any(sections):  # a plugin's .mcp.json has its servers at the top
        sections = [{key: value for key, value in _at(data).items() if _at(value).keys() & set(_TARGETS)}]
    # In ~/.claude.json, a project's own servers hide the user's.
    project = _at(data, "projects", Path.cwd().as_posix(), "mcpServers")
    found = [project[name]] if name in project else [section[name] for section in sections if name in section]
    if not found:
        names = ", ".join(f"'{known}'" for section in [project, *sections] for known in section)
        raise ValueError(f"it has only {secrets.quote(names)}" if names else "it has no 'mcpServers' or 'servers'")
    if any(other != found[0] for other in found):
        raise ValueError("two sections define it differently")
    if not isinstance(found[0], dict):
        raise ValueError("the entry must be an object")
    return {key: value for key, value in found[0].items() if value not in (None, "")}


def _workspace(file: Path) -> Path:
    """The project that a file belongs to. A file for all of a user's projects belongs to the current folder."""
    folder = Path(os.path.normpath(file.parent))
    if folder.name.startswith("."):  # .vscode, .cursor, .gemini
        folder = folder.parent
    return Path.cwd() if folder == Path.home() or folder.name in ("User", "windsurf") else folder


class _Entry:
    def __init__(self, entry: dict[str, Any], file: Path) -> None:
        self._entry = entry
        self._workspace = _workspace(file)
        self._variable = _GEMINI_VARIABLE if file.parent.name == ".gemini" or "httpUrl" in entry else _VARIABLE
        self._predefined = {
            "workspaceFolder": str(self._workspace),
            "workspaceRoot": str(self._workspace),
            "workspaceFolderBasename": self._workspace.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }
        self._problems: dict[str, None] = {}

    def server(self) -> ServerConfig:
        self._check_keys()
        key, transport = self._kind()
        return self._local() if key == "command" else self._remote(key, transport)

    def _check_keys(self) -> None:
        if "headersHelper" in self._entry:
            raise ValueError("'headersHelper' is not supported. Use 'headers' with ${env:NAME}")
        known = {key.lower(): key for key in _KEYS}
        for key in self._entry:
            if key not in _KEYS and (near := difflib.get_close_matches(key.lower(), known, 1, 0.85)):
                raise ValueError(f"'{key}' would be ignored. Hosts spell it '{known[near[0]]}'")

    def _kind(self) -> tuple[str, Transport | None]:
        """The key that holds the target, and the transport."""
        transport = None
        if type_key := next((key for key in _TYPE_KEYS if key in self._entry), None):
            transport = _TYPES.get(re.sub(r"[-_\s]", "", str(self._entry[type_key]).lower()))
            if not transport:
                raise ValueError(f"'{type_key}' must be stdio, http or sse")
        wanted = _TARGETS if not transport else _TARGETS[:1] if transport == "stdio" else _TARGETS[1:]
        keys = [key for key in wanted if key in self._entry]
        if not keys:
            raise ValueError("it has no " + " or ".join(f"'{key}'" for key in wanted[:2]))
        if any(self._entry[key] != self._entry[keys[0]] for key in keys):
            raise ValueError("it has both " + " and ".join(f"'{key}'" for key in keys))
        return keys[0], transport or ("http" if "httpUrl" in keys else None)

    def _remote(self, key: str, transport: Transport | None) -> ServerConfig:
        url, headers = self._text(self._entry[key], key).strip(), self._mapping("headers")
        self._check_variables()
        if not re.match("https?://", url, re.IGNORECASE):
            raise ValueError(f"'{key}' must start with http:// or https://")
        secrets.learn_command([url])
        return ServerConfig(url, headers=headers, transport=transport)

    def _local(self) -> ServerConfig:
        listed = self._entry.get("args", [])
        if not isinstance(listed, list):
            raise ValueError("'args' must be a list, with one item for each argument")
        args = [self._text(arg, f"args[{index}]") for index, arg in enumerate(listed)]
        command, env, env_file = self._path("command"), self._mapping("env"), self._path("envFile")
        cwd = self._workspace / self._path("cwd")
        self._check_variables()
        if not command or "://" in command:
            raise ValueError("'command' must name a program. A URL goes in 'url'")
        if Path(command).name != command:
            command = str(cwd / command)
        if env_file:
            env = _read_env_file(self._workspace / env_file) | env
        secrets.learn_command([command, *args])
        return ServerConfig(command, args, env, str(cwd), transport="stdio")

    def _mapping(self, key: str) -> dict[str, str]:
        values = self._entry.get(key, {})
        if not isinstance(values, dict):
            raise ValueError(f"'{key}' must be an object of names and values")
        texts = {name: self._text(value, f"{key}.{name}") for name, value in values.items() if value is not None}
        secrets.learn(texts)
        return texts

    def _path(self, key: str) -> str:
        path = self._text(self._entry.get(key, ""), key).strip(" ")
        if re.search(r"[\x00-\x1f]", path):
            raise ValueError(f"'{key}' holds a control character, such as \\t or \\n. Write each backslash twice")
        return _expand_home(path)

    def _text(self, value: Any, place: str) -> str:
        if isinstance(value, bool):
            return json.dumps(value)
        if not isinstance(value, str):
            raise ValueError(f"'{place}' must be text")
        return re.sub(self._variable, lambda match: self._value(match, place), value)

    def _value(self, match: re.Match[str], place: str) -> str:
        written = match["name"] or match["bare"]
        if written in self._predefined:
            return self._predefined[written]
        name = written.removeprefix("env:")
        value = os.environ.get(name)
        if ":" in name:
            self._problems[f"only a host can fill ${{{name}}} in '{place}', so use ${{env:NAME}} instead"] = None
        elif not value and match["default"] is not None:
            value = self._text(match["default"], place)
        elif value is None:
            self._problems[f"the environment variable {name} in '{place}' is not set"] = None
        secrets.learn({name: value})
        return value or ""

    def _check_variables(self) -> None:
        if self._problems:
            raise ValueError("; ".join(self._problems))


def _read_env_file(file: Path) -> dict[str, str]:
    # dotenv_values() would skip a line that it can't parse, and expand variables, which hosts don't.
    from dotenv.parser import parse_stream

    subject = f"its envFile '{file}'"
    env = {}
    for key, value, original, failed in parse_stream(io.StringIO(json_files.read_text(file, subject), newline=None)):
        if failed or (key and value is None):
            blank_lines = original.string[: -len(original.string.lstrip())].count("\n")
            raise ValueError(f"line {original.line + blank_lines} of {subject} is not NAME=value")
        if key and value is not None:
            env[key] = value
    secrets.learn(env)
    return env
