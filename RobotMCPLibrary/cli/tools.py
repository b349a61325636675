"""`rfmcp tools`: lists a server's tools, or shows one whole."""

import argparse
import shutil
import textwrap
from collections.abc import Iterator

from ..errors import UsageError
from ..masking import secrets
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from . import console, exploring

_MOST_ARGUMENTS = 10
_LONGEST_NAME = 200
_LONGEST_SUMMARY = 100
_LONGEST_DESCRIPTION = 20_000
_NARROWEST = 40


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "tools",
        help="list a server's tools, or show one",
        description="Lists a server's tools. Given a TOOL, it shows its arguments, hints and output. It calls none.",
        epilog="The exit code is 1 if the server fails, and 2 if the command is wrong.",
    )
    exploring.add_options(parser, "[TOOL]")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..runtime import loop

    names = exploring.own_words(options)
    if len(names) > 1:
        raise UsageError("Name one tool, or none to list them all.")
    with exploring.connected(options) as (connection, seconds):
        if names:
            tool = exploring.listed_tool(connection, names[0], seconds)
        else:
            tools = loop.run(connection.tools.list(seconds))
    if options.json:
        console.show_json(tool if names else tools)
    elif names:
        console.show("\n".join(_whole(tool)))
    else:
        console.show("\n".join(map(_summary, tools)) or f"{connection.subject} lists no tools.")
    return 0


def _summary(tool: Json) -> str:
    from ..schema import parts, references
    from ..schema.variants import resolved

    root = references.localized(tool.get("inputSchema"))
    schema = resolved(root, root)
    required = dict.fromkeys(parts.required(schema))
    optional = [name for name in as_dict(schema.get("properties")) if name not in required]
    names = [*required, *(f"{name}?" for name in optional)]
    shown = [quote(name, _LONGEST_NAME) for name in names[:_MOST_ARGUMENTS]]
    if len(names) > len(shown) or schema.keys() & {*parts.IN_PLACE, "$ref"}:
        shown.append("...")
    line = f"{quote(tool['name'], _LONGEST_NAME)}({', '.join(shown)})"
    if as_dict(tool.get("annotations")).get("readOnlyHint") is True:
        line += " [read-only]"
    description = _on_one_line(quote(tool.get("description") or "", _LONGEST_DESCRIPTION))
    if len(description) > _LONGEST_SUMMARY:
        description = f"{description[:_LONGEST_SUMMARY].rstrip()}..."
    return _on_one_line(f"{line}: {description}" if description else line)


def _whole(tool: Json) -> Iterator[str]:
    from ..authoring import tool_words

    name = quote(tool["name"], _LONGEST_NAME)
    title = tool.get("title") or as_dict(tool.get("annotations")).get("title")
    yield _on_one_line(f"{name}: {quote(title)}" if title else name)
    if tool.get("description"):
        # Its lines stay as they are, since they may hold a list or an example.
        description = secrets.mask(secrets.cut(str(tool["description"]), _LONGEST_DESCRIPTION))
        yield from (f"  {line}".rstrip() for line in description.strip().splitlines())
    yield ""
    yield f"Hints: {', '.join(tool_words.hints_of(tool)) or 'none, so it may change or destroy data'}."
    for heading, lines in tool_words.sections_of(tool):
        yield ""
        yield _wrapped(heading, 0)
        yield from (_wrapped(line.worded(line.label), line.depth) for line in lines)


def _on_one_line(text: str) -> str:
    """It is masked first, since a secret whose spaces have changed would not be recognised."""
    return " ".join(secrets.mask(text).split())


def _wrapped(text: str, depth: int) -> str:
    indent = "  " * depth
    width = max(shutil.get_terminal_size((120, 0)).columns, len(indent) + _NARROWEST)
    return textwrap.fill(
        secrets.mask(text),
        width,
        initial_indent=indent,
        subsequent_indent=f"{indent}      ",
        break_long_words=False,
        break_on_hyphens=False,
    )
