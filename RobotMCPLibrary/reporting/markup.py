"""Masks Robot's messages, which may be HTML, without damage to the markup."""

import html
import re
from collections.abc import Iterator

from ..masking import secrets
from ..masking.ordinary import DISTINCTIVE
from ..masking.search import Span

_HTML = "*HTML*"
_ESCAPED_MASK = html.escape(secrets.MASK)
_TAG = r"(<[A-Za-z/!][^<>]*>)"
_ATTRIBUTE_VALUE = r"""(?<==)(["']?)((?<=")[^"]*|(?<=')[^']*|[^\s>]*)"""
_SHORTEST_TAG_WITH_A_SECRET = DISTINCTIVE + 2


def mask_html(markup: str) -> str:
    plain = html.unescape(markup)
    spans = secrets.find(markup)
    if not spans and (plain == markup or not secrets.find(plain)):
        return markup
    if any(_may_pass_for_markup(markup[start:end]) for start, end in spans):
        markup = secrets.replace(markup, list(_unescaped_secrets(markup)), _ESCAPED_MASK)
    pieces = re.split(_TAG, markup)
    pieces[::2] = [_mask_escaped(text) for text in pieces[::2]]
    pieces[1::2] = [_mask_tag(tag) for tag in pieces[1::2]]
    return "".join(pieces)


def mask_status(message: str) -> str:
    """Masks the message of a test, suite or keyword, which is HTML if it starts with `*HTML*`."""
    if message.startswith(_HTML):
        return _HTML + mask_html(message.removeprefix(_HTML))
    return secrets.mask(message)


def _unescaped_secrets(markup: str) -> Iterator[Span]:
    """Careless HTML holds values as they are, so that a part of one may pass for a tag or an entity."""
    for start, end in secrets.find(markup, DISTINCTIVE):
        # Servers choose secrets too. One that took half a tag away would turn the text after it into markup.
        splits_a_tag = _is_inside_tag(markup, start) or _is_inside_tag(markup, end)
        if _may_pass_for_markup(markup[start:end]) and not splits_a_tag:
            yield start, end


def _may_pass_for_markup(text: str) -> bool:
    return "<" in text or "&" in text


def _is_inside_tag(markup: str, position: int) -> bool:
    return markup.rfind("<", 0, position) > markup.rfind(">", 0, position)


def _mask_tag(tag: str) -> str:
    if len(tag) < _SHORTEST_TAG_WITH_A_SECRET:
        return tag
    # A short secret would turn up by chance in styles, coordinates and the data of images.
    tag = re.sub(_ATTRIBUTE_VALUE, lambda value: value[1] + _mask_escaped(value[2], DISTINCTIVE), tag)
    # What looks like the name of a tag or an attribute may be a secret in angle brackets.
    names = [(start, end) for start, end in secrets.find_known(tag) if not re.search("""[<>"']""", tag[start:end])]
    return secrets.replace(tag, names, _ESCAPED_MASK)


def _mask_escaped(text: str, shortest: int = 1) -> str:
    plain = html.unescape(text)
    masked = secrets.mask(plain, shortest)
    if masked == plain:
        return text
    return html.escape(masked, quote=shortest > 1)
