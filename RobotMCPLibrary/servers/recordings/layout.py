"""The entries of a recording as JSON, and that JSON as text which reads well in a diff."""

import json
import re
from typing import Any

from ...protocol import lists
from ...values.json_values import Json, as_dict
from . import text_blocks
from .entries import CALLS, LIST_FIELDS, QUESTIONS, TOOL_CALL, Recorded

MARK = "rfmcpRecording"
VERSION = 1
HEADER = {MARK: VERSION}

_WIDTH = 120
# An entry is one line, or its last line is a brace. This many bytes hold either.
ENDING_BYTES = 8 * _WIDTH
_WHOLE_ENDING = re.compile(rb"\n(?:\{.*)?\}\n\Z")
_KEYS = ("method", "params", "page", "more", "steps", "content", "result", "error")

_in_one_line = json.JSONEncoder(ensure_ascii=False).encode


def stored(exchange: Recorded) -> Json:
    entry: Json = {"method": exchange.method}
    if exchange.params:
        entry["params"] = exchange.params
    if exchange.page > 1:
        entry["page"] = exchange.page
    if exchange.more:
        entry["more"] = True
    if exchange.steps:
        entry["steps"] = exchange.steps
    if exchange.result is None:
        return entry | {"error": exchange.error}
    rest = dict(exchange.result)
    blocks = rest.get("content")
    has_blocks = isinstance(blocks, list) and all("type" in as_dict(block) for block in blocks)
    if exchange.method == TOOL_CALL and has_blocks:
        entry["content"] = [
            text_blocks.shortened(block, rest.get("structuredContent")) for block in rest.pop("content")
        ]
    if rest or "content" not in entry:
        entry["result"] = rest
    return entry


def exchange_in(entry: Json, line: int = 0) -> Recorded:
    """Undoes `stored`. Raises ValueError with a clause that says what is wrong."""
    _check_fields(entry)
    result = entry.get("result")
    if "content" in entry:
        structured = as_dict(result).get("structuredContent")
        result = {"content": [text_blocks.restored(block, structured) for block in entry["content"]], **as_dict(result)}
    if (result is None) == ("error" not in entry):
        raise ValueError('it must have either an answer in "content" and "result", or an "error"')
    exchange = Recorded(
        method=entry["method"],
        params=entry.get("params", {}),
        result=result,
        error=entry.get("error"),
        steps=entry.get("steps", []),
        page=entry.get("page", 1),
        more=entry.get("more", False),
        line=line,
    )
    check(exchange)
    return exchange


def check(exchange: Recorded) -> None:
    """Raises ValueError unless the exchange has the parts on which all who read a recording rely."""
    error = exchange.error
    if error is not None and not (type(error.get("code")) is int and isinstance(error.get("message"), str)):
        raise ValueError('its "error" needs a "code" and a "message"')
    for step in map(as_dict, exchange.steps):
        is_known = step.get("ask") in QUESTIONS or isinstance(step.get("notify"), str)
        if not is_known or not isinstance(step.get("params", {}), dict):
            raise ValueError(f'a step needs "notify", or "ask" with one of {", ".join(QUESTIONS)}')
    if exchange.is_call and not exchange.name:
        raise ValueError('its "params" name no tool, prompt or resource')
    if not exchange.is_call and exchange.result is not None:
        field = LIST_FIELDS[exchange.method]
        items = exchange.result.get(field)
        key = lists.KEYS[field]
        if not isinstance(items, list) or not all(isinstance(as_dict(item).get(key), str) for item in items):
            raise ValueError(f'its "result" needs a list of "{field}", each with a "{key}"')


def _check_fields(entry: Json) -> None:
    if entry.get("method") not in (*CALLS, *LIST_FIELDS):
        raise ValueError(f'its "method" must be one of {", ".join([*CALLS, *LIST_FIELDS])}')
    if entry.keys() - _KEYS:
        raise ValueError(f"it has a key that is none of {', '.join(_KEYS)}")
    kinds = [
        (dict, "an object", ("params", "result", "error")),
        (list, "a list", ("steps", "content")),
        (int, "an integer", ("page",)),
        (bool, "true or false", ("more",)),
    ]
    for kind, noun, keys in kinds:
        for key in keys:
            if key in entry and type(entry[key]) is not kind:
                raise ValueError(f'its "{key}" must be {noun}')


def as_bytes(entry: Json) -> bytes:
    """A lone surrogate, which UTF-8 can't hold, becomes the escape that JSON has for it."""
    return f"{_spread(entry, '', _WIDTH)}\n".encode(errors="backslashreplace")


def has_whole_ending(ending: bytes) -> bool:
    """Tells whether a file with these last bytes ends where `as_bytes` ends an entry."""
    return bool(_WHOLE_ENDING.search(ending))


def _spread(value: Any, indent: str, room: int) -> str:
    """Puts each member on a line of its own, unless all fit into the room that is left on this one."""
    line = _in_one_line(value)
    if len(line) <= room or not value or not isinstance(value, dict | list):
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        heads = [f"{inner}{_in_one_line(key)}: " for key in value]
        members = list(value.values())
    elif all(type(member) in (int, float) for member in value):
        return line
    else:
        heads = [inner] * len(value)
        members = value
    rows = [head + _spread(member, inner, _WIDTH - len(head) - 1) for head, member in zip(heads, members, strict=True)]
    return f"{line[0]}\n" + ",\n".join(rows) + f"\n{indent}{line[-1]}"
