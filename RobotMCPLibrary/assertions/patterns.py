"""Regular expressions and globs, as testers write them."""

import fnmatch
import re
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from .time_limit import TimeLimit


class Regexp:
    def __init__(self, pattern: str, limit: TimeLimit, flags: int = 0) -> None:
        self._pattern = pattern
        self._limit = limit
        try:
            self._compiled = re.compile(pattern, flags)
        except re.error as error:
            raise UsageError(f"'{quote(pattern)}' is not a valid regular expression: {error}.") from None

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._compiled.fullmatch(text)


def regexp_to_find(pattern: str, limit: TimeLimit, flags: int = 0) -> Regexp:
    """Returns the expression of a keyword whose whole job is to find it."""
    if not pattern:
        raise UsageError("An empty regular expression matches any text.")
    return Regexp(pattern, limit, flags)


def groups_of(match: re.Match[str]) -> Any:
    """Returns the one group, a list if there are several, or else the whole match."""
    groups = match.groups()
    if len(groups) > 1:
        return list(groups)
    return groups[0] if groups else match[0]


def fits(pattern: str, text: str, limit: TimeLimit) -> bool:
    """Tells whether all of `text` fits a pattern with `*` and `?`, or one with a prefix that BuiltIn knows."""
    prefix, colon, rest = pattern.partition(":")
    rest = rest.lstrip()
    match prefix + colon:
        case "EQUALS:":
            return text == rest
        case "STARTS:":
            return text.startswith(rest)
        case "REGEXP:":
            return Regexp(rest, limit).fullmatch(text) is not None
        case "GLOB:":
            return fnmatch.fnmatchcase(text, rest)
    # As a set of characters, the [403] of an error message would match any text with a 4, a 0 or a 3.
    return fnmatch.fnmatchcase(text, pattern.replace("[", "[[]"))
