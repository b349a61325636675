"""Says what changed between two contracts, and whether it breaks a client that was written for the older one."""

import time
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..masking.secrets import quote
from ..protocol.lists import KEYS
from ..schema.changes import WORDING, changed, was_now
from ..schema.comparison import differences
from ..schema.problems import BeyondOurLimits
from ..values.json_values import as_dict, as_list, canonical
from .contract_file import Contract

Kind = Literal["breaking", "undecided", "compatible", "wording"]
Item = dict[str, Any]

_NOUNS = {"tools": "Tool", "resources": "Resource", "resourceTemplates": "Resource template", "prompts": "Prompt"}
_HEADINGS: dict[Kind, str] = {
    "breaking": "Breaking changes",
    "undecided": "Changes that a limit of ours keeps us from judging",
    "compatible": "Compatible changes",
    "wording": "Changed descriptions",
}
# A client sends input and receives output, so narrower input breaks it, and so does wider output.
_BREAKS = {
    "input": {"narrower", "different", "removed", "default"},
    "output": {"wider", "different", "removed", "vanished"},
}


class Change(NamedTuple):
    kind: Kind
    text: str


def compare(old: Contract, new: Contract, seconds: float = 30) -> list[Change]:
    ends = time.monotonic() + seconds
    changes = []
    for listing, key in KEYS.items():
        olds, news = ({item[key]: item for item in contract[listing]} for contract in (old, new))
        for name in sorted(olds.keys() | news.keys()):
            subject = f"{_NOUNS[listing]} '{quote(name)}'"
            if name not in news:
                changes.append(Change("breaking", f"{subject}: removed"))
            elif name not in olds:
                changes.append(Change("compatible", f"{subject}: new"))
            elif canonical(olds[name]) != canonical(news[name]):
                changes += [Change(kind, subject + text) for kind, text in _fields(olds[name], news[name], ends)]
    breaking = {change.text for change in changes if change.kind == "breaking"}
    return [change for change in dict.fromkeys(changes) if change.kind == "breaking" or change.text not in breaking]


def describe(changes: list[Change]) -> str:
    lines = []
    for kind, heading in _HEADINGS.items():
        texts = [f"  {change.text}" for change in changes if change.kind == kind]
        if texts:
            lines += [f"{heading}:", *texts]
    return "\n".join(lines)


def _fields(old: Item, new: Item, ends: float) -> Iterator[Change]:
    for name in sorted(old.keys() | new.keys()):
        if not changed(name, old, new):
            continue
        before, after = old.get(name), new.get(name)
        if name == "inputSchema":
            yield from _schema("input", before, after, ends)
        elif name == "arguments":
            yield from _schema("input", _prompt_schema(before), _prompt_schema(after), ends)
        elif name == "outputSchema" and None not in (before, after):
            yield from _schema("output", before, after, ends)
        elif name == "outputSchema" and before is None:
            yield Change("compatible", ", output: now has a schema")
        elif name == "outputSchema":
            yield Change("breaking", ", output: no longer has a schema")
        elif name in WORDING:
            yield Change("wording", f": {was_now(name, old, new)}")
        else:
            loses_its_type = name == "mimeType" and before is not None
            loses_a_way = name == "execution" and not _ways_to_call(before) <= _ways_to_call(after)
            breaks = loses_its_type or loses_a_way
            yield Change("breaking" if breaks else "compatible", f": {was_now(name, old, new)}")


def _ways_to_call(execution: Any) -> set[str]:
    support = as_dict(execution).get("taskSupport")
    if support == "required":
        return {"as a task"}
    return {"as a task", "plainly"} if support == "optional" else {"plainly"}


def _schema(side: str, old: Any, new: Any, ends: float) -> Iterator[Change]:
    try:
        found = differences(old, new, ends - time.monotonic())
    except BeyondOurLimits as limit:
        yield Change("undecided", f", {side}: the schema changed, and {limit}")
        return
    unproved = {(text, path) for effect, text, path in found if effect == "different"}
    for effect, text, path in found:
        if effect == "vanished" and side == "input":
            continue  # The narrowing that causes it breaks an input already.
        line = f", {side} {path.removeprefix('.')}".rstrip() + f": {text}"
        if (text, path) in unproved:
            line += " (can't be proved harmless)"
        if effect in _BREAKS[side]:
            yield Change("breaking", line)
        elif effect == "wording":
            yield Change("wording", line)
        else:
            yield Change("compatible", line)


def _prompt_schema(arguments: Any) -> Item:
    named = {str(argument.get("name")): argument for argument in map(as_dict, as_list(arguments))}
    return {
        "type": "object",
        "properties": {name: {key: item[key] for key in WORDING if key in item} for name, item in named.items()},
        "required": [name for name, item in named.items() if item.get("required")],
    }
