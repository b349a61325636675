"""Assertions on the names of a server's tools, whose order doesn't matter."""

import contextlib
import re
from typing import Any

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from . import patterns
from .matching import show, spelt_by, unquoted
from .names import in_snake_case
from .operators import Assertion, Operator
from .readings import expressions_in, with_braces_expanded
from .time_limit import TimeLimit

# No name of a tool has these, and no glob needs them.
_SIGN_OF_REGEXP = re.compile(r"[|^$+\\]|\.\*")
_PREFIX_OF_HOST = re.compile(r"^mcp__.+__(?=\w)")
_NAMESPACE = re.compile(r"^.+(__|[./])(?=.)")


def check(names: list[str], assertion: Assertion, what: str) -> None:
    if assertion.operator in (Operator.EQUAL, Operator.NOT_EQUAL):
        expected = assertion.expected_like(names)
        if not isinstance(expected, list):
            raise Failure('The names of tools are compared with a list, such as ["add", "subtract"].')
        assertion.expecting(sorted(expected, key=str)).check(sorted(names), what)
        return
    assertion.check(names, what)
    if assertion.operator is Operator.NOT_CONTAINS:
        for pattern in _patterns_in(assertion.expected):
            if _fitting(names, pattern, assertion.limit):
                raise Failure(f"{what} {assertion.unmet(names, pattern)}")


def check_absent(names: list[str], unwanted: Any, subject: str, limit: TimeLimit) -> None:
    sought = _patterns_in(unwanted) if isinstance(unwanted, str | list | tuple) else []
    if not sought:
        raise UsageError(
            f"Tool Should Not Exist needs a name, a pattern such as delete*, or a list of them, not {show(unwanted)}."
        )
    prefix = _shared_prefix(names)
    prefixed = [prefix + pattern for pattern in sought if prefix and pattern.isalnum()]
    found = list(dict.fromkeys(name for pattern in sought + prefixed for name in _fitting(names, pattern, limit)))
    if found:
        noun = "tool" if len(found) == 1 else "tools"
        listed = quote(", ".join(f"'{name}'" for name in found))
        failure = Failure(f"{subject} lists the {noun} {listed}, but should not.")
        if not any(_fits(form, pattern, limit) for form in [*found, *map(in_snake_case, found)] for pattern in sought):
            failure.add("Its start may be a gateway's prefix. For whole names alone, start with GLOB:.")
        raise failure


def _shared_prefix(names: list[str]) -> str:
    """A server may start the names of all its tools with its own, as in `git_commit` and `git_log`."""
    first_words = {in_snake_case(name).partition("_")[0] for name in names}
    return f"{first_words.pop()}_" if len(first_words) == 1 and len(names) > 2 else ""


def _patterns_in(unwanted: Any) -> list[str]:
    """Returns each name or pattern that may be meant. A list may be typed with or without brackets and quotes."""
    spelt = spelt_by(unwanted)
    if isinstance(spelt, list | tuple):
        return [pattern for item in spelt for pattern in _patterns_in(item)]
    if isinstance(spelt, dict):
        # This is a definition, as List Tools returns them.
        return _patterns_in(spelt.get("name", ""))
    text = unquoted(str(unwanted).strip())
    readings = [text]
    if not text.startswith(patterns.PREFIXES):
        items = str(unwanted).strip()
        if items.startswith("[") and items.endswith("]"):
            items = items[1:-1]
        readings += [unquoted(item.strip()) for item in re.split(r"[,;|\s]", items)]
    # No name ends in `_`, so such text is the start of one.
    readings += [f"{reading}*" for reading in readings if reading.endswith(("_", "-")) and reading[0].isalnum()]
    readings += with_braces_expanded(text)
    readings += [_PREFIX_OF_HOST.sub("", reading) for reading in readings]
    return [reading for reading in dict.fromkeys(readings) if reading]


def _fitting(names: list[str], pattern: str, limit: TimeLimit) -> list[str]:
    """The pattern is taken in each way that it may be meant, and a name in any style: dropTable is drop_table."""
    return [name for name in names if any(_fits(form, pattern, limit) for form in _forms_of(name, pattern))]


def _forms_of(name: str, pattern: str) -> set[str]:
    """A gateway puts its server's name in front, as in `github__delete_repo`. A prefix asks for the whole name."""
    forms = {name, in_snake_case(name)}
    if pattern.startswith(patterns.PREFIXES):
        return forms
    own_name = _NAMESPACE.sub("", name)
    forms |= {own_name, in_snake_case(own_name)}
    # After a single `_`, one word is too likely to be the end of another tool's name, as in `calculator_add`.
    if not in_snake_case(pattern).isalnum():
        words = in_snake_case(name).split("_")
        forms |= {"_".join(words[start:]) for start in range(len(words))}
    return forms


def _fits(name: str, pattern: str, limit: TimeLimit) -> bool:
    prefix, colon, rest = pattern.partition(":")
    if prefix.upper() in ("REGEXP", "REGEX") and colon:
        patterns.refuse_lost_backslash(rest)
        return _has_match(name, rest.lstrip(), limit)
    if any(_has_match(name, expression, limit) for expression in _expressions_in(pattern, limit)):
        return True
    # Text that is no valid expression wasn't meant as one.
    with contextlib.suppress(UsageError):
        if _SIGN_OF_REGEXP.search(pattern) and _has_match(name, pattern, limit):
            return True
    if prefix in ("EQUALS", "STARTS", "GLOB"):
        readings = [pattern, prefix + colon + in_snake_case(rest.lstrip())]
    else:
        readings = [f"EQUALS:{pattern}", pattern, f"GLOB:{pattern}", in_snake_case(pattern)]
    is_same_name = in_snake_case(name).replace("_", "") == in_snake_case(pattern).replace("_", "")
    return is_same_name or any(patterns.fits(reading, name, limit) for reading in readings)


def _expressions_in(pattern: str, limit: TimeLimit) -> list[str]:
    """A glob must fit a whole name, so only what starts as no name can is taken for an expression here."""
    return expressions_in(pattern, limit) if pattern.startswith(("/", "(")) else []


def _has_match(name: str, expression: str, limit: TimeLimit) -> bool:
    return patterns.regexp_to_find(expression, limit, re.IGNORECASE).find(name) is not None
