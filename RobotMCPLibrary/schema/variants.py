"""Splits a schema into variants of one type each. Every `root` here is localized."""

from collections.abc import Iterator
from typing import Any

from ..values.json_values import as_dict, as_list, canonical
from . import parts, references
from .parts import Schema
from .problems import BeyondOurLimits

# Choices within choices multiply, so the text of all the schemas that one is split into has a limit.
_MOST_CHARACTERS = 20_000_000
_LONGEST_CHAIN = 100  # references
# The keywords of a group see only those of it that stand in the same schema.
_GROUPS = (
    ({"additionalProperties"}, {"properties", "patternProperties"}),
    ({"items", "additionalItems"}, {"prefixItems", "items"}),
    ({"minContains", "maxContains"}, {"contains"}),
    ({"then", "else"}, {"if"}),
)


def resolved(written: Any, root: Any) -> Schema:
    """Returns a schema with its `$ref`, or its `allOf` of one, merged in where that keeps its meaning."""
    schema = {"enum": []} if written is False else as_dict(written)
    followed: set[str] = set()
    while len(followed) < _LONGEST_CHAIN:
        if "$ref" in schema and str(schema["$ref"]) not in followed:
            followed.add(str(schema["$ref"]))
            merged = _merged(schema, "$ref", references.target(schema, root))
        elif len(as_list(schema.get("allOf"))) == 1:
            merged = _merged(schema, "allOf", schema["allOf"][0])
        elif "allOf" in schema:
            merged = _merged(schema, "allOf", _one_record(as_list(schema["allOf"]), root))
        else:
            merged = None
        if merged is None:
            return schema
        schema = merged
    return schema


def variants(schema: Any, root: Any) -> list[Schema]:
    """Returns schemas of one `type` each, that together allow what `schema` allows. Raises BeyondOurLimits."""
    found = []
    waiting = [schema]
    seen = set()
    characters = 0
    while waiting:
        schema = resolved(waiting.pop(), root)
        text = canonical(schema)
        characters += len(text)
        if characters > _MOST_CHARACTERS:
            raise BeyondOurLimits("it combines more choices than we can go through")
        if text in seen or parts.allows_nothing(schema):
            continue
        seen.add(text)
        options = _options(schema, root)
        if options:
            waiting += reversed(options)
        else:
            found += _by_type(schema)
    return found


def unmerged(variant: Schema, root: Any) -> Iterator[tuple[list[Any], Schema]]:
    """Yields each group of schemas that a variant still holds, of which one must fit, and the variant without it."""
    required = as_list(variant.get("allOf"))
    for index, inner in enumerate(required):
        yield [inner], variant | {"allOf": [*required[:index], {}, *required[index + 1 :]]}
    for keyword in ("anyOf", "oneOf"):
        if keyword in variant:
            yield as_list(variant[keyword]), parts.without(variant, keyword)
    if "$ref" in variant:
        yield [references.target(variant, root)], parts.without(variant, "$ref")


def with_choices_joined(found: list[Schema]) -> list[Schema]:
    """Makes one variant of those that differ only in their choices and wording, as a list of titled constants does."""
    joined: dict[str, Schema] = {}
    for variant in found:
        if "enum" not in variant:
            joined[canonical(variant)] = variant
            continue
        rest = {name: value for name, value in variant.items() if name not in ("enum", "title", "description")}
        without_choices: Schema = rest | {"enum": []}
        joined.setdefault(canonical(without_choices), without_choices)["enum"] += variant["enum"]
    return list(joined.values())


def tag_choices(variant: Schema, root: Any) -> dict[str, list[Any]]:
    """Returns the choices of each property that lists them."""
    choices = {name: _choices(resolved(inner, root)) for name, inner in as_dict(variant.get("properties")).items()}
    return {name: listed for name, listed in choices.items() if listed}


def _one_record(records: list[Any], root: Any) -> Schema | None:
    """Joins the parts of an `allOf` if each only lists properties, and no two list the same one."""
    joined: Schema = {"type": "object", "properties": {}, "required": []}
    for written in records:
        is_reference = as_dict(written).keys() == {"$ref"}
        record = as_dict(references.target(written, root) if is_reference else written)
        properties = as_dict(record.get("properties"))
        is_plain = record.get("type") == "object" and record.keys() <= joined.keys()
        if not is_plain or not properties or properties.keys() & joined["properties"].keys():
            return None
        joined["properties"] |= properties
        joined["required"] += parts.required(record)
    return joined if records else None


def _merged(outer: Schema, keyword: str, inner: Any) -> Schema | None:
    if not isinstance(inner, dict):
        return None
    rest = {name: value for name, value in outer.items() if name != keyword}
    shared = (rest.keys() & inner.keys()) - parts.ANNOTATIONS
    if any(canonical(rest[name]) != canonical(inner[name]) for name in shared):
        return None
    if _would_see_more(rest, inner) or _would_see_more(inner, rest):
        return None
    has_rules = bool(rest.keys() - parts.ANNOTATIONS - parts.DEFINITIONS)
    if has_rules and parts.UNEVALUATED & inner.keys():
        return None
    return inner | rest


def _would_see_more(schema: Schema, other: Schema) -> bool:
    brought_in = other.keys() - schema.keys()
    return any(seeing & schema.keys() and seen & brought_in for seeing, seen in _GROUPS)


def _options(schema: Schema, root: Any) -> list[Any]:
    if parts.UNEVALUATED & schema.keys():
        return []  # These keywords see all the options that fit, and not one at a time.
    for keyword in ("anyOf", "oneOf"):
        options = [_merged(schema, keyword, resolved(option, root)) for option in as_list(schema.get(keyword))]
        if not options or None in options:
            continue
        if keyword == "oneOf":
            options = [_with_tag_required(as_dict(option)) for option in options]
        if keyword == "anyOf" or _are_exclusive(options, root):
            return options
    return []


def _with_tag_required(option: Schema) -> Schema:
    """A `discriminator` needs its tag, though pydantic lists a tag that has a default as optional."""
    tag = as_dict(option.get("discriminator")).get("propertyName")
    if not isinstance(tag, str) or tag in parts.required(option):
        return option
    return option | {"required": [*parts.required(option), tag]}


def _are_exclusive(options: list[Any], root: Any) -> bool:
    """Whether no value fits two options, going by types, constants, or a tag such as `kind`."""
    typed = [variant for option in options for variant in _by_type(option)]
    for kind in parts.TYPES:
        rivals = [variant for variant in typed if parts.within(variant["type"], kind)]
        if len(rivals) < 2 or _share_no_choice(rivals):
            continue
        if kind != "object" or not have_a_tag(rivals, root):
            return False
    return True


def have_a_tag(objects: list[Schema], root: Any) -> bool:
    for name in set.intersection(*(set(parts.required(schema)) for schema in objects)):
        tags = [resolved(as_dict(schema.get("properties")).get(name), root) for schema in objects]
        if _share_no_choice(tags):
            return True
    return False


def _share_no_choice(schemas: list[Schema]) -> bool:
    choices = [_choices(schema) for schema in schemas]
    values = [parts.value_key(value) for each in choices for value in each or ()]
    return None not in choices and len(set(values)) == len(values)


def _choices(schema: Schema) -> list[Any] | None:
    listed = as_list(schema["enum"]) if "enum" in schema else None
    if "const" not in schema:
        return listed
    is_allowed = listed is None or parts.value_key(schema["const"]) in map(parts.value_key, listed)
    return [schema["const"]] if is_allowed else []


def _by_type(schema: Schema) -> list[Schema]:
    declared = schema.get("type", list(parts.TYPES))
    kinds = [str(kind) for kind in declared] if isinstance(declared, list) else [str(declared)]
    choices = _choices(schema)
    if choices is None:
        return [schema | {"type": kind} for kind in kinds]
    rest = {name: value for name, value in schema.items() if name != "const"}
    fitting = {kind: [value for value in choices if parts.within(parts.type_of(value), kind)] for kind in kinds}
    if fitting.get("number") and all(parts.type_of(value) == "integer" for value in fitting["number"]):
        fitting["integer"] = fitting.pop("number")
    return [rest | {"type": kind, "enum": values} for kind, values in fitting.items() if values]
