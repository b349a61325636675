"""Reads ISO 8601 times, so that they are ordered as moments and not as text."""

import re
from datetime import date, datetime, timedelta
from typing import Any

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# A missing zone or time of day can't turn round the order of two times that are further apart than this.
_CLEAR_DISTANCE = timedelta(days=2)


def as_times(value: Any, expected: Any) -> tuple[datetime, datetime] | None:
    """Returns both as times that can be ordered, or None if they aren't times, or their order is open."""
    one, other = _as_time(value), _as_time(expected)
    if one is None or other is None:
        return None
    same_form = (one.tzinfo is None) == (other.tzinfo is None) and _is_day(value) == _is_day(expected)
    if same_form:
        return one, other
    one, other = one.replace(tzinfo=None), other.replace(tzinfo=None)
    return (one, other) if abs(one - other) > _CLEAR_DISTANCE else None


def is_less_exact(value: Any, expected: Any) -> bool:
    """Tells whether one of two times is the other without its zone, or without its time of day."""
    one, other = _as_time(value), _as_time(expected)
    if one is None or other is None or as_times(value, expected):
        return False
    if _is_day(value) or _is_day(expected):
        return one.date() == other.date()
    return one.replace(tzinfo=None) == other.replace(tzinfo=None)


def _as_time(value: Any) -> datetime | None:
    text = _spelling(value)
    if not _DATE.match(text):
        return None
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return None


def _is_day(value: Any) -> bool:
    return _DATE.fullmatch(_spelling(value)) is not None


def _spelling(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | date) else ""
