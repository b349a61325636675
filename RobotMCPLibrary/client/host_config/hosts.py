"""Reads the entries of the hosts that have keys of their own: Codex, opencode, Continue and Zed."""

import os
from collections.abc import Mapping
from typing import ClassVar

from ...masking import secrets
from ...values.json_values import Json, as_dict
from .entry import Entry, Transport, keys_of_codex
from .folders import Folders
from .variables import ContinueVariables, OpencodeVariables, Variables


class CodexEntry(Entry):
    """Codex fills no variables in text. It has keys whose values are the names of variables."""

    known_keys = (
        "command",
        "args",
        "env",
        "env_vars",
        "cwd",
        "url",
        "http_headers",
        "env_http_headers",
        "bearer_token_env_var",
    )
    refused_keys: ClassVar[Mapping[str, str]] = {
        "headers": "Codex calls it 'http_headers'",
        "bearer_token": "Codex takes the name of a variable, as 'bearer_token_env_var'",
        "http_headers_helper": "Use 'env_http_headers'",
    }

    def _make_variables(self) -> Variables:
        return Variables(self._folders)

    def _transport(self) -> Transport | None:
        is_remote = "url" in self._fields and "command" not in self._fields
        return "http" if is_remote else None

    def _env(self) -> dict[str, str]:
        listed = self._fields.get("env_vars", [])
        if not isinstance(listed, list):
            raise ValueError("'env_vars' must be a list of names")
        passed_on = {}
        for index, item in enumerate(listed):
            table = item if isinstance(item, dict) else {"name": item}
            name = self._text(table.get("name"), f"env_vars[{index}]")
            if table.get("source", "local") != "local":
                raise ValueError(f"only Codex can fill 'env_vars[{index}]', because its source is not local")
            if name in os.environ:
                passed_on[name] = os.environ[name]
        return passed_on | super()._env()

    def _headers(self) -> dict[str, str]:
        headers = self._mapping(self._fields.get("http_headers"), "http_headers")
        for header, name in self._mapping(self._fields.get("env_http_headers"), "env_http_headers").items():
            # Codex leaves such a header out if its variable is unset or blank.
            if os.environ.get(name, "").strip():
                headers = _with_header(headers, header, self._variables.look_up(name, f"env_http_headers.{header}"))
        if "bearer_token_env_var" in self._fields:
            token = os.environ.get(self._text(self._fields["bearer_token_env_var"], "bearer_token_env_var"), "")
            if not token.strip():
                # The name is not shown, because people put the token itself there by mistake.
                raise ValueError("the environment variable that 'bearer_token_env_var' names is not set, or is empty")
            headers = _with_token(headers, token)
        return headers


class OpencodeEntry(Entry):
    """opencode has the program and its arguments in one list."""

    known_keys = ("type", "command", "cwd", "environment", "url", "headers")
    refused_keys: ClassVar[Mapping[str, str]] = {
        "args": "opencode has the arguments in the list 'command'",
        "env": "opencode calls it 'environment'",
        **keys_of_codex("environment", "headers", "{env:NAME}"),
    }

    def _make_variables(self) -> Variables:
        return OpencodeVariables(self._folders)

    def _transport(self) -> Transport | None:
        if self._fields.get("type") not in ("local", "remote"):
            raise ValueError("'type' must be local or remote")
        return None

    def _target_key(self, transport: Transport | None) -> str:
        return super()._target_key("stdio" if self._fields["type"] == "local" else "http")

    def _command_line(self, env: Mapping[str, str]) -> tuple[str, list[str]]:
        command, *args = self._texts("command", env) or [""]
        return self._checked_path(command, "command"), args

    def _env(self) -> dict[str, str]:
        return self._mapping(self._fields.get("environment"), "environment")


class ContinueEntry(Entry):
    """Continue keeps the headers among its options for requests."""

    known_keys = ("type", "command", "args", "env", "cwd", "url", "apiKey", "requestOptions")
    refused_keys: ClassVar[Mapping[str, str]] = {
        "headers": "Continue has it inside 'requestOptions'",
        **keys_of_codex("env", "requestOptions.headers", "${{ secrets.NAME }}"),
    }

    def _make_variables(self) -> Variables:
        return ContinueVariables(self._folders)

    def _headers(self) -> dict[str, str]:
        listed = as_dict(self._fields.get("requestOptions")).get("headers")
        headers = self._mapping(listed, "requestOptions.headers")
        if "apiKey" not in self._fields:
            return headers
        if any(name.lower() == "authorization" for name in headers):
            raise ValueError("it has both 'apiKey' and an Authorization header")
        return _with_token(headers, self._text(self._fields["apiKey"], "apiKey"))


class ZedEntry(Entry):
    """Zed's older form has the program, its arguments and its environment in an object under `command`."""

    def __init__(self, fields: Json, folders: Folders) -> None:
        if isinstance(fields.get("command"), dict):
            inner = dict(fields["command"])
            program = inner.pop("path", None)
            if not program:
                raise ValueError("its 'command' has no 'path'")
            fields = fields | inner | {"command": program}
        super().__init__(fields, folders)


def _with_header(headers: dict[str, str], name: str, value: str) -> dict[str, str]:
    others = {other: text for other, text in headers.items() if other.lower() != name.lower()}
    return others | {name: value}


def _with_token(headers: dict[str, str], token: str) -> dict[str, str]:
    secrets.add(token)
    return _with_header(headers, "Authorization", f"Bearer {token}")
