"""`rfmcp fuzz`: calls a server's tools with generated arguments, with no test written."""

import argparse
import contextlib

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from . import server


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "fuzz",
        usage=server.USAGE,
        help="call a server's tools with generated arguments",
        description="Calls tools with valid arguments made from their schemas, and reports those that break them. "
        "The tools really run, so by default it calls only those that are marked read-only and closed-world.",
        epilog="The exit code is 0 if no tool fails, 1 if one does, 2 if the command is wrong or no tool was tested.",
    )
    server.add_options(parser)
    add = parser.add_argument
    add("-d", "--outputdir", default="results", metavar="FOLDER", help="for the reports (default: results)")
    add("--tool", action="append", default=[], metavar="NAME", help="call only the tools so named, whatever they do")
    add("--examples", type=int, default=100, metavar="N", help="the most calls for each tool (default: 100)")
    add("--seed", type=int, metavar="N", help="to repeat a run (default: a new one)")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..authoring.generated import random_values, trial
    from ..runtime import loop
    from .fuzz_suite import Run, run_suite

    random_values.require_installed()
    trial.check_examples(options.examples)
    seed = trial.new_seed() if options.seed is None else options.seed
    connection, seconds = server.connection_to(server.target_of(options), options)
    try:
        loop.run(connection.open(seconds))
        tools = loop.run(connection.tools.list(seconds)) if "tools" in connection.capabilities else []
        skipped = _skipped(tools, options.tool, connection.subject)
        plan = Run(connection, tools, skipped, options.examples, seed, seconds, are_named=bool(options.tool))
        return run_suite(plan, options.outputdir)
    finally:
        with contextlib.suppress(Failure):
            loop.run(connection.close())


def _skipped(tools: list[Json], named: list[str], subject: str) -> dict[str, str]:
    """Returns why each tool that is not to be called isn't."""
    from ..client.tools import nearest

    names = [tool["name"] for tool in tools]
    if not names:
        raise UsageError(f"{subject} has no tools.")
    for name in named:
        if name not in names:
            raise UsageError(f"{subject} lists no tool '{quote(name)}'. {nearest(name, names)}")
    if named:
        return {name: "not named with --tool" for name in names if name not in named}
    reasons = {tool["name"]: _risk_of(tool) for tool in tools}
    if all(reasons.values()):
        raise UsageError(
            f"Nothing was called. {subject} marks no tool with both readOnlyHint: true and openWorldHint: false. "
            f"Name those that may really run with --tool. It has: {quote(', '.join(names), 2000)}"
        )
    return {name: reason for name, reason in reasons.items() if reason}


def _risk_of(tool: Json) -> str:
    hints = as_dict(tool.get("annotations"))
    if hints.get("readOnlyHint") is not True:
        return "not marked read-only"
    return "" if hints.get("openWorldHint") is False else "not marked closed-world"
