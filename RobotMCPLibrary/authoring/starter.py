"""The text of the starter project that `rfmcp init` writes. Whatever a server says stays text in it."""

import itertools
import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..masking.secrets import quote
from ..schema import parts, references
from ..schema.changes import shown
from ..schema.problems import BeyondOurLimits
from ..schema.variants import resolved
from ..schema.variants import variants as variants_of
from ..values.json_values import as_dict
from .signature import Signature, normalized, signature_for

# These are Robocop's default limits.
_MOST_LINES = 400
_MOST_KEYWORD_LINES = 39
_MOST_ARGUMENTS = 5
_WIDTH = 120
_LONGEST_DOCUMENTATION = 4000
_NOT_GIVEN = "${NOT_GIVEN}"
# Robot sets variables of these names itself.
_AUTOMATIC_VARIABLE = re.compile(
    "(test|prevtest|suite)name|(test|prevtest|suite|keyword)(status|message)|(test|suite)documentation|testtags"
    "|suitesource|suitemetadata|loglevel|(output|log|report|debug)file|outputdir"
)
_GUARD = "Refuse Misplaced Names"
# Robot takes a cell for a named argument only if the name is exact. Any other would reach the tool as text.
# No step assigns a value to a variable, since a short password is masked only beside its name.
_GUARD_BODY = """\
    [Documentation]    Fails on a value such as ``name:=1`` or ``nmae=1``, which would be sent as text.
    [Tags]    robot:private
    [Arguments]    ${all names}    &{values}
    FOR    ${key}    IN    @{values}
        IF    not re.match(r"[\\\\w-]+:?=", str($values[$key]))    CONTINUE
        ${alike}=    Evaluate
        ...    difflib.get_close_matches(re.split(":?=", $values[$key])[0].lower(), $all_names.lower().split(), 1, 0.75)
        IF    $alike and $values[$key].partition("=")[0] not in $all_names.split()
            ${name}=    Evaluate    $values[$key].partition("=")[0]
            VAR    ${message}=
            ...    '${name}\\=' names no argument of this keyword, which takes: ${all names}. Nothing was sent.
            ...    In place of :\\= and JSON, give a variable, such as \\${None} or a list.
            ...    Call Tool takes :\\= and any text.
            Fail    ${message}
        END
    END
""".splitlines()
_RESERVED = ("IF", "ELSE", "ELSE IF", "END", "FOR", "WHILE", "TRY", "EXCEPT", "FINALLY", "BREAK", "CONTINUE")


@dataclass
class Connecting:
    """Rows of ready cells: the keyword that connects, the variables that it needs, and the step that makes its user."""

    call: list[str]
    variables: list[list[str]] = field(default_factory=list)
    user: list[str] = field(default_factory=list)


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
    connect = _connect_keyword(server)
    new_user = _row(connecting.user) if connecting.user else []
    keywords = [connect, "    [Documentation]    Connects.", *new_user, *_row(connecting.call)]
    used = set(map(normalized, [*taken, *_RESERVED, "RETURN", "VAR", "GROUP", connect, _GUARD]))
    for tool in sorted(tools, key=lambda tool: tool["name"]):
        name = _unused_name(title(tool["name"]) or "Tool", used)
        used.add(normalized(name))
        body = _keyword_body(tool)
        if len(body) >= _MOST_KEYWORD_LINES:
            name += "    # robocop: off=too-long-keyword"
        keywords += ["", name, *body]
    variables = list(connecting.variables)
    signatures = [_signature_of(tool) for tool in tools]
    if any(signature.takes_any_cell for signature in signatures):
        keywords += ["", _GUARD, *_GUARD_BODY]
    if any(signature.optional for signature in signatures):
        variables.append([_NOT_GIVEN, "${{...}}"])
    lines = [
        "*** Settings ***",
        f"Documentation       A keyword for each tool of {server}.",
        "",
        "Library             RobotMCPLibrary",
    ]
    if variables:
        lines += ["", "", "*** Variables ***"]
        for row in variables:
            lines += _row(row, indent="")
    lines += ["", "", "*** Keywords ***", *keywords]
    broken_rules = {rule for signature in signatures for rule in _robocop_rules_broken_by(signature)}
    if len(lines) + bool(broken_rules) >= _MOST_LINES:
        broken_rules.add("file-too-long")
    if broken_rules:
        lines.insert(0, f"# robocop: off={','.join(sorted(broken_rules))}")
    return "\n".join(lines) + "\n"


def _signature_of(tool: dict[str, Any]) -> Signature:
    root = references.localized(tool["inputSchema"])
    return signature_for(resolved(root, root))


def _robocop_rules_broken_by(signature: Signature) -> Iterator[str]:
    """The server chooses how many arguments there are, and their names. Robocop also reports an idle exemption."""
    names = [*signature.positional, *signature.optional]
    if signature.optional and len(["@{}", *names]) > _MOST_ARGUMENTS:
        yield "too-many-arguments"
    if any("-" in name for name in names):
        yield "hyphen-in-variable-name"
    if any(_AUTOMATIC_VARIABLE.fullmatch(normalized(name)) for name in names):
        yield "overwriting-reserved-variable"


def _unused_name(wanted: str, used: Collection[str]) -> str:
    numbered = (f"{wanted} Tool {number}" for number in itertools.count(2))
    candidates = itertools.chain([wanted, f"{wanted} Tool"], numbered)
    return next(name for name in candidates if normalized(name) not in used)


def suite(server: str, stem: str, failing: Sequence[str], varying: Sequence[str]) -> str:
    """`failing` holds the ids of checks to skip, and `varying` the paths of the contract to ignore."""
    matching = ["Server Should Match Contract", f"${{CURDIR}}/{stem}.contract.json"]
    contract = _row(matching)
    if varying:
        # A cell of a list has no name, so its = needs no escape.
        paths = [cell(path).replace("\\=", "=") for path in varying]
        contract = _row(["VAR", "@{varying}", *paths]) + _row([*matching, "ignore=${varying}"])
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
        *contract,
        "",
        "Server Follows The Specification",
        *checks,
    ]
    return "\n".join(lines) + "\n"


def _connect_keyword(server: str) -> str:
    # Robot ignores spaces and case in names.
    return "Connect To The Server" if normalized(server) == "mcpserver" else f"Connect To {server}"


def _keyword_body(tool: dict[str, Any]) -> list[str]:
    root = references.localized(tool.get("inputSchema"))
    schema = resolved(root, root)
    signature = signature_for(schema)
    declared = [f"${{{name}}}" for name in signature.positional]
    passed = [f"{name}=${{{name}}}" for name in signature.positional]
    steps = []
    if signature.takes_any_name:
        declared.append("&{arguments}")
        passed.append("&{arguments}")
    elif signature.optional:
        declared += ["@{}", *(f"${{{name}}}={_NOT_GIVEN}" for name in signature.optional)]
        passed.append("&{arguments}")
        steps = _gathering(signature.optional)
    if signature.takes_any_cell:
        names = " ".join([*signature.positional, *signature.optional])
        steps = _row([_GUARD, names, *passed[: len(signature.positional)]]) + steps
    lines = _documentation(tool, as_dict(schema.get("properties")), parts.required(schema), root)
    if declared:
        lines += _row([f"[Arguments]    {declared[0]}", *declared[1:]])
    return [*lines, *steps, *_row(["${result}=    Call Tool", cell(tool["name"]), *passed]), "    RETURN    ${result}"]


def _gathering(optional: Sequence[str]) -> list[str]:
    """Returns the steps that put those optional arguments which were given into `&{arguments}`."""
    items = []
    for name in optional:
        # Without the backslash, VAR would take it for an option of its own.
        key = "\\scope" if name == "scope" else name
        items.append(f"{key}=${{{name}}}")
    given = "{name: value for name, value in $arguments.items() if value is not ...}"
    return [*_row(["VAR    &{arguments}=", *items]), *_row(["&{arguments}=    Evaluate", given])]


def _documentation(tool: dict[str, Any], properties: dict[str, Any], required: Sequence[str], root: Any) -> list[str]:
    first, *others = _wrapped(tool.get("description") or "The contract has no description.", _WIDTH - 26)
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
