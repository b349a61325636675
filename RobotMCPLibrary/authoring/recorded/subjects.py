"""Splits a recorded answer into the parts that the getters can see."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...assertions.matching import equal, is_nested, spelt_by
from ...assertions.wrappers import unwrapped
from ...client.results import PromptResult, ResourceResult, Result, RpcErrorResult, ToolResult
from ...servers.recordings.entries import PROMPT_GET, TOOL_CALL, Recorded
from ...values.json_values import as_dict

TEXT = ("Get Result Text",)
VALUE = ("Get Result Value",)
_FIELDS = ("uri", "name", "mimeType", "text")


class Subject(NamedTuple):
    """`getter` holds the cells before the path or the operator, and `options` those after the expected value."""

    getter: tuple[str, ...]
    value: Any
    options: tuple[str, ...] = ()
    # This is where the value is, for a getter that takes a path.
    path: str = "$"

    @property
    def is_size(self) -> bool:
        return self.getter[-1] == "size"


def result_of(call: Recorded) -> Result:
    origin = f"the call on line {call.line} of the recording"
    if call.error is not None:
        return RpcErrorResult(call.error, origin)
    kind = {TOOL_CALL: ToolResult, PROMPT_GET: PromptResult}.get(call.method, ResourceResult)
    return kind(call.result or {}, origin)


def subjects_in(result: Result) -> list[Subject]:
    if isinstance(result, RpcErrorResult):
        data = [Subject(VALUE, result.raw["data"], path="$.data")] if "data" in result.raw else []
        return [Subject(TEXT, result.text), *data]
    subjects = [*_text_and_data(result), *_blocks(result)]
    if isinstance(result, PromptResult) and result.content:
        roles = [as_dict(message).get("role") for message in result.raw["messages"]]
        subjects += [Subject(VALUE, role, path=f"$.messages[{index}].role") for index, role in enumerate(roles)]
    return subjects or [Subject(TEXT, "")]


def _text_and_data(result: Result) -> Iterator[Subject]:
    """Servers mostly say the same in both, and then one is enough."""
    in_text = None
    with contextlib.suppress(ValueError):
        in_text = result.text_as_json
    has_json = is_nested(in_text) and not result.is_error
    if isinstance(result, ToolResult) and result.is_structured:
        data = result.json()
        inner = next(iter(data.values())) if len(as_dict(data)) == 1 else data
        is_the_text = not is_nested(inner) and (inner == result.text or equal(inner, spelt_by(result.text)))
        if not (is_the_text and result.texts and (inner == result.text or unwrapped(data) is inner)):
            yield Subject(VALUE, data)
            is_mirrored = has_json and any(equal(in_text, form) or equal([in_text], form) for form in (data, inner))
            if is_mirrored or (inner == result.texts and not result.is_error):
                return
    if has_json:
        yield Subject(VALUE, in_text, ("source=text",) if result.is_structured else ())
    elif result.texts:
        yield Subject(TEXT, result.text)


def _blocks(result: Result) -> Iterator[Subject]:
    counts: Counter[str] = Counter()
    for block in result.content:
        kind = block["type"]
        index = (f"index={counts[kind]}",) if counts[kind] else ()
        counts[kind] += 1
        fields = block | as_dict(block.get("resource"))
        is_read_as_text = isinstance(result, ResourceResult) and "text" in fields
        if kind not in ("image", "audio", "resource", "resource_link") or is_read_as_text:
            continue
        for name in _FIELDS:
            if isinstance(fields.get(name), str):
                yield Subject(("Get Result Content", kind, name), fields[name], index)
        if fields.get("data") or fields.get("blob"):
            yield Subject(("Get Result Content", kind, "size"), None, index)
