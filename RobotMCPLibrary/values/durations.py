"""Reads a length of time in Robot's formats, such as `1.5`, `1 min 30 s` and `01:30`, without importing Robot."""

import contextlib
import re
from datetime import timedelta

_UNITS = [
    (1e-9, "n ns nanosecond nanoseconds"),
    (1e-6, "u us μs microsecond microseconds"),
    (1e-3, "ms msec msecs millis millisec millisecs millisecond milliseconds"),
    (1, "s sec secs second seconds"),
    (60, "m min mins minute minutes"),
    (3600, "h hour hours"),
    (86_400, "d day days"),
    (604_800, "w week weeks"),
]
_SECONDS_IN_UNIT = {name: seconds for seconds, names in _UNITS for name in names.split()}
_AMOUNT = re.compile(r"(\+?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)([a-zμ]+)")
_CLOCK = re.compile(r"\+?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)")


def seconds_in(value: object) -> float | None:
    """Returns None for what is no length of time. Text and numbers are rounded to milliseconds, as Robot does."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if not isinstance(value, str | int | float):
        return None
    with contextlib.suppress(ValueError, OverflowError):
        return round(float(value), 3)
    text = "".join(str(value).lower().split())
    clock = _CLOCK.fullmatch(text)
    if clock:
        hours, minutes, seconds = map(float, clock.groups("0"))
        return round(hours * 3600 + minutes * 60 + seconds, 3)
    return _sum_of_amounts(text)


def _sum_of_amounts(text: str) -> float | None:
    if not text or _AMOUNT.sub("", text):
        return None
    amounts: dict[float, float] = {}
    for number, name in _AMOUNT.findall(text):
        unit = _SECONDS_IN_UNIT.get(name)
        if unit is None or unit in amounts:
            return None
        amounts[unit] = float(number)
    return round(sum(unit * amounts[unit] for unit in sorted(amounts)), 3)
