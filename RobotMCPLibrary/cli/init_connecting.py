"""The rows with which a starter project connects. Each secret in them comes from the environment."""

import argparse
import re
from pathlib import Path

from ..authoring.starter import Connecting, cell
from ..client.targets import Target
from ..masking import secrets
from ..masking.ordinary import is_ordinary
from ..masking.secret_names import is_secret_name


class Writer:
    def __init__(self, target: Target, options: argparse.Namespace) -> None:
        self.needed: dict[str, str] = {}
        """The environment variables that the user has yet to set, and what to set each one to."""
        self._target = target
        self._options = options
        self._variables: list[list[str]] = []

    def connecting(self) -> Connecting:
        """Writes the rows. What they declare a `Secret` is known from then on, as it will be when the suite runs."""
        options = self._options
        if options.config:
            call = ["Connect To MCP Server From Config", *self._config()]
        elif self._target.is_url:
            call = ["Connect To MCP Server", *self._url()]
        else:
            call = ["Connect To MCP Server", *self._command()]
        if options.token_env:
            call.append(f"token={self._secret(options.token_env)}")
        if options.protocol:
            call.append(f"protocol={cell(options.protocol)}")
        if options.timeout:
            call.append(f"timeout={cell(options.timeout)}")
        if options.tolerate:
            call.append(f"tolerate={cell(','.join(options.tolerate))}")
        return Connecting(call, self._variables)

    def _config(self) -> list[str]:
        file, server = self._options.config
        path = Path(file).expanduser()
        folder = "" if path.is_absolute() else "${CURDIR}/"
        return [folder + cell(path.as_posix()), cell(server)]

    def _url(self) -> list[str]:
        url = self._target.target
        if secrets.find(url):
            url_cell = self._secret("MCP_URL", "the server's URL")
        else:
            self._variables.append(["${SERVER_URL}", cell(url)])
            url_cell = "${SERVER_URL}"
        # Any header may be a credential, so none is stored.
        headers = []
        for name in self._target.headers:
            if name != "Authorization" or not self._options.token_env:
                variable = "MCP_" + re.sub(r"[^A-Z0-9]", "_", name.upper())
                headers.append(f"{cell(name)}={self._secret(variable, f'the header {name}')}")
        return [url_cell, *self._dictionary("headers", headers)]

    def _command(self) -> list[str]:
        cells = []
        previous = ""
        for number, word in enumerate([self._target.target, *self._target.args]):
            found = _secrets_in(word, previous)
            if found:
                _make_known(*found)
                shown = secrets.quote(secrets.mask(f"{previous} {word}"))
                cells.append(self._secret(f"MCP_ARGUMENT_{number}", f"the command's argument {number}, {shown}"))
            else:
                cells.append(cell(word))
            previous = word
        self._variables.append(["@{SERVER_COMMAND}", *cells])
        env = [f"{cell(name)}={self._env_value(name, value)}" for name, value in self._target.env.items()]
        return ["${SERVER_COMMAND}", "cwd=${CURDIR}", *self._dictionary("env", env)]

    def _env_value(self, name: str, value: str) -> str:
        is_passed_on = name in self._options.env
        found = [value] if is_secret_name(name) else _secrets_in(value, name)
        if not found and not is_passed_on:
            return cell(value)
        if not is_passed_on:
            self.needed[name] = "the value that you gave"
        if not found or is_ordinary(value):
            return f"%{{{name}}}"  # As a Secret, a value such as `postgres` would be masked all over the log.
        _make_known(*found)
        return self._secret(name)

    def _dictionary(self, option: str, items: list[str]) -> list[str]:
        if not items:
            return []
        self._variables.append([f"&{{SERVER_{option.upper()}}}", *items])
        return [f"{option}=${{SERVER_{option.upper()}}}"]

    def _secret(self, variable: str, what: str | None = None) -> str:
        """Declares a `Secret` that is read from an environment variable, and returns the cell that uses it."""
        self._variables.append([f"${{{variable.upper()}: Secret}}", f"%{{{variable}}}"])
        if what:
            self.needed[variable] = what
        return f"${{{variable.upper()}}}"


def _secrets_in(word: str, previous: str) -> list[str]:
    """The secrets that `word` shows. An ordinary one is recognised only after its name, which may be `previous`."""
    text = f"{previous}\0{word}"
    return [text[start:end] for start, end in secrets.find(text) if start > len(previous)]


def _make_known(*values: str) -> None:
    for value in values:
        if not is_ordinary(value):
            secrets.add(value)
