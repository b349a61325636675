"""A small language for the shape of JSON, in which the `..._shapes.py` files describe MCP.

A shape is a function that reports all that is wrong with a value. It looks at each part once, and coerces nothing.
"""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from ..masking.secrets import quote
from ..values import json_text
from .breaches import Flaw, Kind

# A place is None for the root, and otherwise its parent's place with a key or an index.
Place = tuple["Place", str | int] | None


class Report:
    """Keeps the first flaw of each kind, so that one kind never hides another and a flood of one costs little."""

    def __init__(self) -> None:
        self.flaws: dict[Kind, Flaw] = {}

    def add(self, kind: Kind, place: Place, predicate: str) -> None:
        if kind not in self.flaws:
            self.flaws[kind] = Flaw(kind, f"{path_of(place)} {predicate}")

    def mismatch(self, kind: Kind, place: Place, expected: str, value: Any) -> None:
        if kind not in self.flaws:
            shown = "null" if value is None else f"{json_text.type_of(value)} {quote([value], 200)[1:-1]}"
            self.add(kind, place, f"should be {expected}, but is {shown}")

    def wrong_type(self, place: Place, expected: str, value: Any) -> None:
        self.mismatch(Kind.NULL_FIELD if value is None else Kind.WRONG_TYPE, place, expected, value)


Shape = Callable[[Any, Place, Report], None]
# A name that ends in "?" is that of a field which may be left out. That doesn't let it be null.
Fields = dict[str, Shape]


def flaws_of(shape: Shape, value: Any) -> list[Flaw]:
    report = Report()
    shape(value, None, report)
    return list(report.flaws.values())


def path_of(place: Place) -> str:
    steps = []
    while place:
        place, step = place
        steps.append(step)
    return quote(json_text.path_of(reversed(steps)))


def is_integer(value: Any) -> bool:
    """JSON has one kind of number, so 12.0 is an integer."""
    return type(value) is int or (type(value) is float and value.is_integer())


def of_type(expected: str, fits: Callable[[Any], bool]) -> Shape:
    def judge(value: Any, place: Place, report: Report) -> None:
        if not fits(value):
            report.wrong_type(place, expected, value)

    return judge


def narrowed(expected: str, types: tuple[type, ...], fits: Callable[[Any], object], kind: Kind) -> Shape:
    """A value of one of these `types` that doesn't fit is a flaw of this `kind`."""

    def judge(value: Any, place: Place, report: Report) -> None:
        if type(value) not in types:
            report.wrong_type(place, expected, value)
        elif not fits(value):
            report.mismatch(kind, place, expected, value)

    return judge


def choice(*words: str, kind: Kind = Kind.WRONG_VALUE) -> Shape:
    return narrowed(" or ".join(f"'{word}'" for word in words), (str,), words.__contains__, kind)


def list_of(item: Shape) -> Shape:
    def judge(value: Any, place: Place, report: Report) -> None:
        if type(value) is not list:
            report.wrong_type(place, "a list", value)
            return
        for index, member in enumerate(value):
            item(member, (place, index), report)

    return judge


def map_of(item: Shape) -> Shape:
    def judge(value: Any, place: Place, report: Report) -> None:
        if type(value) is not dict:
            report.wrong_type(place, "an object", value)
            return
        for key, member in value.items():
            item(member, (place, key), report)

    return judge


def record(fields: Fields, *rules: Shape) -> Shape:
    """An object with these fields, and any others. The `rules` are then given the whole object."""
    members = [(name.removesuffix("?"), not name.endswith("?"), shape) for name, shape in fields.items()]

    def judge(value: Any, place: Place, report: Report) -> None:
        if type(value) is not dict:
            report.wrong_type(place, "an object", value)
            return
        for name, is_required, shape in members:
            if name in value:
                shape(value[name], (place, name), report)
            elif is_required:
                report.add(Kind.MISSING_FIELD, (place, name), "is missing")
        for rule in rules:
            rule(value, place, report)

    return judge


def tagged(tag: str, members: Mapping[str, Shape], tag_shape: Shape | None = None) -> Shape:
    """An object whose field `tag` says which of the `members` it is."""
    has_tag = record({tag: tag_shape or choice(*members)})

    def judge(value: Any, place: Place, report: Report) -> None:
        has_tag(value, place, report)
        name = value.get(tag) if type(value) is dict else None
        if type(name) is str and name in members:
            members[name](value, place, report)

    return judge


def depending(pick: Callable[[Any], Shape]) -> Shape:
    """The value has the shape that `pick` returns for it."""
    return lambda value, place, report: pick(value)(value, place, report)


def any_of(*shapes: Shape) -> Shape:
    """A value that has none of the shapes is reported against the first."""

    def judge(value: Any, place: Place, report: Report) -> None:
        if all(flaws_of(shape, value) for shape in shapes):
            shapes[0](value, place, report)

    return judge


def _is_base64(text: str) -> bool:
    # Decoders on the web skip line breaks and need no padding, so we ask for no more than they do.
    if not text.isascii():
        return False
    packed = text.encode().translate(None, b" \t\n\f\r")
    digits = packed.removesuffix(b"=").removesuffix(b"=") if len(packed) % 4 == 0 else packed
    return len(digits) % 4 != 1 and not digits.translate(None, _BASE64_DIGITS)


def _is_timestamp(text: str) -> bool:
    try:
        datetime.fromisoformat(text.upper())
    except ValueError:
        return False
    return True


_BASE64_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_MEDIA_TYPE = re.compile(r"[\w!#$&^.+-]+/[\w!#$&^.+-]+\s*(;|$)", re.ASCII)
# This is RFC 6570's grammar for an expression. What stands between expressions is judged no more than a URI is.
_NAME_PART = r"(?:\w|%[0-9A-Fa-f]{2})++"
_VARIABLE = rf"{_NAME_PART}(?:\.{_NAME_PART})*+(?:\*|:[1-9][0-9]{{0,3}})?"
_TEMPLATE = re.compile(rf"(?:[^{{}}]++|\{{[+#./;?&]?{_VARIABLE}(?:,{_VARIABLE})*+\}})*+", re.ASCII)

ANYTHING = of_type("any value", lambda value: True)
TEXT = of_type("a string", lambda value: type(value) is str)
BOOLEAN = of_type("a boolean", lambda value: type(value) is bool)
NUMBER = of_type("a number", lambda value: type(value) in (int, float))
INTEGER = of_type("an integer", is_integer)
ID = of_type("a string or an integer", lambda value: type(value) is str or is_integer(value))
OBJECT = record({})
TEXTS = list_of(TEXT)
FRACTION = narrowed("a number from 0 to 1", (int, float), lambda value: 0 <= value <= 1, Kind.WRONG_VALUE)
COUNT = narrowed("an integer from 0 up", (int, float), lambda value: is_integer(value) and value >= 0, Kind.WRONG_VALUE)
BASE64 = narrowed("base64", (str,), _is_base64, Kind.BASE64)
URI = narrowed("a URI with a scheme", (str,), _SCHEME.match, Kind.URI)
URI_TEMPLATE = narrowed("an RFC 6570 template", (str,), _TEMPLATE.fullmatch, Kind.URI)
MEDIA_TYPE = narrowed("a media type, such as image/png", (str,), _MEDIA_TYPE.match, Kind.WRONG_VALUE)
TIMESTAMP = narrowed("an ISO 8601 time", (str,), _is_timestamp, Kind.WRONG_VALUE)
