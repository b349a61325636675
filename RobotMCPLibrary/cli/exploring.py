"""What `rfmcp tools` and `rfmcp call` share: words of their own beside the server, and one short connection."""

import argparse
import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..errors import Failure, UsageError
from ..masking import secrets
from ..values.json_values import Json
from . import console, server

if TYPE_CHECKING:
    from ..client.connection import Connection

# In `link=https://...`, the = comes before the scheme.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")


def add_options(parser: argparse.ArgumentParser, words: str) -> None:
    """The parser gets no positional argument, since argparse would drop the `--` that ends `words`."""
    parser.usage = server.USAGE.replace("[options]", f"[options] {words}")
    server.add_named_options(parser)
    parser.add_argument("--json", action="store_true", help="print only JSON, for a script")
    parser.set_defaults(words=[])


def own_words(options: argparse.Namespace) -> list[str]:
    """Moves the server from `options.words` to `options.target`, and returns the other words."""
    words: list[str] = options.words
    secrets.learn_environment()
    secrets.learn_command(words)
    end = words.index("--") if "--" in words else len(words)
    command = words[end + 1 :]
    urls = [word for word in words[:end] if _URL.match(word)]
    own = [word for word in words[:end] if word not in urls]
    for word in own:
        if word.startswith("-"):
            shown = secrets.quote(word.partition("=")[0])
            raise UsageError(f"There is no option {shown}. If it is the server's, put -- before its command.")
    if len(urls) + bool(command) + bool(options.config) != 1:
        raise UsageError(server.NAME_ONE)
    options.target = urls or command
    return own


@contextlib.contextmanager
def connected(options: argparse.Namespace, capabilities: Iterable[str] = ()) -> Iterator[tuple["Connection", float]]:
    """Yields an open connection and the time for each request. At the end it is closed, and its warnings are shown."""
    from ..runtime import loop, transcript

    connection, seconds = server.connection_to(server.target_of(options), options)
    connection.declared = dict.fromkeys(capabilities)
    try:
        loop.run(connection.open(seconds))
        yield connection, seconds
    except BaseException as error:
        server.add_login_advice(error)
        with contextlib.suppress(Failure):
            loop.run(connection.close())
        raise
    else:
        loop.run(connection.close())
    finally:
        for warning in transcript.warnings_in(transcript.take()):
            console.complain(f"Warning: {warning}")


def listed_tool(connection: "Connection", name: str, seconds: float) -> Json:
    """Only this tool is judged, as in a call, so another's flaw doesn't stand in the way."""
    from ..runtime import loop

    tool = loop.run(connection.tools.find(name, seconds))
    if tool is None:
        raise UsageError(
            f"{connection.subject} lists no tool '{secrets.quote(name)}'. {connection.tools.nearest(name)}"
        )
    return tool
