"""Asserts that a text or a path is nowhere in a result."""

import itertools
import re
from typing import Any

from ..client.results import Result, ToolResult
from ..errors import Failure, UsageError
from ..masking.secrets import quote
from . import content, elsewhere, inner_data, wrappers
from .matching import Location, is_nested, refuse_slip, show, show_path, spelt_by
from .misspelt_keys import doubt_about
from .paths import select
from .results import Source, data_of, has_no_rows, refuse_failed_call, refuse_one_page, refuse_unkept
from .search import Search
from .time_limit import TimeLimit

_INTO_ENVELOPE = re.compile(r"\W{0,3}(isError|structuredContent|content|_meta)\b")
_START_OF_PATH = re.compile(r"\$(\.\.?[A-Za-z_*]|\[)")


def check_lacks_path(result: Result, path: str, limit: TimeLimit, source: Source | None = None) -> None:
    refuse_unkept(result)
    try:
        data = data_of(result, source)
    except Failure as no_json:
        raise no_json.add("To search plain text, use Result Should Not Contain.") from None
    wrappers.refuse_one_row(result, path)
    selection = select(data, path, limit)
    what = f"{quote(path)} of {result.origin}"
    if not source and not selection.values and _INTO_ENVELOPE.match(path) and select(result.raw, path, limit).values:
        raise Failure(
            f"{what} gets no verdict: that is a field of the message, while a path starts inside its data. "
            "For the data's own field of that name, give source=."
        )
    others = elsewhere.in_texts_below(selection, limit) if source else elsewhere.at_any_start(result, selection, limit)
    for where, found in itertools.chain([("", selection)], others):
        if found.values:
            # The value follows its name at once, which is where a short secret is masked.
            place = f"{where} {show_path(found.places[0])}".lstrip()
            failure = Failure(
                f"The result of {result.origin} should not have {quote(path)}, but {place} is {show(found.values[0])}."
            )
            is_further_in = where.startswith("within")
            raise failure.add("To follow the path from the top alone, give source=." if is_further_in else "")
        if found.near_miss:
            raise Failure(f"{what} gets no verdict{where and ' '}{where}. {found.near_miss}")
    if selection.lacks_parent:
        raise Failure(f"{what} gets no verdict, as the path may be misspelt. {selection.gap}").add(
            _advice(result, source)
        )
    if selection.doubt:
        raise Failure(f"{what} gets no verdict. {selection.doubt}").add(_advice(result, source))
    if not selection.is_single:
        refuse_one_page(data, result, what)
    if not selection.is_single and has_no_rows(data):
        refuse_failed_call(data, result, what)


def _advice(result: Result, source: Source | None) -> str:
    if source or not result.is_structured or inner_data.documents_among(result.texts) in ([], [result.data]):
        return ""
    return "To follow the path in the result's JSON text, give source=text."


def check_lacks(result: Result, sought: Any, limit: TimeLimit) -> None:
    if sought is None or sought in ("", [], {}):
        raise UsageError(f"Result Should Not Contain needs something to look for, not {show(sought)}.")
    if isinstance(sought, str) and _START_OF_PATH.match(sought):
        raise UsageError(
            f"{show(sought)} looks like a path, which Result Should Not Have takes. For text, start with EQUALS:."
        )
    refuse_slip(sought, "text")
    refuse_unkept(result)
    search = Search(sought, limit)
    demand = f"The result of {result.origin} should not contain {show(sought)}"
    for answer in result.received:
        place = search.anywhere(_to_search(answer, sought))
        if place is not None:
            failure = Failure(f"{demand}, but does at {show_path(place)}: {quote(_at(answer.raw, place))}")
            if _is_of_protocol(place):
                failure.add("That is MCP's own wording. To leave it out, use: Get Result Text    not contains")
            raise failure.add(search.remark(answer.raw).strip())
        if len(answer.texts) > 1 and search.anywhere([answer.text, "".join(answer.texts)]) is not None:
            raise Failure(f"{demand}, but does across its blocks of text: {answer!r}")
        for kind, text in content.binary_texts(answer):
            if search.anywhere(text) is not None:
                raise Failure(f"{demand}, but does in the decoded bytes of its {quote(kind)}.")
    doubt = doubt_about(spelt_by(sought), [[answer.data, *answer.texts] for answer in result.received], limit)
    if doubt:
        raise Failure(f"The search for {show(sought)} in the result of {result.origin} {doubt}")


def _to_search(answer: Result, sought: Any) -> Any:
    """Most results have MCP's key `isError`, in which `error` would always be found as a word of another case."""
    if isinstance(answer, ToolResult) and sought in ("error", "ERROR"):
        return {key: value for key, value in answer.raw.items() if key != "isError"}
    return answer.raw


def _is_of_protocol(place: Location) -> bool:
    is_type_of_block = place[:1] == ("content",) and place[2:] == ("type",)
    return is_type_of_block or place in [("isError",), ("content",), ("structuredContent",), ("resultType",)]


def _at(value: Any, place: Location) -> Any:
    for key in place:
        # A place may go on into JSON that a text holds.
        if not is_nested(value):
            break
        value = value[key]
    return value
