"""Recognises credentials in data, variables and command lines, by the names that they stand under."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import credentials_in_text, forms, table_columns, yaml_blocks
from .credential import Credential, of_user, under_name
from .credentials_in_text import LONGEST_VALUE, VENDOR_PREFIXES
from .ordinary import is_ordinary
from .secret_names import is_secret_name

# In `{"Name": "DB_PASSWORD", "Value": x}`, the name of the value is the value of another key.
_VALUE_KEYS = {"value", "Value", "ParameterValue"}
_LABEL_KEYS = ("name", "Name", "key", "Key", "ParameterKey")
# A tool that types into a page is told the field under one of these keys, and what to type under `text` or `value`.
_FIELD_KEYS = {"element", "selector", "locator"}
_SECRET_FIELD = r"(?i)pass ?(?:word|code|phrase)|api[ _-]?key"
# JSON inside a text is parsed only if it may hold a secret that its structure alone gives away.
_STRUCTURE_HINTS = ('alue"', 'ecrets"', 'asswords"', 'edentials"', 'eys"', 'tokens"', '_codes"', '"kty"', '"Secret"')
# These members of a JSON Web Key are private.
_PRIVATE_MEMBERS = ("k", "d", "p", "q", "dp", "dq", "qi")
_USER_OPTIONS = {"-u", "--user", "--proxy-user", "-a", "--auth"}
# After these words, `-u` and `-a` take no password.
_WITHOUT_A_LOGIN = {"date", "push", "fetch", "branch", "sort", "diff", "run", "exec", "rsync", "cp"}
_CLIENTS = {"curl", "http", "https", "wget"}
# These options may as well take a name or a file.
_VAGUE_OPTIONS = {"--key", "--pat"}
# After these words of a command, the option takes a password. Elsewhere it may be a port or a path.
_PASSWORD_OPTIONS = {
    "mysql": "-p",
    "mariadb": "-p",
    "mysqldump": "-p",
    "sshpass": "-p",
    "login": "-p",
    "redis-cli": "-a",
}
_MOST_HARMLESS_KEYS = 10_000
_WITHOUT_TEXT = {int, float, bool, type(None)}

_harmless_keys: set[Any] = set()


def in_data(data: Any) -> Iterator[Credential]:
    """Searches JSON-like data, and the text inside it. This sees every message, so it is written for speed."""
    texts = []
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            if ":" in item or item.find("=", 0, -2) >= 0 or (len(item) > 14 and _may_be_prose_or_key(item)):
                texts.append(item)
                if item[0] in "{[" and any(hint in item for hint in _STRUCTURE_HINTS):
                    with contextlib.suppress(ValueError, RecursionError):
                        pending.append(json.loads(item))
        elif type(item) in _WITHOUT_TEXT:
            continue
        elif isinstance(item, (list, tuple)):
            pending += item
        elif isinstance(item, (dict, Mapping)):  # Asking for Mapping alone takes several times as long.
            if not _harmless_keys.issuperset(item):
                yield from _in_mapping(item)
            pending += item.values()
    if texts:
        text = "\n".join(texts)
        yield from credentials_in_text.find(text)
        for name, value in yaml_blocks.entries(text):
            yield from _under(name, value)


def in_command(words: Iterable[str]) -> Iterator[Credential]:
    """Searches `--token x`, `--token=x`, `-u bob:x`, `env=API_KEY=x`, `Authorization: Bearer x`, JSON and URLs."""
    previous = ""
    password_option = None
    takes_a_login = True
    for word in words:
        if previous == password_option:
            yield from under_name(previous, word)
        elif password_option and word.startswith(password_option):
            yield from under_name(password_option, word.removeprefix(password_option))
        elif not word.startswith("-") and (takes_a_login or previous not in ("-u", "-a")):
            yield from _after_word(previous, word)
        if word in _WITHOUT_A_LOGIN:
            takes_a_login = False
        elif word in _CLIENTS or word.endswith((".py", ".js")) or "mcp" in word:
            takes_a_login = True
        password_option = _PASSWORD_OPTIONS.get(word, password_option)
        yield from _in_word(word)
        is_whole_command_line = " -" in word
        if is_whole_command_line:
            yield from in_command(part.strip("\"'") for part in word.split())
        previous = word


def in_variable(name: str, value: str) -> Iterator[Credential]:
    if is_secret_name(name):
        yield from under_name(name, value)
    if name.lower().endswith("_proxy") and "://" not in value:
        value = f"http://{value}"  # A proxy may be named without its scheme.
    yield from forms.find(value[:LONGEST_VALUE])
    yield from credentials_in_text.in_webhooks(value[:LONGEST_VALUE])


def _may_be_prose_or_key(text: str) -> bool:
    return " " in text or "\n" in text or text[0] == "<" or text.startswith(VENDOR_PREFIXES)


def _after_word(previous: str, word: str) -> Iterator[Credential]:
    if previous in _USER_OPTIONS and ":" in word:
        user, _, password = word.partition(":")
        is_user_and_group = user.isdigit() or user == password == "root"
        if not is_user_and_group:
            yield from of_user(user, password)
    elif re.fullmatch(r"--?[\w-]+", previous):
        if is_secret_name(previous) or (previous in _VAGUE_OPTIONS and not is_ordinary(word)):
            yield from under_name(previous, word)
    elif re.fullmatch(r"\w+_\w+", previous) and is_secret_name(previous):
        is_a_value = "=" not in word.rstrip("=") and not is_ordinary(word)
        if is_a_value:
            yield from under_name(previous, word)


def _in_word(word: str) -> Iterator[Credential]:
    rest = word
    while assignment := re.match(r"([\w.-]+)(:?)=(?!=)", rest):
        name, is_json = assignment.groups()
        rest = rest[assignment.end() :]
        if is_json:
            rest = rest.strip('"')
        if name.startswith("-"):
            yield from _after_word(name, rest)
        elif is_secret_name(name):
            yield from under_name(name, rest)
    yield from credentials_in_text.find(word)
    if rest != word:
        yield from credentials_in_text.find(rest)


def _in_mapping(mapping: Mapping[Any, Any]) -> Iterator[Credential]:
    for key, value in mapping.items():
        if not isinstance(key, str):
            continue
        if key in _VALUE_KEYS:
            if _is_labelled_secret(mapping):
                yield from _under(key, value)
        elif key in ("columns", "fields"):
            if isinstance(value, list):
                yield from table_columns.in_rows(value, mapping.get("rows"))
        elif key in _FIELD_KEYS:
            if isinstance(value, str) and re.search(_SECRET_FIELD, value):
                for typed in ("text", "value"):
                    yield from _under(typed, mapping.get(typed))
        elif key == "kty":
            for member in _PRIVATE_MEMBERS:
                yield from _under(f'"{member}"', mapping.get(member))
        elif key == "tokens":
            # These may as well be a count, or the words of a text.
            yield from (found for found in _under(key, value) if not is_ordinary(found.value))
        elif key == "kind":
            if value == "Secret":  # This is how Kubernetes stores them.
                yield from _under("secrets", mapping.get("data"))
        elif is_secret_name(key):
            yield from _under(key, value)
        elif len(_harmless_keys) < _MOST_HARMLESS_KEYS and len(key) < 100:
            _harmless_keys.add(key)


def _is_labelled_secret(mapping: Mapping[Any, Any]) -> bool:
    if mapping.get("sensitive") is True or mapping.get("Type") == "SecureString":
        return True
    labels = [mapping.get(key) for key in _LABEL_KEYS]
    return any(isinstance(label, str) and is_secret_name(label) for label in labels)


def _under(name: str, value: Any) -> Iterator[Credential]:
    """The credentials in the text, number, list or object that stands under a secret-looking name."""
    items = value if isinstance(value, list | tuple) else [value]
    for item in items:
        if isinstance(item, str | int):
            yield from under_name(name, str(item))
        elif isinstance(item, Mapping):
            for key, member in item.items():
                if isinstance(member, str) and _is_secret_member(name, str(key), member):
                    yield from under_name(str(key), member)


def _is_secret_member(container: str, key: str, value: str) -> bool:
    """`secrets` holds nothing else. An object under `password` may be a schema, and `credentials` has a user too."""
    if key in _VALUE_KEYS:
        return True
    has_secret_name = is_secret_name(f"{container} {key}")
    holds_only_secrets = container.lower().endswith(("secrets", "passwords"))
    if holds_only_secrets:
        return has_secret_name or not is_ordinary(value)
    return has_secret_name and not is_ordinary(value)
