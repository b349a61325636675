"""Tells what else a tester may have meant by text that must be absent."""

import re

from ..errors import UsageError
from ..masking import secrets
from . import patterns
from .matching import spelt_by, unlisted
from .time_limit import TimeLimit

_MISSPELT_PREFIX = re.compile(r"regexp?:", re.IGNORECASE)
_SIGN_OF_REGEXP = re.compile(r"\.[*+]|(\\[dws]|\])(\+|\{\d)|^[\w-]+(\|[\w-]+)+$")


def other_readings(text: str, limit: TimeLimit) -> list[str]:
    """A secret means only itself."""
    readings = [unlisted(text), _as_regexp(text, limit)]
    others = [reading for reading in readings if reading and reading != text]
    return others if others and secrets.mask(text) != secrets.MASK else []


def _as_regexp(text: str, limit: TimeLimit) -> str | None:
    if text.startswith(patterns.PREFIXES) or not isinstance(spelt_by(text), str):
        return None
    prefix = _MISSPELT_PREFIX.match(text)
    if not prefix and not _SIGN_OF_REGEXP.search(text):
        return None
    reading = "REGEXP:" + (text[prefix.end() :] if prefix else text)
    try:
        expression = patterns.implied_by(reading, limit)
    except UsageError:
        if prefix:
            raise
        # Text that is no valid expression wasn't meant as one.
        return None
    fits_any_text = expression is None or expression.find("") is not None
    return None if fits_any_text else reading
