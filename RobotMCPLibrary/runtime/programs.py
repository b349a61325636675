"""Finds and starts the program that a test names."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UsageError
from ..masking.secrets import quote
from . import processes

# This copies the SDK's list, so that starting a server needs no import of the SDK. A test keeps the two equal.
_INHERITED = (
    "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES "
    "PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE WINDIR"
    if sys.platform == "win32"
    else "HOME LOGNAME PATH SHELL TERM USER"
).split()
_LABEL_LENGTH = 80
# This matches all of an absolute path but its last two parts.
_PATH_START = re.compile(r"(?<!\S)(?:[A-Z]:)?(?:[/\\][^/\\\s]+)+(?=(?:[/\\][^/\\\s]+){2}(?!\S))")


def default_environment() -> dict[str, str]:
    """Returns the variables that an MCP host passes on to a server. Shell functions are left out."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {name: value for name, value in inherited.items() if not value.startswith("()")}


@dataclass(frozen=True)
class Program:
    command: str
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None

    def __str__(self) -> str:
        """Returns the command for a message. A long one loses the start of its paths."""
        whole = " ".join([self.command, *self.args])
        return whole if len(whole) <= _LABEL_LENGTH else _PATH_START.sub("...", whole)

    async def start(self, on_stdout: Callable[[bytes], None], on_stderr: Callable[[bytes], None]) -> processes.Child:
        env = default_environment() | dict(self.env)
        command = [self.locate(), *self.args]
        try:
            return await processes.start(command, env, self.cwd, on_stdout, on_stderr)
        except (OSError, ValueError) as error:
            raise UsageError(f"Program '{quote(self.command)}' can't be started: {quote(str(error))}.") from None

    def locate(self) -> str:
        """Returns the program's file, or raises an error that says what the test should write."""
        if self.cwd is not None and not Path(self.cwd).is_dir():
            raise UsageError(f"The folder '{quote(self.cwd)}', given as cwd, does not exist.")
        path = (default_environment() | dict(self.env)).get("PATH")
        is_bare = Path(self.command).name == self.command
        file = Path(self.cwd or "", self.command).absolute()
        found = shutil.which(self.command if is_bare else file, path=path)
        if found:
            return found
        name = quote(self.command)
        # `Path.is_file` would raise an error for a very long name.
        if os.path.isfile(file):  # noqa: PTH113
            raise UsageError(
                f"'{name}' is a file, but not a program on PATH or an executable path. "
                f"Put what runs it in a cell before it, as in: python    {name}"
            )
        words = self.command.split()
        if len(words) > 1 and shutil.which(words[0].strip("\"'"), path=path):
            raise UsageError(
                f"'{name}' is a whole command line in one cell. "
                f"Put the program and each argument in a cell of its own: {quote('    '.join(words))}"
            )
        if self.command.startswith(("localhost", "127.")):
            raise UsageError(f"Program '{name}' was not found. If it is a URL, start it with http://.")
        where = "on PATH" if is_bare else f"at {quote(str(file))}"
        raise UsageError(f"Program '{name}' was not found {where}.")


def describe_exit(code: int) -> str:
    return f"exited with code {code}" if code >= 0 else f"was ended by signal {-code}"
