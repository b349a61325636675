"""The text of the starter project that `rfmcp init` writes. Whatever a server says stays text in it."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..masking.secrets import quote
from ..schema import parts
from ..schema.comparison import shown
from ..values.json_values import as_dict

# Robocop's defaults.
_MOST_LINES = 400
_MOST_KEYWORD_LINES = 39
_MOST_ARGUMENTS = 5
_WIDTH = 120
_LONGEST_DOCUMENTATION = 4000
_RESERVED = ("IF", "ELSE", "ELSE IF", "END", "FOR", "WHILE", "TRY", "EXCEPT", "FINALLY", "BREAK", "CONTINUE")


@dataclass
class Connecting:
    """Rows of ready cells: the keyword that connects, and the variables that it needs."""

    call: list[str]
    variables: list[list[str]] = field(default_factory=list)


def cell(text: str) -> str:
    """A cell that Robot reads back as exactly `text`."""
    escaped = re.sub(r"\\|=|[$@&%](?=\{)|^#|^(?=\.\.\.$)", r"\\\g<0>", text)
    return re.sub(r"^ | (?= |$)|[^ -~]", _code_point, escaped) or "${EMPTY}"


def _code_point(match: re.Match[str]) -> str:
    character, number = match[0], ord(match[0])
    if character.isprintable() and not character.isspace():
        return character
    return f"\\x{number:02x}" if number < 0x100 else f"\\u{number:04x}" if number < 0x10000 else f"\\U{number:08x}"


def title(name: str) -> str:
    """`getUser_v2` gives `Get User V2`."""
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", name[:60])
    return " ".join(word[0].upper() + word[1:] for word in words)


def resource(server: str, connecting: Connecting, tools: Sequence[dict[str, Any]], taken: Collection[str]) -> str:
    """`taken` holds the names of the keywords that a new one must not hide."""
    lines = [
        "*** Settings ***",
        f"Documentation       A keyword for each tool of {server}.",
        "",
        "Library             RobotMCPLibrary",
    ]
    if connecting.variables:
        lines += ["", "", "*** Variables ***", *(line for row in connecting.variables for line in _row(row, ""))]
    lines += ["", "", "*** Keywords ***", connect := _connect_keyword(server), "    [Documentation]    Connects."]
    lines += _row(connecting.call)
    used = set(map(_normal, [*taken, *_RESERVED, "RETURN", "VAR", "GROUP", connect]))
    for tool in sorted(tools, key=lambda tool: tool["name"]):
        name = first = title(tool["name"]) or "Tool"
        number = 1
        while _normal(name) in used:
            name = f"{first} Tool" + (f" {number}" if number > 1 else "")
            number += 1
        used.add(_normal(name))
        body = _keyword_body(tool)
        lines += ["", name + "    # robocop: off=too-long-keyword" * (len(body) >= _MOST_KEYWORD_LINES), *body]
    return "\n".join(["# robocop: off=file-too-long"] * (len(lines) >= _MOST_LINES) + lines) + "\n"


def suite(server: str, stem: str, failing: Sequence[str]) -> str:
    checks = ["    [Documentation]    The checks of ``rfmcp check``.", "    Server Should Pass Checks"]
    if failing:
        checks[0] += " Those that it failed at first are skipped: mend them."
        checks[1:] = _row(["VAR", "@{failing}", *failing]) + _row(["Server Should Pass Checks", "skip=${failing}"])
    lines = [
        "*** Settings ***",
        f"Documentation       Tests of {server}. Add your own, with the keywords in the resource file.",
        "",
        f"Resource            {stem}.resource",
        "",
        f"Suite Setup         {_connect_keyword(server)}",
        "",
        "",
        "*** Test Cases ***",
        "Server Keeps Its Contract",
        "    [Documentation]    To accept a change, run with ``-v RFMCP_UPDATE_CONTRACTS:True``.",
        f"    Server Should Match Contract    ${{CURDIR}}/{stem}.contract.json",
        "",
        "Server Follows The Specification",
        *checks,
    ]
    return "\n".join(lines) + "\n"


def _connect_keyword(server: str) -> str:
    # Robot ignores spaces and case in names.
    return "Connect To The Server" if _normal(server) == "mcpserver" else f"Connect To {server}"


def _keyword_body(tool: dict[str, Any]) -> list[str]:
    schema = parts.resolved(tool["inputSchema"], tool["inputSchema"])
    required, properties = parts.required(schema), as_dict(schema.get("properties"))
    distinct = len({*map(_normal, required), "arguments", "result"}) == len(required) + 2
    plain = all(re.fullmatch(r"[A-Za-z]\w{,40}", name, re.ASCII) for name in required)
    listed = required if distinct and plain and len(required) < _MOST_ARGUMENTS else []
    rest = ["&{arguments}"] if {*properties, *required} - {*listed} or not properties else []
    if not properties and not required and schema.get("additionalProperties") is False:
        rest = []
    paragraphs = [_wrapped(tool.get("description") or "The server gives no description.", _WIDTH - 26)]
    names = dict.fromkeys([*required, *sorted(properties)])
    if names:
        described = (_argument(name, properties.get(name), name in required, tool["inputSchema"]) for name in names)
        paragraphs.append([line for text in described for line in _wrapped(text, _WIDTH - 16, "- ")])
    first, *others = [line for paragraph in paragraphs for line in ["", *paragraph]][1:]
    lines = [f"    [Documentation]    {first}", *(f"    ...    {line}".rstrip() for line in others)]
    if listed or rest:
        lines += _row(["[Arguments]", *(f"${{{name}}}" for name in listed), *rest])
    passed = [f"{name}=${{{name}}}" for name in listed]
    return [*lines, *_row(["${result}=    Call Tool", cell(tool["name"]), *passed, *rest]), "    RETURN    ${result}"]


def _argument(name: str, written: Any, is_required: bool, root: Any) -> str:
    schema, variants = parts.resolved(written, root), parts.variants(written, root)
    if variants and all("enum" in variant for variant in variants):
        kinds = [shown(value) for variant in variants for value in variant["enum"]]
    else:
        kinds = list(dict.fromkeys(variant["type"] for variant in variants))
    facts = ["any value" if {*parts.TYPES} <= {*kinds} else quote(" or ".join(kinds), 200)]
    facts += ["required"] if is_required else [f"default {shown(schema['default'])}"] if "default" in schema else []
    return f"``{name}`` ({', '.join(facts)})" + (f": {schema['description']}" if schema.get("description") else "")


def _wrapped(text: str, width: int, bullet: str = "") -> list[str]:
    text = " ".join(quote(text, _LONGEST_DOCUMENTATION).split())
    # Robot makes links and images of [a|b] and of URLs, and the log would fetch those images.
    text = re.sub(r"\S{,200}://\S*", r"<\g<0>>", text.replace("|", "¦"))
    lines = textwrap.wrap(text, width, initial_indent=bullet, break_on_hyphens=False) or ["."]
    # At the start of a line, `Tags:` would tag the keyword and `*DEPRECATED*` would make it warn.
    return [
        cell(re.sub(r"(?i)^(?=[\W_]*(tags[\W_]*:|deprecated))", "Note: ", line)).replace("\\=", "=") for line in lines
    ]


def _row(cells: Iterable[str], indent: str = "    ") -> list[str]:
    """On one line if that fits, or else one cell to a line."""
    first, *rest = cells
    if len(line := indent + "    ".join([first, *rest])) <= _WIDTH:
        return [line]
    too_long = "    # robocop: off=line-too-long"
    return [
        indent + first,
        *(line + too_long * (len(line) > _WIDTH) for line in (f"{indent}...    {one}" for one in rest)),
    ]


def _normal(name: str) -> str:
    return re.sub(r"[\s_]", "", name).lower()
