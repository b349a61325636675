"""Assertions on the names of a server's tools, whose order doesn't matter."""

import contextlib
import re

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from . import patterns
from .names import in_snake_case
from .operators import Assertion, Operator
from .time_limit import TimeLimit

# No name of a tool has these, and no glob needs them.
_SIGN_OF_REGEXP = re.compile(r"[|^$+\\]|\.\*")


def check(names: list[str], assertion: Assertion, what: str) -> None:
    if assertion.operator in (Operator.EQUAL, Operator.NOT_EQUAL):
        expected = assertion.expected_like(names)
        if not isinstance(expected, list):
            raise Failure('The names of tools are compared with a list, such as ["add", "subtract"].')
        assertion.expecting(sorted(expected, key=str)).check(sorted(names), what)
        return
    assertion.check(names, what)
    if assertion.operator is Operator.NOT_CONTAINS:
        unwanted = assertion.spelt if isinstance(assertion.spelt, list) else [assertion.expected]
        for pattern in unwanted:
            if _fitting(names, str(pattern), assertion.limit):
                raise Failure(f"{what} {assertion.unmet(names, pattern)}")


def check_absent(names: list[str], pattern: str, subject: str, limit: TimeLimit) -> None:
    if not pattern:
        raise UsageError("Tool Should Not Exist needs a name, or a pattern such as delete*.")
    found = _fitting(names, pattern, limit)
    if found:
        noun = "tool" if len(found) == 1 else "tools"
        listed = quote(", ".join(f"'{name}'" for name in found))
        raise Failure(f"{subject} lists the {noun} {listed}, but should not.")


def _fitting(names: list[str], pattern: str, limit: TimeLimit) -> list[str]:
    """The pattern is taken in each way that it may be meant, and a name in any style: dropTable is drop_table."""
    return [name for name in names if _fits(name, pattern, limit) or _fits(in_snake_case(name), pattern, limit)]


def _fits(name: str, pattern: str, limit: TimeLimit) -> bool:
    prefix, colon, rest = pattern.partition(":")
    if prefix == "REGEXP":
        return _has_match(name, rest.lstrip(), limit)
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


def _has_match(name: str, expression: str, limit: TimeLimit) -> bool:
    return patterns.regexp_to_find(expression, limit, re.IGNORECASE).find(name) is not None
