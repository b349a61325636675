"""Follows a JSONPath one step at a time, to see what each step passes over."""

from collections.abc import Iterable
from typing import Any

import jsonpath
from jsonpath import JSONPathMatch
from jsonpath.segments import JSONPathRecursiveDescentSegment, JSONPathSegment
from jsonpath.selectors import Filter, IndexSelector, JSONPathSelector, SliceSelector, WildcardSelector

from ..masking.secrets import quote
from . import path_syntax
from .matching import is_nested, show, show_path, show_with_type
from .selection import Selection
from .time_limit import TimeLimit


def follow(data: Any, path: str, limit: TimeLimit) -> Selection:
    query, environment = path_syntax.parse(path, limit)
    selection = Selection(path, is_single=query.singular_query())
    walk = _Walk(selection, environment)
    # The library's own start would read text as a JSON document.
    nodes = [JSONPathMatch(filter_context={}, obj=data, parent=None, path="$", parts=(), root=data)]
    try:
        for segment in query.segments:
            nodes = walk.step(segment, nodes, is_last=segment is query.segments[-1])
    except (jsonpath.JSONPathError, ValueError, TypeError) as error:
        raise path_syntax.invalid(path, str(error.args[0])) from None
    selection.values = [node.obj for node in nodes]
    selection.places = [node.parts for node in nodes]
    if environment.unlike:
        left, right = map(show_with_type, environment.unlike)
        selection.doubt = f"Its filter can't compare {left} with {right}."
    return selection


class _Walk:
    def __init__(self, selection: Selection, environment: path_syntax.Environment) -> None:
        self._selection = selection
        self._environment = environment

    def step(self, segment: JSONPathSegment, nodes: list[JSONPathMatch], *, is_last: bool) -> list[JSONPathMatch]:
        descends = isinstance(segment, JSONPathRecursiveDescentSegment)
        filters = [selector for selector in segment.selectors if isinstance(selector, Filter)]
        if descends or filters:
            self._selection.picks = True
        for one_filter in filters:
            self._check_fields(one_filter, nodes, descends)

        found: list[JSONPathMatch] = []
        for node in nodes:
            if descends:
                below = self._take(segment.resolve([node]))
                if not below and not filters:
                    self._note_gap(node, str(segment), is_last, can_hold_it=is_nested(node.obj))
                found += below
            else:
                for selector in segment.selectors:
                    found += self._children(selector, node, is_last)
        return found

    def _children(self, selector: JSONPathSelector, node: JSONPathMatch, is_last: bool) -> list[JSONPathMatch]:
        children = self._take(selector.resolve(node))
        if not children:
            can_hold_it = _can_hold(node.obj, selector)
            may_be_empty = isinstance(selector, WildcardSelector | SliceSelector | Filter)
            if not (can_hold_it and may_be_empty):
                self._note_gap(node, f"[{selector}]", is_last, can_hold_it=can_hold_it)
        return children

    def _take(self, nodes: Iterable[JSONPathMatch]) -> list[JSONPathMatch]:
        taken = []
        for node in nodes:
            self._environment.check_time()
            taken.append(node)
        return taken

    def _note_gap(self, node: JSONPathMatch, step: str, is_last: bool, *, can_hold_it: bool) -> None:
        selection = self._selection
        lacks_parent = not (is_last and can_hold_it)
        if selection.gap and (selection.lacks_parent or not lacks_parent):
            return
        selection.gap = f"There is no {quote(step)} in {show_path(node.parts)}, which is {show(node.obj)}."
        selection.lacks_parent = lacks_parent

    def _check_fields(self, selector: Filter, nodes: list[JSONPathMatch], descends: bool) -> None:
        """A filter on a misspelt field picks nothing, just as one does that finds nothing wrong."""
        for field in path_syntax.compared_fields(selector.expression):
            items = [item for node in nodes for item in _items_of(node.obj, descends)]
            if items and not any(is_nested(item) and field.path.match(item) for item in items):
                self._selection.doubt = f"Its filter compares {quote(str(field))}, which no item has."


def _can_hold(value: Any, selector: JSONPathSelector) -> bool:
    """Tells whether the value is of a type in which the selector could find something."""
    if isinstance(selector, WildcardSelector | Filter):
        return is_nested(value)
    if isinstance(selector, SliceSelector | IndexSelector):
        return isinstance(value, list)
    return isinstance(value, dict)


def _items_of(value: Any, descends: bool) -> Iterable[Any]:
    if not is_nested(value):
        return
    for item in value.values() if isinstance(value, dict) else value:
        yield item
        if descends:
            yield from _items_of(item, descends)
