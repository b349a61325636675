"""Recognises credentials in data, text, URLs and command lines, by the names that they stand under."""

import base64
import contextlib
import json
import re
import string
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, unquote_plus

Found = Iterator[tuple[str, str]]
"""Each credential, after the word that is written in front of it."""

# The patterns are left to `re` to compile and cache, so that importing this module costs nothing.
_SECRET_WORDS = (
    r"(?:token|secrets?|pass ?(?:word|wd|phrase|code)s?|\b(?:authorization|cookies?|credentials?|jwt|bearer)|\bauth$"
    r"|(?:api|access|private|secret|signing|encryption|license|subscription|session|master|auth|app) ?keys?"
    r"|code verifier|client assertion)\b"
)
_SECRET_SUFFIX = r"_(?:KEY|PASS|PWD|PAT)$|(?:^|_)pwd$|^(?:db_?)?pass$"
_HARMLESS_BEFORE = (
    r"\b(?:page|next|continuation|cursor|pagination|progress|public|primary|foreign|sort|partition|cache|max|min)\b"
    r"|^(?:no|use|with|requires?|enable|disable|skip|has|is|allow)\b"
)
_HARMLESS_AFTER = (
    r"\b(?:type|kind|format|mode|method|scheme|endpoint|url|uri|server|issuer|audience|scope|domain|file|path|dir|id"
    r"|name|label|hint|header|field|env|var|count|limit|length|size|usage|budget|ttl|lifetime|timeout|age|expire|expiry"
    r"|expiration|at|in|status|error|message|description|policy|supported|required|enabled)s?\b"
)
_NO_VALUE = {"", "true", "false", "none", "null"}
_SCHEME = r"(?is)(bearer|basic|token|dpop|digest|negotiate|apikey) +(.+)"
_URL_PARAMETERS = {"key", "code", "sig", "signature", "x-amz-signature", "x-goog-signature"}

_STEMS = ("token", "secret", "pass", "pwd", "_pat", "key", "auth", "cookie", "credential", "jwt", "verifier")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_QUOTED = r"""\\{0,7}["']?\ ?[:=]\s{0,9}(?P<quote>\\{0,7}["'])(?P<quoted>(?:\\.|[^\\\n]){0,16384}?)(?P=quote)"""
_BARE = r"""["']:\ ?(?P<number>\d+)|=(?P<bare>(?:Bearer\ |Basic\ )?[^\s&"'\\<>=][^\s&"'\\<>]{0,16384})"""
_LINE = r"(?:=|:\ ?)(?P<line>(?:\w+\ |(?:[^\s;]+;\ )+)?\S+)\r?$"
_URL = r"""://(?:([^\s/?#:@"'<>\\]*)(?::([^\s/?#"'<>\\]*))?@)?([^\s"'<>\\]*)"""


def is_secret_name(name: str) -> bool:
    return len(name) <= 100 and _is_secret_name(name)


@lru_cache(maxsize=4096)
def _is_secret_name(name: str) -> bool:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    if found := re.search(_SECRET_WORDS, words):
        before, after = words[: found.start()], words[found.end() :]
    elif re.search(_SECRET_SUFFIX, name):
        before, after = words, ""
    else:
        return False
    return not re.search(_HARMLESS_BEFORE, before) and not re.search(_HARMLESS_AFTER, after)


def in_data(data: Any) -> Found:
    """In JSON-like data, and in the text inside it."""
    texts = []
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            if ":" in item or "=" in item or "earer " in item:
                texts.append(item)
        elif isinstance(item, list | tuple):
            pending += item
        elif isinstance(item, dict | Mapping):
            for name, value in item.items():
                label = item.get("name") if name == "value" else name  # {"name": "API_KEY", "value": ...}
                if isinstance(label, str) and is_secret_name(label):
                    yield from _under(name, value)
                if not isinstance(value, int | float):
                    pending.append(value)
    if texts:
        yield from in_text("\n".join(texts))


def in_command(words: Iterable[str]) -> Found:
    """In `--token x`, `--token=x`, `API_KEY=x`, `env=API_KEY=x`, `Authorization: Bearer x`, JSON and URLs."""
    option = ""
    for word in words:
        if option and not word.startswith("-"):
            yield from _under(option, word)
        option = word if re.fullmatch(r"--?[\w-]+", word) and is_secret_name(word) else ""
        rest = word
        while assignment := re.match(r"([\w.-]+)(:?)=(?!=)", rest):
            rest = rest[assignment.end() :].strip('"' if assignment[2] else "")
            if is_secret_name(assignment[1]):
                yield from _under(assignment[1], rest)
        yield from in_text(word)
        if rest != word:
            yield from in_text(rest)
        if " -" in word:  # a whole command line
            yield from in_command(part.strip("\"'") for part in word.split())


def in_text(text: str) -> Found:
    """In JSON, printed dictionaries, `NAME=value`, header lines and URLs, wherever they stand in `text`."""
    # One byte a character, so that positions carry over. Searching for each stem is far quicker than one pattern.
    lowered = text.encode("ascii", "replace").lower()
    for stem, pattern in _stem_patterns():
        if stem in lowered:
            for found in pattern.finditer(lowered):
                yield from _assigned(text, found.start(), found.end())
    if b"bearer " in lowered:
        for token in re.findall(r"""[Bb]earer ((?=[\w.~+/-]*\d)[\w.~+/-]{8,}+=*+)(?![\w"]*=|"\w)""", text):
            yield "Bearer", token.rstrip(".")
    if b"://" in lowered:
        for user, password, rest in re.findall(_URL, text):
            yield from _in_url(user, password, rest)


def after_scheme(value: str) -> Found:
    """The credential in a header value such as `Bearer x`, and the password inside `Basic x`."""
    if found := re.fullmatch(_SCHEME, value):
        yield found[1], found[2]
        if found[1].lower() == "basic":
            with contextlib.suppress(ValueError):
                user, _, password = base64.b64decode(found[2]).decode().partition(":")
                yield user, password


@lru_cache(maxsize=1)
def _stem_patterns() -> list[tuple[bytes, re.Pattern[bytes]]]:
    rest_of_name = rb"""[\w-]{0,60}+(?=\\{0,7}["']? ?[:=])"""
    return [(stem.encode(), re.compile(stem.encode() + rest_of_name)) for stem in _STEMS]


def _assigned(text: str, stem: int, end: int) -> Found:
    window = text[max(0, stem - 60) : stem]
    before = window.rstrip(_NAME_CHARACTERS)
    name = text[stem - len(window) + len(before) : end]
    if not is_secret_name(name):
        return
    # After a colon, prose ("Invalid token: expired") looks like a header, so only a whole line counts.
    starts_line = not before.rpartition("\n")[2].strip(" \t<>")
    whole_line = starts_line and (text[end] == ":" or name.isupper())
    pattern = f"(?m){_QUOTED}|{_LINE}|{_BARE}" if whole_line else f"{_QUOTED}|{_BARE}"
    if not (found := re.compile(pattern).match(text, end, end + 20_000)):
        return
    value = found[str(found.lastgroup)]
    if found["quote"]:
        with contextlib.suppress(ValueError):
            for _ in range(len(found["quote"]).bit_length()):  # one round for each level of JSON inside JSON
                value = json.loads(f'"{value}"')
    elif found["bare"]:
        value = value.rstrip(",;.)")
        if re.match(rf"[\w.]+[(\[]|(\w+\.)*{name}$", value):  # source code, as in a traceback
            return
        yield from _under(name, unquote_plus(value))
    yield from _under(name, value)


def _in_url(user: str, password: str, rest: str) -> Found:
    if password:
        yield from [(user, password), (user, unquote(password))]
        if "{" not in password:  # a variable
            yield "Basic", base64.b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()
    elif len(user) >= 16:  # a token in the user's place
        yield "//", user
    if "=" in rest:
        for name, value in re.findall(r"[?&#]([\w-]+)=([^&#]+)", rest):
            if name.lower() in _URL_PARAMETERS or is_secret_name(name):
                yield from [(name, value), (name, unquote_plus(value))]


def _under(name: str, value: Any) -> Found:
    """The credentials in what stands under a secret-looking name."""
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Mapping):
            if isinstance(inner := item.get("value"), str):
                yield "value", inner
        elif not isinstance(item, str | int) or (text := str(item).strip()).lower() in _NO_VALUE:
            continue
        elif "cookie" in name.lower() and "=" in text:
            cookies = re.findall(r'([^\s;=]+)="?([^;"]+)', text)
            yield from cookies[:1] if name.lower().startswith("set") else cookies
        else:
            yield from list(after_scheme(text)) or [(name, text)]
