"""Tells whether a value could be an ordinary word, id or phrase, which would turn up in a log by chance."""

import re

DISTINCTIVE = 8
"""Shorter text turns up by chance, whatever it looks like."""

_LONGEST_WORD = 15
_WORDS_OF_A_PASSPHRASE = 4

# These are numbers, dates, placeholders, paths, URLs without credentials, and mail addresses.
_ORDINARY_FORMS = (
    r"[+-]?\d{1,15}|v?\d+(?:\.\d+)+|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?"
    r"|[*•.xX_-]+|[\[<({*$%]+[A-Za-z_ .:-]+[\]>)}*%]+|\$[A-Z_]+"
    r"|(?:[.~#]*/|[A-Za-z]:\\)(?:.*\.[a-z]{2,4}|[a-z$][a-z_./-]*)"
    r"|(?:[\w.-]++/)++[\w.-]+\.[a-z]{2,4}"
    r"|https?://[a-z\d.:-]+[a-z/._-]*|[a-z.]+@[a-z-]+(?:\.[a-z]+)+"
)
_CAMEL_CASE = r"[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})+"
_UNPRONOUNCEABLE = r"(?i)[^aeiouy]{6}|^[^aeiouy]{4}"


def is_ordinary(value: str) -> bool:
    """`postgres`, `SHOP-1234` and `not signed in` are ordinary. `Summer2024!` and `sk-4f9c2b7e1a` are not."""
    if len(value) < DISTINCTIVE or re.fullmatch(_ORDINARY_FORMS, value):
        return True
    if " " in value:
        return all(_is_identifier(word.strip(".,:;!?()'\"")) for word in value.split())
    return _is_identifier(value)


def is_plain_word(text: str) -> bool:
    """Whether `text` is one word, as a sentence would spell it."""
    return len(text) <= _LONGEST_WORD and text.isalpha() and text[1:].islower()


def _is_identifier(text: str) -> bool:
    """Whether `text` is a few words and numbers in one style, such as `us-east-1`, `NOT_FOUND` or `readOnly`."""
    if len(text) < 4:
        return True
    if re.fullmatch(_CAMEL_CASE, text):
        return all(map(_is_word, re.findall("[A-Z]?[a-z]+", text)))
    parts = re.split(r"[-_.:/']", text)
    words = [part for part in parts if not re.fullmatch(r"v?\d{1,8}", part)]
    if len(words) >= _WORDS_OF_A_PASSPHRASE or len(parts) - len(words) >= _WORDS_OF_A_PASSPHRASE:
        return False
    has_one_style = text.isupper() or all(len(word) < 2 or word[1:].islower() for word in words)
    return has_one_style and all(map(_is_word, words))


def _is_word(text: str) -> bool:
    return text.isalpha() and len(text) <= _LONGEST_WORD and not re.search(_UNPRONOUNCEABLE, text)
