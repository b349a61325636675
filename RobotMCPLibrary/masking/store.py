"""Holds the secrets of a process, and finds where a text shows them."""

import re
from collections.abc import Iterator

from . import decoding, spellings
from .ordinary import DISTINCTIVE, is_ordinary, is_plain_word
from .pieces import Pieces
from .search import HEAD, Needles, Span

# What may stand between a name and its value. A null character separates two cells of a suite.
_GAP = r"""(?: is)?[\\"'`*\s:=,|/\[{}>\0]+"""
_LONGEST_GAP = 40
_BEFORE_VALUE_IN_VERDICT = r"""\b(?:be|contain|with|expected|but is|got) (?:integer |number |string )?\[?['"]?"""
_LONGEST_VERDICT = 400
_SCHEMES = {"Bearer", "bearer", "Basic", "basic", "DPoP", "Token", "ApiKey"}


class Store:
    """A known secret is found anywhere. So is a suspected value, unless it is ordinary: then only beside its name."""

    def __init__(self) -> None:
        self.known: set[str] = set()
        self.declared: set[str] = set()
        """These known secrets were given as such. The others only have the form of one, as a test's dummy does too."""
        self.count = 0
        """This grows whenever the store would find more than before."""
        self._suspected: set[str] = set()
        self._anywhere = Needles()
        self._spellings: set[str] = set()
        self._pieces = Pieces()
        self._known_spellings: set[str] = set()
        self._declared_spellings: set[str] = set()
        self._ordinary: set[tuple[str, str]] = set()
        self._names = Needles()
        self._beside_name: dict[str, dict[int, set[str]]] = {}  # The values are filed by name, then by length.

    @property
    def reach(self) -> int:
        """No secret that starts before a position ends more than this far after it."""
        return max(self._anywhere.longest, 1000)

    def add_known(self, value: str, *, is_declared: bool) -> None:
        if value in (self.declared if is_declared else self.known):
            return
        written = self._add_anywhere(value)
        self.known.add(value)
        self._known_spellings |= written
        if is_declared:
            self.declared.add(value)
            self._declared_spellings |= written

    def add_suspected(self, name: str, value: str) -> None:
        if value in self.known or value in self._suspected or (name, value) in self._ordinary:
            return
        if not is_ordinary(value):
            self.add_suspected_anywhere(value)
            return
        self._ordinary.add((name, value))
        self.count += 1
        for written in {name, name.lower()}:  # Servers echo the names of headers in lower case.
            self._names.add(written)
            by_length = self._beside_name.setdefault(written, {})
            for spelling in spellings.escaped(value):
                by_length.setdefault(len(spelling), set()).add(spelling)

    def add_suspected_anywhere(self, value: str) -> None:
        if value not in self.known and value not in self._suspected:
            self._suspected.add(value)
            self._add_anywhere(value)

    def find(self, text: str, shortest: int = 1) -> list[Span]:
        """Where `text` shows a secret. One of under `shortest` characters counts only beside its name."""
        spans = self._find_anywhere(text)
        plain = decoding.decoded(text)
        if plain != text:
            spans += decoding.in_original(text, self._find_anywhere(plain))
        if shortest > 1:
            spans = [(start, end) for start, end in spans if end - start >= shortest]
        if self._beside_name:
            spans += self._find_beside_names(text)
            if plain != text:
                spans += decoding.in_original(text, list(self._find_beside_names(plain)))
        return spans

    def find_known(self, text: str, *, only_declared: bool = False) -> list[Span]:
        """Where `text` shows a known secret that can't be there by chance, as a short one or a plain word can."""
        wanted = self._declared_spellings if only_declared else self._known_spellings
        spans = self._find_known(text, wanted)
        plain = decoding.decoded(text)
        if plain != text:
            spans += decoding.in_original(text, self._find_known(plain, wanted))
        return spans

    def _find_known(self, text: str, wanted: set[str]) -> list[Span]:
        spans = []
        for start, end in self._anywhere.find(text):
            found = text[start:end]
            if found in wanted and len(found) >= DISTINCTIVE and not is_plain_word(found):
                spans.append((start, end))
        return spans

    def _find_anywhere(self, text: str) -> list[Span]:
        spans = []
        chunks = []
        for start, end in self._anywhere.find(text):
            if text[start:end] not in self._spellings:
                chunks.append((start, end))
            elif not _is_part_of_a_word(text, start, end):
                spans.append((start, end))
        if chunks:
            spans += self._pieces.around(text, chunks)
        spans += self._anywhere.find_cut(text)
        return spans

    def _add_anywhere(self, value: str) -> set[str]:
        # A diff or a log may show the lines of a key one by one.
        lines = [line.strip() for line in value.splitlines()]
        parts = {value.strip(), *(line for line in lines if len(line) >= DISTINCTIVE and not line.startswith("-----"))}
        # As a number, a PIN loses its leading zeros.
        if value.isdigit() and len(value.lstrip("0")) >= HEAD:
            parts.add(value.lstrip("0"))
        written = {spelling for part in parts for spelling in spellings.escaped(part)}
        written |= {decoding.decoded(spelling) for spelling in written if "\\" in spelling}
        if len(value) >= DISTINCTIVE:
            written |= spellings.in_base64(value)
        # Robot's `ignore_case` shows the values that it compared in lower case.
        other_cases = set() if is_ordinary(value) else {value.lower(), value.casefold(), value.upper()}
        for spelling in written | other_cases:
            self._spellings.add(spelling)
            self._anywhere.add(spelling)
        for part in parts:
            for chunk in self._pieces.add(part):
                self._anywhere.add(chunk, also_when_cut=False)
        self.count += 1
        return written

    def _find_beside_names(self, text: str) -> Iterator[Span]:
        for name_start, name_end in self._names.find(text):
            name = text[name_start:name_end]
            starts = _starts_of_value(text, name_start, name_end)
            for length, values in self._beside_name[name].items():
                for start in starts:
                    end = start + length
                    if text[start:end] in values and not text[end : end + 1].isalnum():
                        yield start, end


def _starts_of_value(text: str, name_start: int, name_end: int) -> list[int]:
    """Where the value of the name at this place may start: right after it, or where a failure quotes it."""
    starts: list[int] = []
    gap = re.match(_GAP, text[name_end : name_end + _LONGEST_GAP])
    if gap and _assigns(text[max(0, name_start - 2) : name_start], text[name_start:name_end], gap[0]):
        starts += range(name_end + 1, name_end + gap.end() + 1)
    ends_a_path = text[name_start - 1 : name_start] == "."
    if ends_a_path:
        verdict = text[name_end : name_end + _LONGEST_VERDICT].partition("\n")[0]
        starts += [name_end + before.end() for before in re.finditer(_BEFORE_VALUE_IN_VERDICT, verdict)]
    return starts


def _assigns(before: str, name: str, gap: str) -> bool:
    """Whether a value follows the name. None does in "the token expired", or after `</password>`."""
    if before == "</":
        return False
    is_prose = gap in (" ", ", ") and is_plain_word(name) and name not in _SCHEMES
    return before.endswith("-") or not is_prose


def _is_part_of_a_word(text: str, start: int, end: int) -> bool:
    """Whether a short secret is merely part of a word or number. Masking each `a` would spell that secret out."""
    if end - start >= DISTINCTIVE:
        return False
    found = text[start:end]
    if len(found) >= HEAD and not found.isalpha() and not found.isdigit():
        return False
    if re.match(r"\w", text[end : end + 1]):
        return True
    before = text[max(0, start - 3) : start]
    ends_in_escape = before[-2:] in (r"\n", r"\r", r"\t") or before[-3:-2] == "%"
    return bool(re.search(r"\w\Z", before)) and not ends_in_escape
