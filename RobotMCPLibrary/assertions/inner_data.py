"""Finds data inside text, such as the JSON in `Found user: {"name": "bob"}`."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from ..values import json_text
from .names import without_style
from .tables import tables_in
from .time_limit import TimeLimit

# A quote opens a string only after punctuation, so that an apostrophe in a sentence doesn't.
_STRING_OR_BRACKET = re.compile(r"""(?<=[\[{,:])\s*+(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|[\[\]{}]""")
_START_OF_DATA = re.compile(r"""\{\s*["']|\[\s*["'{\[]""")
_FIELD = re.compile(
    r"""(?:
        ["']([\w-]++)\\*["']\ ?:                          # "name": in JSON that is cut short, or holds Python's objects
      | (?<![\w-])(\w[\w-]*+)[*`]{0,3}\ ?(?:=(?!=)|:(?=[\s*`]))  # name= or name: in a repr, a log, YAML or a sentence
      | (?:\*\*|`|<)(\w[\w-]*+)(?:\*\*|`|>)               # a name in bold, in backticks or as a tag
    )(?=[*`\ ]{0,4}["']?([^\n,"'`<]{0,200}))""",
    re.VERBOSE,
)
_FENCED = re.compile(r"^```(?:json)?\r?\n(.*?)^```", re.MULTILINE | re.DOTALL)
_LINE_OF_JSON = re.compile(r"^[\[{]", re.MULTILINE)
_NEXT_FIELD = re.compile(r"[\s&;][\w*-]++(?:=|:\s)")
_NAME_IN_PATH = re.compile(r"""(?<=["'])[^"']+(?=["']\s*[,\]])|[\w-]+""")
_LABEL = re.compile(r"^[-*`>\d.\ \t]*+(\w++(?: \w++){1,2})[*`]{0,3}:[*` ]{1,4}([^\n]{0,200})", re.MULTILINE)
_LABELLED_LIST = re.compile(
    r"""(?<![\w-])(\w[\w-]*+)[*`]{0,3}[:=][*` ]{0,4}
    (?: ([^\n:=,]{1,200}+(?:,[^\n:=,]{1,200}+(?![:=]))++) | \r?\n((?:[ \t]*+[-*]\ [^\n:]++(?:\n|\Z))++) )""",
    re.VERBOSE,
)


def values_in(text: str, limit: TimeLimit) -> list[Any]:
    """Returns the objects and lists that the text holds, as JSON or in Python's spelling."""
    return _split(text, limit)[0]


def prose_in(text: str, limit: TimeLimit) -> str:
    """Returns the text without what `values_in` finds."""
    return _split(text, limit)[1]


def documents_among(texts: list[str]) -> list[Any]:
    """Returns each object or list that is a whole text, or a fenced block of one, or all from its first line on.

    It may be JSON, or in Python's spelling.
    """
    documents = []
    for text in texts:
        start = _LINE_OF_JSON.search(text)
        for piece in _FENCED.findall(text) or [text[start.start() :] if start else ""]:
            with contextlib.suppress(ValueError):
                documents.append(json_text.parse_typed(piece))
    return [document for document in documents if isinstance(document, dict | list)]


def values_and_fields_in(text: str, limit: TimeLimit, path: str) -> list[Any]:
    """As `values_in`, and then what `fields_in` finds in the rest of the text, if the path could match there."""
    values, rest = _split(text, limit)
    return values + [rows for rows in fields_in(rest) if _may_match(path, rows)]


def _may_match(path: str, rows: list[dict[str, str]]) -> bool:
    """A long log has many rows, and comparing names is much quicker than following the path through each."""
    if "*" in path or "?" in path:
        return True
    named = {without_style(word) for word in _NAME_IN_PATH.findall(path)}
    return any(without_style(key) in named for row in rows for key in row)


def fields_in(text: str) -> list[Any]:
    """Returns a list of objects for each table, and one for what is written as `name: value` or the like."""
    fields = [(field[1] or field[2] or field[3], field[4]) for field in _FIELD.finditer(text)]
    records: list[dict[str, str]] = []
    # A label of several words, such as `API key:`, stands for one name.
    for name, rest in fields + _LABEL.findall(text):
        if not records or name in records[-1]:
            records.append({})
        records[-1][name] = _NEXT_FIELD.split(rest, maxsplit=1)[0].rstrip("*` \r}]")
    tables = tables_in(text)
    return [rows for rows in [*tables, records, _listed_items(text)] if rows]


def _listed_items(text: str) -> list[dict[str, str]]:
    """Returns a field for each item that follows a label, on its line or as bullets below it."""
    fields = []
    for name, on_line, bullets in _LABELLED_LIST.findall(text):
        items = on_line.split(",") if on_line else bullets.splitlines()
        fields += [{name: item.strip(" \t\r-*`[]'\"")} for item in items]
    return fields


def _split(text: str, limit: TimeLimit) -> tuple[list[Any], str]:
    """Returns the values, and the text that is left."""
    if not _START_OF_DATA.search(text):
        return [], text
    with contextlib.suppress(ValueError):
        return [json_text.parse(text)], ""
    values, rest = [], []
    position = 0
    for start, end in sorted(_bracketed(text)):
        if start < position or not _START_OF_DATA.match(text, start):
            continue
        limit.check("The search for JSON inside text")
        with contextlib.suppress(ValueError):
            values.append(json_text.parse_typed(text[start:end]))
            rest.append(text[position:start])
            position = end
    return values, "\n".join([*rest, text[position:]])


def _bracketed(text: str) -> Iterator[tuple[int, int]]:
    starts = []
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            starts.append(token.start())
        elif token[0] in ("]", "}") and starts:
            yield starts.pop(), token.end()
