"""A value that looks like a credential, and the parts of it that are the secret."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from .spellings import as_bytes

SCHEMES = ("bearer", "basic", "token", "dpop", "digest", "negotiate", "apikey")

# Patterns are left to `re` to compile and cache, so that importing this package costs nothing.
_NO_VALUE = {"", "true", "false", "none", "null", *SCHEMES}
_REFERENCE = r"\$\{\w+\}"
_SCHEME = rf"(?is)({'|'.join(SCHEMES)}) +(.+)"
_USERINFO = r"""://([^\s/?#:@"'<>\\]*+)(?::([^\s/?#"'<>\\]*))?@"""
# People leave `/`, `#` and `?` unescaped in the password of a database. In other URLs, they start the path.
_DATABASE_SCHEME = (
    r"\b(?:postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|oracle|mongodb|rediss?|amqps?|clickhouse|snowflake|neo4j|bolt)"
    r"(?:\+\w+)?"
)
_DATABASE_USERINFO = r"""://([^\s/?#:@"'<>\\]*+):(?!\d+[/,][\w,:./-]*+[?;])([^\s"'<>\\]{1,200})@(?=[\w\[])"""
# What a form or a parser says about a field stands under the name of that field.
_COMPLAINT = (
    r"(?i)(?:(?:this|the) )?(?:(?:field|value|password|token) )?(?:is )?"
    r"(?:too (?:short|long|weak|common)|(?:must|should|cannot|can't|may not) (?:be|have|contain|not|match)"
    r"|required|invalid(?:_[a-z]+)?|missing|expired)(?: \(?(?:[a-z]+|\d+\+?)[,)]?)*[.!]?"
)
_CURRENCY_SYMBOL = r"[A-Z]{2,5}"
_PUNCTUATION = r"[<>{}\[\](),;]"
# The database drivers of Go and Oracle write a user and a password without `://`.
# Each pattern stands under a marker that is much quicker to search for.
_HOST_PORT_AND_SERVICE = r"@(?://)?[\w.-]++:\d++[/:]\w"
_DATABASE_ADDRESSES = {
    r"@tcp\(": r"\b(\w++):([^\s@]{1,200}+)@tcp\(",
    # An address without a password is matched too, so that the rest of its word isn't read again for each `jdbc:`.
    "jdbc:": r"jdbc:oracle:\w+:(\w++)/(?:([^\s@]++)@|[^\s@]*+)",
    _HOST_PORT_AND_SERVICE: rf"(?<![\w/.-])(\w++)/([^\s@/]{{1,200}}+){_HOST_PORT_AND_SERVICE}",
    "sqlplus ": r"sqlplus (?:-\w++ )*+(\w++)/([^\s@]++)@",
}
_COOKIE = r'(?:^|;) *+([^\s;=]+)="?([^;"]+)'
_SHORTEST_TOKEN = 16


class Credential(NamedTuple):
    name: str
    """The word that is written in front of the value."""
    value: str
    is_certain: bool = False
    """Whether the form shows it to be a credential, as in `Bearer x`, and not only a name."""


def under_name(name: str, value: str) -> Iterator[Credential]:
    """The credentials in a value that stands under a secret-looking name."""
    value = value.strip()
    if value.lower() in _NO_VALUE or re.fullmatch(_REFERENCE, value):
        return
    if re.fullmatch(_COMPLAINT, value) or re.fullmatch(_PUNCTUATION, value):
        return
    if name == "token" and re.fullmatch(_CURRENCY_SYMBOL, value):
        return
    if "cookie" in name.lower() and "=" in value:
        cookies = re.findall(_COOKIE, value)
        if name.lower().startswith("set"):
            del cookies[1:]  # The rest are attributes, such as Path.
        yield from (Credential(*cookie) for cookie in cookies)
    else:
        yield from list(after_scheme(value)) or [Credential(name, value)]


def after_scheme(value: str) -> Iterator[Credential]:
    """The credential in a header value such as `Bearer x`, and the password inside `Basic x`."""
    found = re.fullmatch(_SCHEME, value)
    if not found:
        return
    scheme, credential = found.groups()
    if credential.lower() in SCHEMES:
        return
    yield Credential(scheme, credential, is_certain=True)
    if scheme.lower() == "basic":
        user, _, password = basic_login(credential).partition(":")
        if password:
            yield Credential(user, password, is_certain=True)


def basic_login(encoded: str) -> str:
    """The `user:password` of Basic authentication, which clients send in UTF-8 or Latin-1. Empty if it isn't base64."""
    try:
        raw = base64.b64decode(encoded)
    except ValueError:
        return ""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def in_urls(text: str) -> Iterator[Credential]:
    """The credentials in front of the hosts of URLs."""
    if "@" not in text:
        return
    for user, password in re.findall(_USERINFO, text):
        if password:
            yield from of_user(user, password)
        elif len(user) >= _SHORTEST_TOKEN:
            yield Credential("//", user, is_certain=True)
    # Without the schemes in front, the pattern is far quicker to rule out.
    if re.search(_DATABASE_USERINFO, text):
        for user, password in re.findall(_DATABASE_SCHEME + _DATABASE_USERINFO, text):
            has_later_address = re.search(r"@.*[/?].*=|://", password)
            if not has_later_address:
                yield from of_user(user, password)
    for marker, pattern in _DATABASE_ADDRESSES.items():
        if re.search(marker, text):
            for user, password in re.findall(pattern, text):
                if password:
                    yield from of_user(user, password)


def of_user(user: str, password: str) -> Iterator[Credential]:
    """A password, also as Basic authentication sends it."""
    for written in password, unquote(password):
        yield Credential(user or "//", written, is_certain=True)
    is_variable = "{" in password
    if not is_variable:
        for raw in as_bytes(unquote(f"{user}:{password}")):
            yield Credential("Basic", base64.b64encode(raw).decode(), is_certain=True)
