"""Masks the files that a run has written, now that all its secrets are known.

Robot's output is edited as text. That is quicker than loading it, and works on the unfinished file of an aborted run.
"""

import json
import os
import re
from collections.abc import Callable
from functools import cache
from html import escape, unescape
from pathlib import Path
from typing import Any

from robot.utils import unescape as unescape_cell

from ..masking import secrets
from .markup import mask_html, mask_status

COVERAGE_HEADING = "Tool coverage"

_NAMES = {"name", "source_name", "sourcename", "label", "tag", "tags", "stat"}
_XML_CELLS = r"<(arg|var|value)>[^<]*</\1>(?:\n<\1>[^<]*</\1>)*"
_XML_TEXT = r"<(msg|status|doc|meta|tag|stat|pattern|var(?= ))([^<>/]*+(?:/[^<>/]++)*+)>([^<]+)"
_XML_ATTRIBUTE = r' (name|source_?name|condition|fill|on_limit_message|separator|doc|links)="([^"]+)"'
_JSON_CELLS = {"args", "values", "value", "patterns"}
_JSON_OTHERS = {"message", "doc", "metadata", "assign", "condition", "fill", "on_limit_message", "separator", "links"}
_JSON_LINE = r'(?m)^"({})":(["\[{{].*)(?=(\n"level":"\w+",\n"html":true)?)'


def output_file(path: Path) -> None:
    text = _read(path)
    secrets.learn_environment(text)
    is_json = path.suffix.lower() == ".json"
    for cells in _json_cell_lists(text) if is_json else _xml_cell_lists(text):
        secrets.learn_source(cells)
    if secrets.count() and (masked := _mask_json(text) if is_json else _mask_xml(text)) != text:
        # A full disk must not cost the run its results.
        path = path.resolve()
        draft = path.with_name(f"{path.name}.masked")
        try:
            draft.touch(path.stat().st_mode)
            draft.write_text(masked, "utf-8", "surrogateescape")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def text_file(path: Path) -> None:
    """In place and never shorter, since the process that writes it may still have it open."""
    data = path.read_bytes()
    secrets.learn_environment(text := data.decode(errors="surrogateescape"))
    if (masked := secrets.mask(text)) != text:
        path.write_bytes(masked.encode(errors="surrogateescape").ljust(len(data)))


def result(item: Any) -> None:
    """A suite or test in memory, which is what Robot writes its report and xUnit file from if there is no log."""
    item.name = _mask_name(item.name)
    item.message = mask_status(item.message)
    item.doc = secrets.mask(item.doc)
    if metadata := getattr(item, "metadata", None):
        item.metadata = _mask_metadata(metadata)
    if hasattr(item, "tests"):
        for child in (*item.suites, *item.tests):
            result(child)
    else:
        item.tags = [_mask_name(tag) for tag in item.tags]


def _read(path: Path) -> str:
    return path.read_text("utf-8", "surrogateescape")


def _mask_name(name: str) -> str:
    """Names and tags select tests to run again, so a secret that may be there by chance, like "password", is spared."""
    spans = secrets.find(name, secrets.DISTINCTIVE)
    return secrets.replace(name, [(start, end) for start, end in spans if not _is_word(name[start:end])])


def _is_word(text: str) -> bool:
    return len(text) < 16 and text.isalpha() and text[1:].islower()


def _mask_metadata(metadata: dict[str, str]) -> dict[str, str]:
    # The figures in a table of coverage are read again when results are merged.
    return {
        _mask_name(name): _mask_name(value) if name.startswith(COVERAGE_HEADING) else secrets.mask(value)
        for name, value in metadata.items()
    }


def _mask_cells(cells: list[str]) -> list[str]:
    # As one text, since the name may be in the cell before, as in `--token    x`.
    masked = secrets.mask("\0".join(cells)).split("\0")
    for number, cell in enumerate(masked):
        if "\\" in cell and (value := secrets.mask(plain := unescape_cell(cell))) != plain:
            masked[number] = value
    return masked


def _may_name_a_secret(cells: str) -> bool:
    return "=" in cells or ":" in cells or "-" in cells or "earer " in cells


def _xml_cells(markup: str) -> list[str]:
    return [unescape(cell) for cell in re.findall(r">([^<]*)</", markup)]


def _xml_cell_lists(text: str) -> list[list[str]]:
    return [_xml_cells(run) for run in {found[0] for found in re.finditer(_XML_CELLS, text)} if _may_name_a_secret(run)]


def _mask_xml(text: str) -> str:
    @cache
    def masked(value: str, mask: Callable[[str], str], in_attribute: bool = False) -> str:
        plain = unescape(value)
        if (new := mask(plain)) == plain:
            return value
        return escape(new).replace("\n", "&#10;") if in_attribute else escape(new, quote=False)

    @cache
    def cells(markup: str, tag: str) -> str:
        if (new := _mask_cells(old := _xml_cells(markup))) == old:
            return markup
        return "\n".join(f"<{tag}>{escape(cell, quote=False)}</{tag}>" for cell in new)

    def element(found: re.Match[str]) -> str:
        tag, attributes, value = found.groups()
        mask: Callable[[str], str] = secrets.mask
        if tag == "status":
            mask = mask_status
        elif tag == "msg" and ' html="true"' in attributes:
            mask = mask_html
        elif tag in _NAMES or (tag == "meta" and f'name="{COVERAGE_HEADING}' in attributes):
            mask = _mask_name
        return f"<{tag}{attributes}>{masked(value, mask)}"

    def attribute(found: re.Match[str]) -> str:
        return f' {found[1]}="{masked(found[2], _mask_name if found[1] in _NAMES else secrets.mask, True)}"'

    @cache
    def start_tag(tag: str) -> str:
        new = re.sub(_XML_ATTRIBUTE, attribute, tag)
        if new != tag and tag.startswith("<test "):
            # A merge keeps only one of the tests that share a name, and masking may have made two the same.
            return re.sub(r'( name="[^"]*)', rf"\1 #{os.urandom(3).hex()}", new)
        return new

    text = re.sub(_XML_CELLS, lambda found: cells(found[0], found[1]), text)
    text = re.sub(_XML_TEXT, element, text)
    return re.sub(r"<(?!msg|status)\w+ [^<>]*>", lambda found: start_tag(found[0]), text)


def _json_value(line: str) -> tuple[Any, str]:
    """Robot writes each field on a line of its own. This gives its value, and the brackets and comma after it."""
    try:
        value, end = json.JSONDecoder().raw_decode(line)
    except ValueError:  # a list of objects, whose fields follow on their own lines
        return None, line
    return value, line[end:]


def _json_cell_lists(text: str) -> list[list[str]]:
    lines = {found[2] for found in re.finditer(_JSON_LINE.format("|".join(_JSON_CELLS)), text)}
    values = [_json_value(line)[0] for line in lines if _may_name_a_secret(line)]
    return [list(map(str, value)) for value in values if isinstance(value, list)]


def _mask_json(text: str) -> str:
    @cache
    def field(name: str, line: str, is_html: str | None) -> str:
        old, rest = _json_value(line)
        new: Any = old
        if isinstance(old, dict):
            new = _mask_metadata(old)
        elif isinstance(old, list):
            new = list(map(_mask_name, old)) if name in _NAMES else _mask_cells(list(map(str, old)))
        elif isinstance(old, str):
            new = (mask_html if is_html else _mask_name if name in _NAMES else mask_status)(old)
        return f'"{name}":{line if new == old else json.dumps(new, separators=(",", ":")) + rest}'

    names = "|".join(_NAMES | _JSON_CELLS | _JSON_OTHERS)
    return re.sub(_JSON_LINE.format(names), lambda found: field(*found.groups()), text)
