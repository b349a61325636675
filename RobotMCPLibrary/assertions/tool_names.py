"""Assertions on the names of a server's tools, whose order doesn't matter."""

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from . import patterns
from .operators import Assertion, Operator
from .time_limit import TimeLimit


def check(names: list[str], assertion: Assertion, what: str) -> None:
    if assertion.operator in (Operator.EQUAL, Operator.NOT_EQUAL):
        expected = assertion.expected_like(names)
        if not isinstance(expected, list):
            raise Failure('The names of tools are compared with a list, such as ["add", "subtract"].')
        in_order = Assertion(assertion.operator, sorted(expected, key=str), assertion.limit, assertion.evaluate)
        in_order.check(sorted(names), what)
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
    """The pattern is taken in each way that it may be meant: as a name, and with brackets as text or as a set."""
    readings = (f"EQUALS:{pattern}", pattern, f"GLOB:{pattern}")
    return [name for name in names if any(patterns.fits(reading, name, limit) for reading in readings)]
