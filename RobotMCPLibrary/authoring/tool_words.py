"""Describes a tool in plain words, for `rfmcp tools` and for the keywords that `rfmcp init` writes."""

from collections.abc import Iterator

from ..schema import plain_words
from ..schema.plain_words import Line
from ..values.json_values import Json, as_dict

_HINTS = {
    "readOnlyHint": ("read-only", "may change data"),
    "destructiveHint": ("may destroy data", "only adds data"),
    "idempotentHint": ("safe to repeat", "not safe to repeat"),
    "openWorldHint": ("open-world", "closed-world"),
}
# By the specification, these mean nothing for a tool that is read-only.
_ABOUT_CHANGES = ("destructiveHint", "idempotentHint")
_TASKS = {"required": "runs only as a task", "optional": "can run as a task"}


def hints_of(tool: Json) -> list[str]:
    """Returns only what the server has stated."""
    stated = as_dict(tool.get("annotations"))
    is_read_only = stated.get("readOnlyHint") is True
    words = [
        if_true if stated[hint] else if_false
        for hint, (if_true, if_false) in _HINTS.items()
        if isinstance(stated.get(hint), bool) and not (is_read_only and hint in _ABOUT_CHANGES)
    ]
    support = str(as_dict(tool.get("execution")).get("taskSupport"))
    return [*words, _TASKS[support]] if support in _TASKS else words


def sections_of(tool: Json) -> Iterator[tuple[str, list[Line]]]:
    """Yields a heading and its lines for the arguments, and for the output if the tool declares it."""
    # Libdoc would take the heading "Arguments:" for its own, and drop it.
    yield _section("Input", plain_words.described(tool.get("inputSchema")))
    if tool.get("outputSchema") is not None:
        yield _section("Output", plain_words.described(tool["outputSchema"]))


def _section(title: str, whole: Line) -> tuple[str, list[Line]]:
    lines = list(whole.descendants())
    facts = [fact for fact in whole.facts if fact != "object"]
    heading = f"{title} ({', '.join(facts)}):" if facts else f"{title}:"
    if whole.facts[0] == "object" and not lines:
        heading = f"{title}: none." if facts == ["no other fields"] else f"{heading} no fields declared."
    return heading, lines
