"""The Robot suite that `rfmcp check` runs: one test for each check."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robot.api import SkipExecution, logger
from robot.libraries.BuiltIn import BuiltIn
from robot.result import Result

from ..checks import runner
from ..checks.check import Check, span
from ..checks.probe import Probe
from ..checks.verdict import Verdict
from ..errors import Failure, UsageError
from ..masking.secrets import mask, quote
from ..protocol.revisions import HANDSHAKE_REVISIONS
from ..reporting import log
from ..runtime import loop, scopes, tool_usage
from . import reports


class Run:
    """What the command and the suite's keywords share."""

    def __init__(self, checks: Sequence[Check], probe: Probe, fail_on_warning: bool) -> None:
        self.checks = {check.id: check for check in checks}
        self.probe = probe
        self.fail_on_warning = fail_on_warning
        self.verdicts: dict[str, Verdict] = {}
        self.misuse: UsageError | None = None


class Checks:
    """This library has the suite's keywords, and listens to the suite to tag and describe its tests."""

    ROBOT_LIBRARY_SCOPE = "SUITE"
    ROBOT_LIBRARY_LISTENER = "SELF"

    def __init__(self, run: Run) -> None:
        self._run = run

    def meet_the_server(self) -> None:
        """Connects, and finds out which revision the server speaks."""
        probe = self._run.probe
        scopes.current().defer("the connection of the checks", lambda: loop.run(probe.close()))
        try:
            loop.run(probe.start())
        except UsageError as error:
            self._run.misuse = error
            raise
        finally:
            log.flush()
        BuiltIn().set_suite_metadata("Server", probe.label)
        BuiltIn().set_suite_metadata("Protocol", _protocol(probe))

    def run_check(self, id: str) -> None:
        """A broken MUST fails. A SHOULD or a matter of portability warns."""
        try:
            verdict = loop.run(self._run.checks[id].run(self._run.probe))
        finally:
            log.flush()
        if verdict.status == "WARN" and self._run.fail_on_warning:
            verdict = Verdict("FAIL", verdict.message)
        self._run.verdicts[id] = verdict
        if verdict.status == "FAIL":
            raise Failure(verdict.message)
        if verdict.status == "SKIP":
            raise SkipExecution(verdict.message)
        if verdict.status == "WARN":
            logger.warn(verdict.message)

    def _end_test(self, data: Any, result: Any) -> None:
        check = self._run.checks[data.name]
        revision = self._run.probe.revision
        result.tags.add(check.level_in(revision))
        linked_revision = revision if revision in check.revisions else max(check.revisions)
        result.doc += f"\n\nSpecification: {check.link(linked_revision)}"
        verdict = self._run.verdicts.get(check.id)
        if verdict and verdict.status == "WARN":
            result.tags.add("warning")
            result.message = f"Warning: {verdict.message}"

    def _end_suite(self, data: Any, result: Any) -> None:
        tool_usage.servers.clear()  # The checks run no tool, so their coverage says nothing.


def run_suite(checks: Sequence[Check], probe: Probe, folder: str, *, fail_on_warning: bool) -> int:
    run = Run(checks, probe, fail_on_warning)
    suite = reports.new_suite("MCP Checks", Checks, run)
    suite.setup.config(name="Meet The Server")
    for check in checks:
        doc = f"{check.rule}. For MCP {span(check.revisions)}.\n\nIf not: {check.fix}"
        test = suite.tests.create(check.id, doc=doc, tags=[check.group])
        test.body.create_keyword("Run Check", args=[check.id])
    output = Path(folder).absolute()
    result = reports.run(suite, output)
    if run.misuse:
        raise run.misuse
    _summarize(run, result, output)
    if not result.return_code and runner.none_applies(run.verdicts):
        raise UsageError("The server was not judged: none of the chosen checks applies to it.")
    return 1 if result.return_code else 0


def _summarize(run: Run, result: Result, output: Path) -> None:
    probe = run.probe
    lines = [f"{_introduction(probe)}: {_protocol(probe)}"]
    for status in ("WARN", "FAIL"):
        lines += [f"\n{status} {verdict.message}" for verdict in run.verdicts.values() if verdict.status == status]
    unfinished = [test for test in result.suite.tests if test.name not in run.verdicts]
    if unfinished:
        lines.append(f"\n{len(unfinished)} checks did not finish. {unfinished[0].name}: {unfinished[0].message}")
    if probe.is_stateless and probe.protocol == "auto":
        lines.append(f"\nIf it also serves older clients, check that with --protocol {HANDSHAKE_REVISIONS[-1]}.")
    lines += ["", runner.tally(run.verdicts.values()), f"Report: {output / 'report.html'}"]
    print(mask("\n".join(lines)), flush=True)


def _introduction(probe: Probe) -> str:
    subject = f"Server '{probe.label}'"
    if "name" not in probe.info:
        return subject
    name = quote(probe.info["name"], 100)
    version = quote(probe.info.get("version", ""), 40)
    return f"{subject} is {name} {version}".rstrip()


def _protocol(probe: Probe) -> str:
    return f"MCP {probe.revision} over {probe.transport.name}" if probe.has_connected else "no connection"
