"""The `rfmcp` command. Each module adds one subcommand, and imports what it needs only when that runs."""

import argparse
import sys
from collections.abc import Sequence

from ..errors import Failure, UsageError
from ..version import __version__
from . import check, fake, init


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="rfmcp", description="Test MCP servers and clients.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (check, init, fake):
        module.add_to(commands)
    options = parser.parse_args(argv)
    try:
        code: int = options.run(options)
    except (UsageError, Failure) as error:
        print(f"rfmcp: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return code
