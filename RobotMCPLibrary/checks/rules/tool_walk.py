"""Goes through the tools that a server lists, for the checks of their definitions. Any part may be malformed."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ...masking.secrets import quote
from ...schema import parts
from ...schema.parts import Schema
from ...values.json_values import as_dict
from ..check import Findings, Judge
from ..probe import Probe

Tool = dict[str, Any]


def each_tool(flaws: Callable[[Tool, str], Iterator[str]]) -> Judge:
    """Makes a judge of the whole list from a judge of one tool in a revision."""

    async def judge(probe: Probe) -> Findings:
        for number, tool in enumerate(map(as_dict, await probe.items("tools")), 1):
            for flaw in flaws(tool, probe.revision):
                yield f"Tool {label(tool, number)}: {flaw}."

    return judge


def label(tool: Tool, number: int) -> str:
    name = tool.get("name")
    return f"'{quote(name, 200)}'" if isinstance(name, str) else f"number {number}"


def places(tool: Tool, *fields: str) -> Iterator[tuple[str, Schema]]:
    """Yields each schema in those fields of a tool, after the text that says where it is."""
    for field in fields:
        for place, schema in parts.walk(tool.get(field), (field,)):
            yield quote(".".join(place)), schema


def is_valid_name(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]{1,128}", name, re.ASCII))
