"""What each assertion operator means for the list of matches that a wildcard, slice, filter or `..` gives."""

from typing import Any

from ..errors import Failure
from . import matching
from .matching import is_nested, show, show_path
from .operators import Assertion, Operator
from .selection import Selection


def check(assertion: Assertion, selection: Selection, what: str) -> None:
    if assertion.operator is Operator.CONTAINS:
        # What was found is there, whatever else the path passed over.
        assertion.check(selection.values, what)
        return
    _check_values(assertion, selection, what)
    if selection.gap:
        raise Failure(
            f"{what} gets no verdict. {selection.gap} To leave such items out, filter them: $.rows[?@.name].name"
        )
    if selection.doubt:
        raise Failure(f"{what} gets no verdict. {selection.doubt}")


def _check_values(assertion: Assertion, selection: Selection, what: str) -> None:
    expects_list = isinstance(assertion.spelt, list)
    if assertion.operator is Operator.VALIDATE:
        _validate(assertion, selection, what)
    elif assertion.operator is Operator.NOT_CONTAINS:
        _check_none_contains(assertion, selection, what)
    elif assertion.operator is Operator.EQUAL and expects_list:
        _check_same_list(assertion, selection, what)
    elif assertion.operator is Operator.NOT_EQUAL and (expects_list or str(assertion.expected).startswith("[")):
        _check_other_list(assertion, selection, what)
    else:
        for index, value in enumerate(selection.values):
            _raise_for_match(assertion.problem(value), selection, index, what)


def _raise_for_match(problem: str | None, selection: Selection, index: int, what: str) -> None:
    if problem:
        which = f"That is the match at {show_path(selection.places[index])}"
        raise Failure(f"{what} {problem}\n{which}, of {len(selection.values):,} in all.")


def _check_none_contains(assertion: Assertion, selection: Selection, what: str) -> None:
    for index, value in enumerate(selection.values):
        problem: str | None = None
        if matching.loosely_equal(value, assertion.spelt):
            problem = assertion.unmet(value, assertion.expected)
        elif is_nested(value):
            problem = assertion.problem(value)
        elif assertion.search.inside(value) is not None:
            problem = f"{assertion.unmet(value, assertion.expected)} To compare each match as a whole, use !=."
            problem += assertion.search.remark(value)
        _raise_for_match(problem, selection, index, what)
    unlike = assertion.unlike_item(selection.values)
    if unlike:
        raise Failure(f"{what} {unlike}")


def _check_same_list(assertion: Assertion, selection: Selection, what: str) -> None:
    problem = assertion.problem(selection.values)
    if problem is None:
        return
    if all(matching.equal(value, assertion.spelt) for value in selection.values):
        problem += f" The path gives the list of its matches, so expect {show(selection.values)}."
    raise Failure(f"{what} {problem}")


def _check_other_list(assertion: Assertion, selection: Selection, what: str) -> None:
    assertion.check(selection.values, what)
    for index, value in enumerate(selection.values):
        if matching.loosely_equal(value, assertion.spelt):
            problem = assertion.unmet(value, assertion.spelt)
            if not isinstance(value, list):
                problem += " A list of one item also stands for that item. For the list alone, use 'validate'."
            _raise_for_match(problem, selection, index, what)
        if assertion.search.lists(value) or assertion.search.has_fields_of(value):
            problem = f"{assertion.unmet(value, assertion.spelt)} For the list as a whole, use 'validate'."
            _raise_for_match(problem, selection, index, what)


def _validate(assertion: Assertion, selection: Selection, what: str) -> None:
    found = selection.values
    problem = assertion.validate(found, {"value": found, "matches": found})
    if problem:
        raise Failure(f"{what} {problem}")
    if selection.picks and len(found) == 1 and _is_false_of(found[0], assertion, found):
        raise Failure(
            f"{what} has one match, and {show(assertion.expected)} holds for the list {show(found)}, but not for "
            "that match. In place of `value`, write `matches` for the list, or `matches[0]` for the match."
        )
    if _holds_for_any_list(assertion, len(found)) and any(_is_false_of(one, assertion, found) for one in found):
        raise Failure(
            f"{what} has a match of which {show(assertion.expected)} is false, among {show(found)}. "
            "For the list of matches, write `matches` in place of `value`."
        )


def _holds_for_any_list(assertion: Assertion, length: int) -> bool:
    """An expression such as `value != "a"` says nothing of a list, so it is likely to be meant of each match."""
    lists = [[object()] * count for count in {1, 2, length}]
    try:
        return all(assertion.evaluate(assertion.expected, {"value": one, "matches": one}) is True for one in lists)
    except RuntimeError:
        return False


def _is_false_of(match: Any, assertion: Assertion, found: list[Any]) -> bool:
    try:
        return assertion.evaluate(assertion.expected, {"value": match, "matches": found}) is False
    except RuntimeError:
        # An expression that can't be applied to the match wasn't written about it.
        return False
