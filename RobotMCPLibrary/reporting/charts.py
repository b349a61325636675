"""Small inline charts. They take their colours from log.html, so they follow its light and dark themes."""

import math
from collections import Counter
from collections.abc import Sequence

_BARS = 40
_BAR_WIDTH = 12
_TOP = 30
_BASE = 110
_LEFT = 10


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    decimals = 0 if seconds >= 0.1 else 1
    return f"{seconds * 1000:.{decimals}f} ms"


def latency_chart(seconds: Sequence[float]) -> str:
    """A histogram of how long calls took, with the median and the 95th percentile marked."""
    if not seconds:
        return ""
    ordered = sorted(seconds)
    slowest = ordered[-1] or 1e-6
    width = _BARS * _BAR_WIDTH
    counts = Counter(min(int(value / slowest * _BARS), _BARS - 1) for value in ordered)
    tallest = max(counts.values())
    parts = []
    for bar, count in counts.items():
        height = max(2, round(count / tallest * (_BASE - _TOP)))
        parts.append(
            f'<rect x="{_LEFT + bar * _BAR_WIDTH}" y="{_BASE - height}" width="{_BAR_WIDTH - 1}" height="{height}" '
            f'fill="var(--link-color)"><title>{count:,} from {duration(slowest * bar / _BARS)}</title></rect>'
        )
    for name, share, y in ("median", 0.5, 11), ("95%", 0.95, 24):
        value = ordered[math.ceil(share * len(ordered)) - 1]
        x = _LEFT + round(value / slowest * width)
        anchor, offset = ("end", -4) if x > width / 2 else ("start", 4)
        parts.append(
            f'<path d="M{x} {y - 9}V{_BASE}" stroke="currentColor" stroke-dasharray="2"/>'
            f'<text x="{x + offset}" y="{y}" text-anchor="{anchor}">{name} {duration(value)}</text>'
        )
    return (
        f'<svg width="{width + 2 * _LEFT}" height="{_BASE + 18}" font-size="11" fill="currentColor" role="img" '
        f'aria-label="Latency of the calls">{"".join(parts)}<path d="M{_LEFT} {_BASE}h{width}" stroke="currentColor"/>'
        f'<text x="{_LEFT}" y="{_BASE + 14}">0</text>'
        f'<text x="{_LEFT + width // 2}" y="{_BASE + 14}" text-anchor="middle">{len(ordered):,} calls</text>'
        f'<text x="{_LEFT + width}" y="{_BASE + 14}" text-anchor="end">{duration(ordered[-1])}</text></svg>'
    )
