"""Events as HTML for log.html. Its own styles do the colours: they follow the theme, and cost no bytes."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from ..masking import secrets
from ..runtime.event import Event
from ..runtime.transcript import CLIENT
from ..values.json_values import as_dict
from .charts import duration

BODY_CHARACTERS = 20_000
KEYWORD_CHARACTERS = 200_000
IMAGE_CHARACTERS = 4 * 2**20  # So many characters of base64 are shown for one keyword.
_ONE_LINE = 512  # A message of up to so many bytes is shown on one line.
_UNFOLDED = 3000
# The stateless era repeats these in the `_meta` of every message.
_ROUTINE = {
    f"io.modelcontextprotocol/{name}"
    for name in ("protocolVersion", "clientInfo", "clientCapabilities", "serverInfo", "logLevel")
}

_one_line = json.JSONEncoder(ensure_ascii=False, default=repr).encode


def as_html(events: list[Event], brief: bool = False) -> str:
    entries = _entries(events)
    limit = min(BODY_CHARACTERS, max(_ONE_LINE, KEYWORD_CHARACTERS // len(events)))
    page = _Page(limit, brief)
    # The last exchange is what the keyword was after. Those before it prepare it, or are too many to read.
    answered = [entry for entry in entries if entry[-1].request and entry[-1].body is not None]
    main = answered[-1] if answered else None
    return "".join([page.entry(entry, unfold=entry is main or entry[0].kind == "stderr") for entry in entries])


def _entries(events: list[Event]) -> list[list[Event]]:
    """Each request with its response, each run of stderr, and each other event, in the order in which they began."""
    entries: dict[Event, list[Event]] = {}
    stderr: list[Event] = []
    for event in events:
        if event.kind == "stderr" and stderr and stderr[0].source == event.source:
            stderr.append(event)
        elif event.kind != "warning":
            entry = [event.request, event] if event.request else [event]
            entries[entry[0]] = entry
            stderr = entry if event.kind == "stderr" else []
    return list(entries.values())


class _Page:
    def __init__(self, limit: int, brief: bool) -> None:
        self._limit = limit
        self._brief = brief
        self._image_room = IMAGE_CHARACTERS
        self._images: list[str] = []

    def entry(self, events: list[Event], unfold: bool) -> str:
        first, last = events[0], events[-1]
        # A JSON-RPC error may be about just those routine fields.
        is_error = last.failed and "result" not in as_dict(last.body)
        brief = self._brief and not is_error and first.title != "server/discover"
        if first.kind == "stderr":
            body = self._stderr("\n".join(str(event.body) for event in events))
        elif last is first or (first.body is None and last.body is None):
            body = self._body(first, brief)
        else:
            there, back = ("→", "←") if first.target != CLIENT else ("←", "→")
            body = f"{there} {self._body(first, brief)}\n{back} {self._body(last, brief)}"
        summary = _summary(first, last)
        if not body:
            return f"<div>{summary}</div>"
        unfold = unfold and len(body) < _UNFOLDED
        images = "".join(self._images)
        self._images = []
        start_tag = "<details open>" if unfold else "<details>"
        return f"{start_tag}<summary>{summary}</summary><dd>{body}</dd></details>{images}"

    def _body(self, event: Event, brief: bool) -> str:
        if event.body is None:
            return ""
        if isinstance(event.body, str):
            return _text(event.body, self._limit)
        body = _without_routine(event.body) if brief else event.body
        if 0 < event.size <= _ONE_LINE:
            text = _one_line(body)
        else:
            shorter = secrets.abridge(body, self._limit // 2, self._limit)
            text = json.dumps(shorter, ensure_ascii=False, indent=2)
        if '"image/' in text:
            self._images += map(self._image, _images(event.body))
        if len(text) > _ONE_LINE:
            text = secrets.mask(text)  # The next line may cut a secret short.
            text = re.sub(r'("(?:data|blob)": "[\w+/]{40})[\w+/=]{200,}(?:\.\.\.)?', r"\1...", text)
        return escape(secrets.visible(text), quote=False)

    def _stderr(self, text: str) -> str:
        half = self._limit // 2
        if len(text) <= self._limit:
            return _text(text, self._limit)
        end = text[secrets.cut_position(text, len(text) - half) :]
        return f"{_text(text, half)}\n{_text(f'...{end}', self._limit)}"

    def _image(self, image: tuple[str, str]) -> str:
        media_type, data = image
        if len(data) > self._image_room:
            return f"<div>An image of {len(data) * 3 // 4:,} bytes is left out of the log.</div>"
        if not re.fullmatch(r"image/[a-z0-9.+-]+", media_type) or not re.fullmatch(r"[A-Za-z0-9+/=\r\n]+", data):
            return "<div>An image is not valid base64, or its type is malformed.</div>"
        self._image_room -= len(data)
        # In an img element, even an SVG can run no script and fetch nothing.
        return f'<dd><img src="data:{media_type};base64,{data}" style="max-width:100%;max-height:480px"></dd>'


def _without_routine(message: Any) -> Any:
    """A copy of `message` with `...` in place of the routine fields of its `_meta`."""
    for part in ("params", "result"):
        content = as_dict(as_dict(message).get(part))
        meta = as_dict(content.get("_meta"))
        if not _ROUTINE.isdisjoint(meta):
            rest = {name: value for name, value in meta.items() if name not in _ROUTINE}
            shown = {**rest, "...": "..."} if rest else "..."
            return {**message, part: {**content, "_meta": shown}}
    return message


def _summary(first: Event, last: Event) -> str:
    title = _text(first.title, 2000)
    if first.kind == "note" and first.source == CLIENT:
        return title
    if first.kind == "note":
        words = [title, f"· {_text(first.source, 200)}"]
    else:
        words = [f"<b class=fail>{title}</b>" if last.failed else f"<b>{title}</b>"]
        if first.source != CLIENT:
            words.append(f"from {_text(first.source, 200)}")
    if first.target not in (CLIENT, first.source):
        words.append(f"to {_text(first.target, 200)}")
    if last.request:
        if last.title != first.title:
            words.append(f"· {_text(last.title, 200)}")
        took = duration(last.time - first.time)
        words.append(f"· failed after {took}" if last.failed else f"· {took}")
    elif first.kind == "request":
        words.append("· no answer yet")
    return " ".join(words)


def _text(text: str, limit: int) -> str:
    return escape(secrets.visible(secrets.cut(text, limit)), quote=False)


def _images(value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The type and data of the images in tool results, resources, prompts and sampling requests."""
    if depth > 8:
        return
    if isinstance(value, list):
        for item in value[:100]:
            yield from _images(item, depth + 1)
    elif isinstance(value, dict):
        media_type, data = value.get("mimeType"), value.get("data", value.get("blob"))
        if isinstance(media_type, str) and media_type.startswith("image/") and isinstance(data, str):
            yield media_type, data
        for key in "result", "params", "messages", "content", "contents", "resource":
            yield from _images(value.get(key), depth + 1)
