"""What changed between two contracts, and whether it breaks a client that was written for the older one."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..errors import Breach
from ..masking.secrets import quote
from ..protocol.lists import KEYS
from ..schema.comparison import WORDING, changed, differences, was_now
from ..values.json_values import as_dict, as_list, canonical
from .contract_file import Contract

Kind = Literal["breaking", "compatible", "wording"]
Item = dict[str, Any]

_NOUNS = {"tools": "Tool", "resources": "Resource", "resourceTemplates": "Resource template", "prompts": "Prompt"}
_HEADINGS: dict[Kind, str] = {
    "breaking": "Breaking changes",
    "compatible": "Compatible changes",
    "wording": "Changed descriptions",
}
# A client sends input and receives output, so narrower input breaks it, and so does wider output.
_BREAKS_INPUT = {"narrower", "different", "removed", "default"}
_BREAKS_OUTPUT = {"wider", "different", "removed"}


class Change(NamedTuple):
    kind: Kind
    text: str


def compare(old: Contract, new: Contract) -> list[Change]:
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
                try:
                    changes += [Change(kind, subject + text) for kind, text in _fields(olds[name], news[name])]
                except RecursionError:
                    raise Breach(f"{subject} has a schema that nests too deeply to compare.") from None
    breaking = {change.text for change in changes if change.kind == "breaking"}
    return [change for change in dict.fromkeys(changes) if change.kind == "breaking" or change.text not in breaking]


def describe(changes: list[Change]) -> str:
    lines = []
    for kind, heading in _HEADINGS.items():
        if texts := [f"  {change.text}" for change in changes if change.kind == kind]:
            lines += [f"{heading}:", *texts]
    return "\n".join(lines)


def _fields(old: Item, new: Item) -> Iterator[Change]:
    for name in sorted(old.keys() | new.keys()):
        if not changed(name, old, new):
            continue
        before, after = old.get(name), new.get(name)
        if name == "inputSchema":
            yield from _schema("input", before, after, _BREAKS_INPUT)
        elif name == "arguments":
            yield from _schema("input", _prompt_schema(before), _prompt_schema(after), _BREAKS_INPUT)
        elif name == "outputSchema" and None not in (before, after):
            yield from _schema("output", before, after, _BREAKS_OUTPUT)
        elif name == "outputSchema" and before is None:
            yield Change("compatible", ", output: now has a schema")
        elif name == "outputSchema":
            yield Change("breaking", ", output: no longer has a schema")
        elif name in WORDING:
            yield Change("wording", f": {was_now(name, old, new)}")
        else:
            breaks = (name == "mimeType" and before is not None) or _needs_task(after) > _needs_task(before)
            yield Change("breaking" if breaks else "compatible", f": {was_now(name, old, new)}")


def _needs_task(execution: Any) -> bool:
    return as_dict(execution).get("taskSupport") == "required"


def _schema(side: str, old: Any, new: Any, breaks: set[str]) -> Iterator[Change]:
    for effect, text, path in differences(old, new):
        kind: Kind = "breaking" if effect in breaks else "wording" if effect == "wording" else "compatible"
        yield Change(kind, f", {side} {path.removeprefix('.')}".rstrip() + f": {text}")


def _prompt_schema(arguments: Any) -> Item:
    named = {str(argument.get("name")): argument for argument in map(as_dict, as_list(arguments))}
    return {
        "type": "object",
        "properties": {name: {key: item[key] for key in WORDING if key in item} for name, item in named.items()},
        "required": [name for name, item in named.items() if item.get("required")],
    }
