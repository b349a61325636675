"""Checks of the tools that a server lists, against the specification."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...masking.secrets import quote
from ...protocol import shapes
from ...protocol.breaches import Flaw
from ...protocol.revisions import STATELESS_REVISIONS
from ...schema import problems
from ...values.json_values import as_dict
from ..check import Check, Findings
from ..probe import Probe, items_of
from ..verdict import Skip, Undecided
from .tool_walk import Tool, each_tool, is_valid_name, label

_NAMING_RULES = "2025-11-25"
# A schema with one of these problems is valid JSON Schema. The checks of portability report them.
_VALID_BUT_UNUSABLE = (problems.BrokenReference, problems.RemoteReference, problems.UnusablePattern)


@Check(
    "tools.shape",
    "MUST",
    "Each tool has the fields that the schema of the revision asks for",
    fix='Give each tool a name and an inputSchema with "type": "object". One malformed tool can hide the whole list.',
    clause="server/tools#tool",
)
async def shape(probe: Probe) -> Findings:
    for number, tool in enumerate(await probe.items("tools"), 1):
        for flaw in shapes.tool_flaws(probe.revision, tool):
            yield Flaw(flaw.kind, f"Tool {label(as_dict(tool), number)}: {flaw}.")


@Check(
    "tools.valid-schemas",
    "MUST",
    "Input and output schemas are valid JSON Schema",
    fix="Mend the keyword that is named. A schema that isn't of draft 2020-12 says so in $schema.",
    clause="server/tools#tool",
    stateless_clause="basic#schema-validation",
)
async def valid_schemas(probe: Probe) -> Findings:
    from ...schema import validation

    undecided = []
    is_any_invalid = False
    for number, tool in enumerate(map(as_dict, await probe.items("tools")), 1):
        for field in ("inputSchema", "outputSchema"):
            schema = as_dict(tool.get(field))
            problem = await asyncio.to_thread(validation.schema_problem, schema, probe.revision, probe.seconds)
            if problem is None or isinstance(problem, _VALID_BUT_UNUSABLE):
                continue
            if isinstance(problem, problems.InvalidSchema):
                is_any_invalid = True
                yield f"Tool {label(tool, number)}: in {field} at {problem.path}, {problem.reason}."
            else:
                undecided.append(f"In {field} of tool {label(tool, number)}, {problem}.")
        if len(undecided) > 1:
            break  # Each may take the whole timeout, and the check can no longer pass.
    if undecided and not is_any_invalid:
        raise Undecided("\n".join(undecided))


@Check(
    "tools.names",
    "SHOULD",
    "Names are 1 to 128 ASCII letters, digits, underscores, hyphens and dots",
    fix="Rename the tool, and put the wording for people in its title.",
    clause="server/tools#tool",
    stateless_clause="server/tools#tool-names",
    level_since=_NAMING_RULES,
)
@each_tool
def names(tool: Tool, revision: str) -> Iterator[str]:
    name = tool.get("name")
    if isinstance(name, str) and not is_valid_name(name):
        yield "its name breaks this rule"


@Check(
    "tools.unique",
    "SHOULD",
    "No two tools have the same name",
    fix="List each tool once, on one page.",
    clause="server/tools#tool",
    stateless_clause="server/tools#tool-names",
)
async def unique(probe: Probe) -> Findings:
    for name, count in Counter(_names(await probe.items("tools"))).items():
        if count > 1:
            yield f"'{quote(name)}' is listed {count} times."


def _names(tools: list[Any]) -> list[str]:
    given = (as_dict(tool).get("name") for tool in tools)
    return [name for name in given if isinstance(name, str)]


@Check(
    "tools.order",
    "SHOULD",
    "Tools come in the same order each time",
    fix="Sort the list. A changing order defeats the caches of clients and of models.",
    clause="server/tools#listing-tools",
    stateless_clause="server/tools#capabilities",
    level_since=STATELESS_REVISIONS[0],
)
async def order(probe: Probe) -> Findings:
    first = _names(await probe.items("tools"))
    second = _names(items_of(await probe.read_pages("tools"), "tools"))
    if sorted(first) != sorted(second):
        raise Skip("The set of tools changed between two requests.")
    if first != second:
        yield f"It listed {quote(first, 200)}, and then {quote(second, 200)}."
