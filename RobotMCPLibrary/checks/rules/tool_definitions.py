"""Checks of the tools that a server lists: against the specification, and against what hosts are known to refuse."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from ...masking.secrets import quote
from ...protocol.revisions import STATELESS_REVISIONS
from ...schema import parts
from ...schema.parts import Schema
from ...values import json_text
from ...values.json_values import as_dict, as_list
from ..check import Check, Findings, Judge, Skip, Undecided
from ..probe import Probe, items_of

Tool = dict[str, Any]

_NAMING_RULES = "2025-11-25"
_MOST_TOOLS = 128
_MOST_BYTES = 100_000
# Direction overrides, zero-width spaces and tag characters. Joiners are left out: scripts and emoji need them.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\U000e0000-\U000e007f]")
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f")  # such as Scotland's, which is made of tags


def each_tool(flaws: Callable[[Tool, str], Iterator[str]]) -> Judge:
    """A judge of the whole list, from a judge of one tool in a revision."""

    async def judge(probe: Probe) -> Findings:
        for number, tool in enumerate(await probe.items("tools"), 1):
            for flaw in flaws(as_dict(tool), probe.revision):
                name = as_dict(tool).get("name")
                yield f"Tool {f'{quote(name, 200)!r}' if isinstance(name, str) else f'number {number}'}: {flaw}."

    return judge


def _places(tool: Tool, *fields: str) -> Iterator[tuple[str, Schema]]:
    for field in fields:
        for place, schema in parts.walk(tool.get(field), (field,)):
            yield quote(".".join(place)), schema


@Check(
    "tools.shape",
    "MUST",
    "Each tool has the fields that the schema of the revision asks for",
    fix='Give each tool a name and an inputSchema with "type": "object". One malformed tool can hide the whole list.',
    clause="server/tools#tool",
)
@each_tool
def shape(tool: Tool, revision: str) -> Iterator[str]:
    from ...protocol import shapes

    if problem := shapes.tool_problem(revision, tool):
        yield problem


@Check(
    "tools.valid-schemas",
    "MUST",
    "Input and output schemas are valid JSON Schema",
    fix="Mend the keyword that is named. A schema that isn't of draft 2020-12 says so in $schema.",
    clause="server/tools#tool",
    stateless_clause="basic#schema-validation",
)
@each_tool
def valid_schemas(tool: Tool, revision: str) -> Iterator[str]:
    from ...schema import problems, validation

    for field in ("inputSchema", "outputSchema"):
        problem = validation.schema_problem(as_dict(tool.get(field)), revision)
        if isinstance(problem, problems.BrokenReference | problems.RemoteReference):
            continue
        if isinstance(problem, problems.Undecided):
            raise Undecided(f"In {field} of tool '{quote(tool.get('name'), 200)}', {problem}.")
        if isinstance(problem, problems.InvalidSchema):
            yield f"in {field} at {problem.path}, {problem.reason}"


@Check(
    "tools.references",
    "portability",
    "Each $ref points at a part of its own schema",
    fix="Put the definition under $defs in the same schema. Clients fetch no other.",
    clause="server/tools#tool",
    stateless_clause="basic#ref-resolution",
)
@each_tool
def references(tool: Tool, revision: str) -> Iterator[str]:
    for field in ("inputSchema", "outputSchema"):
        places = list(_places(tool, field))
        anchors = [name for _, part in places for name in (part.get("$id"), f"#{part.get('$anchor')}")]
        for place, part in places:
            if (
                "$ref" in part
                and json_text.pointed_at(part["$ref"], tool[field]) is None
                and part["$ref"] not in anchors
            ):
                yield f"{place} refers to '{quote(part['$ref'])}', which the schema doesn't hold"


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
    if isinstance(name := tool.get("name"), str) and not _is_valid(name):
        yield "its name breaks this rule"


def _is_valid(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]{1,128}", name, re.ASCII))


@Check(
    "tools.portable-names",
    "portability",
    "Names have no dot and at most 64 characters",
    fix="Use underscores and a short name. Model APIs refuse others, and hosts put a prefix before the name.",
    clause="server/tools#tool",
)
@each_tool
def portable_names(tool: Tool, revision: str) -> Iterator[str]:
    if isinstance(name := tool.get("name"), str) and _is_valid(name) and ("." in name or len(name) > 64):
        yield "its name has a dot" if "." in name else f"its name has {len(name)} characters"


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
    return [name for tool in tools if isinstance(name := as_dict(tool).get("name"), str)]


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
    first, second = _names(await probe.items("tools")), _names(items_of(await probe.read_pages("tools"), "tools"))
    if sorted(first) != sorted(second):
        raise Skip("The set of tools changed between two requests.")
    if first != second:
        yield f"It listed {quote(first, 200)}, and then {quote(second, 200)}."


@Check(
    "tools.descriptions",
    "portability",
    "Each tool has a description",
    fix="Say what the tool does. A model picks tools by their descriptions.",
    clause="server/tools#tool",
)
@each_tool
def descriptions(tool: Tool, revision: str) -> Iterator[str]:
    if not str(tool.get("description") or "").strip():
        yield "it has none"


@Check(
    "tools.invisible-text",
    "portability",
    "Definitions hold no invisible characters",
    fix="Remove them. A model reads them, and the person who approves the tool doesn't.",
    clause="server/tools#security-considerations",
)
@each_tool
def invisible_text(tool: Tool, revision: str) -> Iterator[str]:
    for place, part in [("it", tool), *_places(tool, "inputSchema", "outputSchema")]:
        if found := _INVISIBLE.search(_FLAG.sub("", f"{part.get('title')}{part.get('description')}")):
            yield f"{place} has U+{ord(found[0]):04X} in its title or description"


@Check(
    "tools.top-level-choice",
    "portability",
    "An input schema has no anyOf, oneOf or allOf at its top",
    fix="List all arguments under properties, or split the tool. Anthropic's and OpenAI's APIs refuse such a schema.",
    clause="server/tools#tool",
)
@each_tool
def top_level_choice(tool: Tool, revision: str) -> Iterator[str]:
    for keyword in ("anyOf", "oneOf", "allOf"):
        if keyword in as_dict(tool.get("inputSchema")):
            yield f"inputSchema has {keyword}"


@Check(
    "tools.array-items",
    "portability",
    "Each array in an input schema has items",
    fix="Say what the array holds. VS Code and OpenAI's API refuse an array without items.",
    clause="server/tools#tool",
)
@each_tool
def array_items(tool: Tool, revision: str) -> Iterator[str]:
    for place, part in _places(tool, "inputSchema"):
        if "array" in (part.get("type"), *as_list(part.get("type"))) and "items" not in part:
            yield f"{place} has none"


@Check(
    "tools.argument-names",
    "portability",
    "Argument names are 1 to 64 ASCII letters, digits, underscores, hyphens and dots",
    fix="Rename the argument. Anthropic's API refuses names such as ids[] or $filter.",
    clause="server/tools#tool",
)
@each_tool
def argument_names(tool: Tool, revision: str) -> Iterator[str]:
    for name in as_dict(as_dict(tool.get("inputSchema")).get("properties")):
        if not _is_valid(name) or len(name) > 64:
            yield f"it has the argument '{quote(name, 200)}'"


@Check(
    "tools.required-arguments",
    "portability",
    "Each required argument is described",
    fix="Add it to properties, or take it out of required. A model can't know what to send.",
    clause="server/tools#tool",
)
@each_tool
def required_arguments(tool: Tool, revision: str) -> Iterator[str]:
    described = {name for _, part in _places(tool, "inputSchema") for name in as_dict(part.get("properties"))}
    for name in parts.required(as_dict(tool.get("inputSchema"))):
        if name not in described:
            yield f"'{quote(name)}' is required, but is not among its properties"


@Check(
    "tools.count",
    "portability",
    f"There are at most {_MOST_TOOLS} tools",
    fix="Merge tools, or let users choose groups of them. Some hosts take no more, from all their servers together.",
    clause="server/tools#listing-tools",
)
async def count(probe: Probe) -> Findings:
    if len(tools := await probe.items("tools")) > _MOST_TOOLS:
        yield f"It lists {len(tools):,}."


@Check(
    "tools.size",
    "portability",
    f"Names, descriptions and input schemas take at most {_MOST_BYTES // 1000} kB",
    fix="Shorten descriptions and schemas. A host may put them all into each prompt.",
    clause="server/tools#listing-tools",
)
async def size(probe: Probe) -> Findings:
    sizes = Counter[str]()
    for tool in map(as_dict, await probe.items("tools")):
        shown = [tool.get(field) for field in ("name", "description", "inputSchema")]
        text = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
        sizes[str(tool.get("name"))] += len(text.encode(errors="replace"))
    if sizes.total() > _MOST_BYTES:
        largest = ", ".join(f"'{quote(name)}' ({taken:,})" for name, taken in sizes.most_common(3))
        yield f"They take {sizes.total():,} bytes. The largest: {largest}."
