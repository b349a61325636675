"""Fills in the variables of a config file. Hosts have several ways to write them, and each way has a class here."""

import os
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...masking import secrets
from ...values import json_files
from . import files
from .folders import CLAUDE_DESKTOP, Folders, expand_home

# These look like environment variables, but their values come from a host's own state.
_FILLED_BY_HOSTS = {
    *("containerWorkspaceFolder", "containerWorkspaceFolderBasename", "devcontainerId", "CLAUDE_PLUGIN_DATA"),
    *("localWorkspaceFolder", "localWorkspaceFolderBasename", "execPath", "file", "fileDirname", "relativeFile"),
}


class Filled(NamedTuple):
    """A variable that was filled in. It `is_plain` if it is `${NAME}` from the environment, or Claude Code's own."""

    place: str
    is_plain: bool


class Variables:
    """Leaves all text as it is. Problems are collected, so that one message can name every variable that is missing."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._problems: list[str] = []
        self.filled: list[Filled] = []

    def fill(self, text: str, place: str, own_names: Collection[str] = ()) -> str:
        """Fills in `text`, which is at `place` in the entry. `own_names` are those that the entry's `env` sets."""
        return text

    def look_up(self, name: str, place: str) -> str:
        """Returns the value of an environment variable that must be set."""
        value = os.environ.get(name)
        if value is None:
            return self._refuse(f"the environment variable {secrets.quote(name)} in '{place}' is not set")
        secrets.learn({name: value})
        return value

    def check(self) -> None:
        if self._problems:
            raise ValueError("; ".join(self._problems))

    def _refuse(self, problem: str) -> str:
        if problem not in self._problems:
            self._problems.append(problem)
        return ""


class DollarVariables(Variables):
    """Fills `${NAME}`, `${env:NAME}` and `${NAME:-default}`, as most hosts do."""

    # Other uses of ${...}, such as ${1} or ${NAME%.txt}, are meant for a shell.
    pattern = r"\$\{(?P<name>/|[A-Za-z_]\w*+(?::(?!-)[^{}:]*+)?)(?::-(?P<default>(?:[^{}]|\{[^{}]*+\})*+))?\}"

    def __init__(self, folders: Folders) -> None:
        super().__init__(folders)
        self._predefined = folders.variables()

    def fill(self, text: str, place: str, own_names: Collection[str] = ()) -> str:
        def replace(match: re.Match[str]) -> str:
            value = self._value(match, place, own_names)
            written = match["name"] or match["bare"]
            is_of_another_host = written in self._predefined and not written.startswith("CLAUDE_")
            if value != match[0]:
                self.filled.append(Filled(place, is_plain=":" not in written and not is_of_another_host))
            return value

        return re.sub(self.pattern, replace, text)

    def _value(self, match: re.Match[str], place: str, own_names: Collection[str]) -> str:
        written = match["name"] or match["bare"]
        if written in self._predefined:
            return self._predefined[written]
        if self._folders.roots and written.startswith(("workspaceFolder", "workspaceRoot")):
            choices = " or ".join(f"${{workspaceFolder:{name}}}" for name in self._folders.roots)
            return self._refuse(f"${{{written}}} in '{place}' must name a folder of the workspace: {choices}")
        name = re.sub("^(env|localEnv):", "", written)
        has_a_value = ":" not in name and (name in os.environ or name in own_names or match["default"] is not None)
        if not has_a_value and _may_be_part_of_a_password(match):
            return self._refuse(
                f"a $ in '{place}' starts a variable that is not set. Its name is not shown, as it may be part of a "
                "password. If so, keep the whole value in an environment variable"
            )
        if ":" in name:
            return self._refuse(f"only a host can fill ${{{name}}} in '{place}', so use ${{env:NAME}} instead")
        if match["default"] is not None and not os.environ.get(name):
            default = self.fill(match["default"], place, own_names)
            secrets.learn({name: default})
            return default
        if written in own_names and not self._host_would_fill(name):
            # The program fills this one from its environment, as mcp-remote does, so no secret is on its command line.
            return match[0]
        if written in _FILLED_BY_HOSTS and written not in os.environ:
            advice = "so set an environment variable of that name in its stead"
            return self._refuse(f"only a host can fill ${{{written}}} in '{place}', {advice}")
        return self.look_up(name, place)

    def _host_would_fill(self, name: str) -> bool:
        return name in os.environ and self._folders.file.name != CLAUDE_DESKTOP


def _may_be_part_of_a_password(match: re.Match[str]) -> bool:
    """Whether what reads as a variable may be a `$` that is there by chance, as in `pa$$w0rd`."""
    if match[0].startswith(("${env:", "${localEnv:", "${input:", "${config:", "${command:")):
        return False
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    stands_apart = before in ("", " ", "=", ":", "/") and after in ("", " ", ":", "/", "\\", "@")
    name = match["name"] or match["bare"]
    is_usual_name = bool(re.fullmatch(r"(_*+[A-Z]++\d?+[A-Z]*+)(_[A-Z\d]*+)*+", name))
    if match["name"]:
        return not (stands_apart or is_usual_name)
    return not (stands_apart and is_usual_name)


class GeminiVariables(DollarVariables):
    """Also fills `$NAME`, as Gemini CLI does."""

    pattern = DollarVariables.pattern + r"|\$(?P<bare>[A-Za-z_]\w*)"


class OpencodeVariables(Variables):
    """Fills `{env:NAME}` and `{file:path}`, as opencode does."""

    def fill(self, text: str, place: str, own_names: Collection[str] = ()) -> str:
        # A file's path may hold a variable, so the variables go first.
        text = re.sub(r"\{env:([^{}]++)\}", lambda match: self.look_up(match[1], place), text)
        return re.sub(r"\{file:([^{}]++)\}", lambda match: self._content(match[1], place), text)

    def _content(self, path: str, place: str) -> str:
        file = self._folders.file.parent / expand_home(path)
        try:
            content = json_files.read_text(file, f"the file that '{place}' names").strip()
        except ValueError as error:
            return self._refuse(str(error))
        # The content may be only a part of the value, as after "Bearer ".
        secrets.learn({place.rpartition(".")[2]: content, file.stem: content})
        return content


class ContinueVariables(Variables):
    """Fills `${{ secrets.NAME }}`, as Continue does."""

    def fill(self, text: str, place: str, own_names: Collection[str] = ()) -> str:
        return re.sub(r"\$\{\{\s*+(secrets|inputs)\.([^{}\s]++)\s*+\}\}", lambda match: self._value(match, place), text)

    def _value(self, match: re.Match[str], place: str) -> str:
        kind, name = match.groups()
        if kind == "inputs":
            return self._refuse(f"only a host can fill {match[0]} in '{place}', so use ${{{{ secrets.NAME }}}} instead")
        if name not in self._secrets:
            return self._refuse(f"the secret {name} in '{place}' is in no .env file and not in the environment")
        secrets.add(self._secrets[name])
        return self._secrets[name]

    @cached_property
    def _secrets(self) -> Mapping[str, str]:
        """Continue takes a secret from the first of its .env files that has it, and else from the environment."""
        project = self._folders.project
        found = dict(os.environ)
        for folder in reversed([project, project / ".continue", Path.home() / ".continue"]):
            file = folder / ".env"
            if file.is_file():
                found |= files.read_env_file(file, f"'{file}'")
        return found
