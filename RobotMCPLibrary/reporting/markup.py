"""Masks Robot's messages, which may be HTML, without damage to the markup."""

import html
import re
from collections.abc import Iterator

from ..masking import secrets
from ..masking.search import Span

_HTML = "*HTML*"


def mask_html(markup: str) -> str:
    markup = secrets.replace(markup, list(_unescaped_secrets(markup)), html.escape(secrets.MASK))
    # Odd pieces are tags.
    pieces = re.split(r"(<[A-Za-z/!][^<>]*>)", markup)
    pieces[::2] = [_mask_escaped(text, 1) if text else "" for text in pieces[::2]]
    pieces[1::2] = [_mask_tag(tag) if len(tag) > 16 else tag for tag in pieces[1::2]]
    return "".join(pieces)


def mask_status(message: str) -> str:
    """The message of a test, suite or keyword."""
    return _HTML + mask_html(message[len(_HTML) :]) if message.startswith(_HTML) else secrets.mask(message)


def _unescaped_secrets(markup: str) -> Iterator[Span]:
    """Careless HTML holds values as they are, so that a part of one may pass for a tag or an entity."""
    for start, end in secrets.find(markup, secrets.DISTINCTIVE):
        # Servers choose secrets too. One that took half a tag away would turn the text after it into markup.
        if re.search("[<&]", markup[start:end]) and not any(_inside_tag(markup, at) for at in (start, end)):
            yield start, end


def _inside_tag(markup: str, position: int) -> bool:
    return markup.rfind("<", 0, position) > markup.rfind(">", 0, position)


def _mask_tag(tag: str) -> str:
    # A short secret would turn up by chance in styles, coordinates and the data of images.
    return re.sub(
        r"""(?<==)(["']?)((?<=")[^"]*|(?<=')[^']*|[^\s>]*)""",
        lambda value: value[1] + _mask_escaped(value[2], secrets.DISTINCTIVE),
        tag,
    )


def _mask_escaped(text: str, shortest: int) -> str:
    plain = html.unescape(text)
    masked = secrets.mask(plain, shortest)
    return text if masked == plain else html.escape(masked, quote=shortest > 1)
