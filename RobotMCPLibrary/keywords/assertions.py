"""Turns the operator and the expected value of a `Get ...` keyword into an assertion."""

from typing import Any

from assertionengine import AssertionOperator
from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import normalize

from ..assertions import patterns
from ..assertions.operators import NEGATIVE, Assertion, Operator
from ..assertions.time_limit import TimeLimit
from ..errors import UsageError
from ..lifetime import robot_internals
from ..masking.secrets import quote
from .base import reveal
from .latest_result import is_no_operator

# Text is let in, since Robot's own refusal of an unknown operator wouldn't list the known ones.
OperatorName = AssertionOperator | str

_OPERATORS = {AssertionOperator[operator.value]: operator for operator in Operator}
_SPELLINGS = {normalize(name, ignore="_-"): member for name, member in AssertionOperator.__members__.items()}


class _Nothing:
    """The default of `assertion_expected`, where None is a value that can be expected."""

    def __repr__(self) -> str:
        return "none"


NOTHING: Any = _Nothing()


def assertion_of(operator: OperatorName | None, expected: Any, limit: TimeLimit) -> Assertion | None:
    """Returns None if the keyword was given neither an operator nor an expected value."""
    if operator is None or is_no_operator(operator):
        if expected is not NOTHING:
            raise UsageError("An expected value needs an assertion operator before it, such as ==.")
        return None
    return required_assertion(operator, expected, limit)


def required_assertion(operator: OperatorName, expected: Any, limit: TimeLimit) -> Assertion:
    ours = _named(operator)
    if expected is NOTHING:
        raise UsageError(
            f"The operator '{ours.value}' needs an expected value. For empty text, write ${{EMPTY}}. "
            "Text such as result=5 or message=hi is taken for an option, unless it is written as result\\=5."
        )
    if ours in NEGATIVE:
        refuse_dropped_backslashes()
    return Assertion(ours, reveal(expected, "assertion_expected"), limit, _evaluate, logger.info)


def refuse_dropped_backslashes() -> None:
    """What is left of `\\bword\\b` is absent from any text, so each keyword that asserts an absence calls this."""
    for cell in robot_internals.typed_cells():
        patterns.refuse_dropped_backslash(cell)


def _named(operator: OperatorName) -> Operator:
    known = _SPELLINGS.get(normalize(operator, ignore="_-")) if isinstance(operator, str) else operator
    if known is None:
        raise UsageError(
            f"There is no operator '{quote(operator)}'. There are: {', '.join(one.value for one in Operator)}. "
            "To show that a regular expression has no match, use: not contains    REGEXP:..."
        )
    if known not in _OPERATORS:
        raise UsageError("The operators 'then' and 'evaluate' assert nothing. Use 'validate', or the returned value.")
    return _OPERATORS[known]


def _evaluate(expression: str, variables: dict[str, Any]) -> Any:
    # Robot annotates the text with a class that exists only for its docs.
    return BuiltIn().evaluate(expression, namespace=variables)  # type: ignore[arg-type]
