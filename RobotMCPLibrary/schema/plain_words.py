"""Describes a schema in plain words, with a line for each part of a value. What is left out is said to be."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..masking.secrets import quote
from ..values.json_values import as_dict, as_list
from . import drafts, parts, references, rule_words
from .parts import Schema
from .variants import resolved

MOST_LINES = 500
MOST_LEVELS = 20

_LONGEST_NAME = 200
_LONGEST_DESCRIPTION = 4000
_UNIONS = {"anyOf": "one of the options below", "oneOf": "exactly one of the options below"}


@dataclass
class Line:
    """`label` names the part among its siblings, as `each item` does, and `path` in the whole, as `rows[]` does."""

    label: str
    path: str
    depth: int
    facts: list[str] = field(default_factory=list)
    description: str = ""
    below: list["Line"] = field(default_factory=list)

    def worded(self, name: str) -> str:
        text = f"{name} ({', '.join(self.facts)})"
        return f"{text}: {self.description}" if self.description else text

    def descendants(self) -> Iterator["Line"]:
        for line in self.below:
            yield line
            yield from line.descendants()


class _Part(NamedTuple):
    label: str
    step: str
    schema: Any
    is_required: bool = False
    # A generated title only repeats the name of a field, but it tells one option from another.
    shows_title: bool = False


def described(schema: Any) -> Line:
    """Returns the line of the whole value. Lines are made level by level, so a limit cuts the deepest first."""
    root = drafts.without_ignored_keywords(references.localized(schema))
    whole = Line("", "", 0)
    waiting = deque([(whole, _Part("", "", root))])
    # References may lead to one schema by millions of paths, or in a circle, so its parts are shown only once.
    first_with: dict[tuple[Any, ...], Line] = {}
    room = MOST_LINES
    while waiting:
        line, part = waiting.popleft()
        inner = _fill_in(line, part, root)
        if not inner:
            continue
        identity = tuple((each.label, id(each.schema), each.is_required) for each in inner)
        first = first_with.setdefault(identity, line)
        if first is not line:
            line.facts.append(f"same parts as {first.path or 'the whole'}")
            continue
        shown = inner[:room] if line.depth < MOST_LEVELS else []
        room -= len(shown)
        if len(shown) < len(inner):
            line.facts.append("further parts are not shown")
        for each in shown:
            path = line.path + each.step if line.path else each.step.removeprefix(".").lstrip()
            line.below.append(Line(each.label, path, line.depth + 1))
            waiting.append((line.below[-1], each))
    return whole


def _fill_in(line: Line, part: _Part, root: Any) -> list[_Part]:
    """Gives the line its words, and returns the parts that need lines of their own."""
    schema, kinds = _with_short_union_folded(resolved(part.schema, root), root)
    schema, kinds = _with_short_items_folded(schema, kinds, root)
    unions = [words for keyword, words in _UNIONS.items() if as_list(schema.get(keyword))]
    line.facts = [" or ".join(dict.fromkeys(kinds)), *unions] if kinds else unions
    if not line.facts:
        line.facts = ["any type" if rule_words.has_rules(schema) else "any value"]
    if part.is_required:
        line.facts.append("required")
    line.facts += rule_words.rules_of(schema)
    if "$ref" in schema and references.target(schema, root) is None:
        line.facts.append(f"refers to {quote(schema['$ref'], _LONGEST_NAME)}, which is not in the schema")
    description = schema.get("description") or (schema.get("title") if part.shows_title else "")
    line.description = quote(description or "", _LONGEST_DESCRIPTION)
    inner = itertools.chain(_fields(schema), _items(schema), _combined(schema, root))
    return list(itertools.islice(inner, MOST_LINES + 1))


def _with_short_union_folded(schema: Schema, root: Any) -> tuple[Schema, list[str]]:
    """Makes one line of a union such as `string or integer`, or of anything `or null`."""
    keyword = "anyOf" if "anyOf" in schema else "oneOf"
    written = as_list(schema.get(keyword))
    as_it_is = schema, rule_words.kinds_of(schema)
    if not 0 < len(written) <= rule_words.MOST_CHOICES or rule_words.has_rules(schema, keyword):
        return as_it_is
    options = [resolved(option, root) for option in written]
    kinds = [kind for option in options for kind in rule_words.kinds_of(option)]
    if not all(map(rule_words.kinds_of, options)):
        return as_it_is
    rest = parts.without(schema, keyword)
    others = [option for option in options if option != {"type": "null"}]
    # A value that fits two options of a `oneOf` fits none.
    if len(others) == 1 and (keyword == "anyOf" or kinds.count("null") <= 1):
        return others[0] | rest, kinds
    if keyword == "anyOf" and all(_is_bare(option, "type", "enum", "const") for option in options):
        return rest, kinds
    return as_it_is


def _with_short_items_folded(schema: Schema, kinds: list[str], root: Any) -> tuple[Schema, list[str]]:
    """Makes one line of a `list of strings`."""
    item = resolved(schema.get("items"), root)
    is_short = _is_bare(item, "type") and item.get("type") in ("string", "integer", "number", "boolean", "object")
    if not is_short or "list" not in kinds or parts.leading_items(schema):
        return schema, kinds
    return parts.without(schema, "items"), [f"list of {item['type']}s" if kind == "list" else kind for kind in kinds]


def _is_bare(schema: Schema, *keywords: str) -> bool:
    return schema.keys() <= {*keywords, "title"}


def _fields(schema: Schema) -> Iterator[_Part]:
    properties = as_dict(schema.get("properties"))
    required = dict.fromkeys(parts.required(schema))
    for name in itertools.chain(required, (name for name in properties if name not in required)):
        shown = quote(name, _LONGEST_NAME) or '""'
        yield _Part(shown, f".{shown}", properties.get(name, True), name in required)
    patterns = as_dict(schema.get("patternProperties"))
    for pattern, inner in patterns.items():
        label = f"each field that matches {quote(pattern, _LONGEST_NAME)}"
        yield _Part(label, f".<{label}>", inner)
    others = schema.get("additionalProperties")
    if others and isinstance(others, dict):
        yield _Part("each other field" if properties or patterns else "each field", ".*", others)
    if not parts.allows_any_name("propertyNames", schema.get("propertyNames", True)):
        yield _aspect("each name", schema["propertyNames"])


def _items(schema: Schema) -> Iterator[_Part]:
    leading = parts.leading_items(schema)
    for index, inner in enumerate(leading):
        yield _Part(f"item {index + 1}", f"[{index}]", inner)
    others = parts.other_items(schema)
    if others and isinstance(others, dict):
        yield _Part("each other item" if leading else "each item", "[]", others)
    if "contains" in schema:
        yield _aspect("some item", schema["contains"])


def _combined(schema: Schema, root: Any) -> Iterator[_Part]:
    for keyword in _UNIONS:
        # Where both unions stand side by side, each needs one of its own options.
        label = f"{keyword} option" if _UNIONS.keys() <= schema.keys() else "option"
        for number, option in enumerate(as_list(schema.get(keyword)), 1):
            yield _aspect(f"{label} {number}", option)._replace(shows_title=True)
    yield from (_aspect("also", inner) for inner in as_list(schema.get("allOf")))
    if references.target(schema, root) is not None:
        yield _aspect("also", references.target(schema, root))
    if "not" in schema and not parts.allows_nothing(schema):
        yield _aspect("but not", schema["not"])
    if "if" in schema:
        yield from (_aspect(keyword, schema[keyword]) for keyword in ("if", "then", "else") if keyword in schema)


def _aspect(label: str, schema: Any) -> _Part:
    """Returns a part that has no place of its own in the value."""
    return _Part(label, f" <{label}>", schema)
