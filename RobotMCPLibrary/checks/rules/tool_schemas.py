"""Checks for what JSON Schema allows in a tool's schemas, but some hosts refuse."""

from collections.abc import Iterator

from ...masking.secrets import quote
from ...schema import parts, patterns, references, variants
from ...values.json_values import as_dict, as_list
from ..check import Check
from .tool_walk import Tool, each_tool, is_valid_name, places

# Any of these tells a model what kind of value to send.
_TYPING_KEYWORDS = {"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"}


@Check(
    "tools.references",
    "portability",
    "Each $ref points at a part of its own schema",
    fix="Put the definition under $defs in the same schema. Clients fetch no other.",
    clause="server/tools#tool",
    stateless_clause="basic#ref-resolution",
)
@each_tool
def resolvable_references(tool: Tool, revision: str) -> Iterator[str]:
    for field in ("inputSchema", "outputSchema"):
        for place, reference in references.unresolved(references.localized(tool.get(field))):
            where = quote(".".join((field, *place)))
            yield f"{where} refers to '{quote(reference)}', which the schema doesn't hold"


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
    for place, part in places(tool, "inputSchema"):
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
        if not is_valid_name(name) or len(name) > 64:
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
    described = {name for _, part in places(tool, "inputSchema") for name in as_dict(part.get("properties"))}
    for name in parts.required(as_dict(tool.get("inputSchema"))):
        if name not in described:
            yield f"'{quote(name)}' is required, but is not among its properties"


@Check(
    "tools.properties",
    "portability",
    "An input schema has properties",
    fix="Give a tool with no arguments an empty properties object. Some hosts refuse an object without one.",
    clause="server/tools#tool",
)
@each_tool
def has_properties(tool: Tool, revision: str) -> Iterator[str]:
    schema = tool.get("inputSchema")
    if isinstance(schema, dict) and "properties" not in schema:
        yield "inputSchema has none"


@Check(
    "tools.boolean-schemas",
    "portability",
    "No property has true or false for its schema",
    fix="Write an object that names the type. Some hosts refuse the whole list of tools for a boolean there.",
    clause="server/tools#tool",
)
@each_tool
def boolean_schemas(tool: Tool, revision: str) -> Iterator[str]:
    for place, part in places(tool, "inputSchema", "outputSchema"):
        for name, schema in as_dict(part.get("properties")).items():
            if isinstance(schema, bool):
                yield f"{place}.properties.{quote(name, 200)} is {quote(schema)}"


@Check(
    "tools.argument-types",
    "portability",
    "Each argument has a type",
    fix="Give it a type, or list the types that it takes. Some hosts refuse an argument without one.",
    clause="server/tools#tool",
)
@each_tool
def argument_types(tool: Tool, revision: str) -> Iterator[str]:
    root = references.localized(as_dict(tool.get("inputSchema")))
    for name, schema in as_dict(root.get("properties")).items():
        if isinstance(schema, dict) and _TYPING_KEYWORDS.isdisjoint(variants.resolved(schema, root)):
            yield f"'{quote(name, 200)}' has none"


@Check(
    "tools.patterns",
    "portability",
    "Patterns use no syntax that hosts are known to refuse",
    fix="Spell out the characters, and escape only those with a meaning. A host that can't read it drops the tool.",
    clause="server/tools#tool",
)
@each_tool
def portable_patterns(tool: Tool, revision: str) -> Iterator[str]:
    for place, part in places(tool, "inputSchema", "outputSchema"):
        for pattern in parts.patterns(part):
            pieces = dict.fromkeys(patterns.unportable(pattern))
            if pieces:
                yield f"{place} has {quote(' and '.join(pieces), 200)} in the pattern {quote(pattern, 200)}"
