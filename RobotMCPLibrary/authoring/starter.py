"""The text of the starter project that `rfmcp init` writes. Whatever a server says stays text in it."""

import itertools
import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..masking.secrets import quote
from ..schema import parts, references
from ..schema.changes import shown
from ..schema.problems import BeyondOurLimits
from ..schema.variants import resolved
from ..schema.variants import variants as variants_of
from ..values.json_values import as_dict

# These are Robocop's default limits.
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
    character = match[0]
    number = ord(character)
    if character.isprintable() and not character.isspace():
        return character
    if number < 0x100:
        return f"\\x{number:02x}"
    if number < 0x10000:
        return f"\\u{number:04x}"
    return f"\\U{number:08x}"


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
        lines += ["", "", "*** Variables ***"]
        for row in connecting.variables:
            lines += _row(row, indent="")
    connect = _connect_keyword(server)
    lines += ["", "", "*** Keywords ***", connect, "    [Documentation]    Connects.", *_row(connecting.call)]
    used = set(map(_normal, [*taken, *_RESERVED, "RETURN", "VAR", "GROUP", connect]))
    for tool in sorted(tools, key=lambda tool: tool["name"]):
        name = _unused_name(title(tool["name"]) or "Tool", used)
        used.add(_normal(name))
        body = _keyword_body(tool)
        if len(body) >= _MOST_KEYWORD_LINES:
            name += "    # robocop: off=too-long-keyword"
        lines += ["", name, *body]
    if len(lines) >= _MOST_LINES:
        lines.insert(0, "# robocop: off=file-too-long")
    return "\n".join(lines) + "\n"


def _unused_name(wanted: str, used: Collection[str]) -> str:
    numbered = (f"{wanted} Tool {number}" for number in itertools.count(2))
    candidates = itertools.chain([wanted, f"{wanted} Tool"], numbered)
    return next(name for name in candidates if _normal(name) not in used)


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
    root = references.localized(tool["inputSchema"])
    schema = resolved(root, root)
    required = parts.required(schema)
    properties = as_dict(schema.get("properties"))
    listed = required if _can_be_arguments(required) else []
    has_unlisted = bool({*properties, *required} - {*listed})
    takes_anything = not properties and schema.get("additionalProperties") is not False
    rest = ["&{arguments}"] if has_unlisted or takes_anything else []
    lines = _documentation(tool, properties, required, root)
    if listed or rest:
        lines += _row(["[Arguments]", *(f"${{{name}}}" for name in listed), *rest])
    passed = [f"{name}=${{{name}}}" for name in listed]
    return [*lines, *_row(["${result}=    Call Tool", cell(tool["name"]), *passed, *rest]), "    RETURN    ${result}"]


def _can_be_arguments(names: Sequence[str]) -> bool:
    """Whether a keyword can take an argument of each name, beside its own `&{arguments}` and `${result}`."""
    are_distinct = len({*map(_normal, names), "arguments", "result"}) == len(names) + 2
    are_plain = all(re.fullmatch(r"[A-Za-z]\w{,40}", name, re.ASCII) for name in names)
    return are_distinct and are_plain and len(names) < _MOST_ARGUMENTS


def _documentation(tool: dict[str, Any], properties: dict[str, Any], required: Sequence[str], root: Any) -> list[str]:
    first, *others = _wrapped(tool.get("description") or "The server gives no description.", _WIDTH - 26)
    names = dict.fromkeys([*required, *sorted(properties)])
    if names:
        others.append("")
    for name in names:
        described = _argument(name, properties.get(name), name in required, root)
        others += _wrapped(described, _WIDTH - 16, "- ")
    return [f"    [Documentation]    {first}", *(f"    ...    {line}".rstrip() for line in others)]


def _argument(name: str, written: Any, is_required: bool, root: Any) -> str:
    schema = resolved(written, root)
    try:
        variants = variants_of(written, root)
    except BeyondOurLimits:
        variants = variants_of(True, root)
    if variants and all("enum" in variant for variant in variants):
        kinds = [shown(value) for variant in variants for value in variant["enum"]]
    else:
        kinds = list(dict.fromkeys(variant["type"] for variant in variants))
    facts = ["any value" if {*parts.TYPES} <= {*kinds} else quote(" or ".join(kinds), 200)]
    if is_required:
        facts.append("required")
    elif "default" in schema:
        facts.append(f"default {shown(schema['default'])}")
    described = f"``{name}`` ({', '.join(facts)})"
    if schema.get("description"):
        described += f": {schema['description']}"
    return described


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
    """Puts the cells on one line if they fit, or else each on a line of its own."""
    first, *rest = cells
    one_line = indent + "    ".join([first, *rest])
    if len(one_line) <= _WIDTH:
        return [one_line]
    lines = [indent + first]
    for text in rest:
        line = f"{indent}...    {text}"
        if len(line) > _WIDTH:
            line += "    # robocop: off=line-too-long"
        lines.append(line)
    return lines


def _normal(name: str) -> str:
    return re.sub(r"[\s_]", "", name).lower()
