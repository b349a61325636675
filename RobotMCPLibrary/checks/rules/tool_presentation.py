"""Checks of how tools present themselves to hosts and models: their names, wording, hints and size."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator

from ...masking.secrets import quote
from ...values.json_values import as_dict
from ..check import Check, Findings, since
from ..probe import Probe
from .tool_walk import Tool, each_tool, is_valid_name, label, places

_FIRST_WITH_ANNOTATIONS = "2025-03-26"
_MOST_NAMED = 50
_MOST_TOKENS_OF_A_TOOL = 2000
_BYTES_PER_TOKEN = 4  # This is a rough figure, since each model counts tokens in its own way.
_MOST_TOOLS = 128
_MOST_BYTES = 100_000
# These are controls, direction overrides, zero-width spaces and tags. Scripts and emoji need the joiners.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\U000e0000-\U000e007f]")
# A flag such as Scotland's is made of tag characters.
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f")


@Check(
    "tools.portable-names",
    "portability",
    "Names have no dot and at most 64 characters",
    fix="Use underscores and a short name. Model APIs refuse others, and hosts put a prefix before the name.",
    clause="server/tools#tool",
)
@each_tool
def portable_names(tool: Tool, revision: str) -> Iterator[str]:
    name = tool.get("name")
    if not isinstance(name, str) or not is_valid_name(name):
        return
    if "." in name:
        yield "its name has a dot"
    elif len(name) > 64:
        yield f"its name has {len(name)} characters"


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
    for place, part in [("it", tool), *places(tool, "inputSchema", "outputSchema")]:
        wording = f"{part.get('title')}{part.get('description')}"
        found = _INVISIBLE.search(_FLAG.sub("", wording))
        if found:
            yield f"{place} has U+{ord(found[0]):04X} in its title or description"


@Check(
    "tools.titles",
    "portability",
    "Each tool has a title",
    fix="Give it a title for people to read. The directories of hosts reject a tool without one.",
    clause="server/tools#tool",
    revisions=since(_FIRST_WITH_ANNOTATIONS),
)
async def titles(probe: Probe) -> Findings:
    untitled = await _labels_of(probe, _lacks_title)
    if untitled:
        yield f"These have none: {_listed(untitled)}."


def _lacks_title(tool: Tool) -> bool:
    title = tool.get("title") or as_dict(tool.get("annotations")).get("title")
    return not str(title or "").strip()


@Check(
    "tools.hints",
    "portability",
    "Each tool says whether it only reads, or may destroy",
    fix="Set readOnlyHint or destructiveHint in annotations. The directories of hosts reject a tool with neither.",
    clause="server/tools#tool",
    revisions=since(_FIRST_WITH_ANNOTATIONS),
)
async def hints(probe: Probe) -> Findings:
    silent = await _labels_of(probe, _lacks_hints)
    if silent:
        yield f"These don't: {_listed(silent)}."


def _lacks_hints(tool: Tool) -> bool:
    annotations = as_dict(tool.get("annotations"))
    return not any(isinstance(annotations.get(hint), bool) for hint in ("readOnlyHint", "destructiveHint"))


@Check(
    "tools.count",
    "portability",
    f"There are at most {_MOST_TOOLS} tools",
    fix="Merge tools, or let users choose groups of them. Some hosts take no more, from all their servers together.",
    clause="server/tools#listing-tools",
)
async def count(probe: Probe) -> Findings:
    tools = await probe.items("tools")
    if len(tools) > _MOST_TOOLS:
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
        sizes[str(tool.get("name"))] += _bytes_in_a_prompt(tool)
    if sizes.total() > _MOST_BYTES:
        largest = ", ".join(f"'{quote(name)}' ({taken:,})" for name, taken in sizes.most_common(3))
        yield f"They take {sizes.total():,} bytes. The largest: {largest}."


@Check(
    "tools.cost",
    "portability",
    f"No tool's definition takes more than about {_MOST_TOKENS_OF_A_TOOL:,} tokens",
    fix="Shorten its description and input schema, or split it. Users may pay for them in each prompt.",
    clause="server/tools#tool",
)
async def cost(probe: Probe) -> Findings:
    costly = []
    for number, tool in enumerate(map(as_dict, await probe.items("tools")), 1):
        tokens = _bytes_in_a_prompt(tool) // _BYTES_PER_TOKEN
        if tokens > _MOST_TOKENS_OF_A_TOOL:
            costly.append(f"{label(tool, number)} ({tokens:,})")
    if costly:
        yield f"At {_BYTES_PER_TOKEN} bytes a token, these do: {_listed(costly)}."


def _bytes_in_a_prompt(tool: Tool) -> int:
    shown = [tool.get(field) for field in ("name", "description", "inputSchema")]
    text = json.dumps(shown, ensure_ascii=False, separators=(",", ":"))
    return len(text.encode(errors="replace"))


async def _labels_of(probe: Probe, is_flawed: Callable[[Tool], bool]) -> list[str]:
    tools = enumerate(await probe.items("tools"), 1)
    return [label(tool, number) for number, tool in tools if isinstance(tool, dict) and is_flawed(tool)]


def _listed(labels: list[str]) -> str:
    named = ", ".join(labels[:_MOST_NAMED])
    return f"{named} and {len(labels) - _MOST_NAMED:,} more" if len(labels) > _MOST_NAMED else named
