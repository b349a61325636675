"""The rows with which a starter project connects. Each secret in them comes from the environment."""

import argparse
import json
import os
import re
from pathlib import Path

from ..auth.user import User
from ..authoring.cells import cell
from ..authoring.starter import Connecting
from ..client.targets import Target
from ..errors import UsageError
from ..masking import secrets
from ..masking.ordinary import is_ordinary
from ..masking.secret_names import is_secret_name

# Each database has its own form of `user/password@host`. Storing too little costs only a variable.
_LOGIN_AT_HOST = re.compile(r"\w[:/][^\s@/]++@\S")


class Writer:
    def __init__(self, target: Target, options: argparse.Namespace) -> None:
        self.needed: dict[str, str] = {}
        """The environment variables that the user has yet to set, and what to set each one to."""
        self._target = target
        self._options = options
        self._variables: list[list[str]] = []

    def connecting(self) -> Connecting:
        """Writes the rows."""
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
        for name in ("ca_file", "client_cert", "client_key"):
            path = getattr(options, name)
            if path is not None:
                call.append(f"{name}={_path_cell(path) if path else '${EMPTY}'}")
        if isinstance(self._target.user, User):
            return Connecting([*call, "user=${user}"], self._variables, self._user(self._target.user))
        return Connecting(call, self._variables)

    def _user(self, user: User) -> list[str]:
        from .saved_user import keyword_row

        if secrets.find(json.dumps(user.client.asked_for())):
            raise UsageError(
                "The saved login was made with a parameter that looks like a secret, so no suite can hold it."
            )
        self._variables.append(["${STATE_FILE}", _path_cell(self._options.state)])
        if self._options.client_secret_env:
            self._secret(self._options.client_secret_env)
        keyword, *arguments = keyword_row(user, self._options, "${STATE_FILE}")
        return [f"${{user}}=    {keyword}", *arguments]

    def _config(self) -> list[str]:
        file, server = self._options.config
        return [_path_cell(file), cell(server)]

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
                variable = f"MCP_ARGUMENT_{number}"
                shown = secrets.quote(secrets.mask(f"{previous} {word}"))
                self.needed[variable] = f"the command's argument {number}, {shown}"
                cells.append(f"%{{{variable}}}" if is_ordinary(word) else self._secret(variable))
            else:
                cells.append(cell(word))
            previous = word
        self._variables.append(["@{SERVER_COMMAND}", *cells])
        env = [f"{cell(name)}={self._env_value(name, value)}" for name, value in self._target.env.items()]
        return ["${SERVER_COMMAND}", "cwd=${CURDIR}", *self._dictionary("env", env)]

    def _env_value(self, name: str, value: str) -> str:
        is_passed_on = name in self._options.env
        has_login = _LOGIN_AT_HOST.search(value)
        found = [value] if is_secret_name(name) or has_login else _secrets_in(value, name)
        if not found and not is_passed_on:
            return cell(value)
        if not is_passed_on:
            self.needed[name] = "the value that you gave"
        if not found or is_ordinary(value):
            return f"%{{{name}}}"  # As a Secret, a value such as `postgres` would be masked all over the log.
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


def _path_cell(file: str) -> str:
    path = Path(file).expanduser()
    folder = "" if path.is_absolute() else "${CURDIR}/"
    return folder + cell(path.as_posix())


def _secrets_in(word: str, previous: str) -> list[str]:
    """The secrets that `word` shows. An ordinary one is recognised only after its name, which may be `previous`."""
    text = f"{previous}\0{word}"
    return [text[start:end] for start, end in secrets.find(text) if start > len(previous)]


def suspected_values(target: Target) -> set[str]:
    """What may be a key among all that the server is given. An ordinary value would be in a contract by chance."""
    secrets.learn_environment()
    texts = [target.target, *target.args, *target.env.values(), *target.headers.values(), *os.environ.values()]
    found = {text[start:end] for text in texts for start, end in secrets.find(text)}
    return {value for value in found if not is_ordinary(value) and not secrets.find_known(value)}
