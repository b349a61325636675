"""Turns the operator and the expected value of a `Get ...` keyword into an assertion."""

from typing import Any

from assertionengine import AssertionOperator
from robot.libraries.BuiltIn import BuiltIn

from ..assertions.operators import Assertion, Operator, introduced_by
from ..assertions.time_limit import TimeLimit
from ..errors import UsageError
from .base import reveal

__all__ = ["NOTHING", "AssertionOperator", "assertion_of", "required_assertion", "verify"]

# The limit for a keyword that passes none of its own. It is the default of the MCP timeout.
_DEFAULT_SECONDS = 30
_OPERATORS = {AssertionOperator[operator.value]: operator for operator in Operator}


class _Nothing:
    """The default of `assertion_expected`, where None is a value that can be expected."""

    def __repr__(self) -> str:
        return "none"


NOTHING: Any = _Nothing()


def verify(value: Any, operator: AssertionOperator | None, expected: Any, message: str | None, what: str) -> Any:
    """Returns `value`. `what` names it in the failure, such as "The text of tools/call 'add'"."""
    assertion = assertion_of(operator, expected, TimeLimit(_DEFAULT_SECONDS))
    if assertion:
        with introduced_by(message):
            assertion.check(value, what)
    return value


def assertion_of(operator: AssertionOperator | None, expected: Any, limit: TimeLimit) -> Assertion | None:
    """Returns None if the keyword was given neither an operator nor an expected value."""
    if operator is None:
        if expected is not NOTHING:
            raise UsageError("An expected value needs an assertion operator before it, such as ==.")
        return None
    return required_assertion(operator, expected, limit)


def required_assertion(operator: AssertionOperator, expected: Any, limit: TimeLimit) -> Assertion:
    if operator not in _OPERATORS:
        raise UsageError("The operators 'then' and 'evaluate' assert nothing. Use 'validate', or the returned value.")
    ours = _OPERATORS[operator]
    if expected is NOTHING:
        raise UsageError(f"The operator '{ours.value}' needs an expected value. For empty text, write ${{EMPTY}}.")
    return Assertion(ours, reveal(expected, "assertion_expected"), limit, _evaluate)


def _evaluate(expression: str, variables: dict[str, Any]) -> Any:
    # Robot annotates the text with a class that exists only for its docs.
    return BuiltIn().evaluate(expression, namespace=variables)  # type: ignore[arg-type]
