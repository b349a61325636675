"""The text that `rfmcp call` prints: what the server asked, its result, and the lines to paste."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from ..assertions.matching import equal
from ..assertions.wrappers import unwrapped
from ..authoring.recorded import fitting, session
from ..authoring.recorded.subjects import result_of
from ..client.connection import Connection
from ..client.results import Result
from ..masking.secrets import quote
from ..schema import plain_words
from ..servers.recordings.entries import Recorded
from ..values.json_values import Json, as_dict

# Finding the ids and times in a result takes about a second for this many characters.
_LARGEST_FOR_LINES = 1_000_000


def report(call: Recorded, tool: Json, connection: Connection) -> str:
    """`call` is masked already, so that the lines ask for each secret and don't assert on its mask."""
    paragraphs = ["\n".join(_question(step)) for step in call.steps]
    paragraphs.append("\n".join(_result(result_of(call))) or "The result is empty.")
    paragraphs.append("\n".join(_lines_to_paste(call, tool, connection)))
    return "\n\n".join(paragraphs)


def _question(step: Json) -> Iterator[str]:
    params = as_dict(step["params"])
    yield f"The server asked: {quote(params.get('message'), 2000)}"
    if "url" in params:
        yield f"  {quote(params['url'], 2000)}"
    for line in plain_words.described(params.get("requestedSchema")).descendants():
        yield "  " * line.depth + line.worded(line.label)
    yield f"The answer was: {step['reply']['action']}"


def _result(result: Result) -> Iterator[str]:
    for block in result.content:
        yield block["text"] if block["type"] == "text" else _block(block)
    data = result.raw.get("structuredContent")
    if data is not None and not _text_says(result, data):
        yield f"Structured content: {json.dumps(data, ensure_ascii=False, indent=2)}"


def _text_says(result: Result, data: Any) -> bool:
    """Most servers say the same in both."""
    readings = [result.text]
    with contextlib.suppress(ValueError):
        readings.append(result.text_as_json)
    return any(equal(reading, form) for reading in readings for form in (data, unwrapped(data)))


def _block(block: Json) -> str:
    fields = block | as_dict(block.get("resource"))
    facts = [quote(block["type"]), *(quote(fields[name]) for name in ("name", "uri", "mimeType") if name in fields)]
    encoded = fields.get("data", fields.get("blob"))
    if isinstance(encoded, str):
        facts.append(f"{len(''.join(encoded.split()).rstrip('=')) * 3 // 4:,} bytes")
    heading = f"[{', '.join(facts)}]"
    return f"{heading}\n{fields['text']}" if "text" in fields else heading


def _lines_to_paste(call: Recorded, tool: Json, connection: Connection) -> Iterator[str]:
    if fitting.is_too_deep(call):
        yield f"# No Robot lines are written for a call that nests deeper than {fitting.MOST_LEVELS} levels."
        return
    if len(json.dumps([call.params, call.result, call.error])) > _LARGEST_FOR_LINES:
        yield f"# No Robot lines are written for a call of more than {_LARGEST_FOR_LINES:,} characters."
        return
    yield "# To repeat this in a test:"
    needs = ["capabilities=elicitation"] if connection.declared else []
    if connection.protocol != "auto":
        needs.append(f"protocol={connection.protocol}")
    if connection.tolerated_by_id:
        needs.append(f"tolerate={','.join(sorted(connection.tolerated_by_id))}")
    if needs:
        yield f"    # Connect with: {'    '.join(needs)}"
    yield from session.lines_for(call, tool)
