"""Reads the steps of a JSONPath. Its imports are unpublished, so `check_library` must pass before it is loaded."""

from collections.abc import Collection
from itertools import pairwise

from jsonpath import JSONPath
from jsonpath.segments import JSONPathRecursiveDescentSegment, JSONPathSegment
from jsonpath.selectors import IndexSelector, NameSelector, SliceSelector


def may_count_in(query: JSONPath, lists: Collection[str]) -> bool:
    """Whether an index or a slice may apply to a list that has one of these names."""
    for before, step in pairwise(query.segments):
        if not any(isinstance(selector, IndexSelector | SliceSelector) for selector in step.selectors):
            continue
        is_spelt_out = all(isinstance(selector, NameSelector | IndexSelector) for selector in before.selectors)
        is_at_any_depth = isinstance(step, JSONPathRecursiveDescentSegment)
        if is_at_any_depth or not is_spelt_out or any(_spells_out(before, name) for name in lists):
            return True
    return any(
        isinstance(each, IndexSelector | SliceSelector) for step in query.segments[:1] for each in step.selectors
    )


def ends_at_any_depth(query: JSONPath) -> bool:
    return isinstance(query.segments[-1], JSONPathRecursiveDescentSegment)


def ends_in(query: JSONPath, name: object) -> bool:
    return _spells_out(query.segments[-1], name)


def mentions(query: JSONPath, name: object) -> bool:
    return any(_spells_out(step, name) for step in query.segments)


def _spells_out(step: JSONPathSegment, name: object) -> bool:
    return any(isinstance(selector, NameSelector) and selector.name == name for selector in step.selectors)
