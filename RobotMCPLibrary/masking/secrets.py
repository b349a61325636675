"""The secrets that this process knows, and masking them. Any thread may call these functions."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import credentials, spellings
from .search import HEAD, Needles, Span

MASK = "<secret>"
DISTINCTIVE = 8
"""Text of this length is unlikely to turn up by chance."""

# What often stands under a secret's name, and is everywhere else too: common words, placeholders, and paths of files.
_ORDINARY = (
    r"(?i)[\[<(*]*(?:password|incorrect|required|optional|undefined|redacted|disabled|accepted|rejected|same-origin)"
    r"[\]>)*]*|\*+|(?:[.~]?/|[a-z]:\\).*\.(?:json|pem|key|txt|ya?ml)"
)
_MAX_DEPTH = 30
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"

_lock = threading.RLock()
_added: set[str] = set()
_anywhere = Needles()
# Short or ordinary values that are known only by their name are masked only next to it.
_short: set[tuple[str, str]] = set()
_names = Needles()
_after_name: dict[str, dict[int, set[str]]] = {}  # by name, then by length


def add(value: str) -> None:
    """Mask `value` wherever it turns up, earlier or later."""
    if value in _added or not value.strip() or value == MASK:
        return
    with _lock:
        _add(value)
        _note(credentials.after_scheme(value))
        _note(credentials.in_text(value))


def learn(data: Any) -> None:
    """Note the secrets in JSON-like data (arguments, results, `env`, headers), going by the names above them."""
    _note(credentials.in_data(data))


def learn_command(words: Iterable[str]) -> None:
    """Note the credentials in a command line or a URL."""
    _note(credentials.in_command(words))


def learn_source(cells: Iterable[str]) -> None:
    """Note the credentials typed in a keyword's arguments. A variable's name is none."""
    _note(found for found in credentials.in_command(cells) if not re.search(r"[$@&%]\{|^[$%]\w+$", found[1]))


def learn_variable(name: str, value: Any) -> None:
    """Note a variable of Robot, if its name or a key in it looks secret."""
    _note(credentials.in_variable(name, value))


def learn_environment(text: str) -> None:
    """Note the secrets of this process's environment that `text` may hold. The others would only slow masking."""
    pairs = (pair for name, value in os.environ.copy().items() for pair in credentials.in_variable(name, value))
    # No spelling but base64 changes letters and digits.
    _note(pair for pair in pairs if max(re.split("[^A-Za-z0-9]", pair[1]), key=len)[:DISTINCTIVE] in text)


def count() -> int:
    """How many secrets are known."""
    return len(_added) + len(_short)


def mask(text: str, shortest: int = 1) -> str:
    """`text` with each secret replaced. `shortest` spares shorter ones, for text that also has a structure to keep."""
    return replace(text, find(text, shortest)) if _added or _short else text


def find(text: str, shortest: int) -> list[Span]:
    """Where `mask` would mask."""
    with _lock:
        spans = [span for span in _anywhere.find(text) if not _inside_word(text, *span)]
        spans += _anywhere.find_cut(text)
        if shortest > 1:
            spans = [(start, end) for start, end in spans if end - start >= shortest]
        if _after_name:
            spans += _next_to_names(text)
    return spans


def replace(text: str, spans: list[Span], replacement: str = MASK) -> str:
    if not spans:
        return text
    # Earlier masks count as finds, so that masking twice changes nothing even if "secret" is a secret.
    spans += [found.span() for found in re.finditer(MASK, text)]
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += text[done:start], replacement
        done = max(done, end)
    return "".join(parts) + text[done:]


def quote(value: Any, limit: int = 500) -> str:
    """A server's or user's text or JSON, fit for a failure message: masked, then cut, control characters visible."""
    if isinstance(value, bytes | bytearray):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, str):
        return visible(cut(value, limit))
    text = mask(json.dumps(abridge(value, limit, limit), ensure_ascii=False))
    return visible(text if len(text) <= limit else f"{text[:limit]}...")


def cut(text: str, limit: int) -> str:
    """The masked beginning of `text`. A secret that straddles the cut is masked too."""
    if len(text) <= limit:
        return mask(text)
    spans = find(text[: limit + max(_anywhere.longest, 100)], 1)
    return f"{replace(text[:limit], [span for span in spans if span[0] < limit])}... ({len(text):,} characters)"


def abridge(value: Any, text_limit: int, total_limit: int) -> Any:
    """A copy of `value` for `json.dumps`, of little more than `total_limit` characters, however large `value` is."""
    left = total_limit

    def copy(item: Any, depth: int) -> Any:
        nonlocal left
        left -= 2
        if item is None or isinstance(item, int | float):
            return item
        if not isinstance(item, Mapping | list | tuple):
            text = cut(item if isinstance(item, str) else repr(item), text_limit)
            left -= len(text)
            return text
        if depth > _MAX_DEPTH:
            return "..."
        kept: list[Any] = []
        for member in item.items() if isinstance(item, Mapping) else item:
            if left < 0:
                rest = f"{len(item) - len(kept):,} more"
                kept.append(("...", rest) if isinstance(item, Mapping) else f"... {rest}")
                break
            if isinstance(item, Mapping):
                kept.append((copy(str(member[0]), depth), copy(member[1], depth + 1)))
            else:
                kept.append(copy(member, depth + 1))
        return dict(kept) if isinstance(item, Mapping) else kept

    return copy(value, 0)


def visible(text: str) -> str:
    """`text` with escapes for what a terminal would obey, XML would drop or UTF-8 can't hold."""
    return text if text.isprintable() else re.sub(_INVISIBLE, lambda found: ascii(found[0])[1:-1], text)


def _add(value: str) -> None:
    if value in _added:
        return
    _added.add(value)
    # A diff or a log may show the lines of a key one by one.
    lines = [line for line in map(str.strip, value.splitlines()) if len(line) >= DISTINCTIVE and line[:5] != "-----"]
    for part in {value.strip(), *lines}:
        for spelling in spellings.escaped(part):
            _anywhere.add(spelling)
    if len(value) >= DISTINCTIVE:
        for spelling in spellings.in_base64(value):
            _anywhere.add(spelling)


def _note(found: Iterable[tuple[str, str]]) -> None:
    for name, value in found:
        if value in _added or (name, value) in _short or MASK in value or not value:
            continue
        with _lock:
            if len(value) >= DISTINCTIVE and not re.fullmatch(_ORDINARY, value):
                _add(value)
                continue
            _short.add((name, value))
            for written in {name, name.lower()}:  # servers echo the names of headers in lower case
                _names.add(written)
                for spelling in spellings.escaped(value):
                    _after_name.setdefault(written, {}).setdefault(len(spelling), set()).add(spelling)


def _inside_word(text: str, start: int, end: int) -> bool:
    """Whether a short secret is merely part of a word or number. Masking each `a` would spell that secret out."""
    found = text[start:end] if end - start < DISTINCTIVE else ""
    if not (0 < len(found) < HEAD or found.isalpha() or found.isdigit()):
        return False
    before = text[max(0, start - 3) : start]
    return bool(re.match(r"\w", text[end : end + 1]) or (re.search(r"\w\Z", before) and not _ends_in_escape(before)))


def _ends_in_escape(text: str) -> bool:
    return text[-2:] in (r"\n", r"\r", r"\t") or text[-3:-2] == "%"


def _next_to_names(text: str) -> Iterator[Span]:
    for name_start, name_end in _names.find(text):
        if gap := re.match(r"""[\\"'\s:=,|\[}\0]+""", text[name_end : name_end + 40]):
            for length, values in _after_name[text[name_start:name_end]].items():
                for start in range(name_end + 1, name_end + gap.end() + 1):
                    end = start + length
                    if text[start:end] in values and not text[end : end + 1].isalnum():
                        yield start, end
