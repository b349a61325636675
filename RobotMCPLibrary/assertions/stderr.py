"""Assertions on a server's stderr, of which a part may be lost, or may be about our own probe."""

from typing import Any

from ..errors import Failure
from .operators import Assertion, Operator


def check_partial(assertion: Assertion, value: Any, what: str, missing: str) -> None:
    """Checks a value whose beginning was lost, as the sentence `missing` says. Only a find is a verdict then."""
    assertion.check(value, what)
    if assertion.operator not in (Operator.CONTAINS, Operator.ENDS):
        raise Failure(f"{what} gets no verdict from '{assertion.operator.value}'. {missing}")


def check_stderr(assertion: Assertion, text: str, what: str, after_probe: int) -> None:
    """A server's own trouble at its start can't be told from its complaint about our probe, so that text counts."""
    try:
        assertion.check(text, what)
    except Failure as failure:
        if after_probe and assertion.problem(text[after_probe:]) is None:
            failure.add(
                "That came before the handshake ended. It may be about our server/discover, which servers of an older "
                "revision log as an error. To send none, connect with their revision, as in protocol=2025-11-25."
            )
        raise
