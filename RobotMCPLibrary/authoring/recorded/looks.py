"""Tells from its looks whether text will differ in another run, as an id, a time or a duration does."""

import re
from collections.abc import Iterator

from ...masking.secrets import MASK
from .pieces import Gap

# These are the shapes of ids. None has a character that means something in JSON text or in a glob.
NUMBER = r"\d+"
WORD = r"[\w-]+"
WIDE = r"[\w.:/+=@~%-]+"

ANYTHING = r"[\s\S]+"
ISO_TIME = r"[\d-]+[T ][\d:.+Z-]+"
TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:-+\w+)*")

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_UNIT = r"(?:[nµum]?s|secs?|(?:milli)?seconds?)"
# Each row has what is recognised, and the shape that stands for it in a test.
_CHANGING = [
    (re.escape(MASK), ANYTHING),
    (r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?", ISO_TIME),
    (r"(?<![\w-])\d{4}-\d\d-\d\d(?![\w-])", r"\d+-\d+-\d+"),
    (r"(?<![\w/])\d{1,2}/\d{1,2}/\d{4}\b", r"\d+/\d+/\d+"),
    (rf"\b{_WEEKDAY}(?:\d\d? {_MONTH}|{_MONTH} +\d\d?\b,?)(?: \d{{4}}\b)?", r"[\w, ]+"),
    (r"(?<![\w:.])\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AP]M)?(?!\w|:\d)", r"\d+:[\d:.]+(?:\s?[AP]M)?"),
    (r"\b\d+ (?:second|minute|hour|day|week|month|year)s? ago\b", r"\d+ \w+ ago"),
    (rf"(?<![\w.-])(?!\d{{3}}0s)\d+(?:\.\d+)? ?{_UNIT}(?![\w-])", r"[\d.]+ ?\w+"),
    # These are the seconds or milliseconds since 1970.
    (r"(?<![\w.-])[12]\d{9}(?:\d{3})?\.\d+\b", r"[\d.]+"),
    (r"(?:(?<=localhost:)|(?<=127\.0\.0\.1:))\d{5}\b", NUMBER),
]
_ANY_CHANGING = re.compile("|".join(f"({recognised})" for recognised, _ in _CHANGING))
_STANDARD = re.compile(r"(?i)(?:utf|sha|iso|rfc|aes|base|x86|u?int|float|windows|latin|cp|http|tls)[-_]?\d[\d_-]*")
_NUMBERED_NAME = re.compile(r"[a-z]+(?:[-_][a-z]+)+[-_]\d")
_GENERATED = re.compile(r"[A-Za-z]+[-_][\w-]*\d[\w-]*|(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{7,}|\d{9,}")
_SLUG = re.compile(r"[a-z]+(?:-[a-z]+)+")
_MOST_DIGITS_BY_CHANCE = 4
_MOST_DIGITS_IN_A_NAME = 2
_SHORTEST_BASE64 = 16


def split_at_changes(text: str) -> Iterator[str | Gap]:
    """Yields the text in order, with a Gap for each time, duration and masked secret."""
    done = 0
    for found in _ANY_CHANGING.finditer(text):
        yield text[done : found.start()]
        yield Gap(found[0], _CHANGING[(found.lastindex or 0) - 1][1])
        done = found.end()
    yield text[done:]


def is_small_number(text: str) -> bool:
    """Two such numbers may well be equal by chance."""
    return text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS_BY_CHANCE


def is_generated(token: str) -> bool:
    """`n-17` and a UUID are. `utf-8`, `us-east-1`, `h1` and `teapot` aren't."""
    return bool(_GENERATED.fullmatch(token)) and not _STANDARD.fullmatch(token) and not _NUMBERED_NAME.fullmatch(token)


def is_code(token: str) -> bool:
    """Whether it is more than a word, as `n17` and `brave-otter` are."""
    return bool(re.search(r"\d", token) or _SLUG.fullmatch(token))


def may_be_id_as_key(key: str) -> bool:
    """`n-17` may be one. `line_1` and `content-type` are names of fields."""
    digits = sum(map(str.isdigit, key))
    return digits > (_MOST_DIGITS_IN_A_NAME if key.isidentifier() else 0)


def shape_of(text: str) -> str | None:
    """Returns the shape of an id, or None for text that can't be one."""
    if re.fullmatch(NUMBER, text):
        return NUMBER
    # The next one may have the marks that this one happens to lack.
    may_be_base64 = len(text) >= _SHORTEST_BASE64 and text.isalnum() and text not in (text.lower(), text.upper())
    if re.fullmatch(WORD, text) and not may_be_base64:
        return WORD
    return WIDE if re.fullmatch(WIDE, text) else None
