"""What the keywords for a server's process and for a client's process share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..assertions import patterns
from ..assertions.time_limit import TimeLimit
from ..client.connection import Connection
from ..client.started_program import StartedProgram
from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import loop
from ..runtime.programs import Program
from ..runtime.stderr import Stderr
from ..servers.proxy.handle import ProxyHandle
from .argument_types import FilePath, JsonObject, Text
from .base import as_text, texts
from .targets import command_line

# One word of a command line, or a list of them. None is let in to be refused, as Robot would make it the word "None".
Words = Text | Path | list[Any] | tuple[Any, ...] | None


def program_of(words: Sequence[Words], env: JsonObject | None, cwd: FilePath | None, options: Sequence[str]) -> Program:
    """Reads a keyword's arguments, and learns the secrets in them. `options` are the names that may be misspelt."""
    line = command_line(words, options)
    if not line:
        raise UsageError("The command is an empty list.")
    first, *rest = line
    folder = None if cwd is None else as_text(cwd, "cwd")
    program = Program(first, rest, texts(env, "env"), folder)
    secrets.learn_command(line)
    secrets.learn_addresses([*rest, *program.env.values()])
    secrets.learn(program.env)
    return program


def wait_for_text(
    writer: StartedProgram | ProxyHandle | Connection, regexp: str, seconds: float, where: str = ""
) -> Any:
    """Returns what `regexp` captures. `where` ends the phrase "did not write 'x'" in a failure."""
    streams = writer.streams if isinstance(writer, StartedProgram) else [writer.stderr]
    pattern = patterns.regexp_to_assert(regexp, TimeLimit(seconds), re.MULTILINE)
    what = f"write '{secrets.quote(regexp)}'{where}"

    def find() -> patterns.Find | None:
        return next(filter(None, (stream.take(pattern.find_through_colours) for stream in streams)), None)

    try:
        found = loop.run(writer.wait_for(find, what, seconds))
    except Failure as failure:
        kept = [read(stream) for stream in streams]
        if any(regexp in text and not pattern.find(text) for text, _ in kept):
            failure.add("That text is there, but this is a regular expression. Put it through Regexp Escape.")
        if not all(is_complete for _, is_complete in kept):
            failure.add("Only the last 1 MiB of its output is kept, so it may have written that earlier.")
        raise
    return found.captured


def read(stderr: Stderr) -> tuple[str, bool]:
    """Returns the text, and whether it is complete."""

    async def on_the_loop() -> tuple[str, bool]:
        return stderr.text(), stderr.is_complete()

    return loop.run(on_the_loop())
