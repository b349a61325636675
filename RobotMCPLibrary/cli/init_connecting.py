"""The rows with which a starter project connects. Each secret in them comes from the environment."""

import argparse
import re
from pathlib import Path

from ..authoring.starter import Connecting, cell
from ..client.targets import Target
from ..masking.secret_names import is_secret_name
from ..masking.secrets import mask, quote


class Writer:
    def __init__(self, target: Target, options: argparse.Namespace) -> None:
        self.needed: dict[str, str] = {}  # the environment variables that the user has yet to set
        self._target = target
        self._options = options
        self._variables: list[list[str]] = []

    def connecting(self) -> Connecting:
        options = self._options
        if options.config:
            path = Path(options.config[0]).expanduser()
            place = cell(path.as_posix()) if path.is_absolute() else f"${{CURDIR}}/{cell(path.as_posix())}"
            call = ["Connect To MCP Server From Config", place, cell(options.config[1])]
        else:
            call = ["Connect To MCP Server", *(self._url() if self._target.is_url else self._command())]
        if options.token_env:
            call.append(f"token={self._secret(options.token_env)}")
        call += [f"{name}={cell(value)}" for name in ("protocol", "timeout") if (value := getattr(options, name))]
        return Connecting(call, self._variables)

    def _url(self) -> list[str]:
        url = self._target.target
        if mask(url) == url:
            self._variables.append(["${SERVER_URL}", cell(url)])
        cells = ["${SERVER_URL}" if mask(url) == url else self._secret("MCP_URL", "the server's URL")]
        # Any header may be a credential.
        headers = [
            f"{cell(name)}={self._secret('MCP_' + re.sub(r'[^A-Z0-9]', '_', name.upper()), f'the header {name}')}"
            for name in self._target.headers
            if name != "Authorization" or not self._options.token_env
        ]
        return cells + self._dictionary("headers", headers)

    def _command(self) -> list[str]:
        words = [self._target.target, *self._target.args]
        cells = [
            self._secret(f"MCP_ARGUMENT_{number}", f"the command's argument {number}, {quote(f'{before} {word}')}")
            if _is_secret(before, word)
            else cell(word)
            for number, (before, word) in enumerate(zip(["", *words], words, strict=False))
        ]
        self._variables.append(["@{SERVER_COMMAND}", *cells])
        env = [f"{cell(name)}={self._env_value(name, value)}" for name, value in self._target.env.items()]
        return ["${SERVER_COMMAND}", "cwd=${CURDIR}", *self._dictionary("env", env)]

    def _env_value(self, name: str, value: str) -> str:
        passed_on = name in self._options.env
        if is_secret_name(name) or _is_secret(name, value):
            return self._secret(name, None if passed_on else "the value that you gave")
        return f"%{{{name}}}" if passed_on else cell(value)

    def _dictionary(self, option: str, items: list[str]) -> list[str]:
        if not items:
            return []
        self._variables.append([f"&{{SERVER_{option.upper()}}}", *items])
        return [f"{option}=${{SERVER_{option.upper()}}}"]

    def _secret(self, variable: str, what: str | None = None) -> str:
        self._variables.append([f"${{{variable.upper()}: Secret}}", f"%{{{variable}}}"])
        if what:
            self.needed[variable] = what
        return f"${{{variable.upper()}}}"


def _is_secret(before: str, word: str) -> bool:
    # A short secret is recognised only after its name.
    return not mask(f"{before} {word}").endswith(word)
