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
    (r"(?<![\w.-])1[6-9]\d{8}(?:\d{3})?\.\d{3,}\b", r"[\d.]+"),
    (r"(?:(?<=localhost:)|(?<=127\.0\.0\.1:))\d{5}\b", NUMBER),
]
_ANY_CHANGING = re.compile("|".join(f"({recognised})" for recognised, _ in _CHANGING))
_STANDARD = re.compile(r"(?i)(?:utf|sha|iso|rfc|aes|base|x86|u?int|float|windows|latin|cp|http|tls)[-_]?\d[\d_-]*")
_SERIAL = re.compile(r"[A-Za-z]+[-_]\d{3,}|[A-Za-z][-_][\da-f]*\d[\da-f]*")
_UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
_HEX = re.compile(r"(?i)(?=.*\d)(?=.*[a-f])[\da-f]{7,}")
_TURN = re.compile(r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z])")
_RECENT_EPOCH = re.compile(r"1[6-9]\d{8}(?:\d{3}){0,3}")
_SLUG = re.compile(r"[a-z]+(?:-[a-z]+)+")
_MOST_DIGITS_BY_CHANCE = 4
_MOST_DIGITS_IN_A_NAME = 2
_SHORTEST_BASE64 = 16
_SHORTEST_RANDOM = 8
_FEWEST_TURNS = 3
_FEWEST_DIGITS_IN_A_MOMENT = 8
_DIGEST_LENGTHS = (32, 40, 64)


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
    """`n-17`, `ORD-1042` and a UUID are. `utf-8`, `us-east-1`, `gpt-4o-mini` and a plain number aren't."""
    if not re.fullmatch(WORD, token) or _STANDARD.fullmatch(token):
        return False
    return bool(_SERIAL.fullmatch(token) or re.search(_UUID, token)) or any(map(_is_random, re.split("[-_]", token)))


def _is_random(word: str) -> bool:
    has_turns = len(word) >= _SHORTEST_RANDOM and len(_TURN.findall(word)) >= _FEWEST_TURNS
    return bool(_HEX.fullmatch(word) or (has_turns and re.search(r"\d", word)))


def is_recent_epoch(text: str) -> bool:
    """Whether it may count the seconds, or parts of them, from 1970 to a day between 2020 and 2033."""
    return bool(_RECENT_EPOCH.fullmatch(text))


def may_be_a_moment(text: str) -> bool:
    """A date or a count of seconds has more digits than most counts of things."""
    return sum(map(str.isdigit, text)) >= _FEWEST_DIGITS_IN_A_MOMENT


def may_coincide(text: str) -> bool:
    """A user may well type `1`, `v2` or `main` without having seen it in a result."""
    return is_small_number(text) or bool(re.fullmatch(r"[A-Za-z]\d\d?|[A-Z]?[a-z]+|[A-Z]+", text))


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
    if re.fullmatch(_UUID, text):
        return _UUID
    if len(text) in _DIGEST_LENGTHS and _HEX.fullmatch(text):
        return rf"[\da-fA-F]{{{len(text)}}}"
    # The next one may have the marks that this one happens to lack.
    may_be_base64 = len(text) >= _SHORTEST_BASE64 and text.isalnum() and text not in (text.lower(), text.upper())
    if re.fullmatch(WORD, text) and not may_be_base64:
        return WORD
    return WIDE if re.fullmatch(WIDE, text) else None
