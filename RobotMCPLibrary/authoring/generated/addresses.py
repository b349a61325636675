"""Keeps generated arguments from naming a real host, since a tool may fetch a URL or send a mail."""

import re
import zlib
from typing import Any, Literal

from ...schema import parts, references
from ...schema.examples import FORMATS
from ...schema.parts import Schema
from ...values.json_values import Json, as_dict, as_list
from .plain_values import PlainValues

_Kind = Literal["url", "mail", "host", "ipv4", "ipv6"]

_KIND_OF_FORMAT: dict[str, _Kind] = {
    **dict.fromkeys(("uri", "url", "iri", "uri-reference", "iri-reference", "uri-template"), "url"),
    **dict.fromkeys(("email", "idn-email", "name-email"), "mail"),
    **dict.fromkeys(("hostname", "idn-hostname"), "host"),
    **dict.fromkeys(("ipv4", "ipvanyaddress"), "ipv4"),
    "ipv6": "ipv6",
}
_WORDS: dict[_Kind, str] = {
    "url": "url|uri|href|link|endpoint|webhook|website|web ?page|https?",
    "mail": "e?mail|mailbox|recipient|b?cc",
    "ipv6": "ipv6|ip6",
    "ipv4": "ip|ipv4|ip4|cidr|subnet",
    "host": "host|hostname|domain|fqdn",
}
# In a description, these are too common to mean a host.
_NAMES_OF_HOSTS = r"\b(server|proxy|site|addr|address|addresse)s?$"
# An address takes the first of these forms that its schema allows. The IP addresses are set aside for documentation.
_FORMS: dict[_Kind, tuple[str, ...]] = {
    "url": ("https://example.invalid/{text}", "http://a.invalid/{text}", "wss://a.invalid/{text}", "http://a.invalid"),
    "mail": ("{text}@example.invalid", "a@a.invalid"),
    "host": ("{text}.example.invalid", "a.invalid", "a.invalid:80"),
    "ipv4": ("192.0.2.{number}", "192.0.2.{number}/32"),
    "ipv6": ("2001:db8::{number}", "2001:db8::{number}/128"),
}
_IS_SAFE = re.compile(
    r"(https?|wss)://\w+\.invalid(/.*)?|([^.:@,;/]+@)?([\w-]+\.)+invalid(:80)?"
    r"|192\.0\.2\.\d+(/32)?|2001:db8::\d+(/128)?",
    re.DOTALL,
)
_HOST_IN_TEXT = re.compile(r"(?:(?<=://)|(?<=^//))[^/\s]+|(?<=\w@)[\w-]+(?:\.[\w-]+)+|\bwww(?:\.[\w-]+)+")
_IP_IN_TEXT = re.compile(r"(?<![\d.])(?!192\.0\.2\.)\d{1,3}(?:\.\d{1,3}){3}(?![\d.])")


class Addresses:
    def __init__(self, values: PlainValues) -> None:
        self._values = values
        self._forms: dict[tuple[Any, ...], str | None] = {}

    def made_safe(self, arguments: Any) -> Any:
        """Returns a copy whose addresses lead nowhere, and which may no longer be valid. Twice changes no more."""
        return self._safe(arguments, [self._values.top], None)

    def _safe(self, value: Any, schemas: list[Any], kind: _Kind | None, name: str = "") -> Any:
        if not isinstance(value, str | list | dict):
            return value
        # Every arm of a union is heard, so that none can hide an address.
        applied = self._applied(schemas)
        if any(value in [schema.get("const"), *as_list(schema.get("enum"))] for schema in applied):
            return value  # The server itself has named this choice.
        kind = _kind_by_words(name, applied) or kind
        if isinstance(value, str):
            return self._safe_text(value, applied, kind)
        if isinstance(value, list):
            return [self._safe(item, _of_item(applied, index), kind) for index, item in enumerate(value)]
        safe = {}
        for key, item in value.items():
            listed = [schema["properties"][key] for schema in applied if key in as_dict(schema.get("properties"))]
            if listed:
                safe[key] = self._safe(item, listed, None, key)
            else:
                safe_key = self._safe(key, [schema.get("propertyNames") for schema in applied], kind)
                safe[safe_key] = self._safe(item, _of_other_fields(applied), kind, key)
        return safe | self._in_place_of_defaults(value, applied)

    def _in_place_of_defaults(self, fields: Json, applied: list[Schema]) -> Json:
        """To leave a field out would send the tool to the address that is its default."""
        added = {}
        for schema in applied:
            for name, inner in as_dict(schema.get("properties")).items():
                default = as_dict(inner).get("default")
                if name not in fields:
                    safe = self._safe(default, [inner], None, name)
                    if safe != default:
                        added[name] = safe
        return added

    def _applied(self, schemas: list[Any]) -> list[Schema]:
        found: dict[int, Schema] = {}
        waiting = [schema for schema in schemas if isinstance(schema, dict)]
        while waiting:
            schema = waiting.pop(0)
            if id(schema) not in found:
                found[id(schema)] = schema
                waiting += sorted(references.applied_in_place(schema, self._values.root), key=repr)
        return list(found.values())

    def _safe_text(self, text: str, applied: list[Schema], by_words: _Kind | None) -> str:
        formats = [schema["format"] for schema in applied if "format" in schema]
        by_format = next((_KIND_OF_FORMAT[name] for name in formats if name in _KIND_OF_FORMAT), None)
        is_something_else = len(applied) == 1 and formats and formats[0] in FORMATS
        kind = by_format or (None if is_something_else else by_words)
        if kind is None or (not by_format and _names_nothing(text, kind)) or _IS_SAFE.fullmatch(text):
            return _without_real_hosts(text)
        form = self._form(kind, applied)
        if form is None and kind in ("url", "mail") and not re.search(r"[.:@]", text):
            return text  # Its rules allow no address, as those of "the id of the mail" don't.
        rules = {keyword: rule for schema in applied for keyword, rule in schema.items()}
        return _filled(form or _FORMS[kind][0], text, rules)

    def _form(self, kind: _Kind, applied: list[Schema]) -> str | None:
        key = kind, *map(id, applied)
        if key not in self._forms:
            arms = self._values.variants(applied[0] if applied else True)
            texts = {_filled(form, "a", {}): form for form in _FORMS[kind]}
            fitting = [text for arm in arms for text in self._values.fitting(list(texts), arm)]
            self._forms[key] = texts[fitting[0]] if fitting else None
        return self._forms[key]


def _kind_by_words(name: str, applied: list[Schema]) -> _Kind | None:
    """A name counts for more than a description."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\W_]+", " ", name).strip()
    described = " ".join(str(schema.get(keyword, "")) for schema in applied for keyword in ("title", "description"))
    for text in (words, described):
        for kind, pattern in _WORDS.items():
            if re.search(rf"(?i)\b({pattern})s?\d*\b", text):
                return kind
    # A name such as `baseurl` has no sign of where its words end.
    if re.search(r"(?i)(url|uri)s?$", words):
        return "url"
    return "host" if re.search(f"(?i){_NAMES_OF_HOSTS}|hosts?$", words) else None


def _names_nothing(text: str, kind: _Kind) -> bool:
    """Words such as "email" also describe free text, which must still get its quotes and spaces."""
    if re.search(r"[\w.:@/]", text):
        return False
    # To a socket, an empty host is this machine.
    return kind in ("url", "mail") or "'" in text


def _filled(form: str, text: str, rules: Schema) -> str:
    """Keeps as much of `text` as can do no harm, so that an edge such as a long text stays one."""
    is_path = "/{text}" in form
    if "format" in rules or "pattern" in rules:
        kept = re.sub(r"[^a-z0-9]", "", text)[: None if is_path else 63]
    elif "@" in form:
        kept = re.sub(r"[.:@,;/]", "", text)
    else:
        kept = re.sub(r"[.:@]" if is_path else r"\W", "", text)
    room = int(rules.get("maxLength", len(text) + len(form))) - len(form.replace("{text}", ""))
    number = zlib.crc32(text.encode()) % 254 + 1
    return form.format(text=kept[: max(room, 0)] or "a", number=number)


def _without_real_hosts(text: str) -> str:
    def replace(host: re.Match[str]) -> str:
        return host[0] if _IS_SAFE.fullmatch(host[0]) else "example.invalid"

    return _IP_IN_TEXT.sub("192.0.2.1", _HOST_IN_TEXT.sub(replace, text))


def _of_item(applied: list[Schema], index: int) -> list[Any]:
    leading = [item for schema in applied for item in parts.leading_items(schema)[index : index + 1]]
    return leading or [parts.other_items(schema) for schema in applied]


def _of_other_fields(applied: list[Schema]) -> list[Any]:
    by_pattern = [inner for schema in applied for inner in as_dict(schema.get("patternProperties")).values()]
    return by_pattern + [schema.get("additionalProperties") for schema in applied]
