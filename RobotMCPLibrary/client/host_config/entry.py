"""Reads a server's entry in the form that most hosts share. `hosts.py` has the forms that differ from it."""

import difflib
import json
import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from ...masking import secrets
from ...values.json_values import Json
from . import files
from .folders import GEMINI_EXTENSION, Folders, expand_home
from .variables import DollarVariables, Filled, GeminiVariables, Variables

Transport = Literal["stdio", "http", "sse"]

URL_KEYS = ("url", "serverUrl", "httpUrl")
TARGET_KEYS = ("command", *URL_KEYS)

_TYPE_KEYS = ("type", "transport", "transportType")
_OAUTH_KEYS = ("oauth", "auth", "scopes", "oauth_resource")
# Other tools have these names for a key. They are given without case or separators.
_OTHER_NAMES = {
    **dict.fromkeys(("environment", "environmentvariables", "envvars"), "env"),
    **dict.fromkeys(("workingdirectory", "workingdir", "workdir", "directory"), "cwd"),
    **dict.fromkeys(("httpheaders", "requestheaders"), "headers"),
    "arguments": "args",
}
_TRANSPORTS: dict[str, Transport] = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "sse": "sse",
}


def keys_of_codex(env_key: str, headers_key: str, variable: str) -> dict[str, str]:
    """Returns the advice for Codex's keys that name variables, in another host's keys and way to write a variable."""
    return {
        "env_vars": f"Only Codex reads it. In '{env_key}', give each NAME the value '{variable}'",
        "env_http_headers": f"Only Codex reads it. In '{headers_key}', give each header the value '{variable}'",
        "bearer_token_env_var": f"Only Codex reads it. In '{headers_key}', set Authorization to 'Bearer {variable}'",
    }


@dataclass(frozen=True)
class ServerConfig:
    """`target` is a command or a URL. `transport` is None for a URL whose transport the file leaves open."""

    target: str
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    transport: Transport | None = None


class Entry:
    """A subclass overrides the parts that its host writes differently."""

    known_keys: ClassVar[tuple[str, ...]] = (*TARGET_KEYS, "type", "args", "env", "envFile", "cwd", "headers")
    # To skip one of these keys would test another server than the one that the user means. Each has its advice.
    refused_keys: ClassVar[Mapping[str, str]] = {
        "headersHelper": "Use 'headers' with ${env:NAME}",
        **keys_of_codex("env", "headers", "${NAME}"),
    }

    def __init__(self, fields: Json, folders: Folders) -> None:
        self._fields = {str(key): value for key, value in fields.items() if value not in (None, "")}
        self._folders = folders
        self._variables = self._make_variables()

    def server(self) -> ServerConfig:
        self._check_keys()
        transport = self._transport()
        key = self._target_key(transport)
        if key == "command":
            return self._local()
        return self._remote(key, transport)

    def oauth_keys(self) -> list[str]:
        """Returns the keys that tell the host how to sign in."""
        if not self._fields.keys() & set(URL_KEYS):
            return []
        return [key for key in _OAUTH_KEYS if self._fields.get(key)]

    def has(self, key: str) -> bool:
        return key in self._fields

    def filled(self) -> list[Filled]:
        """Returns the variables that `server` has filled in."""
        return self._variables.filled

    def has_relative_command(self) -> bool:
        """Whether the command, as it is written, is a path from the working folder."""
        command = str(self._fields.get("command", ""))
        return Path(command).name != command and not Path(command).is_absolute() and not command.startswith("$")

    def _make_variables(self) -> Variables:
        file = self._folders.file
        is_in_its_folder = file.parent.name in (".gemini", ".qwen")  # Qwen Code is a fork of Gemini CLI.
        is_gemini = is_in_its_folder or file.name == GEMINI_EXTENSION or "httpUrl" in self._fields
        return GeminiVariables(self._folders) if is_gemini else DollarVariables(self._folders)

    def _transport(self) -> Transport | None:
        """Returns the transport that the entry names, if it names one."""
        key = next((key for key in _TYPE_KEYS if key in self._fields), None)
        if key is None:
            return None
        written = self._fields[key]
        name = re.sub(r"[-_\s]", "", written.lower()) if isinstance(written, str) else ""
        if name not in _TRANSPORTS:
            raise ValueError(f"'{key}' must be stdio, http or sse")
        return _TRANSPORTS[name]

    def _command_line(self, env: Mapping[str, str]) -> tuple[str, list[str]]:
        return self._path("command"), self._texts("args", env)

    def _env(self) -> dict[str, str]:
        return self._mapping(self._fields.get("env"), "env")

    def _headers(self) -> dict[str, str]:
        return self._mapping(self._fields.get("headers"), "headers")

    def _check_keys(self) -> None:
        by_lower_case = {key.lower(): key for key in self.known_keys}
        for key in self._fields:
            if key in self.refused_keys:
                raise ValueError(f"'{key}' is not supported. {self.refused_keys[key]}")
            if key in self.known_keys:
                continue
            alike = difflib.get_close_matches(key.lower(), by_lower_case, n=1, cutoff=0.85)
            meant = by_lower_case[alike[0]] if alike else _OTHER_NAMES.get(re.sub("[-_]", "", key.lower()))
            if meant in self.known_keys:
                raise ValueError(f"'{key}' would be ignored. Hosts spell it '{meant}'")

    def _target_key(self, transport: Transport | None) -> str:
        """Returns the key that holds the command or the URL."""
        wanted: tuple[str, ...] = TARGET_KEYS
        if transport == "stdio":
            wanted = ("command",)
        elif transport:
            wanted = URL_KEYS
        keys = [key for key in wanted if key in self._fields]
        if not keys:
            raise ValueError("it has no " + " or ".join(f"'{key}'" for key in wanted[:2]))
        if any(self._fields[key] != self._fields[keys[0]] for key in keys):
            raise ValueError("it has both " + " and ".join(f"'{key}'" for key in keys))
        return keys[0]

    def _remote(self, key: str, transport: Transport | None) -> ServerConfig:
        url = self._text(self._fields[key], key).strip()
        headers = self._headers()
        self._variables.check()
        if not re.match("https?://", url, re.IGNORECASE):
            raise ValueError(f"'{key}' must start with http:// or https://")
        if transport is None and "httpUrl" in self._fields:
            transport = "http"
        secrets.learn(headers)
        secrets.learn_command([url])
        return ServerConfig(url, headers=headers, transport=transport)

    def _local(self) -> ServerConfig:
        env = self._env()
        env_file = self._path("envFile")
        cwd = self._folders.project / self._path("cwd")
        command, args = self._command_line(env)
        self._variables.check()
        if not command or "://" in command:
            raise ValueError("'command' must name a program. A URL goes in 'url'")
        if _is_a_command_line(command, cwd):
            raise ValueError("'command' holds a whole command line. Give the program and each argument separately")
        is_path = Path(command).name != command
        if is_path:
            command = str(cwd / command)
        if env_file:
            file = self._folders.project / env_file
            env = files.read_env_file(file, f"its envFile '{file}'") | env
        if self._folders.plugin:
            env = {"CLAUDE_PLUGIN_ROOT": str(self._folders.plugin)} | env
        secrets.learn(env)
        secrets.learn_command([command, *args])
        return ServerConfig(command, args, env, str(cwd), transport="stdio")

    def _texts(self, key: str, own_names: Collection[str]) -> list[str]:
        listed = self._fields.get(key, [])
        if not isinstance(listed, list):
            raise ValueError(f"'{key}' must be a list, with one item for each argument")
        return [self._text(item, f"{key}[{index}]", own_names) for index, item in enumerate(listed)]

    def _mapping(self, values: Any, place: str) -> dict[str, str]:
        if values is None:
            return {}
        if not isinstance(values, dict):
            raise ValueError(f"'{place}' must be an object of names and values")
        return {str(name): self._text(value, f"{place}.{name}") for name, value in values.items() if value is not None}

    def _path(self, key: str) -> str:
        return self._checked_path(self._text(self._fields.get(key, ""), key), key)

    def _checked_path(self, path: str, key: str) -> str:
        if re.search(r"[\x00-\x1f]", path):
            raise ValueError(f"'{key}' holds a control character, such as \\t or \\n. Write each backslash twice")
        return expand_home(path.strip(" "))

    def _text(self, value: Any, place: str, own_names: Collection[str] = ()) -> str:
        if isinstance(value, bool):
            return json.dumps(value)
        if not isinstance(value, str):
            raise ValueError(f"'{place}' must be text")
        return self._variables.fill(value, place, own_names)


def _is_a_command_line(command: str, cwd: Path) -> bool:
    """Whether the first word is a program and the whole is none. A program's path may hold spaces."""

    def is_program(name: str) -> bool:
        return bool(shutil.which(name) or shutil.which(str(cwd / name)))

    return " " in command and is_program(command.partition(" ")[0]) and not is_program(command)
