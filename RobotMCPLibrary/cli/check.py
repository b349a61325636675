"""`rfmcp check`: judges a server against the specification, with no test written."""

import argparse

from . import server


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "check",
        usage=server.USAGE,
        help="check a server against the MCP specification",
        description="Checks a server against the MCP specification. It calls none of the server's tools.",
        epilog="The exit code is 0 if no check fails, 1 if one does, 2 if the command is wrong or no check applies.",
    )
    server.add_options(parser)
    add = parser.add_argument
    add("-d", "--outputdir", default="results", metavar="FOLDER", help="for the reports (default: results)")
    add("--only", action="append", default=[], metavar="CHECKS", help="ids, groups such as tools, or globs")
    add("--skip", action="append", default=[], metavar="CHECKS", help="the same, to leave out")
    add("--fail-on-warning", action="store_true", help="also fail for a SHOULD or a matter of portability")
    add("--list", action="store_true", help="list the checks, and run none")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..checks import runner

    checks = runner.select(options.only, options.skip)
    if options.list:
        for check in checks:
            print(f"{check.id:31}{check.level:13}{check.rule}")
        return 0
    from ..checks.probe import Probe
    from .check_suite import run_suite

    connection, seconds = server.connection_to(server.target_of(options), options)
    probe = Probe(connection, seconds, auth_only=runner.is_auth_only(checks))
    return run_suite(checks, probe, options.outputdir, fail_on_warning=options.fail_on_warning)
