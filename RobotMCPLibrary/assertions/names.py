"""Compares names whatever their style, so that api_key, api-key and apiKey are the same."""

import re
from functools import lru_cache

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)[-_./ ]")
_WORD = re.compile(r"-?\b\d+(?:\.\d+)+|(?<![\w-])-\d+|[^\W_]+")
_BEFORE_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Most shorter names are one letter away from another word.
_SHORTEST_MISSPELT_NAME = 4


@lru_cache(maxsize=1024)
def without_style(name: str) -> str:
    """A leading underscore stays, as `_id` and `id` are often two fields."""
    return name[:1].lower() + name[1:].lower().replace("_", "").replace("-", "").replace(" ", "")


def is_same_field(name: str, key: str) -> bool:
    """A query may put a table's name before a column's, as in `u.password`."""
    return without_style(name) in (without_style(key), without_style(key.rpartition(".")[2]))


def is_typo_of(typed: str, name: str) -> bool:
    """Tells whether one letter is wrong, missing or extra, or two are swapped. Another digit makes another name."""
    one, other = without_style(typed), without_style(name)
    if max(len(one), len(other)) < _SHORTEST_MISSPELT_NAME:
        return one != other and one == other[::-1]
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    is_one_letter = len(one) <= 1 and len(other) <= 1
    is_swap = len(one) == 2 and one == other[::-1]
    return (one + other).isalpha() and (is_one_letter or is_swap)


def in_snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()


def as_words(text: str) -> str:
    """Returns the words and numbers in lower case, with a space between them and no punctuation."""
    return " ".join(_WORD.findall(_BEFORE_CAPITAL.sub(" ", text))).lower()
