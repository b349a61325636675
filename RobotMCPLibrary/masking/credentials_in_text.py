"""Recognises credentials in free text: JSON, printed dictionaries, XML, `NAME=value`, headers, URLs and prose."""

import contextlib
import json
import re
import string
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote, unquote_plus

from . import forms, markers, nameless_keys, table_columns
from .credential import Credential, under_name
from .decoding import COLOUR
from .secret_names import is_secret_name, is_secret_phrase

LONGEST_VALUE = 20_000
VENDOR_PREFIXES = ("sk-", "sk_live_", "sk_test_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xox", "AIza", "eyJ")
"""Issuers start their keys with these, so that a leak can be recognised."""

# Every secret-looking name holds one of these stems. Their conditions pass over frequent words that are harmless.
_STEMS = {
    **dict.fromkeys([b"token", b"secret", b"pass", b"pw", b"_pat", b"cookie", b"cred", b"jwt", b"mnemonic"], b""),
    b"pin": rb"(?<![a-z]pin)\b",
    b"auth": rb"(?!ors?\b)",
    b"key": rb'(?<!"key)',
    b"code": rb"(?:_verifier|(?<=[?&#]code))",
    b"sig": rb"(?:nature)?(?==)",
}
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_LONGEST_NAME = 60
_URL_PARAMETERS = {"key", "code", "sig", "signature", "x-amz-signature", "x-goog-signature"}
_HEADERS = {"cookie", "set-cookie"}

# These are the ways in which a value may follow its name.
_QUOTED = r"""\\{0,7}["']?\ ?[:=]\s{0,9}\[?(?P<quote>\\{0,7}["'])(?P<quoted>(?:\\.|[^\\\n])*?)(?P=quote)"""
_BARE = r"""["']:\ ?(?P<number>\d+)|=(?!=)(?P<bare>(?:Bearer\ |Basic\ )?[^\s&"'\\<>\x1b]+)"""
_ELEMENT = r">(?P<element>[^<>\n]+)</(?:\w+:)?"  # The name follows again.
_BRACED = r"=\{(?P<braced>[^{}\n]+)\}(?=;)"
_GO_MAP = r":\[(?P<listed>(?:\w+\ )?[^\s\[\]\"']+)\]"
_LINE = r"(?:=|\ =\ |:\ ?(?:[>|]-?\n\ +)?)(?P<line>(?:\w+\ |(?:[^\s;]+;\ )+)?[^\s`\x1b]+)\r?$"
_COOKIES = r""":\ ?(?P<cookies>[^\s;="']+=[^\s;"']+(?:;\ ?[^\s;="']+=[^\s;"']+)*)"""
# In prose and logs, only a value that looks generated counts: long, with letters and digits, and no date, URL or call.
_GENERATED = r"(?=[A-Za-z_.~+/-]*+\d)(?=[\d._-]*+[A-Za-z+/])(?!\d{4}-\d\d-)[\w.~+/-]{12,}+=*+(?![(\[]|:/)"
_LOOSE_GAP = (
    r"""(?:[ :=*`"',>]|(?<= )(?:is[ :]|(?:provided|\d):)|(?<=['"], )b(?=')|\x1b\[\d{1,2}m){1,9}+(?:[Bb]asic )?"""
)
# After the word "password", less is needed: quotes, or eight characters with a letter and a digit.
_PASSWORD_IN_PROSE = (
    r"""(?: is | |: ?)(?:"([^"\s]++)"|'([^'\s]++)'|(?=[^\s\d]*+\d)(?=[^\sA-Za-z]*+[A-Za-z])([^\s"'<>,(]{8,}+))"""
)

# In YAML and XML, a name and its value may be two fields.
_NAME_THEN_VALUE = (
    r"(?:name(?<!\wname)|key(?<!\wkey))"  # With `\b` in front, `re` would try the pattern at every character.
    r"""(?:: |=)["']?([\w.-]++)["']?\s++value(?:: |=)(?:"([^"\n]++)"|'([^'\n]++)'|(\S++))"""
)

# Pydantic names a field on one line, and shows the value that it refused on the next.
_REFUSED_INPUT = r"(?m)^ *+([\w.-]++)\n[^\n]{,300}?input_value='([^'\n]++)'"

# These forms need no name.
_SQL_PASSWORD = r"IDENTIFIED BY '([^'\n]++)'"
# A server that drives a browser tells the code that it has run.
_FILLED_PASSWORD = r"(?i:password)[^\n()]{,40}\)\.(fill\(|pressSequentially\()'((?:\\.|[^'\\\n])++)'"
_VENDOR_KEY = r"(?<![\w-]{0})(?=[A-Za-z_-]*+\d)[\w-]{{16,}}+"
_JWT = r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}+"


# A terminal's colours and Markdown's bold may stand between a name and its value.
_STYLING = rf"{COLOUR}|\*\*"


def find(text: str) -> Iterator[Credential]:
    yield from _find(text)
    present = markers.of(text)
    if "\x1b" in present or "1b[" in present or "1B[" in present:
        yield from _find(re.sub(_STYLING, "", text))
    elif "**" in present:
        yield from _find(text.replace("**", ""))
    if "%3D" in present:
        yield from _find(unquote("\n".join(word for word in text.split() if "%3D" in word)))
    if "&quot;" in present:
        yield from _find(text.replace("&quot;", '"'))


def _find(text: str) -> Iterator[Credential]:
    # One byte for each character keeps the positions. Searching for each stem is far quicker than one pattern.
    lowered = text.encode("ascii", "replace").lower()
    present = markers.of(lowered)
    has_a_stem = False
    for stem in _STEMS:
        if stem not in present:
            continue
        has_a_stem = True
        position = 0
        while name := _names_with(stem).search(lowered, position):
            found, position = _assigned(text, *name.span())
            yield from found
    if has_a_stem and "\n" in text:
        yield from table_columns.in_text(text)
    if b"value" in present:
        for label, *values in re.findall(_NAME_THEN_VALUE, text):
            if is_secret_name(label):
                yield from under_name("value", "".join(values))
    if b"input_value=" in present:
        for field, value in re.findall(_REFUSED_INPUT, text):
            if is_secret_name(field):
                yield from under_name("input_value", value)
    yield from in_webhooks(text)
    yield from _without_a_name(text)


def in_webhooks(text: str) -> Iterator[Credential]:
    if "hook" in markers.of(text):
        yield from (Credential("webhook", key) for key in nameless_keys.in_webhooks(text))


def _without_a_name(text: str) -> Iterator[Credential]:
    present = markers.of(text)
    if "IDENTIFIED BY" in present:
        for password in re.findall(_SQL_PASSWORD, text):
            yield Credential("IDENTIFIED BY", password)
    if ").fill('" in present or ").pressSequentially('" in present:
        yield from (Credential(*found) for found in re.findall(_FILLED_PASSWORD, text))
    for prefix in VENDOR_PREFIXES:
        if prefix in present:
            pattern = _JWT if prefix == "eyJ" else prefix + _VENDOR_KEY.format(prefix)
            yield from (Credential(prefix, key) for key in re.findall(pattern, text))
    yield from forms.find(text)


@cache
def _names_with(stem: bytes) -> re.Pattern[bytes]:
    # Prose is full of these stems, and a plain word after one is far quicker to rule out than a generated value.
    follows = rf"""\\{{0,7}}+["']?+ ?+[:=]|>|(?! (?!is\b|basic )[a-z]++ ){_LOOSE_GAP}{_GENERATED}"""
    if stem == b"pass":
        follows += f"|{_PASSWORD_IN_PROSE}"
    return re.compile(stem + _STEMS[stem] + rf"[\w-]{{0,60}}+(?={follows})".encode())


def _assigned(text: str, stem: int, end: int) -> tuple[list[Credential], int]:
    """The credentials that follow the name which ends at `end`, and where to search on."""
    window = text[max(0, stem - _LONGEST_NAME) : stem]
    before = window.rstrip(_NAME_CHARACTERS)
    name = window[len(before) :] + text[stem:end]
    is_a_parsers_token = name.lower() == "token" and before.lower().endswith(("unexpected ", "illegal "))
    if is_a_parsers_token:
        return [], end
    in_url = before.endswith(("?", "&", "#")) and text[end] == "="
    in_connection_string = name == "PWD" and before.endswith(";")
    if is_secret_name(name) or in_connection_string or (in_url and name.lower() in _URL_PARAMETERS):
        found = _value_pattern(before, name, text[end]).match(text, end, end + LONGEST_VALUE)
        if found:
            values = _readings(found, name, in_url)
            return [credential for value in values for credential in under_name(name, value)], found.end()
    elif name.lower() != "key":
        return [], end
    return _mentioned(text, before, name, end)


def _value_pattern(before: str, name: str, separator: str) -> re.Pattern[str]:
    patterns = [_QUOTED]
    # After a colon, prose ("Invalid token: expired") looks like a header, so only a whole line counts.
    starts_line = not before.rpartition("\n")[2].strip(" \t<>")
    if starts_line and (separator in ": " or name.isupper()):
        patterns.append(_LINE)
    if name.lower() in _HEADERS:
        patterns.append(_COOKIES)
    if re.search(r"<(?:\w+:)?\Z", before):
        patterns.append(f"{_ELEMENT}{name}>")
    return re.compile("|".join([_GO_MAP, *patterns, _BRACED, _BARE]), re.MULTILINE)


def _readings(found: re.Match[str], name: str, in_url: bool) -> list[str]:
    """What the matched value may be, without its escapes and the punctuation around it."""
    value = found[str(found.lastgroup)]
    if found["quote"]:
        levels_of_json = len(found["quote"]).bit_length()
        with contextlib.suppress(ValueError):
            for _ in range(levels_of_json):
                value = json.loads(f'"{value}"')
    if found.lastgroup == "line" and _is_source_code(value, name):
        return []
    if not found["bare"]:
        return [value]
    # Without its closing brace, a variable would no longer be known as one.
    if re.fullmatch(r"\$\{\w+\}[,;.)\]}`]*", value):
        return []
    if in_url:
        value = value.partition("#")[0]
    else:
        value = value.rstrip(",;.)]}`")
        if _is_source_code(value, name):
            return []
    before_next_setting = re.split(r";(?=\w+=)", value)[0]
    return [value, unquote_plus(value), before_next_setting]


def _is_source_code(value: str, name: str) -> bool:
    """A traceback shows lines such as `token = load_token()` and `token=self.token`."""
    return bool(re.match(r"[\w. ]+[(\[]", value)) or value.rpartition(".")[2] == name


def _mentioned(text: str, before: str, name: str, end: int) -> tuple[list[Credential], int]:
    """The same for `Using API key: x`, `your token is x` and `--token x`, where the word before the name counts too."""
    is_identifier = not name.isalpha() and is_secret_name(name)
    phrase = name
    if before.endswith(" "):
        word_before = before[:-1].rpartition(" ")[2]
        phrase = f"the {word_before} {name}"  # "with token" is prose, and not a flag like `with_token`.
    if is_identifier or is_secret_phrase(phrase):
        found = re.compile(f"{_LOOSE_GAP}({_GENERATED})").match(text, end, end + LONGEST_VALUE)
        if found:
            return [Credential(name, found[1].rstrip("."))], found.end()
    if name.lower() == "password":
        found = re.compile(_PASSWORD_IN_PROSE).match(text, end, end + LONGEST_VALUE)
        if found:
            return [Credential(name, found[1] or found[2] or found[3].rstrip(".;)}"))], found.end()
    return [], end
