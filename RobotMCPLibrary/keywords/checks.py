"""Judging a server with no test written for it."""

from typing import Any

from robot.api import logger

from ..client import registry
from ..errors import Failure
from ..masking.secrets import quote
from ..reporting import log
from ..runtime import loop
from ..values.booleans import parse_boolean
from .base import Keywords, keyword, parsed, reveal


class CheckKeywords(Keywords, tag="Checks"):
    @keyword("Server Should Pass Checks")
    def server_should_pass_checks(
        self, *checks: str, skip: list[str] | str = "", fail_on_warning: Any = False
    ) -> dict[str, str]:
        """Runs the checks of `rfmcp check` on the current server, in the connection's revision and as its user.

        A broken MUST fails. A SHOULD or a matter of portability warns, or fails with `fail_on_warning=True`.
        `checks` and `skip` take ids, groups such as `tools`, and globs; `rfmcp check --list` shows the ids.
        Returns each id with `PASS`, `WARN` or `SKIP`.

        The checks call no tool. They use connections of their own, so a stdio server is started a second time.

        ```robotframework
        Connect To MCP Server    python    server.py
        Server Should Pass Checks    skip=prompts.*,tools.descriptions
        ${verdicts}=    Server Should Pass Checks    tools    fail_on_warning=True
        Should Be Equal    ${verdicts}[tools.valid-schemas]    PASS
        ```
        """
        from ..checks import runner
        from ..checks.probe import Probe

        chosen = runner.select(checks, [skip] if isinstance(skip, str) else skip)
        failing = ("FAIL", "WARN") if parsed("fail_on_warning", fail_on_warning, parse_boolean) else ("FAIL",)
        connection = registry.connection()
        probe = Probe(connection, self.seconds(connection=connection), auth_only=runner.is_auth_only(chosen))
        verdicts = loop.run(runner.run(chosen, probe))
        log.flush()
        statuses = {id: verdict.status for id, verdict in verdicts.items()}
        lines = (f"{v.status}  {id}  {v.message if v.status == 'SKIP' else ''}".rstrip() for id, v in verdicts.items())
        logger.info("\n".join([runner.tally(verdicts.values()), *lines]))
        for verdict in verdicts.values():
            if verdict.status == "WARN" and "WARN" not in failing:
                logger.warn(verdict.message)
        if failures := [verdict.message for verdict in verdicts.values() if verdict.status in failing]:
            raise Failure(
                "\n".join([f"{connection.subject} fails {len(failures)} of {len(chosen)} checks.", *failures])
            )
        if runner.none_applies(verdicts):
            raise Failure(f"{connection.subject} was not judged: none of the chosen checks applies to it.")
        return dict(statuses)

    @keyword("Tool Should Reject Invalid Arguments")
    def tool_should_reject_invalid_arguments(self, name: str, /, **arguments: Any) -> int:
        """Calls a tool with each argument missing, mistyped or out of range, and fails unless it refuses each call.

        `arguments` are one valid example, as for `Call Tool`. Each invalid call differs from it in one place and
        breaks the tool's input schema. The failure lists each that was accepted, that got an internal error, or that
        crashed or hung the server. Returns the number of invalid calls.

        The tool really runs: for any call that it accepts, and at the end for the example, which must succeed.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Reject Invalid Arguments    add    a=2    b=3
        ```
        """
        from ..checks import invalid_arguments
        from ..client.tools import nearest
        from ..schema.conversion import convert

        connection = registry.begin_call()
        seconds = self.seconds(connection=connection)
        tools = {tool["name"]: tool for tool in loop.run(connection.tools.list(seconds))}
        if name not in tools:
            raise Failure(f"{connection.subject} lists no tool '{quote(name)}'. {nearest(name, tools)}")
        example = convert(reveal(arguments, "an argument"), tools[name]["inputSchema"])
        return loop.run(invalid_arguments.try_all(connection, tools[name], example, seconds))
