"""Looks for a value in every form that it may take, so that finding nothing means that it isn't there."""

import functools
import json
import re
from collections.abc import Hashable, Iterator
from typing import Any

from ..masking.ordinary import is_ordinary
from ..values.json_values import as_dict, as_list
from . import grids, inner_data
from .matching import Location, equal, is_nested, loosely_equal, parts_of, resembles, spelt_by, unquoted
from .names import in_snake_case
from .patterns import PREFIXES, fits
from .phrases import Phrase, is_secret, without_thousands
from .readings import bare_items_of, other_readings
from .time_limit import TimeLimit

_REMEMBERED_VALUES = 200_000
_SHORTEST_KEY = 12
_ONE_WORD = re.compile(r"[\w-]+", re.ASCII)
_NAME_AND_VALUE = re.compile(r"""["']?([\w-]+)["']?(?: ?==? ?|: |(?<=\D):(?![/\\]))(\S.*)""")
_JSON_PUNCTUATION = re.compile(r"""["':,\[\]{}]""")


class Search:
    """Each method that finds a place returns its keys and indexes, or None. The value's own place is `()`."""

    def __init__(self, sought: Any, limit: TimeLimit) -> None:
        self._limit = limit
        self._phrases: dict[str, Phrase] = {}
        # Rows repeat their keys and many values, and a result's text often repeats its structured content.
        self._is_in_key = functools.cache(self._is_in_text)
        self._is_in_scalar = functools.lru_cache(_REMEMBERED_VALUES, typed=True)(self._search_scalar)
        self._value = spelt_by(sought)
        self._text: str | None = None
        if isinstance(sought, str):
            self._text = sought or None
        elif not is_nested(sought):
            self._text = _as_text(sought)
        self._unquoted = unquoted(self._text) if unquoted(self._text) != self._text else None
        self._bare_items = set() if is_secret(str(self._text)) else bare_items_of(self._value)
        # A list may be meant as "any of these".
        self._items = [Search(item, limit) for item in as_list(self._value) or sorted(self._bare_items - {""})]
        self._alternatives: list[Search] = []
        if isinstance(self._value, list):
            self._alternatives = self._items
        elif isinstance(sought, str):
            self._alternatives = [Search(reading, limit) for reading in other_readings(sought, limit)]
            # One text in brackets is more likely a tag, such as [x].
            self._alternatives += self._items if len(self._items) > 1 else []
        # Text such as `role=admin` may be meant as a field.
        field = None if str(self._text).startswith(PREFIXES) else _NAME_AND_VALUE.fullmatch(self._text or "")
        self._field = {field[1]: field[2]} if field else None
        self.fields = self._field or as_dict(self._value)
        self._has_fields: bool = bool(self._field) or any(other._has_fields for other in self._alternatives)
        self._words = list(_words_of(self._value)) if isinstance(self._value, dict) else []

    def inside(self, value: Any) -> Location | None:
        """As `anywhere`, but a word or a number in a list counts only as a whole: note-1 isn't in ["note-10"]."""
        if not isinstance(value, list):
            return self.anywhere(value) if isinstance(value, str | dict) else self._as_word(value)
        for index, item in enumerate(value):
            is_searched = is_nested(item) or (isinstance(item, str) and not _ONE_WORD.fullmatch(item))
            place = self.anywhere(item) if is_searched else self._as_word(item)
            if place is not None:
                return (index, *place)
        return () if self._is_piece_of_json(value) else None

    def anywhere(self, value: Any) -> Location | None:
        """Looks in each key and each value, at any depth."""
        place = self._walk(value)
        if place is None and is_nested(value) and self._is_piece_of_json(value):
            return ()
        # The walk has tried each other reading as text, but not as a field.
        for other in self._alternatives:
            is_same_field = other._field is not None and other._field == self._field
            if place is None and other._has_fields and not is_same_field:
                place = other.anywhere(value)
        return place

    def describes(self, value: Any) -> bool:
        """Tells whether what is sought is in this argument of a call, at any depth, without cutting a word in two."""
        readings = [self] if isinstance(self._value, list) else [self, *self._alternatives]
        return any(reading._describes_part(part) for part in parts_of(value) for reading in readings)

    def _describes_part(self, part: Any) -> bool:
        if is_nested(self._value):
            return resembles(part, self._value, self._may_mean)
        if not self._text:
            return bool(part == "")
        phrase = self._phrase(self._text)
        if isinstance(part, dict):
            has_field = self._field is not None and resembles(part, self._field, self._may_mean)
            return has_field or any(phrase.is_whole_in(key) or phrase.is_word_of_key(key) for key in part)
        if isinstance(part, list):
            # A command is often sent as the list of its words.
            return phrase.is_whole_in(" ".join(item for item in part if isinstance(item, str)))
        return self._may_mean(part, self._text) or self._as_word(part) is not None

    def is_said_in(self, text: str) -> bool:
        """Tells whether the text has what is sought, or one of the values that it lists, as whole words."""
        return any(self._phrase(one._text).is_said_in(text) for one in [self, *self._items] if one._text)

    def is_dressed_as(self, text: str) -> bool:
        return self._text is not None and self._phrase(self._text).is_dressed_as(text)

    def is_part_of_name(self, name: str) -> bool:
        """Tells whether what is sought is a word of the name, or the issuer's prefix of a key."""
        texts = [text for text in [self._text, *self._bare_items] if text]
        return any(self._phrase(text).is_word_of_key(name) or _is_prefix_of_key(text, name) for text in texts)

    def has_fields_of(self, value: Any) -> bool:
        """Tells whether what is sought is an object or rows of them, and this has all its fields, in any spelling."""
        if isinstance(value, list) and len(value) == len(as_list(self._value)):
            has_fields = any(as_dict(row) for row in as_list(self._value))
        else:
            has_fields = isinstance(value, dict) and bool(as_dict(self._value))
        return has_fields and resembles(value, self._value, self._may_mean)

    def lists(self, value: Any) -> bool:
        """Tells whether what is sought may be a list of values, and this may be one of them."""
        return not is_nested(value) and any(item._may_be(value) for item in self._items)

    def _may_be(self, value: Any) -> bool:
        if loosely_equal(value, self._value):
            return True
        return isinstance(value, str) and (self.is_dressed_as(value) or self.is_pattern_for(value))

    def is_pattern_for(self, text: str) -> bool:
        """Tells whether what is sought looks like a pattern, and all of the text fits it."""
        if not self._text:
            return False
        expressions = [other._text for other in self._alternatives if str(other._text).startswith("REGEXP:")]
        if any(fits(str(expression), text, self._limit) for expression in expressions):
            return True
        if not self._phrase(self._text).pattern:
            return False
        if self._text.startswith("REGEXP:"):
            return self._is_in_text(text)
        if self._text.startswith(PREFIXES):
            return fits(self._text, text, self._limit)
        return fits(self._text.lower(), text.lower(), self._limit)

    def remark(self, value: Any) -> str:
        """Returns a sentence for a failure, after a space, if only the reading as a pattern can have been found."""
        is_read_as_regexp = any(str(other._text).startswith("REGEXP:") for other in self._alternatives)
        if self._text and is_read_as_regexp and self._text not in str(value):
            return " It is also read as a pattern. For plain text alone, start with EQUALS:."
        if self._text and self._text not in str(value) and self._text.lower() in str(value).lower():
            return " Another case counts too. For this case alone, start with EQUALS:."
        if self._text and len(self._bare_items) > 1 and self._text not in str(value):
            return " It is also read as a list. For the whole text alone, start with EQUALS:."
        if self._text and "*" in self._text and self._phrase(self._text).pattern and self._text not in str(value):
            return r" A * also stands for any text. For a star alone, start with REGEXP: and write it as [*]."
        return ""

    def _phrase(self, text: str) -> Phrase:
        if text not in self._phrases:
            self._phrases[text] = Phrase(text, self._limit)
        return self._phrases[text]

    def _may_mean(self, actual: Any, part: Any) -> bool:
        if loosely_equal(actual, part):
            return True
        # SQLite and MySQL keep a boolean as a number.
        if isinstance(spelt_by(part), bool) and spelt_by(actual) == spelt_by(part):
            return True
        if isinstance(part, list) and len(part) == 1:
            return resembles(actual, part[0], self._may_mean)
        # A user or a label is often an object, of which a tester gives the name alone.
        if isinstance(actual, dict) and isinstance(part, str):
            return any(isinstance(value, str) and self._may_mean(value, part) for value in actual.values())
        if not isinstance(actual, str):
            return False
        if is_nested(part):
            return any(resembles(data, part, self._may_mean) for data in inner_data.values_in(actual, self._limit))
        return isinstance(part, str) and part != "" and self._phrase(part).is_whole_in(actual)

    def _as_word(self, item: Any) -> Location | None:
        phrases = [self._phrase(search._text) for search in [self, *self._alternatives] if search._text]
        if any(phrase.is_whole_in(_as_text(item)) for phrase in phrases if phrase.is_fragment or phrase.pattern):
            return ()
        return self._as_whole(item)

    def _as_whole(self, value: Any) -> Location | None:
        spellings = {text.lower() for text in [self._text, *self._bare_items] if text}
        if equal(spelt_by(value), self._value) or (isinstance(value, str) and value.lower() in spellings):
            return ()
        return () if any(other._as_whole(value) is not None for other in self._alternatives) else None

    def _walk(self, value: Any) -> Location | None:
        if not is_nested(value):
            scalar = value if isinstance(value, Hashable) else _as_text(value)
            return () if self._is_in_scalar(scalar) else None
        if is_nested(self._value) and self._is_like(value):
            return ()
        if self._field and isinstance(value, dict) and resembles(value, self._field, self._may_mean):
            return ()
        if self.fields and any(resembles(row, self.fields, self._may_mean) for row in grids.records_in(value)):
            return ()
        children = value.items() if isinstance(value, dict) else enumerate(value)
        for key, child in children:
            if isinstance(key, str) and self._is_in_key(key):
                return (key,)
            place = self._walk(child)
            if place is not None:
                return (key, *place)
        return None

    def _is_like(self, value: Any) -> bool:
        if isinstance(value, dict) == isinstance(self._value, dict) and resembles(value, self._value, self._may_mean):
            return True
        return any(is_nested(other._value) and other._is_like(value) for other in self._alternatives)

    def _search_scalar(self, value: Any) -> bool:
        if not isinstance(value, str):
            return self._as_whole(value) is not None or self._is_in_text(_as_text(value))
        if self._is_in_text(value):
            return True
        if isinstance(self._value, str) and not self._field:
            return False
        # What is sought isn't only text, so it may be spelt in another way here.
        spelt = spelt_by(value)
        if is_nested(spelt):
            return self._walk(spelt) is not None
        has_fields = is_nested(self._value) or self._field
        inner = inner_data.values_in(value, self._limit) if has_fields else []
        if any(self._walk(data) is not None for data in inner):
            return True
        # The rows of that data have been searched one by one, and a field of one must not pair with another's.
        prose = inner_data.prose_in(value, self._limit) if inner else value
        return self._is_in_written_fields(prose) or self._as_whole(spelt) is not None or self._is_in_prose(prose)

    def _is_in_written_fields(self, text: str) -> bool:
        # The test for a word of each name is much quicker than reading the fields.
        words = [in_snake_case(str(name)).partition("_")[0] for name in self.fields]
        if not words or not all(word in text.lower() for word in words):
            return False
        return any(
            resembles(rows, self.fields, self._may_mean) for rows in inner_data.fields_in(without_thousands(text))
        )

    def _is_in_prose(self, text: str) -> bool:
        """In text that isn't JSON, such as `Found: name=bob`, an object is there if all its keys and values are."""
        if self._words:
            return all(not word or self._phrase(word).is_whole_in(text) for word in self._words)
        return any(other._is_in_prose(text) for other in self._alternatives)

    def _is_in_text(self, text: str) -> bool:
        if self._alternatives and any(other._is_in_text(text) for other in self._alternatives):
            return True
        if self._text is None:
            return False
        if self._phrase(self._text).is_in(text) or text in self._bare_items:
            return True
        # The quotes may be meant where the text has some, as JSON does. Elsewhere they can't be.
        if self._unquoted and self._text[0] not in text:
            return self._phrase(self._unquoted).is_in(text)
        return False

    def _is_piece_of_json(self, value: Any) -> bool:
        """Text such as `"id": 7` is in no one key or value."""
        if self._text is None or is_nested(self._value) or not _JSON_PUNCTUATION.search(self._text):
            return False
        spaced = json.dumps(value, ensure_ascii=False, default=_as_text)
        return self._phrase(self._text).is_in_json(spaced) or self._text in repr(value)


def _is_prefix_of_key(text: str, name: str) -> bool:
    rest = name.removeprefix(text)
    return text[0].isalpha() and len(text) > 2 and rest != name and len(rest) >= _SHORTEST_KEY and not is_ordinary(rest)


def _words_of(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from map(str, value)
        yield from _words_of(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _words_of(item)
    else:
        yield _as_text(value)


def _as_text(value: Any) -> str:
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
