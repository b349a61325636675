"""The keywords that judge a server with no test written for it."""

from typing import Any

from robot.api import logger

from ..client import registry
from ..reporting import log
from ..runtime import loop
from ..values.booleans import parse_boolean
from .argument_types import Names, Switch
from .base import Keywords, keyword, parsed, reveal


class CheckKeywords(Keywords, tag="Checks"):
    @keyword("Server Should Pass Checks")
    def server_should_pass_checks(
        self, *checks: str, skip: Names = "", fail_on_warning: Switch = False
    ) -> dict[str, str]:
        """Runs the checks of `rfmcp check` on the current server, in the connection's revision and as its user.

        A broken MUST fails. A SHOULD or a matter of portability warns, or fails with `fail_on_warning=True`.
        `checks` and `skip` take ids, groups such as `tools`, and globs; `rfmcp check --list` shows the ids.
        A breach that the connection's `tolerate=` names only warns.
        Returns each id with `PASS`, `WARN` or `SKIP`.

        The checks run no tool. They use connections of their own, so a stdio server is started again.

        ```robotframework
        Connect To MCP Server    python    server.py
        Server Should Pass Checks    skip=prompts.*,tools.descriptions
        ${verdicts}=    Server Should Pass Checks    tools    skip=tools.titles,tools.hints    fail_on_warning=True
        Should Be Equal    ${verdicts}[tools.valid-schemas]    PASS
        ```
        """
        from ..checks import runner, summary
        from ..checks.probe import Probe

        chosen = runner.select(checks, [skip] if isinstance(skip, str) else skip or [])
        is_strict = parsed("fail_on_warning", fail_on_warning, parse_boolean)
        connection = registry.connection()
        probe = Probe(connection, self.seconds(connection=connection), auth_only=runner.is_auth_only(chosen))
        verdicts = loop.run(runner.run(chosen, probe))
        log.flush()
        logger.info(summary.table(verdicts))
        if not is_strict:
            for warning in summary.messages(verdicts, "WARN"):
                logger.warn(warning)
        summary.require_a_pass(verdicts, connection.subject, fail_on_warning=is_strict)
        return {id: verdict.status for id, verdict in verdicts.items()}

    @keyword("Tool Should Reject Invalid Arguments")
    def tool_should_reject_invalid_arguments(self, name: str, /, *skip: str, **arguments: Any) -> int:
        """Calls a tool with each argument missing, mistyped or out of range, and fails unless it refuses each call.

        `arguments` are one valid example, as for `Call Tool`. Each invalid call differs from it in one argument and
        breaks the tool's input schema. The failure lists each that was accepted, that got an internal error or a
        traceback, or that crashed or hung the server. Returns the number of invalid calls.

        A limit for which no bad value is found gets a warning. A cell such as `skip:boolean-for-number,null`, after
        the tool's name, leaves out those kinds of case. The other kinds are `missing`, `type`, `range`, `length`,
        `choice`, `pattern`, `unique` and `other`. A Python tool with a plain `int` takes `true` for 1: declare it as
        pydantic's `StrictInt`, or skip `boolean-for-number`.

        The tool really runs: for any call that it accepts, and at the end for the example, which must succeed.
        That call's result becomes the latest, so that what it made can be cleaned up.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Reject Invalid Arguments    get_product    name=mug
        Tool Should Reject Invalid Arguments    add    skip:boolean-for-number    a=2    b=3
        ```
        """
        from ..checks import invalid_arguments

        connection = registry.begin_call()
        typed = reveal(arguments, "an argument")
        kinds = invalid_arguments.kinds_in(skip)
        seconds = self.seconds(connection=connection)
        outcome = loop.run(invalid_arguments.try_all(connection, name, typed, kinds, seconds))
        registry.set_result(connection, outcome.result)
        if outcome.warning:
            logger.warn(outcome.warning)
        return outcome.refused
