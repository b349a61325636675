"""The text of the starter project that `rfmcp init` writes. Whatever a server says stays text in it."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..schema import references
from ..schema.variants import resolved
from . import tool_words
from .cells import WIDTH, bullet, cell, row, wrapped
from .signature import Signature, normalized, signature_for

# These are Robocop's default limits.
_MOST_LINES = 400
_MOST_KEYWORD_LINES = 39
_MOST_ARGUMENTS = 5
_MOST_TEST_LINES = 20
_MOST_TEST_CALLS = 10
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
    takes_options: bool = False


@dataclass
class AddedTest:
    """Ready lines for a test of the suite, and for the suite's documentation."""

    documentation: list[str]
    name: str
    # It connects with these cells.
    options: list[str]
    body: list[str]
    calls: int
    variables: list[str] = field(default_factory=list)
    # If it must do something before it connects, it connects after this many lines of its body.
    connects_after: int = 0


def title(name: str) -> str:
    """`getUser_v2` gives `Get User V2`."""
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", name[:60])
    return " ".join(word[0].upper() + word[1:] for word in words)


def resource(server: str, connecting: Connecting, tools: Sequence[dict[str, Any]], taken: Collection[str]) -> str:
    """`taken` holds the names of the keywords that a new one must not hide."""
    connect = _connect_keyword(server)
    new_user = row(connecting.user) if connecting.user else []
    options = ["&{options}"] if connecting.takes_options else []
    declared = ["    [Arguments]    &{options}"] if options else []
    keywords = [connect, "    [Documentation]    Connects.", *declared, *new_user, *row([*connecting.call, *options])]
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
        for variable in variables:
            lines += row(variable, indent="")
    lines += ["", "", "*** Keywords ***", *keywords]
    broken_rules = {rule for signature in signatures for rule in _robocop_rules_broken_by(signature)}
    if len(lines) + bool(broken_rules) >= _MOST_LINES:
        broken_rules.add("file-too-long")
    if broken_rules:
        lines.insert(0, f"# robocop: off={','.join(sorted(broken_rules))}")
    return "\n".join(lines) + "\n"


def _signature_of(tool: dict[str, Any]) -> Signature:
    root = references.localized(tool.get("inputSchema"))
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


def suite(
    server: str, stem: str, failing: Sequence[str], varying: Sequence[str], added: AddedTest | None = None
) -> str:
    """`failing` holds the ids of checks to skip, and `varying` the paths of the contract to ignore."""
    matching = ["Server Should Match Contract", f"${{CURDIR}}/{stem}.contract.json"]
    contract = row(matching)
    if varying:
        # A cell of a list has no name, so its = needs no escape.
        paths = [cell(path).replace("\\=", "=") for path in varying]
        contract = row(["VAR", "@{varying}=", *paths]) + row([*matching, "ignore=${varying}"])
    checks = ["    [Documentation]    The checks of ``rfmcp check``.", "    Server Should Pass Checks"]
    if failing:
        checks[0] += " Those that it failed at first are skipped: mend them."
        checks[1:] = row(["VAR", "@{failing}=", *failing]) + row(["Server Should Pass Checks", "skip=${failing}"])
    lines = [
        "*** Settings ***",
        f"Documentation       Tests of {server}. Add your own, with the keywords in the resource file.",
        *(f"...                 {line}".rstrip() for line in (added.documentation if added else [])),
        "",
        f"Resource            {stem}.resource",
        "",
        # An added test may connect in another way, and a stdio server shouldn't run twice at once.
        f"{'Test Setup ' if added else 'Suite Setup'}         {_connect_keyword(server)}",
        "",
        "",
        *(["*** Variables ***", *added.variables, "", ""] if added and added.variables else []),
        "*** Test Cases ***",
        "Server Keeps Its Contract",
        "    [Documentation]    To accept a change, run with ``-v RFMCP_UPDATE_CONTRACTS:True``.",
        *contract,
        "",
        "Server Follows The Specification",
        *checks,
    ]
    if added:
        lines += ["", *_added_test(added, _connect_keyword(server))]
    if len(lines) > _MOST_LINES:
        lines.insert(0, "# robocop: off=file-too-long")
    return "\n".join(lines) + "\n"


def _added_test(test: AddedTest, connect: str) -> list[str]:
    setup = row([f"[Setup]    {connect}", *test.options]) if test.options else []
    steps = list(test.body)
    if test.connects_after:
        setup = ["    [Setup]    NONE"]
        steps[test.connects_after : test.connects_after] = row([connect, *test.options])
    body = ["    [Documentation]    Makes the calls of a recording, and expects its answers.", *setup, *steps]
    broken_rules = ["too-long-test-case"] if len(body) > _MOST_TEST_LINES else []
    if test.calls > _MOST_TEST_CALLS:
        broken_rules.append("too-many-calls-in-test-case")
    return [test.name + (f"    # robocop: off={','.join(broken_rules)}" if broken_rules else ""), *body]


def _connect_keyword(server: str) -> str:
    # Robot ignores spaces and case in names.
    return "Connect To The Server" if normalized(server) == "mcpserver" else f"Connect To {server}"


def _keyword_body(tool: dict[str, Any]) -> list[str]:
    signature = _signature_of(tool)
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
        steps = row([_GUARD, names, *passed[: len(signature.positional)]]) + steps
    lines = _documentation(tool)
    if declared:
        lines += row([f"[Arguments]    {declared[0]}", *declared[1:]])
    return [*lines, *steps, *row(["${result}=    Call Tool", cell(tool["name"]), *passed]), "    RETURN    ${result}"]


def _gathering(optional: Sequence[str]) -> list[str]:
    """Returns the steps that put those optional arguments which were given into `&{arguments}`."""
    items = []
    for name in optional:
        # Without the backslash, VAR would take it for an option of its own.
        key = "\\scope" if name == "scope" else name
        items.append(f"{key}=${{{name}}}")
    given = "{name: value for name, value in $arguments.items() if value is not ...}"
    return [*row(["VAR    &{arguments}=", *items]), *row(["&{arguments}=    Evaluate", given])]


def _documentation(tool: dict[str, Any]) -> list[str]:
    first, *others = wrapped(tool.get("description") or "The contract has no description.", WIDTH - 26)
    hints = tool_words.hints_of(tool)
    if hints:
        others += ["", *wrapped(f"Hints: {', '.join(hints)}.", WIDTH - 26)]
    for heading, lines in tool_words.sections_of(tool):
        others += ["", *wrapped(heading, WIDTH - 26)]
        # Robot's lists don't nest, so each part goes by its whole path.
        others += [text for line in lines for text in bullet(line.worded(f"``{line.path}``"), WIDTH - 16)]
    return [f"    [Documentation]    {first}", *(f"    ...    {line}".rstrip() for line in others)]
