"""Finds a text in another, however an encoder or a logger has dressed it."""

import html
import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from ..masking import secrets
from . import names, patterns
from .matching import as_number, say_the_same
from .time_limit import TimeLimit

_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\["'\\/bfnrt]""")
_ESCAPED_BYTES = re.compile(r"(?:\\[23][0-7]{2}|\\x[89a-f][0-9a-f])+")
_SIGN_OF_ENCODING = re.compile(r"[^A-Za-z0-9 .@/-]")
_MOST_LAYERS_OF_ESCAPES = 8
_ENTITY = re.compile(r"&#?\w{1,10};")
_SOURCE_COLUMN = re.compile(r"[\w.-]+:\d+")
_MARGIN = " \t\r│┃║"
# A shorter line ended because its text did, so no word was cut there.
_NARROWEST_WRAPPED_LINE = 40
_WRAP, _LINE_END = "\n", "\r"
_SPACED_PUNCTUATION = re.compile(r" ?([:,\[\]{}]) ?")
_PYTHON_WORDS = {":True": ":true", ":False": ":false", ":None": ":null"}
_MARKDOWN_ESCAPE = re.compile(r"\\([-_*.#!|~`<>()\[\]])")
_EMPHASIS = re.compile(
    r"[*`]+|~~|_(?<!\w_)_?+|_(?<!__)_?+(?!\w)|</?(?:b|i|u|em|strong|code|mark|span)(?: [^<>]{0,200})?>"
)
_OTHER_SPACE = re.compile(r"[\u00a0\u2007\u2009\u202f]|\+(?<=\w\+)(?=\w)")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\u00ad\u200b\u2060")
_NO_FRACTION = re.compile(r"\.(?<=:\d\d\.)0+(?!\d)")
_BEFORE_TIME_OF_DAY = re.compile(r"T(?<=\d{4}-\d\d-\d\dT)(?=\d\d:)")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
# A dot parts groups only where there are several, as one alone is a decimal point.
_DIGIT_GROUPING = re.compile(r"(?<=\d)(?:,|[ ()/-]{1,3}|\.(?=\d+\.\d)|(?<=\.\d{3})\.)(?=\d\d)")
_ACCOUNT_NUMBER = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
_SHORTEST_GROUPED_NUMBER = 6
_NAME = re.compile(r"[a-z]+(_[a-z]+)*")
# In a name, a word ends where the letters do, or before the capital of `userName` and `DBName`.
_WORD_EDGE = r"(?:(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z]))"
_REMARK = re.compile(r"(?<=[^\W\d])(?:[.!…:;,]+(\s.*)?| [-\u2013\u2014(\[].*| \d+ ?%.*|\n.*)\Z", re.DOTALL)
_MEMBER_OF_ENUM = re.compile(r"\A(?:\[|[A-Z]\w*\.(?=[A-Z_]+\Z)|[A-Z_]*(?:STATE|STATUS)_)")
_SYMBOL_IN_FRONT = re.compile(r"\A(?:[$£¥]|[^\w\x00-\x7f]+) ?")
_LONGEST_SHORT_WORD = 4
# A healthy log may say "0 errors", which is no ERROR.
_NOT_AFTER_NONE = r"(?<!\b0 )(?<!\b[Nn]o )"
_WORD_CHARACTER = re.compile(r"[\w-]")


def is_secret(text: str) -> bool:
    return text != secrets.MASK and secrets.mask(text) == secrets.MASK


class Phrase:
    """Text that must be absent. It is also read as a pattern if it looks like one, unless it is a secret."""

    def __init__(self, text: str, limit: TimeLimit) -> None:
        self._text = text
        self._composed = unicodedata.normalize("NFC", text)
        self._unspaced = "".join(self._composed.split())
        has_edge_only = len(text.strip().splitlines()) < 2 and "\n" in text
        self._is_about_layout = not self._unspaced or has_edge_only or any(run in text for run in ("  ", "\t", "\n\n"))
        is_literal = is_secret(text)
        self.pattern = None if is_literal else patterns.implied_by(text, limit)
        # Such text is never meant as a whole word, so it counts inside one.
        is_affix = text.startswith(("_", "-")) or text.endswith(("_", "-"))
        self.is_fragment = is_literal or (is_affix and as_number(text) is None)
        digits = _DIGIT_GROUPING.sub("", text).lstrip("+(")
        self._digits = digits if digits.isdigit() and len(digits) >= _SHORTEST_GROUPED_NUMBER else None
        self._code = self._unspaced if _ACCOUNT_NUMBER.fullmatch(self._unspaced) else None
        is_piece_of_json = any(mark in text for mark in "\"'{") and any(mark in text for mark in ":,{")
        self._as_json = _as_compact_json(self._composed.strip("*")) if is_piece_of_json else None
        snake_case = names.in_snake_case(text)
        is_name = _NAME.fullmatch(snake_case)
        start = _NOT_AFTER_NONE if text.isupper() else ""
        # A short word with a capital is a name or an acronym, so `Eve` isn't in `never`.
        self._counts_inside_words = len(text) > _LONGEST_SHORT_WORD or text == text.lower()
        self._in_any_case = re.compile(start + re.escape(self._composed), re.IGNORECASE)
        any_style = f"{start}{_WORD_EDGE}(?i:{snake_case.replace('_', '[-_ ]?')}(?:s|ing|ed|ures?)?){_WORD_EDGE}"
        self._first_word = snake_case.partition("_")[0]
        self._in_key = re.compile(any_style) if is_name else None

    def is_in(self, text: str) -> bool:
        return self._text in text or any(self._is_in_form(form) for form in _decoded(text))

    def is_in_json(self, text: str) -> bool:
        """A star in the middle is held to one field, as it would reach from any field of a long text to any other."""
        has_inner_star = "*" in self._text.strip("*") and not self._text.startswith("REGEXP:")
        return self._text in text if has_inner_star else self.is_in(text)

    def is_word_of_key(self, key: str) -> bool:
        """Case and style don't matter, so `password` is in `DB_PASSWORD` and `userPassword`."""
        return bool(self._in_key and self._in_key.search(key))

    def is_said_in(self, text: str) -> bool:
        """Tells whether its words follow each other in the text, whatever case they have and whatever parts them."""
        if self._text.endswith(("#", "+")):
            return self.is_whole_in(text)
        words = names.as_words(self._text)
        # The test for one word is much quicker than splitting a long text.
        forms = (form for form in _decoded(text) if words.partition(" ")[0] in form.lower())
        return words != "" and any(f" {words} " in f" {names.as_words(form)} " for form in forms)

    def is_dressed_as(self, text: str) -> bool:
        """Tells whether the text is this one in another form, or with a remark after it, as in `failed: timeout`."""
        if self._digits and self._digits == _DIGIT_GROUPING.sub("", text).lstrip("+("):
            return True
        own = without_thousands(self._text)
        if not _SYMBOL_IN_FRONT.match(text):
            own = _SYMBOL_IN_FRONT.sub("", own) or own
        forms = list(_decoded(text))
        forms += [_SYMBOL_IN_FRONT.sub("", form) for form in forms]
        forms += [_MEMBER_OF_ENUM.sub("", form).removesuffix("]") for form in forms if _MEMBER_OF_ENUM.match(form)]
        forms += [_REMARK.sub("", form) for form in forms]
        return any(say_the_same(form, own) for form in set(forms))

    def is_whole_in(self, text: str) -> bool:
        """As `is_in`, but without cutting a word in two, unless it is a fragment or a pattern."""
        if self.is_fragment or self.pattern:
            return self.is_in(text)
        return any(map(self._is_in_as_whole_words, _decoded(text)))

    @cached_property
    def _as_whole_words(self) -> re.Pattern[str]:
        start = r"(?<![\w-])" if _WORD_CHARACTER.match(self._text[0]) else ""
        end = r"(?![\w-])" if _WORD_CHARACTER.match(self._text[-1]) else ""
        return re.compile(start + re.escape(self._text) + end, re.IGNORECASE)

    def _is_in_as_whole_words(self, text: str) -> bool:
        # The test for the lower case is much quicker than the search.
        return self._text.lower() in text.lower() and self._as_whole_words.search(text) is not None

    def _is_in_other_case(self, text: str) -> bool:
        may_be_there = self._counts_inside_words and self._composed.lower() in text.lower()
        return may_be_there and self._in_any_case.search(text) is not None

    def _is_word_of_name_in(self, text: str) -> bool:
        # The test for one word is much quicker than the search.
        return self._first_word in text.lower() and self.is_word_of_key(text)

    def _is_in_form(self, text: str) -> bool:
        if self._composed in text or self._is_word_of_name_in(text):
            return True
        if self._is_in_other_case(text) or self._is_in_as_whole_words(text):
            return True
        if self._code and self._code in text.replace(" ", ""):
            return True
        if self._digits and self._digits in _DIGIT_GROUPING.sub("", text):
            return True
        if self._as_json and self._as_json in _as_compact_json(text):
            return True
        if self._fits(text):
            return True
        is_laid_out = "\n" in text or "  " in text or "\t" in text
        return is_laid_out and self._is_in_lines(_without_layout(text))

    def _fits(self, text: str) -> bool:
        # Most texts are ruled out by their lack of one piece, which is much quicker than a timed search.
        pieces = [] if self._text.startswith(patterns.PREFIXES) else self._text.lower().split("*")
        if self.pattern is None or not all(piece in text.lower() for piece in pieces):
            return False
        return self.pattern.find(text) is not None

    def _is_in_lines(self, lines: str) -> bool:
        joined = lines.replace(_WRAP, "").replace(_LINE_END, "\n")
        if self._fits(joined):
            return True
        if self._is_about_layout:
            return False
        return (
            self._unspaced.lower() in "".join(joined.lower().split()) and self._across_lines.search(lines) is not None
        )

    @cached_property
    def _across_lines(self) -> re.Pattern[str]:
        def wrapped(line: str) -> str:
            words = [f"{_WRAP}?".join(map(re.escape, word)) for word in line.split(" ")]
            return r"\s".join(words)

        lines = [line for line in self._composed.splitlines() if line]
        flags = re.IGNORECASE if self._counts_inside_words and not self._text.isupper() else re.NOFLAG
        return re.compile(f"[{_WRAP}{_LINE_END}]".join(map(wrapped, lines)), flags)


def _decoded(text: str) -> Iterator[str]:
    """Yields the text, and then the same with one more encoding undone each time."""
    yield text
    if not _SIGN_OF_ENCODING.search(text):
        return
    for _ in range(_MOST_LAYERS_OF_ESCAPES):
        # JSON inside JSON has several layers.
        text, count = _ESCAPE.subn(_unescape, text)
        if not count:
            break
        yield text
    decoders = (
        _without_bytes,
        _without_terminal_codes,
        _without_entities,
        unquote,
        _composed,
        _without_markdown,
        _with_plain_marks,
    )
    for undo in (*decoders, _without_emphasis, without_thousands, with_spaced_times):
        plainer = undo(text)
        if plainer != text:
            text = plainer
            yield text


def _unescape(escape: re.Match[str]) -> str:
    return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))


def _without_bytes(text: str) -> str:
    """Git and Python write a letter beyond ASCII as its bytes. UTF-16 that is read as UTF-8 has nulls."""

    def letters(escapes: re.Match[str]) -> str:
        return escapes[0].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")

    return _ESCAPED_BYTES.sub(letters, text).replace("\0", "")


def with_spaced_times(text: str) -> str:
    return _NO_FRACTION.sub("", _BEFORE_TIME_OF_DAY.sub(" ", text))


def without_thousands(text: str) -> str:
    return _THOUSANDS.sub("", text)


def _without_terminal_codes(text: str) -> str:
    return patterns.TERMINAL_CODE.sub("", text)


def _without_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _without_markdown(text: str) -> str:
    return _MARKDOWN_ESCAPE.sub(r"\1", text) if "\\" in text else text


def _without_emphasis(text: str) -> str:
    return _EMPHASIS.sub("", text) if any(mark in text for mark in "*`~_<") else text


def _with_plain_marks(text: str) -> str:
    """A URL's query writes a space as `+`."""
    return _OTHER_SPACE.sub(" ", text).translate(_PLAIN_MARKS) if "+" in text or not text.isascii() else text


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _without_layout(text: str) -> str:
    """Drops a logger's padding, frames and file:line column. A line ends in _WRAP if a word may have been cut."""
    parts = []
    for line in text.split("\n"):
        words = line.strip(_MARGIN).split()
        is_wide = len(line) >= _NARROWEST_WRAPPED_LINE
        if is_wide and len(words) > 1 and _SOURCE_COLUMN.fullmatch(words[-1]):
            words.pop()
        if words:
            parts.append(" ".join(words) + (_WRAP if is_wide else _LINE_END))
    return "".join(parts)


def _as_compact_json(text: str) -> str:
    """Makes JSON that is spaced in any way, and Python's spelling of it, the same."""
    compact = _SPACED_PUNCTUATION.sub(r"\1", " ".join(text.split())).replace("'", '"')
    for python_word, json_word in _PYTHON_WORDS.items():
        compact = compact.replace(python_word, json_word)
    return compact
