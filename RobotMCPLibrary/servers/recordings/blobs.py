"""Finds and masks the secrets inside base64, which stays base64."""

import base64
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ...masking import secrets
from ...masking.ordinary import DISTINCTIVE

# Base64 is a whole value, a string in JSON text, or the end of a data URI.
_ENCODED = re.compile(r'(?:\A|(?<=")|(?<=;base64,))[A-Za-z0-9+/]{12,}+={0,2}(?![^"\')])')
# With this, bytes that are no text come back as they were.
_KEEPING_BYTES = "surrogateescape"

# It gets base64 and the text in it, and returns what is to stand for the base64.
_Change = Callable[[str, str], str]


def learn(value: Any) -> None:
    def learn_from(encoded: str, text: str) -> str:
        secrets.learn(text)
        return encoded

    _changed(value, learn_from)


def masked(value: Any, *, is_sent: bool) -> Any:
    """What the client sent is masked as a whole, since only a plain mask matches in a replay."""
    return _changed(value, partial(_masked, is_sent=is_sent)) if secrets.count() else value


def holds_a_mask(encoded: str) -> bool:
    return bool(_ENCODED.fullmatch(encoded)) and secrets.MASK in _text_in(encoded, _KEEPING_BYTES)


def _masked(encoded: str, text: str, *, is_sent: bool) -> str:
    # Among bytes that are no text, a short secret may be there by chance.
    without = secrets.mask(text, DISTINCTIVE if re.search("[\udc80-\udcff]", text) else 1)
    is_itself_a_secret = without != text and (0, len(encoded)) in secrets.find(encoded, DISTINCTIVE)
    if without == text or is_itself_a_secret:
        return encoded
    return secrets.MASK if is_sent else base64.b64encode(without.encode(errors=_KEEPING_BYTES)).decode()


def _changed(value: Any, change: _Change, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _changed(member, change, key) for key, member in value.items()}
    if isinstance(value, list):
        return [_changed(member, change) for member in value]
    if not isinstance(value, str):
        return value

    def one(encoded: str, errors: str) -> str:
        text = _text_in(encoded, errors)
        return change(encoded, text) if text else encoded

    # A blob is base64 for sure, so it may be short, wrapped, or an archive with text in it.
    if name == "blob":
        return one(value, _KEEPING_BYTES)
    return _ENCODED.sub(lambda found: one(found[0], "strict"), value)


def _text_in(encoded: str, errors: str) -> str:
    try:
        bare = "".join(encoded.split()).rstrip("=")
        return base64.b64decode(bare + "=" * (-len(bare) % 4), validate=True).decode(errors=errors)
    except ValueError:
        return ""
