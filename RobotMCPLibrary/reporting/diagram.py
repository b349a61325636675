"""A sequence diagram of what one test exchanged, as inline SVG in the colours of log.html."""

from collections import deque
from html import escape
from typing import NamedTuple

from ..masking import secrets
from ..runtime.event import Event
from ..runtime.transcript import CLIENT
from .charts import duration

STEPS = 40  # So many are shown from the beginning, and as many from the end.
LANES = 8
_OTHERS = "others"
_CHARACTER = 6.7  # A character of the monospaced font is so many pixels wide.
_ROW = 24
_TOP = 34


class _Step(NamedTuple):
    """One arrow. It leaves out the event's body, which may be large."""

    source: str
    target: str
    title: str
    kind: str
    failed: bool
    seconds: float


class Sequence:
    def __init__(self) -> None:
        self._first: list[_Step] = []
        self._last: deque[_Step] = deque(maxlen=STEPS)
        self._count = 0
        self.peers: set[str] = set()
        """Each party but Robot: servers, the clients of fakes, and a login's browser and authorization server."""

    def extend(self, events: list[Event]) -> None:
        previous = None
        for event in events:
            if event.kind in ("request", "response", "notification"):
                request = event.request
                repeats_the_last_title = request and request is previous and request.title == event.title
                title = "" if repeats_the_last_title else event.title
                previous = event
                seconds = event.time - request.time if request else 0
                steps = self._first if self._count < STEPS else self._last
                steps.append(_Step(event.source, event.target, title, event.kind, event.failed, seconds))
                self._count += 1
                self.peers |= {event.source, event.target} - {CLIENT}

    def as_html(self) -> str:
        steps = [*self._first, *self._last]
        parties = dict.fromkeys(name for step in steps for name in (step.source, step.target))
        names = sorted(parties, key=lambda name: name != CLIENT)
        if len(names) > LANES:
            names[LANES - 1 :] = [_OTHERS]
        gap = max(170, min(340, 1000 // len(names)))
        xs = {name: 85 + gap * number for number, name in enumerate(names)}
        last_x = xs[names[-1]]
        parts = []
        y = _TOP
        for number, step in enumerate(steps):
            if number == STEPS and self._count > len(steps):
                y += _ROW
                parts.append(f'<text x="91" y="{y - 6}">{self._count - len(steps):,} more messages</text>')
            y += _ROW
            parts.append(_arrow(xs.get(step.source, last_x), xs.get(step.target, last_x), y, step, gap))
        lanes = "".join(_lane(name, x, y + 10, 160 if name == names[0] else gap - 10) for name, x in xs.items())
        width = 85 + gap * len(names) - gap // 2
        height = y + 12
        return (
            f'<details open><summary><b>Sequence diagram</b></summary><svg viewBox="0 0 {width} {height}" '
            f'style="width:100%;max-width:{width}px;font:11px monospace" fill="currentColor" role="img" '
            f'aria-label="Sequence diagram">{lanes}{"".join(parts)}</svg></details>'
        )


def _lane(name: str, x: int, bottom: int, room: int) -> str:
    label = _fit(name, room - 12, keep_end=True)
    width = round(len(label) * _CHARACTER) + 12
    return (
        f'<path d="M{x} 26V{bottom}" stroke="var(--secondary-color)"/><g><title>{escape(secrets.quote(name))}</title>'
        f'<rect x="{x - width // 2}" y="4" width="{width}" height="22" rx="3" fill="var(--primary-color)"/>'
        f'<text x="{x}" y="19" text-anchor="middle">{escape(label)}</text></g>'
    )


def _arrow(start: int, end: int, y: int, step: _Step, gap: int) -> str:
    title = step.title
    dashes = ""
    if step.kind == "response":
        words = [title, "failed" if step.failed else "", duration(step.seconds)]
        title = " · ".join(word for word in words if word)
        dashes = " stroke-dasharray=4"
    start_tag = "<g class=fail>" if step.failed else "<g>"
    label = _fit(title, max(abs(end - start), gap) - 14)
    back = 7 if end < start else -7
    return (
        f"{start_tag}<title>{escape(secrets.quote(title))}</title>"
        f'<path d="M{start} {y}H{end}" stroke="currentColor"{dashes} />'
        f'<path d="M{end} {y}l{back} -4v8z"/>'
        f'<text x="{min(start, end) + 10}" y="{y - 5}">{escape(label)}</text></g>'
    )


def _fit(text: str, pixels: int, keep_end: bool = False) -> str:
    """Cuts `text` to a width. `keep_end` is for commands and URLs, which differ at their ends."""
    text = secrets.mask(secrets.quote(text, 2000))  # The cut could part a secret from its name.
    room = int(pixels / _CHARACTER)
    if len(text) <= room:
        return text
    return f"...{text[3 - room :]}" if keep_end else f"{text[: room - 3]}..."
