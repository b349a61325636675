"""The `rfmcp` command. Each module adds one subcommand, and imports what it needs only when that runs."""

import argparse
import io
import sys
from collections.abc import Sequence

from ..errors import Failure, UsageError
from ..masking import secrets
from ..version import __version__
from . import call, check, console, fake, fuzz, init, login, proxy, tools


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="rfmcp", description="Test MCP servers and clients.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (tools, call, check, fuzz, init, login, fake, proxy):
        module.add_to(commands)
    options, unknown = parser.parse_known_args(argv)
    if "words" in options:
        options.words = unknown
    elif unknown:
        message = f"unrecognized arguments: {' '.join(unknown)}"
        if getattr(options, "target", None):
            message += ". If they are the server's, put -- before its command"
        secrets.learn_command(sys.argv if argv is None else argv)
        parser.error(secrets.mask(message))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Python does the same for stderr.
    try:
        code: int = options.run(options)
    except (UsageError, Failure) as error:
        console.complain(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        # A refresh that is cut short loses its rotated token, and then a person must sign in again.
        if "user" in options:
            options.user.finish_refreshes()
    return code
