"""Converts the text that a tester types to what a tool's input schema asks for."""

import contextlib
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from ..values import json_text

_ANY_TYPE = frozenset({"string", "number", "integer", "boolean", "null", "array", "object"})
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None, "none": None}


def convert(arguments: Mapping[str, Any], schema: Any) -> dict[str, Any]:
    """A name that ends in a colon, as from `a:=5`, has exact JSON for its value."""
    converter = _Converter(schema)
    converted: dict[str, Any] = {}
    for written, value in arguments.items():
        name = written.removesuffix(":")
        if name in converted:
            raise UsageError(f"Argument '{name}' is given twice, as {name}= and as {name}:=.")
        if name == written:
            converted[name] = converter.convert(value, converter.part(schema, name), name)
        else:
            converted[name] = _exact(name, value)
    return converted


def names_in(schema: Any) -> set[str]:
    """The argument names that a schema mentions."""
    return _Converter(schema).names(schema)


def _exact(name: str, value: Any) -> Any:
    try:
        return json_text.parse(value) if isinstance(value, str) else value
    except ValueError as error:
        raise UsageError(f"{name}:= takes JSON, but '{quote(value)}' isn't: {error}. Text needs quotes.") from None


def read_number(text: str) -> int | float | None:
    if not _NUMBER.fullmatch(text := text.strip().lower()):
        return None
    with contextlib.suppress(ValueError):
        return int(text)
    return number if math.isfinite(number := float(text)) else None


class _Converter:
    """Works on what a schema allows at most. Judging the value is the server's job."""

    def __init__(self, root: Any) -> None:
        self._root = root

    def convert(self, value: Any, schema: Any, name: str, *, nested: bool = False) -> Any:
        if isinstance(value, str):
            value = self._from_text(value, schema, name, nested)
        if isinstance(value, dict):
            return {key: self._inner(item, schema, key, name) for key, item in value.items()}
        if isinstance(value, list):
            return [self._inner(item, schema, index, name) for index, item in enumerate(value)]
        return value

    def _inner(self, item: Any, schema: Any, key: str | int, name: str) -> Any:
        if not isinstance(item, str | dict | list):
            return item  # finding its schema would cost more than all else in a long list of numbers
        return self.convert(item, self.part(schema, key), name, nested=True)

    def _from_text(self, text: str, schema: Any, name: str, nested: bool) -> Any:
        types = self._types(schema, text)
        if "string" in types:
            if text in ("None", "null") and "null" in types and types != _ANY_TYPE and not nested:
                raise UsageError(
                    f"{name}={text} is ambiguous, as '{name}' may be text or null. "
                    f'Write {name}:=null for null, or {name}:="{text}" for the text.'
                )
            return text
        value: Any = _WORDS.get(text.strip().lower(), text)
        if (number := read_number(text)) is not None:
            # Decimal, because 9007199254740993.0 has no float.
            whole = isinstance(number, float) and "number" not in types and (exact := Decimal(text)) == int(exact)
            value = int(exact) if whole else number
        elif text.lstrip().startswith(("[", "{")):
            with contextlib.suppress(ValueError):
                value = json_text.parse_typed(text)
        return value if json_text.type_of(value) in types else text

    def _types(self, schema: Any, text: str, seen: tuple[int, ...] = ()) -> frozenset[str]:
        if schema is False or id(schema) in seen:
            return frozenset()
        if not isinstance(schema, dict):
            return _ANY_TYPE
        seen = (*seen, id(schema))
        types = _ANY_TYPE
        if isinstance(declared := schema.get("type"), str | list):
            names = [declared] if isinstance(declared, str) else [*map(str, declared)]
            types &= {*names, "integer" if "number" in names else "", "null" if schema.get("nullable") else ""}
        if isinstance(choices := [schema["const"]] if "const" in schema else schema.get("enum"), list):
            # In ["auto", 1, 2] the text `1` can only mean the number.
            kinds = {json_text.type_of(choice) for choice in choices if not isinstance(choice, str) or choice == text}
            types &= kinds | {"integer"} if "number" in kinds else kinds
        for required in self._all_of(schema):
            types &= self._types(required, text, seen)
        for options in _alternatives(schema):
            types &= frozenset().union(*(self._types(option, text, seen) for option in options))
        return types

    def part(self, schema: Any, key: str | int, seen: tuple[int, ...] = ()) -> Any:
        """The schema of a property or an item."""
        if schema is False or id(schema) in seen:
            return False
        if not isinstance(schema, dict):
            return True
        seen = (*seen, id(schema))
        parts = [_own_part(schema, key), *(self.part(required, key, seen) for required in self._all_of(schema))]
        for options in _alternatives(schema):
            # Only the options that speak of this key count: the others are for null, or for another shape.
            if known := [part for option in options if isinstance(part := self.part(option, key, seen), dict)]:
                parts.append({"anyOf": known})
        parts = [part for part in parts if isinstance(part, dict)]
        return {"allOf": parts} if len(parts) > 1 else parts[0] if parts else True

    def names(self, schema: Any, seen: tuple[int, ...] = ()) -> set[str]:
        if not isinstance(schema, dict) or id(schema) in seen:
            return set()
        branches = [*self._all_of(schema), *(option for options in _alternatives(schema) for option in options)]
        inner = (self.names(branch, (*seen, id(schema))) for branch in branches)
        return set(_field(schema, "properties", dict)).union(*inner)

    def _all_of(self, schema: dict[str, Any]) -> list[Any]:
        # A remote or broken reference gives None, which allows anything.
        referred = [json_text.pointed_at(schema["$ref"], self._root)] if "$ref" in schema else []
        return [*_field(schema, "allOf", list), *referred]


def _field(schema: dict[str, Any], name: str, kind: type) -> Any:
    return value if isinstance(value := schema.get(name), kind) else kind()


def _alternatives(schema: dict[str, Any]) -> list[list[Any]]:
    return [options for name in ("anyOf", "oneOf") if (options := _field(schema, name, list))]


def _own_part(schema: dict[str, Any], key: str | int) -> Any:
    if isinstance(key, int):
        leading = _field(schema, "prefixItems", list) or _field(schema, "items", list)
        return leading[key] if key < len(leading) else schema.get("items")
    if key in (properties := _field(schema, "properties", dict)):
        return properties[key]
    for pattern, part in _field(schema, "patternProperties", dict).items():
        with contextlib.suppress(re.error):
            if re.search(pattern, key):
                return part
    return schema.get("additionalProperties")
