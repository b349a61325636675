"""Recognises credentials in data, text, URLs and command lines, by the names that they stand under."""

import base64
import contextlib
import json
import re
import string
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import unquote, unquote_plus

from .secret_names import is_secret_name

Pair = tuple[str, str]
"""A credential, after the word that is written in front of it."""

# Patterns are left to `re` to compile and cache, so that importing this module costs nothing.
_NO_VALUE = {"", "true", "false", "none", "null"}
_SCHEME = r"(?is)(bearer|basic|token|dpop|digest|negotiate|apikey) +(.+)"
_URL_PARAMETERS = {"key", "code", "sig", "signature", "x-amz-signature", "x-goog-signature"}

# Every secret-looking name holds one of these. The conditions pass over frequent names that are harmless.
_STEMS = {
    **dict.fromkeys([b"token", b"secret", b"pass", b"pwd", b"_pat", b"cookie", b"credential", b"jwt"], b""),
    b"auth": rb"(?!ors?\b)",
    b"key": rb'(?<!"key)',
    b"code": rb"(?:_verifier|(?<=[?&#]code))",
    b"sig": rb"(?:nature)?(?==)",
}
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_LONGEST_VALUE = 20_000
_QUOTED = r"""\\{0,7}["']?\ ?[:=]\s{0,9}\[?(?P<quote>\\{0,7}["'])(?P<quoted>(?:\\.|[^\\\n])*?)(?P=quote)"""
_BARE = r"""["']:\ ?(?P<number>\d+)|=(?!=)(?P<bare>(?:Bearer\ |Basic\ )?[^\s&"'\\<>\x1b]+)"""
_LINE = r"(?:=|:\ ?)(?P<line>(?:\w+\ |(?:[^\s;]+;\ )+)?[^\s`\x1b]+)\r?$"
# In prose and logs, only a value that looks generated counts: long, with letters and digits, and no date, URL or call.
_GENERATED = r"(?=[A-Za-z_.~+/-]*+\d)(?=[\d._-]*+[A-Za-z+/])(?!\d{4}-\d\d-)[\w.~+/-]{12,}+=*+(?![(\[]|:/)"
_LOOSE_GAP = r"""(?:[ :=*`"',>]|(?<= )is[ :]|(?<=['"], )b(?=')|\x1b\[\d{1,2}m){1,9}+(?:[Bb]asic )?"""
_PRIVATE_KEY = r"PRIVATE KEY-----\s++([A-Za-z0-9+/=\s]{16,20000}+)-----END"
_USERINFO = r"""://([^\s/?#:@"'<>\\]*+)(?::([^\s/?#"'<>\\]*))?@"""
_BEARER = r"""[Bb]earer ((?=[\w.~+/-]*\d)[\w.~+/-]{8,}+=*+)(?![\w"]*=|"\w)"""

_harmless: set[Any] = set()


def in_data(data: Any) -> Iterator[Pair]:
    """In JSON-like data, and in the text inside it. This sees every message, so it is written for speed."""
    texts = []
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            if ":" in item or ("=" in item and item.index("=") < len(item) - 2) or (len(item) > 14 and " " in item):
                texts.append(item)
        elif isinstance(item, (list, tuple)):
            pending += item
        elif isinstance(item, dict) or (not isinstance(item, int) and isinstance(item, Mapping)):
            if not _harmless.issuperset(item):
                yield from _in_mapping(item)
            pending += item.values()
    if texts:
        yield from in_text("\n".join(texts))


def in_command(words: Iterable[str]) -> Iterator[Pair]:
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


def in_variable(name: str, value: Any, depth: int = 0) -> Iterator[Pair]:
    """In a variable of Robot or of the environment. It may hold any object, so this doesn't look far."""
    if isinstance(value, str):
        if is_secret_name(name):
            yield from _under(name, value)
        elif "@" in value[:_LONGEST_VALUE]:
            for user, password in re.findall(_USERINFO, value[:_LONGEST_VALUE]):
                yield from _in_userinfo(user, password)
    elif isinstance(value, dict) and depth < 3:
        for key, item in islice(value.items(), 100):
            yield from in_variable(str(key), item, depth + 1)


def in_text(text: str) -> Iterator[Pair]:
    """In JSON, printed dictionaries, `NAME=value`, header lines and URLs, wherever they stand in `text`."""
    # One byte a character, so that positions carry over. Searching for each stem is far quicker than one pattern.
    lowered = text.encode("ascii", "replace").lower()
    for stem in _STEMS:
        position = lowered.find(stem)
        while position >= 0 and (name := _names_with(stem).search(lowered, position)):
            pairs, position = _assigned(text, *name.span())
            yield from pairs
    if b"bearer " in lowered:
        for token in re.findall(_BEARER, text):
            yield "Bearer", token.rstrip(".")
    if "Y" in text:
        for key in re.findall(_PRIVATE_KEY, text):
            yield "PRIVATE KEY-----", key.strip()
    if "@" in text:
        for user, password in re.findall(_USERINFO, text):
            yield from _in_userinfo(user, password)


def after_scheme(value: str) -> Iterator[Pair]:
    """The credential in a header value such as `Bearer x`, and the password inside `Basic x`."""
    if found := re.fullmatch(_SCHEME, value):
        yield found[1], found[2]
        if found[1].lower() == "basic":
            with contextlib.suppress(ValueError):
                user, _, password = base64.b64decode(found[2]).decode().partition(":")
                yield user, password


@cache
def _names_with(stem: bytes) -> re.Pattern[bytes]:
    # Prose is full of these stems, and a plain word after one is far quicker to rule out than a generated value.
    follows = rf"""\\{{0,7}}+["']?+ ?+[:=]|(?! (?!is\b|basic )[a-z]++ ){_LOOSE_GAP}{_GENERATED}"""
    return re.compile(stem + _STEMS[stem] + rf"[\w-]{{0,60}}+(?={follows})".encode())


def _in_mapping(item: Mapping[Any, Any]) -> Iterator[Pair]:
    for name, value in item.items():
        label = item.get("name", item.get("key")) if name == "value" else name  # {"name": "API_KEY", "value": ...}
        if isinstance(label, str) and is_secret_name(label):
            yield from _under(name, value)
        elif name != "value" and len(_harmless) < 10_000 and len(str(name)) < 100:
            _harmless.add(name)


def _assigned(text: str, stem: int, end: int) -> tuple[list[Pair], int]:
    """The credentials that follow the name which ends at `end`, and where to search on."""
    window = text[max(0, stem - 60) : stem]
    before = window.rstrip(_NAME_CHARACTERS)
    name = text[stem - len(window) + len(before) : end]
    in_url = before.endswith(("?", "&", "#")) and text[end] == "="
    if not is_secret_name(name) and not (in_url and name.lower() in _URL_PARAMETERS):
        return _mentioned(text, before, name, end) if name.lower() == "key" else ([], end)
    # After a colon, prose ("Invalid token: expired") looks like a header, so only a whole line counts.
    starts_line = not before.rpartition("\n")[2].strip(" \t<>")
    whole_line = starts_line and (text[end] == ":" or name.isupper())
    pattern = f"(?m){_QUOTED}|{_LINE}|{_BARE}" if whole_line else f"{_QUOTED}|{_BARE}"
    if not (found := re.compile(pattern).match(text, end, end + _LONGEST_VALUE)):
        return _mentioned(text, before, name, end)
    values = [value := found[str(found.lastgroup)]]
    if found["quote"]:
        with contextlib.suppress(ValueError):
            for _ in range(len(found["quote"]).bit_length()):  # one round for each level of JSON inside JSON
                values = [json.loads(f'"{values[0]}"')]
    elif found["bare"]:
        value = value.partition("#")[0] if in_url else value.rstrip(",;.)]}`")
        is_source_code = not in_url and (re.match(r"[\w.]+[(\[]", value) or value.rpartition(".")[2] == name)
        values = [] if is_source_code else [value, unquote_plus(value), re.split(r";(?=\w+=)", value)[0]]
    return list(_under(name, values)), found.end()


def _mentioned(text: str, before: str, name: str, end: int) -> tuple[list[Pair], int]:
    """The same for `Using API key: x`, `your token is x` and `--token x`, where the word before the name counts too."""
    if before.endswith(" "):
        name = f"the {before[:-1].rpartition(' ')[2]} {name}"  # "with token" is prose, and no flag like `with_token`
    if is_secret_name(name) and (found := _loose_value().match(text, end, end + _LONGEST_VALUE)):
        return [(name, found[1].rstrip("."))], found.end()
    return [], end


@cache
def _loose_value() -> re.Pattern[str]:
    return re.compile(f"{_LOOSE_GAP}({_GENERATED})")


def _in_userinfo(user: str, password: str) -> Iterator[Pair]:
    if password:
        yield from [(user, password), (user, unquote(password))]
        if "{" not in password:  # a variable
            yield "Basic", base64.b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()
    elif len(user) >= 16:  # a token in the user's place
        yield "//", user


def _is_generated_member(name: str, value: str) -> bool:
    return is_secret_name(name) and bool(re.fullmatch(_GENERATED, value))


def _under(name: str, value: Any) -> Iterator[Pair]:
    """The credentials in what stands under a secret-looking name."""
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Mapping):
            for key, inner in item.items():
                if isinstance(inner, str) and (key == "value" or _is_generated_member(f"{name} {key}", inner)):
                    yield str(key), inner
        elif not isinstance(item, str | int) or (text := str(item).strip()).lower() in _NO_VALUE:
            continue
        elif "cookie" in name.lower() and "=" in text:
            cookies = re.findall(r'(?:^|;) *+([^\s;=]+)="?([^;"]+)', text)
            yield from cookies[:1] if name.lower().startswith("set") else cookies
        else:
            yield from list(after_scheme(text)) or [(name, text)]
