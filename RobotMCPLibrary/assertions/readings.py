"""Tells what else a tester may have meant by text that must be absent."""

import re
from typing import Any

from ..errors import UsageError
from . import patterns
from .matching import spelt_by, unlisted
from .phrases import is_secret, with_spaced_times, without_thousands
from .time_limit import TimeLimit

_MISSPELT_PREFIX = re.compile(r"regexp?:", re.IGNORECASE)
_BETWEEN_SLASHES = re.compile(r"/((?:[^/\\]|\\.)+)/([gimsu]{0,3})")
_SIGN_OF_REGEXP = re.compile(
    r"""
        \.[*+?] | [\])][+?] | [\].dws)]\{\d+(,\d*)?\} | \b[dws]\+  # a repetition
      | \w\?[\w:] | s\?                       # an optional letter
      | \d\.\.\Z                              # any last digits
      | \(\?[:=!<aimsx]                       # a flag or a special group
      | \\[bdwsAZDWS.]                        # a class, an edge or an escaped dot
      | \A\^. | \S\$\Z                        # an anchor
      | [^\s|]\|[^\s|]                        # alternatives
      | \[[^\]]*(a-[fz]|A-[FZ]|\d-9)[^\]]*\]  # a range
      | \w\[[\w-]+\] | \[[\w-]+\]\w           # a set of characters within a word
    """,
    re.VERBOSE,
)
# One question mark at the end of a word is punctuation.
_SIGN_OF_GLOB = re.compile(r"\?\?|[\w*.-]\?[\w*.-]|[-_]\?")
# A shorter number is a part of too many others.
_AMOUNT = re.compile(r"[$€£¥]?(?P<whole>\d{4,})(?P<fraction>\.\d+)?")
_BETWEEN_STARS = re.compile(r"\*([^*]*\w[^*]*)\*")
_FIELD = re.compile(r"(?:[A-Za-z_]\w*\.)*([A-Za-z_][\w-]*)(?: ?==? ?|: )([^\s=]+)")
_LOOSE_MEMBER = re.compile(r"""([\w-]+)["'”]?\s*:\s*["'“]?([^,"'“”{}\[\]]+)""")
_FOLDERS = re.compile(r"(^|/)\*\*/")
_BRACES = re.compile(r"\{(\w+(?:,\w+)+)\}(?<![\d,]\})")
# The commas of JSON, of 1,000 and of May 6, 2024 part no list.
_LIST_SEPARATOR = re.compile(r"\||(?<![a-z] \d)(?<![a-z] \d\d), |, (?!\d{4}\b)|(?<!\d),|,(?!\d{3}\b| )")
_EITHER_WORD = re.compile(r"\S+( or \S+)+")
_SEVERAL_FIELDS = re.compile(r"\w+=[^\s,]+( \w+=[^\s,]+)+")
_SIGN_OF_CODE = re.compile(r"""["\[\]{}()\n]|^\|""")
_WILDCARDS = {"?": r"\S", "*": ".*?"}


def other_readings(text: str, limit: TimeLimit) -> list[str]:
    """A secret means only itself."""
    if is_secret(text):
        return []
    readings = [
        unlisted(text),
        _without_outer_stars(text),
        without_thousands(text),
        with_spaced_times(text),
        _as_plain_amount(text),
        # In a glob, this stands for any folder.
        text.replace("**/*", "*").replace("**/", "*") if _FOLDERS.search(text) else text,
        *with_braces_expanded(text),
        *_as_fields(text),
        *(f"REGEXP:{expression}" for expression in expressions_in(text, limit)),
    ]
    return [reading for reading in readings if reading != text]


def bare_items_of(value: Any) -> set[str]:
    """Text such as `[admin, root]`, `admin, root` or `admin or root` may be a list that was typed with no quotes."""
    is_tuple = isinstance(value, str) and value.startswith(("('", '("')) and value.endswith(")")
    if is_tuple or (isinstance(value, str) and value.startswith("[") and value.endswith("]")):
        return {item.strip(" '\"") for item in value[1:-1].split(",")}
    if not isinstance(value, str) or value.startswith(patterns.PREFIXES) or _SIGN_OF_CODE.search(value):
        return set()
    if _SEVERAL_FIELDS.fullmatch(value):
        return set(value.split())
    if _EITHER_WORD.fullmatch(value):
        return set(value.split(" or "))
    items = {item.strip() for item in _LIST_SEPARATOR.split(value)} - {""}
    return items if len(items) > 1 else set()


def _as_fields(text: str) -> list[str]:
    """Returns `role:admin` for `role=admin`, for `user.role=admin` and for an object that isn't quite JSON."""
    if text.startswith(patterns.PREFIXES) or not isinstance(spelt_by(text), str):
        return []
    if text.startswith("{") and text.endswith("}"):
        return [f"{name}:{value.strip()}" for name, value in _LOOSE_MEMBER.findall(text) if value.strip()]
    field = _FIELD.fullmatch(text)
    return [f"{field[1]}:{field[2]}"] if field else []


def _without_outer_stars(text: str) -> str:
    """Stars around a text only widen the search, so all the forms of that text still count."""
    inner = _BETWEEN_STARS.fullmatch(text)
    return inner[1] if inner else text


def _as_plain_amount(text: str) -> str:
    amount = _AMOUNT.fullmatch(without_thousands(text))
    if not amount:
        return text
    fraction = (amount["fraction"] or "").rstrip("0").rstrip(".")
    return amount["whole"] + fraction


def with_braces_expanded(text: str) -> list[str]:
    """`*.{pdf,doc}` gives `*.pdf` and `*.doc`."""
    choice = _BRACES.search(text)
    if not choice:
        return []
    return [text[: choice.start()] + option + text[choice.end() :] for option in choice[1].split(",")]


def expressions_in(text: str, limit: TimeLimit) -> list[str]:
    """Returns the regular expressions for which text without one of our prefixes may stand."""
    if text.startswith(patterns.PREFIXES) or not isinstance(spelt_by(text), str):
        return []
    prefix = _MISSPELT_PREFIX.match(text)
    if prefix:
        return [text[prefix.end() :]]
    expressions = []
    literal = _BETWEEN_SLASHES.fullmatch(text)
    if literal:
        expressions.append(f"(?i){literal[1]}" if "i" in literal[2] else literal[1])
    if _SIGN_OF_REGEXP.search(text):
        expressions.append(text)
    if _SIGN_OF_GLOB.search(text):
        expressions.append("".join(_WILDCARDS.get(character) or re.escape(character) for character in text.strip("*")))
    return [expression for expression in expressions if _tells_texts_apart(expression, limit)]


def _tells_texts_apart(expression: str, limit: TimeLimit) -> bool:
    try:
        return patterns.Regexp(expression, limit).find("") is None
    except UsageError:
        # Text that is no valid expression wasn't meant as one.
        return False
