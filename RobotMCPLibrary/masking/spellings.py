"""The ways in which servers, libraries and Robot may write one value."""

import base64
import contextlib
import html
import itertools
import json
import re
import unicodedata
from urllib.parse import quote, quote_plus

_HUGE = 20_000
_SPECIAL_IN_BASH = r"""[ !"$&'()*,;<>?\[\\\]^`{|}]|^[#~]"""
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def visible(text: str) -> str:
    """`text` with escapes for what a terminal would obey, XML would drop or UTF-8 can't hold."""
    if text.isprintable():
        return text
    return re.sub(_INVISIBLE, lambda found: ascii(found[0])[1:-1], text)


def escaped(value: str) -> set[str]:
    """`value` itself, and as JSON, Python, URLs and HTML escape it, also when that is quoted once more."""
    if len(value) > _HUGE:
        return {value, json.dumps(value)[1:-1]}
    if re.fullmatch(r"[A-Za-z0-9_.-]*", value):
        return {value}
    as_json = json.dumps(value, ensure_ascii=False)[1:-1]
    raw = value.encode(errors="replace")
    in_urls = {quote(raw), quote(raw, safe=""), quote(raw, safe="!'()*"), quote_plus(raw)}
    once = {
        *_quoted(value),
        *in_urls,
        *(re.sub("%..", lambda found: found[0].lower(), url) for url in in_urls),
        quote(quote(raw, safe=""), safe=""),
        as_json.replace("/", r"\/"),  # PHP
        re.sub("[<>&]", lambda found: rf"\u{ord(found[0]):04x}", as_json),  # Go
        repr(raw + b'"')[2:-2],
        repr(raw)[2:-1],
        ascii(value)[1:-1],
        ascii(value + '"')[1:-2],
        raw.decode("latin-1"),  # as Robot shows bytes
        re.escape(value),
        value.replace("\\", "\\\\"),  # as typed in a suite
        value.replace(" ", "+"),  # as a form has it, once its escapes are decoded
        *(value.replace("'", apostrophe) for apostrophe in ("''", "'\"'\"'", "'\\''")),  # YAML, SQL and shells
        re.sub(_SPECIAL_IN_BASH, r"\\\g<0>", value),  # printf %q
        re.sub(r'["$`\\]', r"\\\g<0>", value),  # declare -p
        value.replace('"', '""'),  # CSV
        html.escape(value, quote=False),
        *(html.escape(value).replace("&#x27;", apostrophe) for apostrophe in ("&#x27;", "&#39;", "'")),
        unicodedata.normalize("NFC", value),  # as Robot logs it
        visible(value),  # as our messages quote it
        visible(as_json),
    }
    return {twice for spelling in once for twice in _quoted(spelling)}


def as_bytes(value: str) -> set[bytes]:
    """`value` in UTF-8, and in Latin-1, which is what `requests` uses for Basic authentication."""
    found = {value.encode(errors="replace")}
    with contextlib.suppress(UnicodeEncodeError):
        found.add(value.encode("latin-1"))
    return found


def in_base64(value: str) -> set[str]:
    """What stands for `value` in base64, at each of the three places where it can start within a group."""
    found = set()
    for raw, shift in itertools.product(as_bytes(value), range(3)):
        # The characters at either end also depend on the neighbouring bytes, and are left out.
        encoded = base64.b64encode(bytes(shift) + raw).decode()[(0, 2, 3)[shift] : (shift + len(raw)) * 4 // 3]
        found |= {encoded, encoded.replace("+", "-").replace("/", "_")}
    return found


def _quoted(value: str) -> set[str]:
    return {
        value,
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        repr(value)[1:-1],
        repr(value + '"')[1:-2],  # with its apostrophes escaped, as in a longer text that holds both quotes
    }
