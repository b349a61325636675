"""Follows a JSONPath one step at a time, to see what each step passes over."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import jsonpath
from jsonpath import JSONPathMatch
from jsonpath.filter import FilterQuery, RootFilterQuery
from jsonpath.segments import JSONPathRecursiveDescentSegment, JSONPathSegment
from jsonpath.selectors import Filter, IndexSelector, JSONPathSelector, NameSelector, SliceSelector, WildcardSelector

from ..errors import Failure
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict
from . import grids, path_syntax
from .matching import Location, is_nested, show, show_path, show_with_type
from .names import is_same_field
from .selection import Selection
from .time_limit import TimeLimit


def follow(data: Any, path: str, limit: TimeLimit) -> Selection:
    query, environment = path_syntax.parse(path, limit)
    environment.unlike = None
    environment.near_miss = ""
    selection = Selection(path, is_single=query.singular_query())
    # The library's own start would read text as a JSON document.
    root = JSONPathMatch(filter_context={}, obj=data, parent=None, path="$", parts=(), root=data)
    walk = _Walk(selection, environment, root)
    nodes = [root]
    try:
        for index, segment in enumerate(query.segments):
            if isinstance(segment, JSONPathRecursiveDescentSegment) and not selection.descent:
                selection.descent = "$" + "".join(map(str, query.segments[index:]))
                selection.descends_from = [(node.parts, node.obj) for node in nodes]
            nodes = walk.step(segment, nodes, is_last=segment is query.segments[-1])
    except (jsonpath.JSONPathError, ValueError, TypeError) as error:
        raise path_syntax.invalid(path, str(error.args[0])) from None
    selection.values = [node.obj for node in nodes]
    selection.places = [node.parts for node in nodes]
    if environment.unlike:
        left, right = map(show_with_type, environment.unlike)
        selection.doubt = f"Its filter can't compare {left} with {right}."
    selection.near_miss = selection.near_miss or environment.near_miss
    return selection


class _Walk:
    def __init__(self, selection: Selection, environment: path_syntax.Environment, root: JSONPathMatch) -> None:
        self._root = root
        self._selection = selection
        self._environment = environment

    def step(self, segment: JSONPathSegment, nodes: list[JSONPathMatch], *, is_last: bool) -> list[JSONPathMatch]:
        descends = isinstance(segment, JSONPathRecursiveDescentSegment)
        filters = _filters_of(segment)
        if descends or filters:
            self._selection.picks = True
        self._check_filters(segment, nodes, is_inner=False)
        self._check_names(segment, nodes)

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
            if can_hold_it and isinstance(selector, SliceSelector) and node.obj:
                self._selection.picks = True
        return children

    def _check_names(self, segment: JSONPathSegment, nodes: list[JSONPathMatch]) -> None:
        """Notes an object that lacks a name of this step, but has it in another style."""
        names = [selector.name for selector in segment.selectors if isinstance(selector, NameSelector)]
        if not names:
            return
        descends = isinstance(segment, JSONPathRecursiveDescentSegment)
        for node in nodes:
            tables: list[tuple[Location, Any]] = [(node.parts, node.obj)] if grids.is_grid(node.obj) else []
            for place, value in itertools.chain(tables, _objects(node.obj, node.parts, descends)):
                for name in names:
                    if name not in value:
                        self._note_near_miss(name, place, value)

    def _note_near_miss(self, name: str, place: Location, value: Any) -> None:
        others = [show(key) for key in as_dict(value) if is_same_field(name, key)]
        if any(is_same_field(name, column) for header in grids.headers_in(value) for column in header):
            others.append("a column of that name")
        if others:
            sentence = f"There is no {show(name)} in {show_path(place)}, but there is {others[0]}."
            self._selection.doubt = self._selection.near_miss = sentence

    def _items(self, segment: JSONPathSegment, nodes: list[JSONPathMatch]) -> list[JSONPathMatch]:
        """Returns what the step would find if it were a wildcard."""
        wildcard = WildcardSelector(env=self._environment, token=segment.token)
        every_item = type(segment)(env=self._environment, token=segment.token, selectors=(wildcard,))
        return self._take(every_item.resolve(nodes))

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

    def _check_filters(self, segment: JSONPathSegment, nodes: list[JSONPathMatch], *, is_inner: bool) -> None:
        """A filter on a misspelt field picks nothing, just as one does that finds nothing wrong."""
        filters = _filters_of(segment)
        if not filters:
            return
        items = self._items(segment, nodes)
        for selector in filters:
            queries = list(path_syntax.queries_in(selector.expression))
            compared = {str(query) for query, is_compared in queries if is_compared}
            for query, is_compared in queries:
                if not isinstance(query, RootFilterQuery):
                    if str(query) not in compared and query.path.singular_query():
                        self._refuse_test_of_truth(query, items)
                    self._check_query(query, items, is_compared)
                elif is_inner:
                    # There the library takes the outer filter's item for the root.
                    raise path_syntax.invalid(self._selection.path, "we can't follow a $ in a filter inside a filter")
                else:
                    self._check_query(query, [self._root], is_compared)

    def _refuse_test_of_truth(self, query: FilterQuery, nodes: list[JSONPathMatch]) -> None:
        """The RFC asks whether a bare field is there, and JavaScript's JSONPath whether it is true."""
        for segment in query.path.segments:
            nodes = self._take(segment.resolve(nodes))
        for node in nodes:
            if node.obj is None or node.obj is False:
                field = quote(str(query))
                raise Failure(
                    f"The path {quote(self._selection.path)} gets no verdict: {field} may mean that it is there or "
                    f"that it is true, and {show_path(node.parts)} is {show(node.obj)}. Compare it, as in "
                    f"{field} == true, or {field} && {field} != null."
                )

    def _check_query(self, query: FilterQuery, nodes: list[JSONPathMatch], is_compared: bool) -> None:
        for segment in query.path.segments:
            self._check_filters(segment, nodes, is_inner=True)
            self._check_names(segment, nodes)
            if segment is query.path.segments[-1] and not is_compared:
                return
            found = self._take(segment.resolve(nodes))
            if nodes and not found and isinstance(segment.selectors[0], NameSelector):
                self._selection.doubt = self._selection.near_miss or (
                    f"Its filter uses {quote(str(query))}, but no item has {quote(str(segment))}. If the field is "
                    f"left out unless it is set, use Result Should Not Have with the filter [?{quote(str(query))}]."
                )
            nodes = found


def _filters_of(segment: JSONPathSegment) -> list[Filter]:
    return [selector for selector in segment.selectors if isinstance(selector, Filter)]


def _objects(value: Any, place: Location, descends: bool) -> Iterator[tuple[Location, Json]]:
    """Yields the value if it is an object, and with `descends` each object below it."""
    if isinstance(value, dict):
        yield place, value
    if descends and is_nested(value):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if is_nested(child):
                yield from _objects(child, (*place, key), descends)


def _can_hold(value: Any, selector: JSONPathSelector) -> bool:
    """Tells whether the value is of a type in which the selector could find something."""
    if isinstance(selector, WildcardSelector | Filter):
        return is_nested(value)
    if isinstance(selector, SliceSelector | IndexSelector):
        return isinstance(value, list)
    return isinstance(value, dict)
