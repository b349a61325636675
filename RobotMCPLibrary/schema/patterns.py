"""Reads the syntax of a `pattern`, to tell one that is no regular expression from one that only some engines read."""

import re
from collections.abc import Iterator

_ESCAPE = r"\\[pPu]\{[\w=^ -]*\}|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\c[A-Za-z]|\\k<\w+>|\\."
_TOKEN = re.compile(
    rf"""(?P<escape>{_ESCAPE})
    |(?P<set>\[(?:[^\]\\]|\\.)*+\])
    |(?P<group>\(\?(?:[:=!]|<[=!]|<[\w$]+>))
    |(?P<foreign_group>\(\?(?:P<\w+>|[A-Za-z-]*+))
    |(?P<repeat>(?:[*+?]|\{{(?P<least>\d{{1,99}})(?:,(?P<most>\d{{0,99}}))?\}})(?P<manner>[?+]?))
    |(?P<plain>.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_SET = re.compile(rf"(?P<first>{_ESCAPE}|.)(?:-(?P<last>{_ESCAPE}|.))?", re.DOTALL)
# With the `u` flag, which JSON Schema asks for, JavaScript refuses a backslash before any other character.
_MAY_BE_ESCAPED = set(r"^$\.*+?()[]{}|/dDsSwWbBfnrtv0123456789")
_CLASSES = {rf"\{letter}" for letter in "dDsSwW"}


def syntax_error(pattern: str) -> str | None:
    """Returns why `pattern` is no regular expression, however leniently it is read."""
    open_groups = 0
    can_repeat = False
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if text == "\\":
            return "it ends in a backslash"
        if text == "[":
            return "a [ is never closed"
        if token["repeat"] and not can_repeat:
            return f"{text} has nothing to repeat"
        if token["most"] and int(token["most"]) < int(token["least"]):
            return f"the numbers of {text} are out of order"
        if token["set"] and _has_backward_range(text):
            return "a range of characters is out of order"
        opens = text.startswith("(")
        open_groups += opens - (text == ")")
        if open_groups < 0:
            return "a ) closes nothing"
        can_repeat = not (opens or token["repeat"] or text == "|")
    return "a ( is never closed" if open_groups else None


def unportable(pattern: str) -> Iterator[str]:
    """Yields the pieces of `pattern` that JavaScript with the `u` flag refuses, and `\\p`, which Python refuses."""
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if text == "[":
            return  # It is never closed, and each later one would be searched to the end as well.
        if token["set"]:
            yield from _unportable_in_set(text)
        elif token["foreign_group"] or token["manner"] == "+" or text in ("{", "}", "]") or _is_odd_escape(text):
            yield text


def with_literals_escaped(pattern: str) -> str:
    """Escapes what JavaScript without the `u` flag takes literally: a lone brace, and the hyphen of `[\\w-.]`."""
    return _TOKEN.sub(_escaped_token, pattern)


def _escaped_token(token: re.Match[str]) -> str:
    text = token[0]
    if text in ("{", "}"):
        return "\\" + text
    if not token["set"]:
        return text
    opening = "[^" if text.startswith("[^") else "["
    return opening + "".join(map(_escaped_member, _members(text))) + "]"


def _escaped_member(member: re.Match[str]) -> str:
    first, last = member.group("first", "last")
    if not last or not _CLASSES.intersection((first, last)):
        return member[0]
    return "".join(r"\-" if piece == "-" else piece for piece in (first, "-", last))


def _members(characters: str) -> Iterator[re.Match[str]]:
    return _IN_SET.finditer(characters[1:-1].removeprefix("^"))


def _has_backward_range(characters: str) -> bool:
    ranges = (member.group("first", "last") for member in _members(characters) if member["last"])
    return any(len(first) == len(last) == 1 and first > last for first, last in ranges)


def _unportable_in_set(characters: str) -> Iterator[str]:
    for member in _members(characters):
        ends = [end for end in member.group("first", "last") if end]
        if len(ends) == 2 and _CLASSES.intersection(ends):
            yield member[0]
        yield from (end for end in ends if end != r"\-" and _is_odd_escape(end))


def _is_odd_escape(text: str) -> bool:
    if not text.startswith("\\"):
        return False
    if len(text) == 2:
        return text[1] not in _MAY_BE_ESCAPED
    return text.startswith((r"\p", r"\P"))
