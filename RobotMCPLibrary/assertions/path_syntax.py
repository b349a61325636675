"""Sets up python-jsonpath to follow RFC 9535, to keep to a time limit, and to tell what a filter couldn't compare."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import jsonpath
from jsonpath import JSONPathMatch, NodeList
from jsonpath.filter import BaseExpression, FilterQuery, FunctionExtension, InfixExpression
from jsonpath.function_extensions import ExpressionType, FilterFunction
from jsonpath.selectors import SliceSelector
from jsonpath.stream import TokenStream

from ..errors import UsageError
from ..masking.secrets import quote
from ..values import json_text
from . import matching
from .patterns import Regexp, fits
from .search import Search
from .selection import advice_on_counting
from .time_limit import TimeLimit
from .times import as_times, is_less_exact

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_ORDERS = ("<", "<=", ">", ">=")
_COUNT_OF_ONE = re.compile(r"""\bcount\(\s*@(\.[\w-]+|\[["'][^"']*["']\])+\s*\)""")
_PYTHON_LIST = re.compile(r"\['[^']*'(, '[^']*')*\]")
_ESCAPE_SET_OR_DOT = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\.", re.DOTALL)


@lru_cache(maxsize=4)
def parse(path: str, limit: TimeLimit) -> tuple[jsonpath.JSONPath, "Environment"]:
    """Reads a path by the RFC. One that the RFC refuses, such as `$.content-type`, gets the library's additions.

    One assertion, which has one `limit`, may follow its path through many rows, so the outcome is kept.
    """
    if any(_PYTHON_LIST.search(text) for text in matching.QUOTED.findall(path)):
        raise UsageError(
            f"The path {quote(path)} has a list inside quotes. Get Result Value returns a list for a path with a "
            "filter or a wildcard, so take its item, as in ${id}[0]. For a bracket that is meant, write \\\\u005b."
        )
    if _COUNT_OF_ONE.search(path):
        raise UsageError(
            f"In the path {quote(path)}, count() is 1 for any field that is there. For its size, use length()."
        )
    try:
        environment = Environment(path, limit, strict=True)
        query = environment.compile(path)
    except jsonpath.JSONPathError:
        environment = Environment(path, limit, strict=False)
        try:
            query = environment.compile(path)
        except (jsonpath.JSONPathError, re.error) as error:
            raise invalid(path, str(error.args[0])) from None
    if not isinstance(query, jsonpath.JSONPath) or query.pseudo_root or not path.strip():
        raise invalid(path, "expected one path that starts with $")
    return query, environment


def invalid(path: str, reason: str) -> UsageError:
    return UsageError(f"'{quote(path)}' is not a valid JSONPath: {quote(reason)}.{advice_on_counting(path)}")


def queries_in(expression: BaseExpression, is_compared: bool = False) -> Iterator[tuple[FilterQuery, bool]]:
    """Yields each path in a filter, and whether the filter uses its value or only asks if it is there."""
    if isinstance(expression, FilterQuery):
        yield expression, is_compared
        return
    is_comparison = isinstance(expression, InfixExpression) and not expression.logical
    for child in expression.children():
        yield from queries_in(child, is_comparison or isinstance(expression, FunctionExtension))


class _ListSlice(SliceSelector):
    """The library's own slice also cuts text into characters."""

    def resolve(self, node: JSONPathMatch) -> Iterable[JSONPathMatch]:
        return super().resolve(node) if isinstance(node.obj, list) else ()


class _Parser(jsonpath.Parser):
    def parse_slice(self, stream: TokenStream) -> SliceSelector:
        parsed = super().parse_slice(stream)
        bounds = parsed.slice
        return _ListSlice(env=self.env, token=parsed.token, start=bounds.start, stop=bounds.stop, step=bounds.step)


class Environment(jsonpath.JSONPathEnvironment):
    """It serves one path in one assertion. `unlike` holds the first two values of unlike types that a filter met."""

    parser_class = _Parser
    max_recursion_depth = json_text.MAX_DEPTH + 10

    def __init__(self, path: str, limit: TimeLimit, *, strict: bool) -> None:
        super().__init__(strict=strict)
        self.unlike: tuple[Any, Any] | None = None
        # This says how a filter left out a value that its writer may have meant.
        self.near_miss = ""
        self.limit = limit
        self._regexps: dict[tuple[str, int], Regexp] = {}
        self._searches: dict[str, Search] = {}
        self._work = f"The path {quote(path)}"
        self.function_extensions["match"] = _RegexpFunction(self, whole=True)
        self.function_extensions["search"] = _RegexpFunction(self, whole=False)

    def check_time(self) -> None:
        self.limit.check(self._work)

    def note_types(self, left: object, right: object) -> None:
        both_exist = not _is_nothing(left) and not _is_nothing(right)
        if self.unlike is None and both_exist and not matching.comparable(left, right):
            self.unlike = (left, right)

    def regexp_holds(self, pattern: str, text: str, *, whole: bool, flags: int = 0) -> bool:
        regexp = self._regexp(pattern, flags)
        if regexp.matches_all_of(text) if whole else regexp.find(text):
            return True
        if not self.near_miss and self._regexp(pattern, flags | re.IGNORECASE).find(text):
            self.near_miss = (
                f"Its regular expression matches only a part of {matching.show(text)}, or another case. Use search() "
                "for a part, with ^ and $ for the whole, with (?i) for any case and with (?-i:...) for just this one."
            )
        return False

    def _regexp(self, pattern: str, flags: int) -> Regexp:
        if (pattern, flags) not in self._regexps:
            self._regexps[pattern, flags] = Regexp(pattern, self.limit, flags)
        return self._regexps[pattern, flags]

    def is_truthy(self, obj: object) -> bool:
        self.check_time()
        return super().is_truthy(obj)

    def compare(self, left: object, operator: str, right: object) -> bool:
        self.check_time()
        if operator == "=~" and isinstance(left, str):
            pattern: Any = right
            flags = pattern.flags & (re.IGNORECASE | re.MULTILINE | re.DOTALL)
            return self.regexp_holds(pattern.pattern, left, whole=True, flags=flags)
        if operator in _COMPARISONS:
            self.note_types(left, right)
        elif operator == "=~":
            self.note_types(left, getattr(right, "pattern", right))
        elif operator in ("in", "contains"):
            item, items = (left, right) if operator == "in" else (right, left)
            for other in items if isinstance(items, list) and not _is_nothing(items) else []:
                self.note_types(item, other)
        if operator == "==" and self.unlike is None and self._may_mean(right, left):
            self.unlike = (left, right)
        if operator in _ORDERS and self.unlike is None and _letters_mislead(left, right):
            self.unlike = (left, right)
        # By its letters, a day comes before each of its times.
        if operator in ("<=", ">") and self.unlike is None and is_less_exact(left, right):
            self.unlike = (left, right)
        holds = super().compare(left, operator, right)
        if not holds and not self.near_miss and operator in ("==", "in", "contains"):
            self._note_near_miss(left, operator, right)
        return holds

    def _note_near_miss(self, left: object, operator: str, right: object) -> None:
        """A filter is exact, but its writer may have meant what `!=` or `not contains` would find."""
        is_for_a_part = operator != "==" and isinstance(left, str) and isinstance(right, str)
        is_among_items = operator != "==" and isinstance(left if operator == "contains" else right, list)
        if is_among_items:
            item, items = (right, left) if operator == "contains" else (left, right)
            for typed in _texts_in(item):
                if self._search_for(typed).inside(_texts_in(items)) is not None:
                    self.near_miss = (
                        f"Its filter compares whole items, but {matching.show(typed)} is inside one of "
                        f"{matching.show(items)}. For a whole item, filter the list itself with ==."
                    )
        if is_for_a_part and operator == "in":
            left, right = right, left
        for value, typed in itertools.product(_texts_in(left), _texts_in(right)):
            search = self._search_for(typed)
            if is_for_a_part:
                is_near = typed.casefold() in value.casefold() or search.anywhere(value) is not None
            else:
                is_near = matching.say_the_same(value, typed) or search.lists(value) or search.is_pattern_for(value)
            if is_near and value != typed:
                self.near_miss = (
                    f"Its filter tells {matching.show(value)} from {matching.show(typed)}, as it takes no pattern "
                    "and minds spelling. For a pattern, or to mind the spelling on purpose, use search()."
                )
                return

    def _search_for(self, typed: str) -> Search:
        if typed not in self._searches:
            self._searches[typed] = Search(typed, self.limit)
        return self._searches[typed]

    def _may_mean(self, typed: object, value: object) -> bool:
        """Tells whether a text that isn't equal to the value spells it, as "null" does, or fits it as a pattern."""
        if not isinstance(typed, str) or typed == value:
            return False
        if isinstance(value, str):
            return "*" in typed and typed != "*" and fits(typed, value, self.limit)
        return value is None and matching.spelt_by(typed) is None


class _RegexpFunction(FilterFunction):
    """This is `match()` or `search()`. Where the RFC has a broken pattern match nothing, it is refused."""

    arg_types = (ExpressionType.VALUE, ExpressionType.VALUE)
    return_type = ExpressionType.LOGICAL

    def __init__(self, environment: Environment, *, whole: bool) -> None:
        self._environment = environment
        self._whole = whole

    def __call__(self, value: object, pattern: object) -> bool:
        if not isinstance(value, str) or not isinstance(pattern, str):
            self._environment.note_types(value, pattern)
            return False
        return self._environment.regexp_holds(_with_rfc_dots(pattern), value, whole=self._whole)


def _texts_in(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]


def _letters_mislead(left: object, right: object) -> bool:
    """The RFC orders texts by their letters. This tells whether the numbers or times in them have another order."""
    if not isinstance(left, str) or not isinstance(right, str):
        return False
    one, other = as_times(left, right) or (matching.as_number(left), matching.as_number(right))
    if one is None or other is None:
        return False
    return (one < other, one > other) != (left < right, left > right)


@lru_cache(maxsize=16)
def _with_rfc_dots(pattern: str) -> str:
    """In the RFC's regular expressions a dot matches neither kind of line end."""
    return _ESCAPE_SET_OR_DOT.sub(lambda part: r"[^\n\r]" if part[0] == "." else part[0], pattern)


def _is_nothing(value: object) -> bool:
    return value is jsonpath.UNDEFINED or isinstance(value, NodeList)
