"""Regular expressions and globs, as testers write them."""

import fnmatch
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ..errors import UsageError
from ..masking.secrets import quote
from .time_limit import TimeLimit

# Where it opens no count, a brace is text to `re`. To `regex`, the {e} of `a{e}` allows any number of errors.
_ESCAPE_OR_PLAIN_BRACE = re.compile(r"\\[NpP]\{|\\.|\{(?!\d*,?\d*\})", re.DOTALL)
_SET_OR_ESCAPE = re.compile(r"\\.|\[[^\]]*\]")
_CLASS_WITHOUT_BACKSLASH = re.compile(r"(?<![A-Za-z])[dws](\+|\{\d+(,\d*)?\})")
_BAR_OF_A_TABLE = re.compile(r" \| |^\^\||\|\$$")
_TAG = re.compile(r"(?:^\^?|(?<=[\s|]))\[([A-Z]{2,}|[A-Za-z|]{4,})\](?=[\s:|]|\.[*+]|$)")
_LOOKS_FURTHER = re.compile(r"\$|\\[ZzB]|\(\?<?!")
# Robot has a meaning for the escapes that this passes over. Only the character of any other is captured.
_ESCAPE_IN_CELL = re.compile(r"\}\\\[|\\(?:[nrt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[$@&%]\{|(.))")
_MARKS_OF_REGEXP = set(".$^*+?|()[]")
TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
PREFIXES = ("EQUALS:", "STARTS:", "REGEXP:", "GLOB:")


class Find(NamedTuple):
    # This is the one group, a list if there are several, or else the whole match.
    captured: Any
    end: int


class Regexp:
    """A regular expression in Python's syntax. It runs on the `regex` package, since `re` can't be given a timeout."""

    def __init__(self, pattern: str, limit: TimeLimit, flags: int = 0) -> None:
        # It is loaded on first use, as many suites never need it.
        import regex

        self._pattern = pattern
        self._limit = limit
        escaped = _ESCAPE_OR_PLAIN_BRACE.sub(lambda part: r"\{" if part[0] == "{" else part[0], pattern)
        try:
            self._compiled = regex.compile(escaped, int(flags))
        except regex.error as error:
            raise UsageError(f"'{quote(pattern)}' is not a valid regular expression: {error}.") from None

    def find(self, text: str, start: int = 0) -> Find | None:
        match = self._run(self._compiled.search, text, start)
        if match is None:
            return None
        groups = match.groups() or (match[0],)
        return Find(groups[0] if len(groups) == 1 else list(groups), match.end())

    def find_through_colours(self, text: str, start: int = 0) -> Find | None:
        """As `find`, but also in the text as a terminal shows it. `end` is still a position in `text`."""
        found = self.find(text, start)
        if found or "\x1b" not in text:
            return found
        found = self.find(TERMINAL_CODE.sub("", text), start)
        if not found:
            return None
        end = found.end
        for code in TERMINAL_CODE.finditer(text):
            if code.start() < end:
                end += len(code[0])
        return Find(found.captured, end)

    def matches_all_of(self, text: str) -> bool:
        return self._run(self._compiled.fullmatch, text) is not None

    def _run(self, method: Callable[..., Any], text: str, start: int = 0) -> Any:
        try:
            return method(text, pos=start, timeout=self._limit.seconds_left())
        except TimeoutError:
            raise self._limit.exceeded(f"The regular expression '{quote(self._pattern)}'") from None


def regexp_to_find(pattern: str, limit: TimeLimit, flags: int = 0) -> Regexp:
    """Returns the expression of a keyword whose whole job is to find it."""
    if not pattern:
        raise UsageError("An empty regular expression matches any text.")
    return Regexp(pattern, limit, flags)


def refuse_pasted_text(pattern: str) -> None:
    """A line of a log or a table, pasted as a regular expression, fits much else."""
    if _BAR_OF_A_TABLE.search(_SET_OR_ESCAPE.sub(".", pattern)):
        raise UsageError(
            f"In the regular expression '{quote(pattern)}', a | means that either side will do. For the bar itself, "
            "write [|]. For a choice, write no space or anchor beside it, as in (a|b)."
        )
    tag = _TAG.search(pattern)
    if tag:
        raise UsageError(
            f"In the regular expression '{quote(pattern)}', [{tag[1]}] matches any one of those letters. For that "
            f"text, write \\\\[{tag[1]}\\\\], as Robot drops single backslashes. For a letter, write (a|b)."
        )


def regexp_to_assert(pattern: str, limit: TimeLimit, flags: int = 0) -> Regexp:
    """Returns an expression that must be found. One that empty text fits is found at the start of any text."""
    refuse_pasted_text(pattern)
    regexp = regexp_to_find(pattern, limit, flags)
    if not _LOOKS_FURTHER.search(pattern) and regexp.find("") is not None:
        raise UsageError(f"The regular expression '{quote(pattern)}' matches any text, since it matches empty text.")
    return regexp


def refuse_lost_backslash(expression: str) -> None:
    """Robot drops a single backslash, and what is left of the expression would be absent from any text."""
    found = _CLASS_WITHOUT_BACKSLASH.search(_SET_OR_ESCAPE.sub(".", expression))
    if found:
        raise UsageError(
            f"The regular expression '{quote(expression)}' seems to have lost a backslash to Robot. Double each one, "
            f"as in \\\\{found[0]}. For the letter itself, write [{found[0][0]}]."
        )


def refuse_dropped_backslash(cell: str) -> None:
    """Takes a cell as it stands in the suite. In plain text, a mark is the same with or without its backslash."""
    for escape in _ESCAPE_IN_CELL.findall(cell):
        is_mark_of_regexp = escape in _MARKS_OF_REGEXP and "REGEXP:" in cell
        if escape.isalpha() or is_mark_of_regexp:
            raise UsageError(
                f"Robot drops the backslash of \\{escape}, so something else would be sought than what is typed. "
                f"Double it: \\\\{escape}"
            )


def implied_by(text: str, limit: TimeLimit) -> Regexp | None:
    """Returns what to search for if text that must be absent was meant as a pattern, or None if it can't have been."""
    prefix = next((prefix for prefix in PREFIXES if text.startswith(prefix)), "")
    rest = text.removeprefix(prefix).lstrip()
    match prefix:
        case "REGEXP:":
            refuse_lost_backslash(rest)
            return regexp_to_find(rest, limit, re.MULTILINE)
        case "GLOB:":
            return Regexp(r"\A" + fnmatch.translate(f"*{rest}*"), limit)
        case "EQUALS:" | "STARTS:":
            return regexp_to_find(re.escape(rest), limit)
    # Stars in a row are Markdown or a mask, and one star beside one mark, as in `/*`, is punctuation too.
    is_lone_mark = not any(map(str.isalnum, text)) and len(text.strip("* ")) < 2 and not re.fullmatch(r"\*\S\*", text)
    if "*" not in text or "**" in text or is_lone_mark:
        return None
    start = r"(?<!\w)" if text[0].isalnum() else ""
    end = r"(?!\w)" if text[-1].isalnum() else ""
    return Regexp(start + ".*?".join(map(re.escape, text.strip("*").split("*"))) + end, limit, re.IGNORECASE)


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
            return Regexp(rest, limit).matches_all_of(text)
        case "GLOB:":
            return fnmatch.fnmatchcase(text, rest)
    # As a set of characters, the [403] of an error message would match any text with a 4, a 0 or a 3.
    return fnmatch.fnmatchcase(text, pattern.replace("[", "[[]"))
