"""Shortens the text blocks of a tool's result for a recording, in ways that can be undone exactly."""

import json
from typing import Any

from ...values import json_text
from ...values.json_values import Json, as_dict

# These are the ways in which servers write JSON as text.
_STYLES: dict[str, Json] = {
    "indent2": {"indent": 2},
    "compact": {"separators": (",", ":")},
    "spaced": {},
    "indent4": {"indent": 4},
}
_ASCII = " ascii"
_PLAIN = "plain"
# A shorter text reads best as it is.
_SHORT = 40
_WIDE = 100


def shortened(block: Json, structured: Any) -> Any:
    """Returns a block, which has a `type`, as it is stored beside this structured content."""
    text = block.get("text")
    if block.keys() != {"type", "text"} or block["type"] != "text" or not isinstance(text, str):
        return block
    value = json_in(text)
    style = style_of(text, value) if value is not None else None
    if style or len(text) > _SHORT:
        for keys, part in _parts(structured):
            if (part == value and style and written(part, style) == text) or part == text:
                return {"textAs": _PLAIN if part == text else style, "from": keys}
    if style:
        return {"textAs": style, "json": value}
    if len(text) > _WIDE and "\n" in text:
        return {"lines": text.split("\n")}
    return text


def restored(stored: Any, structured: Any) -> Json:
    """Undoes `shortened`. Raises ValueError."""
    match stored:
        case str():
            text = stored
        case {"type": _}:
            return dict(stored)
        case {"lines": [*lines]} if all(isinstance(line, str) for line in lines):
            text = "\n".join(lines)
        case {"textAs": str(style), "json": value}:
            text = written(value, style)
        case {"textAs": str(style), "from": keys}:
            parts = [part for its_keys, part in _parts(structured) if its_keys == keys]
            if not parts:
                raise ValueError('a block of "content" is "from" a part that "structuredContent" lacks')
            text = written(parts[0], style)
        case _:
            raise ValueError('a block of "content" is no text, and has no "type"')
    return {"type": "text", "text": text}


def json_in(text: str) -> Json | list[Any] | None:
    """Returns the object or list that the text spells, if it does."""
    if not text.startswith(("{", "[")):
        return None
    try:
        value: Json | list[Any] = json_text.parse(text)
    except ValueError:
        return None
    return value


def style_of(text: str, value: Any) -> str | None:
    """Returns the style in which `value` is written as exactly this text."""
    suffixes = ("", _ASCII) if "\\u" in text else ("",)
    is_indented = "\n" in text
    for name, options in _STYLES.items():
        for suffix in suffixes:
            if is_indented == ("indent" in options) and written(value, name + suffix) == text:
                return name + suffix
    return None


def written(value: Any, style: str) -> str:
    if style == _PLAIN and isinstance(value, str):
        return value
    options = _STYLES.get(style.removesuffix(_ASCII))
    if options is None:
        raise ValueError(f'"textAs" must be one of {", ".join(_STYLES)}, or {_PLAIN} for a text')
    return json.dumps(value, ensure_ascii=style.endswith(_ASCII), **options)


def _parts(structured: Any) -> list[tuple[list[str], Any]]:
    """Servers repeat the whole of it as text, or the one member that they have wrapped to make an object."""
    if structured is None:
        return []
    members = as_dict(structured)
    return [([], structured), *(([key], member) for key, member in members.items() if len(members) == 1)]
