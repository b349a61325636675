"""Learns the secrets that are typed in a step from its cells alone, since Robot also writes steps that never run."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from robot.utils import normalize, unescape

from ..lifetime import robot_internals
from ..masking import secrets
from ..masking.ordinary import is_ordinary

_DEEPEST_CALL = 4
_MOST_REMEMBERED = 10_000
_VARIABLE = r"[$@&%]\{[^{}]*\}"
_NAME = r"\\?[$@&]\{(.+?)(?:: [^{}]+)?\}"
_CONNECTING = {"connecttomcpserver", "startmcpserver"}
_COMPARING_AT_A_PATH = {"getresultvalue", "calltooluntil"}
_RETURNING_THEIR_CELLS = {"setvariable", "createlist"}
_SETTING_A_VARIABLE = r"set(?:local|test|task|suite|global|environment)variable"
# In these keywords, a name or a selector is followed by its value. The number says where the first pair starts.
_PAIRS = {"createdictionary": 0, "settodictionary": 1, "filltext": 0, "typetext": 0, "inputtext": 0}
_RUNNING_A_KEYWORD = ("runkeyword", "waituntilkeyword", "repeatkeyword", "registercleanup")


class Reader:
    """Reads each distinct step once."""

    def __init__(self) -> None:
        self._read: set[tuple[Any, ...]] = set()

    def keyword(self, keyword: Any, name: str, cells: Sequence[str], assign: Sequence[str], depth: int = 0) -> None:
        """`keyword` is Robot's implementation, and `name` is as typed, with any embedded arguments."""
        if not self._is_new(keyword.owner, name, *cells, *assign):
            return
        secrets.learn_source(cells)
        plain_name = normalize(keyword.name or "", ignore="_")
        _learn_by_keyword(plain_name, cells, assign)
        arguments = list(_arguments(keyword, name, cells))
        for argument, cell in arguments:
            _learn(argument, cell)
        if depth >= _DEEPEST_CALL:
            return
        if plain_name.startswith(_RUNNING_A_KEYWORD):
            for position, cell in enumerate(cells):
                self._call(cell, cells[position + 1 :], (), depth)
        elif keyword.type == keyword.USER_KEYWORD:
            # Only a step inside the keyword may say that an argument is a password.
            values = {f"${{{argument}}}": cell for argument, cell in arguments if _may_be_a_secret(cell)}
            if values:
                self._body(keyword.body, values, depth)

    def variable(self, target: str, cells: Sequence[str]) -> None:
        """Reads a `VAR`."""
        if self._is_new("VAR", target, *cells):
            secrets.learn_source(cells)
            values = [cell for cell in cells if not cell.startswith(("scope=", "separator="))]
            _learn_assigned([target], values)

    def other(self, targets: Sequence[str], cells: Sequence[str]) -> None:
        """Reads a `FOR`, which assigns its cells to the targets in turn, or a `RETURN`, which has no targets."""
        if self._is_new(*targets, *cells):
            secrets.learn_source(cells)
            _learn_assigned(targets, cells)

    def _is_new(self, *step: Any) -> bool:
        if step in self._read:
            return False
        if len(self._read) > _MOST_REMEMBERED:
            self._read.clear()
        self._read.add(step)
        return True

    def _call(self, name: str, cells: Sequence[str], assign: Sequence[str], depth: int) -> None:
        keyword = robot_internals.keyword_named(name)
        if keyword is None:
            secrets.learn_source(cells)
        else:
            self.keyword(keyword, name, cells, assign, depth + 1)

    def _body(self, steps: Any, values: dict[str, str], depth: int) -> None:
        def filled(cell: Any) -> str:
            return re.sub(_VARIABLE, lambda found: values.get(found[0], found[0]), cell) if type(cell) is str else ""

        for step in steps:
            if step.type == "VAR":
                self.variable(step.name, [filled(cell) for cell in step.value])
            elif step.type == "KEYWORD":
                typed = [step.name, *step.args]
                name, *cells = map(filled, typed)
                if [name, *cells] != typed:
                    self._call(name, cells, step.assign, depth)
            else:
                self._body(getattr(step, "body", ()), values, depth)


def _may_be_a_secret(cell: str) -> bool:
    return not re.search(_VARIABLE, cell) and not is_ordinary(cell)


def _arguments(keyword: Any, name: str, cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name of the argument that each cell goes to."""
    if keyword.embedded:
        found = keyword.embedded.name.fullmatch(name)
        if not found:
            found = keyword.embedded.name.fullmatch(name.partition(" ")[2])  # The first word may be Given or When.
        if found:
            yield from zip(keyword.embedded.args, found.groups(""), strict=False)
    positional = iter(keyword.args.positional)
    for cell in cells:
        argument, has_name, value = cell.partition("=")
        if has_name and argument in keyword.args.argument_names:
            yield argument, value
        elif cell.startswith("@{"):
            positional = iter(())  # The length of the list decides where the later cells go.
        else:
            yield next(positional, ""), cell


def _learn_by_keyword(keyword: str, cells: Sequence[str], assign: Sequence[str]) -> None:
    if keyword in _CONNECTING:
        # A cell such as `${BASE}/s/KEY/mcp` starts with the address of a server.
        urls = [re.sub(rf"^{_VARIABLE}(?=/.*/(?:mcp|sse)\b)", "http://host", cell) for cell in cells]
        secrets.learn_addresses(urls)
    elif keyword in _RETURNING_THEIR_CELLS:
        _learn_assigned(assign, cells)
    elif re.fullmatch(_SETTING_A_VARIABLE, keyword):
        _learn_assigned(cells[:1], cells[1:2])
    elif keyword in _COMPARING_AT_A_PATH and len(cells) > 2:
        _learn_expected(*cells[:3])
    elif keyword in _PAIRS:
        first = _PAIRS[keyword]
        for name, cell in zip(cells[first::2], cells[first + 1 :: 2], strict=False):
            is_a_whole_item = "=" in name and keyword.endswith("dictionary")
            if not is_a_whole_item:
                _learn(name, cell)


def _learn_expected(path: str, operator: str, expected: str) -> None:
    """What is compared with the field `$.user.token` is a token too, but an expression about it isn't."""
    name = re.split(r"[.\[]", re.sub(r"(\[[*\d-]+\])+$", "", path))[-1].strip("]'\"")
    if normalize(operator) == "validate":
        for text in re.findall(r"""["']([^\s"']+)["']""", expected):
            if not is_ordinary(text):
                _learn(name, text)
    elif not re.search(r"[*\\\[(]|\.\+|^REGEXP:", expected):
        _learn(name, expected.removeprefix("^").removesuffix("$") if normalize(operator) == "matches" else expected)


def _learn_assigned(targets: Sequence[str], cells: Sequence[str]) -> None:
    if not targets or targets[0].startswith("&"):
        return  # The items of a dictionary have names of their own.
    for position, cell in enumerate(cells):
        target = targets[position % len(targets)]
        found = re.match(_NAME, target)
        _learn(found[1] if found else target, cell)


def _learn(name: str, cell: str) -> None:
    is_literal = not re.search(r"(?<!\\)[$@&%]\{|^[$%]\w+$", cell)
    if name and is_literal:
        secrets.learn_variable(name, unescape(cell))
