"""Converts the text that a tester types to what a tool's input schema asks for. Judging it is the server's job."""

import contextlib
import math
import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from ..errors import UsageError
from ..masking.secrets import quote
from ..values import json_text
from ..values.slips import slip_in
from . import near_misses
from .outline import ANY_TYPE, Outline
from .problems import BeyondOurLimits

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.ASCII)
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?", re.ASCII)
_ID_OR_AMOUNT = {"string", "integer", "number", "null"}
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_EXACT_INSTEAD = "Write each as name:= and JSON, which is sent as it is."


def convert(arguments: Mapping[str, Any], schema: Any, seconds: float | None = None) -> dict[str, Any]:
    """A name that ends in a colon, as from `a:=5`, has exact JSON for its value, and is sent as it is spelt."""
    try:
        return _Converter(Outline(schema, seconds)).arguments(arguments)
    except BeyondOurLimits as limit:
        raise UsageError(f"The arguments can't be converted: {limit}. {_EXACT_INSTEAD}") from None
    except RecursionError:
        raise UsageError(f"The arguments or their schema nest too deeply for us to convert. {_EXACT_INSTEAD}") from None


def names_in(schema: Any) -> set[str]:
    """Returns the argument names that a schema mentions."""
    outline = Outline(schema)
    return outline.names(outline.root)


def read_number(text: str) -> int | float | None:
    text = text.strip().lower()
    if not _NUMBER.fullmatch(text):
        return None
    with contextlib.suppress(ValueError):
        return int(text)
    number = float(text)
    return number if math.isfinite(number) else None


class _Origin(NamedTuple):
    """Where a value comes from."""

    argument: str  # This is the name of the whole argument, also for a part of its value.
    is_nested: bool = False
    is_quoted: bool = False  # It was typed inside JSON, where quotes show what is meant as text.


class _Converter:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        root = self._outline.root
        typed = [name for name in arguments if not name.endswith(":")]
        miss = self._near_miss(typed, [name.removesuffix(":") for name in arguments], root)
        if miss:
            wrong, right = map(quote, miss)
            raise UsageError(
                f"The tool has no argument '{wrong}'. Did you mean '{right}'? "
                f"Nothing was sent. To send it all the same, write {wrong}:= and JSON."
            )
        ruled_out = self._outline.ruled_out(root, {name: arguments[name] for name in typed})
        converted: dict[str, Any] = {}
        for written, value in arguments.items():
            name = written.removesuffix(":")
            if name in converted:
                raise UsageError(f"Argument '{name}' is given twice, as {name}= and as {name}:=.")
            if name == written:
                converted[name] = self._value(value, self._outline.part(root, name, ruled_out), _Origin(name))
            else:
                converted[name] = _exact(name, value)
        return converted

    def _near_miss(self, names: Collection[str], given: Collection[str], schema: Any) -> tuple[str, str] | None:
        """Most servers ignore a name that they don't know, so the call would run without what the tester meant."""
        known = self._outline.names(schema)
        unknown = [name for name in names if name not in known]
        if unknown:
            self._outline.prepare(schema, unknown)
        for name in unknown:
            meant = near_misses.meant(name, known, given, typos=not self._outline.invites_other_names(schema))
            if meant and not self._outline.matches_a_pattern(schema, name):
                return name, meant
        return None

    def _value(self, value: Any, schema: Any, origin: _Origin) -> Any:
        if isinstance(value, str):
            value = self._from_text(value, schema, origin)
            origin = origin._replace(is_quoted=True)
        origin = origin._replace(is_nested=True)
        if isinstance(value, dict):
            return self._object(value, schema, origin)
        if isinstance(value, list):
            return [self._inner(item, schema, index, origin) for index, item in enumerate(value)]
        return value

    def _object(self, value: dict[Any, Any], schema: Any, origin: _Origin) -> dict[Any, Any]:
        miss = self._near_miss([key for key in value if isinstance(key, str)], value, schema)
        if miss:
            wrong, right = map(quote, miss)
            raise UsageError(
                f"Argument '{origin.argument}' has no field '{wrong}'. Did you mean '{right}'? "
                f"Nothing was sent. To send it all the same, write {origin.argument}:= and JSON."
            )
        ruled_out = self._outline.ruled_out(schema, value)
        return {key: self._inner(item, schema, key, origin, ruled_out) for key, item in value.items()}

    def _inner(
        self, item: Any, schema: Any, key: str | int, origin: _Origin, ruled_out: frozenset[int] = frozenset()
    ) -> Any:
        if not isinstance(item, str | dict | list):
            return item  # In a long list of numbers, finding each one's schema would cost more than all else.
        return self._value(item, self._outline.part(schema, key, ruled_out), origin)

    def _from_text(self, text: str, schema: Any, origin: _Origin) -> Any:
        types = self._outline.types(schema, text)
        may_be_either = "string" in types and "integer" in types and not origin.is_quoted
        if may_be_either and _JSON_NUMBER.fullmatch(text):
            # Where the string must look like 10px or a date, 10 can only be the number.
            types = self._outline.types(schema, text, strict=True)
        if "string" not in types:
            value = _read(text, prefers_integer="number" not in types)
            if json_text.type_of(value) not in types:
                return text
            _refuse_a_slip(origin.argument, text, value)
            return value
        if not origin.is_quoted and types not in ({"string"}, ANY_TYPE):
            _refuse_if_ambiguous(text, types, origin)
        return text


def _refuse_if_ambiguous(text: str, types: frozenset[str], origin: _Origin) -> None:
    """`types` has text and something else."""
    value = _read(text, prefers_integer=False)
    kind = json_text.type_of(value)
    if kind == "string" or kind not in types:
        return
    if kind == "null" and (origin.is_nested or text not in ("None", "null")):
        return
    # An id or an amount means the same as text, which keeps every digit. Nobody writes a number as 007.
    if kind in ("integer", "number") and (types <= _ID_OR_AMOUNT or not _JSON_NUMBER.fullmatch(text)):
        return
    name, shown = origin.argument, quote(text)
    meaning = {"null": "null", "array": "a list", "object": "an object", "boolean": "a boolean"}.get(kind, "a number")
    if origin.is_nested:
        raise UsageError(
            f"'{shown}' inside '{name}' is ambiguous, as it may be text or {meaning}. "
            f"Write {name}:= and JSON or a variable, which is sent as it is."
        )
    if kind in ("array", "object"):
        # The value isn't spelt anew, since a secret in it would then no longer be recognised and masked.
        advice = (
            f"Write {name}:= and JSON for {meaning}. "
            "For the text, put it in a dictionary and give that to Call Tool With JSON."
        )
    else:
        as_value = json_text.encode(value) if kind in ("null", "boolean") else shown
        advice = f'Write {name}:={as_value} for {meaning}, or {name}:="{shown}" for the text.'
    raise UsageError(f"{name}={shown} is ambiguous, as '{name}' may be text or {meaning}. {advice}")


def _read(text: str, *, prefers_integer: bool) -> Any:
    number = read_number(text)
    if isinstance(number, float) and prefers_integer:
        exact = Decimal(text)  # 9007199254740993.0 has no float.
        return int(exact) if exact == int(exact) else number
    if number is not None:
        return number
    if text.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError):
            return json_text.parse_typed(text)
    return _WORDS.get(text.strip().lower(), text)


def _exact(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        parsed = json_text.parse(value)
    except ValueError as error:
        raise UsageError(f"{name}:= takes JSON, but '{quote(value)}' isn't: {error}. Text needs quotes.") from None
    _refuse_a_slip(name, value, parsed)
    return parsed


def _refuse_a_slip(name: str, text: str, parsed: Any) -> None:
    slip = slip_in(text) if isinstance(parsed, dict | list) else None
    if slip:
        raise UsageError(f"Argument '{name}' has {slip}. Nothing was sent.")
