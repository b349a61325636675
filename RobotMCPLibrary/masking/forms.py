"""Recognises the credentials that their form gives away. This sees every message, so it is written for speed."""

import re
from collections.abc import Iterator

from . import markers
from .credential import SCHEMES, Credential, after_scheme, basic_login, in_urls, of_user

_BEARER = r"""[Bb]earer ((?=[\w.~+/-]*\d)[\w.~+/-]{8,}+=*+)(?![\w"]*=|"\w)"""
_BASIC = r"[Bb]asic ([A-Za-z0-9+/]{4,}+=*+)"
# In a header, the token may look like anything. The first parameter of `Digest username="bob"` is not one.
_HEADER = (
    rf"""[Aa](?i:uthorization[\\"']{{0,8}}+ ?[:=,] ?b?[\[\\"']{{0,8}}+"""
    rf"""((?:{"|".join(SCHEMES)}) [\w.~+/|:-]++=*+)(?![\w=]|(?<==)\\*+"\w))"""
)
_CURL_LOGIN = r"""\bcurl [^\n|;]{0,500}?(?<= )(?:-u ?|--(?:proxy-)?user[ =])["']?([\w.@-]++):([^\s"']++)"""
# An encrypted key has header lines before its body. A key that is cut short has dots in place of its last line.
_PRIVATE_KEY = (
    r"PRIVATE KEY(?: BLOCK)?-----\s++(?:[\w-]++: .*+\s++){0,9}+"
    r"([A-Za-z0-9+/=\s]{16,20000}+)(?:-----END|(?<=[\w+/]{16})\.\.\.)"
)
_ESCAPED_LINE_END = r"(?<!\\)(?:\\++r)?\\++n"


def find(text: str) -> Iterator[Credential]:
    present = markers.of(text)
    if "earer " in present:
        for token in re.findall(_BEARER, text):
            yield Credential("Bearer", token.rstrip("."), is_certain=True)
    if "asic " in present:
        for encoded in re.findall(_BASIC, text):
            if _is_a_login(encoded):
                yield from after_scheme(f"Basic {encoded}")
    if "uthorization" in present or "UTHORIZATION" in present:
        for value in re.findall(_HEADER, text):
            yield from after_scheme(value.rstrip(".:"))
    if "curl " in present:
        for user, password in re.findall(_CURL_LOGIN, text):
            yield from of_user(user, password)
    if "PRIVATE KEY" in present:
        for key in re.findall(_PRIVATE_KEY, re.sub(_ESCAPED_LINE_END, "\n", text)):
            yield Credential("PRIVATE KEY-----", key.strip(), is_certain=True)
    yield from in_urls(text)


def _is_a_login(encoded: str) -> bool:
    """The second word of "Basic Settings" is valid base64 too."""
    login = basic_login(encoded)
    return login.isprintable() and bool(re.match(r"[\w.@+\\ -]{2,}:|:.{8}", login))
