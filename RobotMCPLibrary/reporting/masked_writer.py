"""Masks results and messages as Robot writes them, with the secrets that are known by then."""

from collections.abc import Callable
from functools import partial
from typing import Any

from robot.result import WhileIteration

from ..masking import secrets
from . import fields, markup

_MOST_REMEMBERED = 5000
_LONGEST_REMEMBERED = 1000

Masks = dict[str, Callable[[Any], Any]]


def _mask_tags(tags: Any) -> Any:
    masked = [fields.mask_identity(tag) for tag in tags]
    return tags if masked == list(tags) else masked


def _mask_pairs(pairs: Any, mask_value: Callable[[str, str], str]) -> Any:
    masked = {_label(name): mask_value(name, value) for name, value in pairs.items()}
    return pairs if masked == dict(pairs) else masked


def _mask_cells(cells: Any, previous: str = "") -> Any:
    texts = tuple(map(str, cells))
    masked = _remembered(fields.mask_cells, texts, previous)
    return cells if masked == texts else masked


_memory: dict[tuple[Any, ...], Any] = {}
_memory_count = 0


def _remembered(mask: Callable[..., Any], *args: Any) -> Any:
    """The result of `mask(*args)`. A run repeats the same keywords, so it is kept until another secret is learnt."""
    global _memory_count
    if _memory_count != secrets.count() or len(_memory) > _MOST_REMEMBERED:
        _memory.clear()
        _memory_count = secrets.count()
    key = (mask, *args)
    if key in _memory:
        return _memory[key]
    masked = mask(*args)
    if sum(map(len, args[0])) <= _LONGEST_REMEMBERED:
        _memory[key] = masked
    return masked


_text = partial(_remembered, secrets.mask)
_label = partial(_remembered, fields.mask_label)
_SUITE: Masks = {
    "name": fields.mask_identity,
    "doc": secrets.mask,
    "metadata": partial(_mask_pairs, mask_value=fields.mask_metadata),
}
_KEYWORD: Masks = {"name": _label, "source_name": _label, "doc": _text, "tags": _mask_tags}
# These are the fields that hold text, by the type of the result. Every type also has a message.
_MASKS: dict[str, Masks] = {
    "SUITE": _SUITE,
    "TEST": _SUITE | {"name": fields.mask_test_name, "tags": _mask_tags},
    "KEYWORD": _KEYWORD,
    "SETUP": _KEYWORD,
    "TEARDOWN": _KEYWORD,
    "FOR": {"values": _mask_cells, "fill": _text},
    "ITERATION": {"assign": partial(_mask_pairs, mask_value=lambda name, value: fields.mask_cell(value, name))},
    "IF": {"condition": _text},
    "ELSE IF": {"condition": _text},
    "WHILE": {"condition": _text, "on_limit_message": _text},
    "EXCEPT": {"patterns": _mask_cells},
    "GROUP": {"name": _label},
    "VAR": {"separator": _text},
    "RETURN": {"values": _mask_cells},
    "ERROR": {"values": _mask_cells},
}


def masked_fields(result: Any) -> dict[str, Any]:
    """The fields of a suite, test, keyword or control structure that masking changes, with their masked values."""
    # An iteration of WHILE assigns nothing, and Robot warns whoever asks.
    masks = {} if isinstance(result, WhileIteration) else _MASKS.get(result.type, {})
    masked = {}
    for name, mask in masks.items():
        value = getattr(result, name, None)
        if value:
            masked[name] = mask(value)
    if result.message:
        masked["message"] = markup.mask_status(result.message)
    # The variable that is assigned is the name of the first cell.
    if masks is _KEYWORD and result.args:
        masked["args"] = _mask_cells(result.args, "".join(result.assign[-1:]))
    elif result.type == "VAR":
        masked["value"] = _mask_cells(result.value, result.name)
    return {name: value for name, value in masked.items() if _differs(value, getattr(result, name))}


def _differs(masked: Any, true: Any) -> bool:
    return masked is not true and (not isinstance(masked, str) or masked != true)


def mask_for_good(item: Any) -> None:
    """Masks a finished suite in memory, from which Robot writes its report and xUnit file if there is no log."""
    for name, value in masked_fields(item).items():
        setattr(item, name, value)
    if item.type == "SUITE":
        for child in (*item.suites, *item.tests):
            mask_for_good(child)


class MaskedWriter:
    """Stands in front of one of Robot's writers. A result is masked only while it is written, so tests see it true.

    `before` is called with the name and the arguments of each event, so that what it brings is learnt first.
    """

    def __init__(self, writer: Any, before: Callable[..., None], *, shows_keywords: bool) -> None:
        self._writer = writer
        self._before = before
        self._shows_keywords = shows_keywords

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._writer, name)
        is_event = name.startswith(("start_", "end_"))
        if name in ("message", "log_message"):
            attribute = partial(self._write_message, attribute)
        elif is_event and (self._shows_keywords or name.endswith(("_suite", "_test"))):
            attribute = partial(self._write_result, name, attribute)
        if callable(attribute):
            setattr(self, name, attribute)  # Later calls then skip this method.
        return attribute

    def _write_message(self, write: Callable[[Any], None], message: Any) -> None:
        self._before("message", message)
        write(message)

    def _write_result(self, event: str, write: Callable[..., None], *args: Any) -> None:
        self._before(event, *args)
        if not secrets.count():
            write(*args)
            return
        result = args[-1]
        masked = masked_fields(result)
        true = {name: getattr(result, name) for name in masked}
        try:
            for name, value in masked.items():
                setattr(result, name, value)
            write(*args)
        finally:
            for name, value in true.items():
                setattr(result, name, value)
