"""The secrets of this process: learning them, masking them, and quoting text so that they can be masked later.

A *known* secret is certainly one. A *suspected* value merely stood under a name such as `password`. Only the code that
writes to a file or a console calls `mask`, so that whatever a test sees is true. Any thread may call these functions.
"""

import json
import os
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import credentials, credentials_in_text, forms, nameless_keys
from .credential import Credential, after_scheme
from .ordinary import is_ordinary
from .search import Span
from .secret_names import is_secret_name
from .spellings import visible as visible
from .store import Store

MASK = "<secret>"

_MAX_DEPTH = 30
_MORE_THAN_A_WORD = r"(?=.{8})\w+(?:[-.]\w+)+"
_USER_AND_PASSWORD = r"([\w.@-]+):(?!//)(\S+)"
_VARIABLE = r"[$@&%]\{|^[$%]\w+$"
_TEMPLATE = r"[$%]\{[^{}]*\}"

_lock = threading.RLock()
_store = Store()


# Learning


def add(value: str) -> None:
    """Makes `value` a known secret, which is masked wherever it turns up, earlier or later."""
    if value in _store.declared or not value.strip() or value == MASK:
        return
    with _lock:
        _store.add_known(value, is_declared=True)
        _note(after_scheme(value), is_declared=True)
        _note(credentials_in_text.find(value), is_declared=True)
        _suspect(nameless_keys.in_urls(value))
        login = re.fullmatch(_USER_AND_PASSWORD, value)
        if login:
            _note([Credential(login[1], login[2])])


def add_texts_in(data: Any) -> None:
    """Does the same for each text value in JSON that is secret as a whole, since each may turn up alone."""
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            add(item)
        elif isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list | tuple):
            pending += item


def learn_forms(text: str) -> None:
    """Notes only the credentials that their form gives away, which is quick and safe enough for any message."""
    for found in forms.find(text):
        if not re.search(_TEMPLATE, found.value):
            _note([found])


def learn(data: Any) -> None:
    """Notes the secrets in text or JSON-like data (arguments, results, `env`), going by the names above them."""
    _note(credentials.in_data(data))


def learn_command(words: Iterable[str]) -> None:
    """Notes the credentials in a command line."""
    _note(credentials.in_command(words))


def learn_request(url: str, headers: Mapping[str, str]) -> None:
    """Makes known the credentials in the URL and the headers that we connect with."""
    for found in [*credentials.in_command([url]), *credentials.in_data(dict(headers))]:
        # A cookie such as `theme=dark`, or a parameter such as `code=en`, need not be a credential.
        if found.is_certain or is_secret_name(found.name) or not is_ordinary(found.value):
            add(found.value)
        else:
            _note([found])
    learn_addresses([url])


def learn_addresses(texts: Iterable[str]) -> None:
    """Suspects the random-looking parts of the URLs that a server is reached or started with."""
    for text in texts:
        _suspect(nameless_keys.in_urls(text))


def learn_nameless(words: Iterable[str]) -> None:
    """Does the same, and also suspects each word that looks random as a whole."""
    for word in words:
        _suspect(nameless_keys.found_in(word))


def learn_source(cells: Sequence[str]) -> None:
    """Notes the credentials typed in a keyword's arguments. The name of a variable is not one."""
    _note(found for found in credentials.in_command(cells) if not re.search(_VARIABLE, found.value))
    for cell in cells:
        _suspect(nameless_keys.in_endpoints(cell))


def learn_variable(name: str, value: str) -> None:
    """Notes a variable of Robot or of the environment, if its name looks secret or it holds a URL with a password."""
    _note(credentials.in_variable(name, value))
    _suspect(nameless_keys.in_endpoints(value[: credentials_in_text.LONGEST_VALUE]))


def learn_environment() -> None:
    for name, value in os.environ.copy().items():
        learn_variable(name, value)


def count() -> int:
    """A number that grows whenever `mask` would mask more than before. It is 0 while there is nothing to mask."""
    return _store.count


def forget() -> None:
    """Starts afresh, for tests."""
    global _store
    _store = Store()


def _suspect(keys: Iterable[str]) -> None:
    for key in keys:
        with _lock:
            _store.add_suspected_anywhere(key)


def _note(found: Iterable[Credential], *, is_declared: bool = False) -> None:
    for name, value, is_certain in found:
        if MASK in value or not value.strip():
            continue
        with _lock:
            # Documentation is full of `user:password@host`, so the form alone doesn't make an ordinary word known.
            is_bearer_token = name == "Bearer" and re.fullmatch(_MORE_THAN_A_WORD, value)
            if is_certain and (is_bearer_token or not is_ordinary(value)):
                _store.add_known(value, is_declared=is_declared)
            else:
                _store.add_suspected(name, value)


# Masking


def mask(text: str, shortest: int = 1) -> str:
    """`text` with each secret replaced. `shortest` spares shorter ones, for text that also has a structure to keep."""
    return replace(text, find(text, shortest))


def mask_known(text: str) -> str:
    """For contracts and generated files: replaces only known secrets that can't be there by chance."""
    return replace(text, find_known(text))


def find(text: str, shortest: int = 1) -> list[Span]:
    """Where `mask` would mask."""
    if not _store.count:
        return []
    with _lock:
        return _store.find(text, shortest)


def find_known(text: str) -> list[Span]:
    """Where `mask_known` would mask."""
    if not _store.known:
        return []
    with _lock:
        return _store.find_known(text)


def find_declared(text: str) -> list[Span]:
    """The same for names and tags, without the credentials that are known only by their form in some text."""
    if not _store.declared:
        return []
    with _lock:
        return _store.find_known(text, only_declared=True)


def replace(text: str, spans: list[Span], replacement: str = MASK) -> str:
    if not spans:
        return text
    # Earlier masks count as finds, so that masking twice changes nothing even if "secret" is a secret.
    earlier = [found.span() for found in re.finditer(MASK, text)]
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans + earlier):
        if start >= done:
            parts += text[done:start], replacement
        done = max(done, end)
    return "".join(parts) + text[done:]


# Quoting


def quote(value: Any, limit: int = 500) -> str:
    """A server's or user's text or JSON, fit for a failure message: cut short, with control characters visible.

    It is not masked, since a test may catch the message. It is cut so that it can be masked when it is written.
    """
    if isinstance(value, bytes | bytearray):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, str):
        return visible(cut(value, limit))
    text = json.dumps(abridge(value, limit, limit), ensure_ascii=False)
    end = cut_position(text, limit)
    return visible(text if end >= len(text) else f"{text[:end]}...")


def cut(text: str, limit: int) -> str:
    """The first `limit` characters of `text`, and a note of its length if it has more."""
    end = cut_position(text, limit)
    return text if end >= len(text) else f"{text[:end]}... ({len(text):,} characters)"


def cut_position(text: str, position: int) -> int:
    """`position`, or the end of the secret that it falls in. A few characters of a secret would not be recognised."""
    if position >= len(text):
        return position
    offset = max(0, position - _store.reach)
    moved = position - offset
    for start, end in sorted(find(text[offset : position + _store.reach])):
        if start < moved < end:
            moved = end
    return offset + moved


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
