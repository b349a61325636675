"""Assertions on a whole result: its text, the values at a path, and a subset."""

import itertools
import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from ..client.results import Result, RpcErrorResult, SummaryResult
from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..values.json_values import as_dict, as_list
from . import content, elsewhere, further_pages, inner_data, matches, matching, patterns, wrappers
from .matching import is_nested, show
from .operators import NEGATIVE, Assertion, Operator
from .paths import select
from .selection import Selection, advice_on_counting
from .time_limit import TimeLimit

_SHOWN_DIFFERENCES = 20
_ONE_ID = re.compile(r"\w([\w./@-]*\w)?")


class Source(Enum):
    """Where to look: in the structured content, or in the JSON that the result's text holds."""

    structured = "structured"
    text = "text"


def source_in(cells: Sequence[str]) -> Source | None:
    """Reads a cell such as `source:text`. It has no `=`, since every name is free for a tool's arguments."""
    sources = {f"source:{source.value}": source for source in Source}
    if len(cells) > 1 or (cells and cells[0] not in sources):
        raise UsageError(f"'{quote(cells[-1])}' is neither name=value, nor one of {' and '.join(sources)}.")
    return sources[cells[0]] if cells else None


def data_of(result: Result, source: Source | None = None) -> Any:
    """With no `source`, this is the structured content, or else the JSON text."""
    if source is Source.structured and not result.is_structured:
        raise Failure(f"The result of {result.origin} has no structured content: {result!r}")
    try:
        return result.text_as_json if source is Source.text else result.json()
    except ValueError:
        documents = inner_data.documents_among(result.texts)
        if len(documents) == 1 and source:
            return documents[0]
        lack = "has no JSON text" if source else "has no structured content, and its text isn't JSON"
        failure = Failure(f"The result of {result.origin} {lack}: {result!r}")
        if len(documents) == 1:
            failure.add("To read the one object or list in this text, give source=text, or source:text in a call.")
        raise failure from None


def check_text(result: Result, assertion: Assertion) -> None:
    expects_nothing = assertion.operator is Operator.EQUAL and assertion.expected == "" and not result.content
    if not result.texts and not expects_nothing:
        raise Failure(f"The result of {result.origin} has no text: {result!r}")
    assertion.check(result.text, f"The text of {result.origin}")
    if assertion.operator in NEGATIVE and len(result.texts) > 1:
        for text in result.texts:
            assertion.check(text, f"A block of text of {result.origin}")
    _refuse_part_of_text(assertion, result.text, f"The text of {result.origin}")
    if assertion.operator is Operator.NOT_CONTAINS:
        for block in result.content:
            embedded = as_dict(block.get("resource")).get("text")
            if embedded is not None:
                assertion.check(embedded, f"The text of a resource in {result.origin}")
            if block.get("type") == "resource_link":
                assertion.check(str(block.get("uri", "")), f"The URI of a link in {result.origin}")
        for kind, text in content.binary_texts(result):
            if kind == "resource":
                assertion.check(text, f"A blob in {result.origin}")
        _check_beside_text(result, assertion)
        refuse_one_page(result.data, result, f"The text of {result.origin}")
        if has_no_rows(result.data):
            refuse_failed_call(result.data, result, f"The text of {result.origin}")


def _refuse_part_of_text(assertion: Assertion, text: str, what: str) -> None:
    """A result's text is mostly a sentence around the value that a tester has in mind."""
    if assertion.operator is Operator.NOT_EQUAL and not _ONE_ID.fullmatch(text) and assertion.search.is_said_in(text):
        raise Failure(
            f"{what} gets no verdict: it isn't {show(assertion.expected)}, but has that among its words. "
            f"Use 'not contains', or 'validate'. It is {show(text)}."
        )


def _check_beside_text(result: Result, assertion: Assertion) -> None:
    """A host may show the structured content, or an error's data, in place of the text."""
    key, name = ("data", "data") if isinstance(result, RpcErrorResult) else ("structuredContent", "structured content")
    data = wrappers.unwrapped(result.raw.get(key))
    if data is not None and assertion.search.anywhere(data) is not None:
        raise Failure(
            f"The {name} of {result.origin} {assertion.unmet(data, assertion.expected)}\n"
            "For the text alone, use: Get Result Content    text    text    not contains"
        )


def find_in_text(result: Result, pattern: str, limit: TimeLimit) -> Any:
    patterns.refuse_pasted_text(pattern)
    found = patterns.regexp_to_find(pattern, limit).find(result.text)
    if not result.texts or found is None:
        raise Failure(f"The text of {result.origin} should match {show(pattern)}, but is {show(result.text)}.")
    if not found.captured:
        raise Failure(f"{show(pattern)} captures nothing in the text of {result.origin}: {show(result.text)}.")
    return found.captured


def value_at(
    result: Result, path: str, assertion: Assertion | None, limit: TimeLimit, source: Source | None = None
) -> Any:
    """Returns what the path gives, once the assertion holds for it."""
    # Of many calls, the error messages are all that is kept.
    if assertion and assertion.operator is Operator.NOT_CONTAINS and "error_messages" not in path:
        refuse_unkept(result)
    data = data_of(result, source)
    wrappers.refuse_one_row(result, path)
    selection = select(data, path, limit)
    is_negative = assertion is not None and assertion.operator in NEGATIVE
    if not selection.values and not (is_negative and selection.is_of_empty_list):
        failure = Failure(f"The path {quote(path)} matches nothing in the result of {result.origin}: {quote(data)}")
        if source is None and _in_other_text(result, path, limit):
            failure.add("It does match in the result's JSON text, which source=text (in a call, source:text) looks in.")
        elif assertion and selection.picks:
            failure.add(selection.doubt or "If that is as it should be, use Result Should Not Have.")
        elif assertion and selection.is_of_empty_list:
            failure.add("The list is empty. To assert that, give the path of the list itself, and then: ==    []")
        raise failure.add(advice_on_counting(path).strip())
    if assertion is None:
        return selection.value

    what = f"{quote(path)} of {result.origin}"
    if assertion.operator is Operator.VALIDATE:
        doubt = wrappers.doubt_about(result, data, path, assertion.expected)
        if doubt:
            raise Failure(f"{what} gets no verdict. {doubt}")
    _check(assertion, selection, what)
    if selection.value == result.text:
        _refuse_part_of_text(assertion, result.text, what)
    if is_negative and selection.value is data and wrappers.unwrapped(data) is not data:
        _check_finds(assertion, select(data, "$.result", limit), f"The value inside {what}")
    searches_null = assertion.operator is Operator.NOT_CONTAINS and selection.value is None
    if searches_null or (is_negative and (selection.value == [] or has_no_rows(selection.value))):
        refuse_failed_call(data, result, what)
    if is_negative or assertion.operator is Operator.VALIDATE:
        _refuse_cut_errors(result, selection, what)
    if is_negative and source is None:
        in_text = _in_other_text(result, path, limit)
        if in_text:
            _check(assertion, in_text, f"{quote(path)} in the JSON text of {result.origin}")
    if is_negative:
        if source:
            others = elsewhere.in_texts_below(selection, limit)
        else:
            others = elsewhere.in_other_data(result, selection, limit)
        for where, other in others:
            if other.values != selection.values:
                _check_finds(assertion, other, f"{what}, {where},")
    is_all_of_it = is_nested(selection.value) or selection.value == result.text
    searches = assertion.operator is Operator.NOT_CONTAINS and is_all_of_it
    if searches or (is_negative and not selection.is_single):
        refuse_one_page(data, result, what)
    return selection.value


def _check(assertion: Assertion, selection: Selection, what: str) -> None:
    if selection.is_single:
        assertion.check(selection.value, what)
        _refuse_part_of_name(assertion, selection.value, what)
    else:
        matches.check(assertion, selection, what)


def _refuse_part_of_name(assertion: Assertion, value: Any, what: str) -> None:
    """In a server's data, `admin` is in `ROLE_ADMIN`. Tools are asked for by their whole names, so they skip this."""
    if assertion.operator is not Operator.NOT_CONTAINS:
        return
    for item in as_list(value):
        if isinstance(item, str) and assertion.search.is_part_of_name(item):
            raise Failure(
                f"{what} {assertion.unmet(value, assertion.expected)} It is a part of {show(item)}. "
                "To compare whole items, end the path with [*] and use !=."
            )


def _check_finds(assertion: Assertion, selection: Selection, what: str) -> None:
    """In data that the path may not have been written for, only a find counts: no gap does, and no other type."""
    for value in selection.values:
        is_inside = assertion.operator is Operator.NOT_CONTAINS and assertion.search.inside(value) is not None
        if is_inside or matching.loosely_equal(value, assertion.spelt):
            raise Failure(f"{what} {assertion.unmet(value, assertion.expected)}")


def _in_other_text(result: Result, path: str, limit: TimeLimit) -> Selection | None:
    """Returns the path's matches in JSON text that says something else than the structured content, if it has any."""
    if not result.is_structured:
        return None
    try:
        data = result.text_as_json
    except ValueError:
        return None
    if data == result.json():
        return None
    selection = select(data, path, limit)
    return selection if selection.values else None


def refuse_unkept(result: Result) -> None:
    if not result.received:
        raise UsageError(
            f"The answers to {result.origin} aren't kept, so they can't be searched. Use Call Tool to search one."
        )


def _refuse_cut_errors(result: Result, selection: Selection, what: str) -> None:
    is_cut = isinstance(result, SummaryResult) and not result.has_whole_errors
    if is_cut and any(place[:1] == ("error_messages",) for place in selection.places):
        raise Failure(
            f"{what} gets no verdict: only the start of the commonest errors is kept, and these calls' errors said "
            "more. Assert on $.errors, or use Call Tool And Ignore Error to search one."
        )


def with_envelope(data: Any, result: Result) -> Any:
    """Returns the data with the fields in which a tool may put its cursor, as MCP's own lists do."""
    envelope = {key: value for key, value in as_dict(result.raw).items() if key in ("_meta", "nextCursor")}
    has_several_blocks = not result.is_structured and isinstance(data, list) and len(result.texts) > 1
    # The blocks of a list's items all have the same keys.
    if has_several_blocks and as_dict(data[-1]).keys() != as_dict(data[0]).keys():
        envelope |= as_dict(data[-1])
    if not envelope:
        return data
    return envelope | (data if isinstance(data, dict) else {"items": data})


def _as_the_tool_gave_it(data: Any) -> Any:
    """A tool that returns JSON as text has it wrapped as the value of one key."""
    inner = wrappers.unwrapped(data)
    return matching.spelt_by(inner) if isinstance(inner, str) else data


def has_no_rows(data: Any) -> bool:
    """Tells whether a list is empty in the data, or in an object that wraps it, and no list there has items."""
    lists = list(_lists_outside_rows(_as_the_tool_gave_it(data)))
    return [] in lists and not any(lists)


def _lists_outside_rows(data: Any) -> Iterator[list[Any]]:
    for key, value in as_dict(data).items():
        if isinstance(value, list) and key != "errors":
            yield value
        yield from _lists_outside_rows(value)


def refuse_failed_call(data: Any, result: Result, what: str) -> None:
    """Call this when no row was found. A test that has expected an error knows of it."""
    trouble = None if result.is_error else further_pages.sign_of_error(_as_the_tool_gave_it(data))
    if trouble:
        raise Failure(f"{what} gets no verdict: it is empty, and {trouble} says that the call failed: {quote(data)}")


def refuse_one_page(data: Any, result: Result, what: str) -> None:
    sign = further_pages.sign_of_more(with_envelope(_as_the_tool_gave_it(data), result))
    if not is_nested(_as_the_tool_gave_it(result.data)):
        sign = sign or further_pages.sign_in_words(result.text)
    if sign:
        raise Failure(
            f"{what} gets no verdict: {sign} suggests that there are more pages. Use Collect Tool Pages first. "
            "For this page alone, use Result Should Not Contain or 'validate'."
        )


def check_subset(result: Result, subset: Any, source: Source | None = None) -> None:
    if subset == {}:
        raise UsageError("An empty object is a subset of any other. Use: Get Result Value    $    ==    {}")
    differences = matching.differences(data_of(result, source), subset)
    lines = list(itertools.islice(differences, _SHOWN_DIFFERENCES))
    if any(differences):
        lines.append("and more")
    if lines:
        raise Failure("\n  ".join([f"The result of {result.origin} does not match:", *lines]))
