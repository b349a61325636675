"""Puts tool coverage into the report, judges it, and joins that of parallel runs."""

import os
from collections.abc import Iterator
from typing import Any

from robot.api import SuiteVisitor

from ..lifetime import robot_internals
from ..masking import secrets
from ..runtime import tool_usage
from ..runtime.tool_usage import Requirement
from .coverage_table import Table, UnreadableTable, share
from .fields import COVERAGE_HEADING

MODIFIER = "RobotMCPLibrary.reporting.ToolCoverage"
_PABOT_NOTE = f"One of pabot's processes alone. For the whole run, add ``--prerebotmodifier {MODIFIER}``.\n\n"
_VERDICT = "Tool Coverage"
_VERDICT_TAG = "tool-coverage"
_UNSEEN = "\u2060\u2061\u2062\u2063"  # These characters take no room.


def _new_heading() -> str:
    # Merging keeps only one of the entries that share a name, and any run may be merged later.
    return COVERAGE_HEADING + "".join(_UNSEEN[byte % len(_UNSEEN)] for byte in os.urandom(16))


def _headings(suite: Any) -> list[str]:
    return [name for name in suite.metadata if name != COVERAGE_HEADING and name.rstrip(_UNSEEN) == COVERAGE_HEADING]


def in_pabot() -> bool:
    return robot_internals.variable("PABOTQUEUEINDEX") is not None


def publish(top_suite: Any) -> None:
    text = str(Table(tool_usage.snapshot(), tool_usage.requirements))
    if in_pabot():
        text = _PABOT_NOTE + text
    headings = _headings(top_suite) or [_new_heading()]
    top_suite.metadata[headings[0]] = text


def shortfall(servers: dict[str, tool_usage.Server], requirement: Requirement) -> str:
    """Says why `requirement` is not met. It is empty if it is met."""
    # A server without tools has nothing to cover. One whose tools were called, yet never listed, can't be judged.
    servers = {name: server for name, server in servers.items() if server.listed or server.calls}
    known = ", ".join(f"'{secrets.quote(name)}'" for name in sorted(servers))
    if requirement.server is not None:
        servers = {name: server for name, server in servers.items() if name == requirement.server}
    if not servers:
        who = "no server" if requirement.server is None else f"no server named '{secrets.quote(requirement.server)}'"
        others = f" These have: {known}." if known else " Use List Tools or Call Tool first."
        return f"Tool coverage is unknown: {who} has listed tools in this run.{others}"
    lines = []
    for name, server in sorted(servers.items()):
        subject = f"Tool coverage of server '{secrets.quote(name)}'"
        if not server.listed:
            lines.append(f"{subject} is unknown: it has listed no tools in this run. Use List Tools first.")
        elif server.percent < requirement.percent:
            lines.append(f"{subject} is below {requirement.percent:g}%: {share(server)}.")
            lines.append(f"Never called: {secrets.quote(', '.join(server.never_called), 1000)}")
    return "\n".join(lines)


class ToolCoverage(SuiteVisitor):
    """A pre-Rebot modifier that joins the tables of merged runs into one, and judges it as the suites asked.

    `judge=False` is for a shard, which holds only a part of the tests.
    """

    def __init__(self, judge: bool = True) -> None:
        self._judge = judge

    def visit_suite(self, top: Any) -> None:
        table = Table()
        problems = {}  # By the name of the test that gives the verdict. An empty one passes.
        texts = _take_tables(top)
        for text in texts:
            try:
                table.add(text.removeprefix(_PABOT_NOTE))
            except UnreadableTable as error:
                problems["Every Table Is Read"] = str(error)
        if texts:
            top.metadata[_new_heading()] = str(table)
        if self._judge:
            for requirement in sorted(table.requirements, key=repr):
                name = f"At Least {requirement.percent:g}% Of {requirement.server or 'Each Server'}"
                problems[name] = shortfall(table.servers, requirement)
        if problems:
            verdict = top.suites.create(name=_VERDICT)
            for name, problem in problems.items():
                verdict.tests.create(name, tags=[_VERDICT_TAG], status="FAIL" if problem else "PASS", message=problem)


def _take_tables(top: Any) -> list[str]:
    """Removes the tables of the merged runs, and any earlier verdict, and returns the tables."""
    # A result may be merged twice, so the same heading is the same calls.
    texts = {}
    for suite in _suites(top):
        for heading in _headings(suite):
            texts[heading] = suite.metadata.pop(heading)
        suite.suites = [child for child in suite.suites if not _is_verdict(child)]
    return list(texts.values())


def _suites(suite: Any) -> Iterator[Any]:
    yield suite
    for child in suite.suites:
        yield from _suites(child)


def _is_verdict(suite: Any) -> bool:
    return bool(suite.name == _VERDICT and suite.source is None and all(_VERDICT_TAG in t.tags for t in suite.tests))
