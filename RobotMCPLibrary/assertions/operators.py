"""What each assertion operator means for one value. docs/assertions.md says the same for users."""

import bisect
import contextlib
import re
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cached_property, partial
from operator import ge, gt, le, lt
from typing import Any

from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..values import json_text
from . import expressions, grids, matching
from .matching import comparable, is_nested, show, show_path, show_with_type
from .misspelt_keys import doubt_about
from .patterns import Regexp, regexp_to_assert
from .search import Search
from .time_limit import TimeLimit
from .times import as_times

# It evaluates a Python expression with these variables, and raises RuntimeError if that fails.
Evaluate = Callable[[str, dict[str, Any]], Any]


class Operator(Enum):
    EQUAL = "=="
    NOT_EQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    CONTAINS = "contains"
    NOT_CONTAINS = "not contains"
    STARTS = "starts"
    ENDS = "ends"
    MATCHES = "matches"
    VALIDATE = "validate"


NEGATIVE = (Operator.NOT_EQUAL, Operator.NOT_CONTAINS)

_ORDERS = {Operator.LESS: lt, Operator.AT_MOST: le, Operator.GREATER: gt, Operator.AT_LEAST: ge}
_NEED_TEXT = (Operator.CONTAINS, Operator.NOT_CONTAINS, Operator.STARTS, Operator.ENDS, Operator.MATCHES)
_DEMANDS = {
    Operator.EQUAL: "should be",
    Operator.NOT_EQUAL: "should not be",
    Operator.LESS: "should be less than",
    Operator.AT_MOST: "should be less than or equal",
    Operator.GREATER: "should be greater than",
    Operator.AT_LEAST: "should be greater than or equal",
    Operator.CONTAINS: "should contain",
    Operator.NOT_CONTAINS: "should not contain",
    Operator.STARTS: "should start with",
    Operator.ENDS: "should end with",
    Operator.MATCHES: "should match",
    Operator.VALIDATE: "should validate to true with",
}
_NAMES_THE_VALUE = re.compile(r"(?<![\w$.])(value|matches)\b")
_STARTS_AS_JSON = re.compile(r"""\s*(\{|\[\s*["'{\[])""")


class Assertion:
    """An operator with its expected value. One that could never fail is refused. `log` takes remarks on a pass."""

    def __init__(
        self, operator: Operator, expected: Any, limit: TimeLimit, evaluate: Evaluate, log: Callable[[str], None]
    ) -> None:
        if expected == "" and operator in _NEED_TEXT:
            raise UsageError(f"The operator '{operator.value}' with empty text has the same outcome for any value.")
        if operator is Operator.VALIDATE and not (isinstance(expected, str) and _NAMES_THE_VALUE.search(expected)):
            raise UsageError(f"The operator 'validate' takes an expression about `value`, not {show(expected)}.")
        if operator is Operator.VALIDATE:
            expressions.refuse_slips(expected)
        if operator is Operator.NOT_CONTAINS:
            matching.refuse_slip(expected, "assertion_expected")
        self.operator = operator
        self.expected = expected
        self.limit = limit
        self.evaluate = evaluate
        self.log = log
        self.spelt = matching.spelt_by(expected)

    def within(self, limit: TimeLimit) -> "Assertion":
        """Returns the same assertion with another time limit."""
        return Assertion(self.operator, self.expected, limit, self.evaluate, self.log)

    def expecting(self, expected: Any) -> "Assertion":
        return Assertion(self.operator, expected, self.limit, self.evaluate, self.log)

    def check(self, value: Any, what: str) -> None:
        """`what` names the value in the failure, such as "The text of tools/call 'add'"."""
        problem = self.problem(value)
        if problem:
            raise Failure(f"{what} {problem}")

    def problem(self, value: Any) -> str | None:
        """Returns None if the assertion holds, or else the rest of a sentence that starts by naming the value."""
        match self.operator:
            case Operator.EQUAL:
                return self._equal(value)
            case Operator.NOT_EQUAL:
                return self._not_equal(value)
            case Operator.CONTAINS:
                return self._contains(value)
            case Operator.NOT_CONTAINS:
                return self._not_contains(value)
            case Operator.STARTS | Operator.ENDS | Operator.MATCHES:
                return self._on_text(value)
            case Operator.VALIDATE:
                return self.validate(value, {"value": value})
        return self._ordered(value)

    def expected_like(self, value: Any) -> Any:
        """Returns the expected value. Text is read as what it spells, unless `value` is text too."""
        if isinstance(value, str):
            return self.expected
        if is_nested(value):
            self._refuse_broken_json(looks_like_json=str(self.expected).lstrip().startswith(("[", "{")))
        return self.spelt

    def unmet(self, value: Any, expected: Any) -> str:
        return f"{_DEMANDS[self.operator]} {show(expected)}, but is {show(value)}."

    def _unlike(self, value: Any, expected: Any) -> str:
        pair = f"{show_with_type(value)} with {show_with_type(expected)}"
        problem = f"gets no verdict: the operator '{self.operator.value}' can't compare {pair}."
        if isinstance(value, str) and matching.is_number(expected):
            problem += " To use a number as text, write it as ${{str($number)}}."
        return problem

    def _refuse_broken_json(self, *, looks_like_json: bool) -> None:
        matching.refuse_slip(self.expected, "assertion_expected")
        if looks_like_json and isinstance(self.spelt, str):
            try:
                json_text.parse_typed(self.expected)
            except ValueError as error:
                raise UsageError(f"Argument assertion_expected is {show(self.expected)}: {error}.") from None

    def _equal(self, value: Any) -> str | None:
        expected = self.expected_like(value)
        if matching.equal(value, expected):
            return None
        types = json_text.type_of(value), json_text.type_of(expected)
        if types[0] == types[1]:
            return self.unmet(value, expected)
        return f"should be {show(expected)} ({types[1]}), but is {show(value)} ({types[0]})."

    def _not_equal(self, value: Any) -> str | None:
        expected = self.expected_like(value)
        if not comparable(value, expected):
            return self._unlike(value, expected)
        if matching.equal(value, expected):
            return self.unmet(value, expected)
        if value is None and not matching.unquoted(expected):
            return (
                f"gets no verdict: it is null, and '!= {show(expected)}' may mean that it has a value. "
                "If null will do, use 'validate'."
            )
        if self.spelt is None and value in ("", [], {}):
            return f"gets no verdict: it is {show(value)}, which may stand for null. If that will do, use 'validate'."
        if matching.loosely_equal(value, expected) or self._differs_only_in_style(value):
            return f"{self.unmet(value, expected)} They differ only in spelling. To compare that, use 'validate'."
        if self.search.has_fields_of(value):
            return f"{self.unmet(value, expected)} It has all those fields. To compare whole objects, use 'validate'."
        if self.search.lists(value):
            return f"{self.unmet(value, expected)} That is one of those values. To compare plain text, use 'validate'."
        if isinstance(value, str) and isinstance(expected, str) and self.search.is_pattern_for(value):
            return f"{self.unmet(value, expected)} That fits it as a pattern. To compare plain text, use 'validate'."
        return doubt_about(expected, value, self.limit)

    def _differs_only_in_style(self, value: Any) -> bool:
        if not isinstance(value, str) or not isinstance(self.expected, str):
            return False
        return matching.say_the_same(value, self.expected) or self.search.is_dressed_as(value)

    def _contains(self, value: Any) -> str | None:
        if isinstance(value, list):
            return self._has_item(value)
        if not isinstance(value, dict):
            return self._on_text(value)
        if not isinstance(self.spelt, dict) or not self.spelt:
            return (
                f"is an object, so 'contains' {show(self.expected)} may mean a key or a value. For a key, put it in "
                f"the path. For a value, end the path with .* or give an object. It is {show(value)}."
            )
        return self.unmet(value, self.spelt) if any(matching.differences(value, self.spelt)) else None

    def _has_item(self, items: list[Any]) -> str | None:
        if any(matching.equal(item, self.expected if isinstance(item, str) else self.spelt) for item in items):
            return None
        problem = self.unmet(items, self.expected if isinstance(self.spelt, str) else self.spelt)
        if isinstance(self.spelt, list) and not any(isinstance(item, list) for item in items):
            return f"{problem} 'contains' takes one item, so write a step for each."
        place = self.search.anywhere(items)
        if place:
            problem += f" It is inside the item at index {place[0]}, but 'contains' compares whole items. "
            if isinstance(items[int(place[0])], str):
                problem += "For a part of one, use: validate    any('text' in item for item in value)"
            else:
                problem += "For a part of one, use: validate    any('text' in str(item) for item in value)\n"
                problem += "A path can have a filter, as in $.rows[?@.id == 1], and a wait takes params=."
        return problem

    @cached_property
    def search(self) -> Search:
        return Search(self.expected, self.limit)

    def _not_contains(self, value: Any) -> str | None:
        if is_nested(value):
            self._refuse_broken_json(looks_like_json=_STARTS_AS_JSON.match(str(self.expected)) is not None)
        elif value is not None and not (isinstance(value, str) and isinstance(self.expected, str)):
            return self._unlike(value, self.expected)
        place = self.search.inside(value)
        if place is not None:
            where = f" It is at {show_path(place).removeprefix('$')}." if place else self._line_of(value)
            return self.unmet(value, self.expected) + where + self.search.remark(value)
        if self.search.fields and grids.is_grid(value) and not any(is_nested(cell) for cell in value[0]):
            return "gets no verdict: its rows are lists, which name no fields. Search the object that has the columns."
        doubt = doubt_about(self.spelt, value, self.limit)
        if doubt or not isinstance(value, list):
            return doubt
        self._log_part_of_word(value)
        return self.unlike_item(value)

    def _line_of(self, value: Any) -> str:
        """A long text is quoted only in part. The line isn't quoted, as it may hold half of a secret."""
        lines = value.splitlines(keepends=True) if isinstance(value, str) else []
        if len(lines) < 2:
            return ""

        def is_within(count: int) -> bool:
            return self.search.inside("".join(lines[:count])) is not None

        return f" It ends on line {bisect.bisect_left(range(len(lines)), True, key=is_within):,} of {len(lines):,}."

    def _log_part_of_word(self, items: list[Any]) -> None:
        if not isinstance(self.expected, str):
            return
        holder = next((item for item in items if isinstance(item, str) and self.expected in item), None)
        if holder:
            self.log(
                f"The item {show(holder)} has {show(self.expected)} inside, but a word in a list counts only as a "
                f"whole. To look inside words too, write *{quote(self.expected)}*."
            )

    def unlike_item(self, items: list[Any]) -> str | None:
        """Finding no `flase` among booleans proves nothing. Objects and lists are searched, so any type will do."""
        examples = {type(item): item for item in items if not is_nested(item)}
        for item in examples.values():
            expected = self.expected if isinstance(item, str) else self.spelt
            for alternative in expected if isinstance(expected, list) else [expected]:
                if not comparable(item, alternative):
                    return self._unlike(item, alternative)
        return None

    @cached_property
    def _regexp(self) -> Regexp:
        return regexp_to_assert(self.expected, self.limit)

    def _overlooks_some_of(self, text: str) -> bool:
        """An expression that only forbids looks from one place, and its dot stops at the end of a line."""
        if "(?!" not in self.expected or self._regexp.find("") is None:
            return False
        if self.expected.startswith("(?s)^"):
            return False
        return not self.expected.startswith("^") or "\n" in text.strip()

    def _on_text(self, value: Any) -> str | None:
        if not isinstance(value, str) or not isinstance(self.expected, str):
            return self._unlike(value, self.expected)
        match self.operator:
            case Operator.STARTS:
                holds = value.startswith(self.expected)
            case Operator.ENDS:
                holds = value.endswith(self.expected)
            case Operator.MATCHES:
                if self._overlooks_some_of(value):
                    return "gets no verdict: that (?!...) doesn't see all of the text. Use: not contains    REGEXP:..."
                holds = self._regexp.find(value) is not None
            case _:
                holds = self.expected in value
                if not holds and self.search.anywhere(value) is not None:
                    advice = "'contains' takes no pattern, and minds spacing, escapes and colour codes. Use 'matches'."
                    return f"{self.unmet(value, self.expected)} {advice}"
        return None if holds else self.unmet(value, self.expected)

    def _ordered(self, value: Any) -> str | None:
        in_order = _ORDERS[self.operator]
        number, bound = matching.as_number(value), matching.as_number(self.expected)
        if number is not None and bound is not None:
            return None if in_order(number, bound) else self.unmet(value, bound)
        if bound is not None:
            return f"{_DEMANDS[self.operator]} {show(bound)}, but is no number: {show(value)}."
        if number is not None:
            return f"is the number {quote(value)}, but {show(self.expected)} is no number."
        times = as_times(value, self.expected)
        if times:
            return None if in_order(*times) else self.unmet(value, self.expected)
        return (
            f"{self._unlike(value, self.expected)} Only numbers have an order, and ISO 8601 times that both have a "
            "zone and a time of day, or both lack them. Take a number out with Get Result Match, or use 'validate'."
        )

    def _outcome(self, variables: dict[str, Any], expression: str, value: Any) -> Any:
        return self.evaluate(expression, dict.fromkeys(variables, value))

    def validate(self, value: Any, variables: dict[str, Any]) -> str | None:
        try:
            outcome = self.evaluate(self.expected, variables)
        except RuntimeError as error:
            if value not in (None, [], {}):
                raise
            # A field that is polled is often null or empty at first.
            return f"{self.unmet(value, self.expected)} {quote(str(error))}"
        if outcome is True:
            doubt = expressions.doubt_about(self.expected, value, partial(self._outcome, variables))
            return f"gets no verdict: {doubt}" if doubt else None
        if outcome is False:
            return self.unmet(value, self.expected)
        return (
            f"gets no verdict: the expression {show(self.expected)} gives {type(outcome).__name__}, not True or False. "
            f"Write a comparison, with no quotes around it, or use all(), any() or bool(). The value is {show(value)}."
        )


@contextlib.contextmanager
def introduced_by(message: str | None) -> Iterator[None]:
    """Puts the tester's own words before those of a failure."""
    try:
        yield
    except Failure as failure:
        if message:
            failure.args = (f"{message}\n{failure}",)
        raise
