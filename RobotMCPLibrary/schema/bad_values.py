"""Proposes values that may break one limit of a schema. A validator then tells which of them do."""

import math
import re
import string
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..values.json_values import as_dict, canonical
from . import examples, parts
from .parts import Schema

Kind = Literal[
    "missing", "type", "null", "boolean-for-number", "range", "length", "choice", "pattern", "unique", "other"
]

UNKNOWN = "rfmcp_unknown"

# A longer text or list would test the size of messages, not the tool.
_LONGEST = 100_000
_SMALL_STEP = 0.01
# No name of a host has these, so they never turn the example into the address of someone else.
_HARMLESS_MARKS = "^~"
_ODD_PIECES = (*string.punctuation, " ", "..", "//", "--", "__", "  ", "0", "Q", "é", "\t", "\n")
# We know no way to break these, so they are only reported.
_OTHER_LIMITS = {
    "array": ("contains", "minContains", "maxContains", "unevaluatedItems"),
    "object": (
        *("dependentRequired", "dependentSchemas", "dependencies"),
        *("propertyNames", "patternProperties", "unevaluatedProperties"),
    ),
}


class Limit(NamedTuple):
    keyword: str
    kind: Kind
    fault: str  # An example is: above its maximum
    guesses: list[Any]
    # If each guess breaks another limit too, so would any other value, and nothing is left untried.
    is_exhaustive: bool = False
    # Another `Limit` tries the same keyword with a value that is far from valid, so this one may well find none.
    is_near_miss: bool = False


def limits(schema: Schema, sample: Any, spare_items: list[Any]) -> Iterator[Limit]:
    """`schema` has one type, which `sample` is of. `spare_items` may be used to lengthen a list."""
    kind = schema["type"]
    if "enum" in schema:
        # What is among the choices keeps every other limit, so those add nothing.
        yield from _of_choices(schema)
        return
    if kind in ("integer", "number"):
        yield from _of_number(schema, sample)
    elif kind == "string":
        yield from _of_text(schema, sample or "a")
    elif kind == "array":
        yield from _of_list(schema, sample, spare_items)
    elif kind == "object":
        yield from _of_object(schema, sample)
    for keyword in ("not", "if", *_OTHER_LIMITS.get(kind, ())):
        if keyword in schema and _constrains(keyword, schema[keyword]):
            yield Limit(keyword, "other", "", [])


def _constrains(keyword: str, rule: Any) -> bool:
    if keyword in ("if", "contains", "maxContains"):
        return True
    if rule is False:
        # `not: false` allows all, and most servers drop a name that they don't know.
        return keyword not in ("not", "unevaluatedProperties")
    return bool(rule) and rule is not True and not parts.allows_any_name(keyword, rule)


def others_like(item: Any, count: int) -> list[Any]:
    """Returns values that differ from `item` and from each other, and that its schema may well allow."""
    numbers = range(1, min(count, _LONGEST) + 1)
    if isinstance(item, bool):
        return [not item]
    if isinstance(item, int | float):
        return [item + number for number in numbers]
    if isinstance(item, str):
        return [_as_letters(number) + item for number in numbers]
    for name, field in as_dict(item).items():
        if type(field) in (int, float, str):
            return [item | {name: other} for other in others_like(field, count)]
    return []


def _as_letters(number: int) -> str:
    return "".join(string.ascii_lowercase[int(digit)] for digit in str(number))


def _of_choices(schema: Schema) -> Iterator[Limit]:
    kind, choices = schema["type"], schema["enum"]
    guesses: list[Any] = []
    if kind in ("integer", "number"):
        guesses = [max(choices) + 1, min(choices) - 1, max(choices) + 1000]
    elif kind == "boolean":
        guesses = [value for value in (True, False) if value not in choices]
    elif kind == "string":
        guesses = [UNKNOWN, *_texts_like(choices[0], schema)]
    elif kind != "null":
        guesses = [[UNKNOWN] if kind == "array" else {UNKNOWN: 1}]
    if guesses:
        yield Limit("enum", "choice", "not among its choices", guesses, is_exhaustive=kind == "boolean")


def _number_at(schema: Schema, keyword: str) -> Any:
    return schema[keyword] if type(schema.get(keyword)) in (int, float) else None


def _of_number(schema: Schema, number: float) -> Iterator[Limit]:
    step = _number_at(schema, "multipleOf") or 1
    for end, side, sign in (("minimum", "below", -1), ("maximum", "above", 1)):
        exclusive = f"exclusive{end.title()}"
        bound = _number_at(schema, end)
        if bound is not None:
            whole = math.ceil(bound) - 1 if sign < 0 else math.floor(bound) + 1
            yield Limit(end, "range", f"{side} its {end}", [whole, _past(bound, step, sign)], is_exhaustive=True)
        if bound is not None and schema["type"] == "number":
            near = round(bound + sign * _SMALL_STEP, 9)
            yield Limit(end, "range", f"just {side} its {end}", [near], is_near_miss=True)
        if schema.get(exclusive) is not True:  # Draft 4 has a flag here, and the number in the other keyword.
            bound = _number_at(schema, exclusive)
        if bound is not None:
            yield Limit(
                exclusive, "range", f"at its exclusive {end}", [bound, _past(bound, step, sign)], is_exhaustive=True
            )
    is_whole = schema["type"] == "integer"
    if is_whole:
        yield Limit("type", "type", "not a whole number", [number + 0.5, number - 0.5], is_exhaustive=True)
    if "multipleOf" in schema and not (is_whole and step == 1):
        offset = 1 if is_whole else step / 2
        yield Limit("multipleOf", "range", "not a multiple", [number + offset, number - offset])


def _past(bound: float, step: float, sign: int) -> float:
    """Returns a multiple of `step` beyond a bound, or the bound where no float holds that."""
    multiple = (bound // step + sign) * step
    return multiple if abs(multiple) < math.inf else bound


def _wrong_lengths(schema: Schema, unit: str) -> Iterator[tuple[str, str, int | None]]:
    """Yields each limit on the length, its fault, and a length beyond it, which is None if that is too long to try."""
    for keyword, fault, step in ((f"min{unit}", "too short", -1), (f"max{unit}", "too long", 1)):
        bound = _number_at(schema, keyword)
        if bound is not None and bound + step >= 0:
            yield keyword, fault, int(bound) + step if bound + step <= _LONGEST else None


def _repeated(sample: Any, length: int) -> Any:
    return (sample * (length // max(len(sample), 1) + 1))[:length]


def _of_text(schema: Schema, text: str) -> Iterator[Limit]:
    for keyword, fault, length in _wrong_lengths(schema, "Length"):
        guesses = []
        if length is not None:
            padded = [text.ljust(length, text[-1])[:length], text.rjust(length, text[0])[-length:]]
            if schema.get("format") == "email":
                padded.reverse()  # Padding at the start keeps the domain.
            guesses = [_repeated(text, length), *padded, *(letter * length for letter in "aA1")]
        yield Limit(keyword, "length", fault, guesses, is_exhaustive=length == 0)
    if "pattern" in schema:
        lifelike = _texts_like(text, schema) if "format" in schema else []
        yield Limit("pattern", "pattern", "against its pattern", [*lifelike, *_odd_texts(schema)])
        # A check that lacks an anchor refuses only what is wrong all through.
        ends = [text + mark for mark in _HARMLESS_MARKS]
        starts = [mark + text for mark in _HARMLESS_MARKS]
        yield Limit("pattern", "pattern", "with an end against its pattern", ends, is_near_miss=True)
        yield Limit("pattern", "pattern", "with a start against its pattern", starts, is_near_miss=True)


def _texts_like(text: str, schema: Schema) -> list[str]:
    """Returns other texts that may well have the format of `text`.

    A tool that accepts one runs with it, so the host in an address or a URL is only changed to a reserved one.
    """
    stock = examples.FORMATS.get(str(schema.get("format")), "q" * len(text))
    prefixed = [] if "hostname" in str(schema.get("format")) else [f"q{text}"]
    return [stock, *prefixed, f"{text}.example", text.upper(), text.lower()]


def _odd_texts(schema: Schema) -> list[str]:
    """A tool that accepts one of these runs with it, so a sign such as `/` or `..` never stands alone."""
    has_room = schema.get("maxLength", _LONGEST) >= 12
    word = "rfmcp" if has_room else "q"
    texts = ["~ ~"]
    for form in ("{word}{piece}{word}", "{piece}{word}", "{word}{piece}"):
        texts += [form.format(word=word, piece=piece) for piece in _ODD_PIECES]
    # A pattern may forbid a word that it spells out, as ^(?!admin) does.
    for spelt in re.findall(r"(?<!\\)\w{2,}", schema["pattern"])[:20]:
        texts += [spelt + word, f"{word}.{spelt}", spelt]
    least = min(int(schema.get("minLength", 0)), _LONGEST)
    return [text.ljust(least, "q") for text in [*texts, word, "", word * 300]]


def _of_list(schema: Schema, items: list[Any], spare_items: list[Any]) -> Iterator[Limit]:
    for keyword, fault, length in _wrong_lengths(schema, "Items"):
        guesses = []
        if length is not None:
            guesses = [_repeated(items, length)]
        if length is not None and items:
            held = set(map(canonical, items))
            for extra in (spare_items, others_like(items[-1], length + len(items))):
                guesses.append([*items, *(item for item in extra if canonical(item) not in held)][:length])
        is_closed_tuple = parts.other_items(schema) is False
        is_implied = is_closed_tuple and (length or 0) > len(parts.leading_items(schema))
        yield Limit(keyword, "length", fault, guesses, is_exhaustive=length == 0 or is_implied)
    if parts.other_items(schema) is False:
        keyword = "additionalItems" if isinstance(schema.get("items"), list) else "items"
        positions = len(parts.leading_items(schema))
        full = [*items, *spare_items][:positions]
        guesses = [[*full, extra] for extra in (*full[-1:], UNKNOWN)]
        is_implied = schema.get("maxItems", math.inf) <= positions
        yield Limit(keyword, "length", "too long", guesses, is_exhaustive=is_implied)
    if schema.get("uniqueItems"):
        guesses = [[*items, items[0]], [*items[:-1], items[0]]] if items else []
        yield Limit("uniqueItems", "unique", "with a repeated item", guesses)


def _of_object(schema: Schema, fields: dict[str, Any]) -> Iterator[Limit]:
    required = parts.required(schema)
    required_first = sorted(fields.items(), key=lambda field: field[0] not in required)
    filler = next(reversed(fields.values()), UNKNOWN)
    for keyword, _, length in _wrong_lengths(schema, "Properties"):
        guesses = []
        if length is not None:
            extra = [(f"{UNKNOWN}_{number}", filler) for number in range(length)]
            guesses = [dict([*required_first, *extra][:length])]
        fault = "with too few fields" if keyword == "minProperties" else "with too many fields"
        yield Limit(keyword, "length", fault, guesses, is_exhaustive=length is not None and length < len(required))
