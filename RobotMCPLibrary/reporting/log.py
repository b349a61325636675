"""Writes the transcript into Robot's log."""

import itertools
from collections import Counter

from robot.api import logger

from ..lifetime import robot_internals
from ..masking import secrets
from ..runtime import transcript
from ..runtime.event import Event
from . import diagram, exchanges

_MAX_WARNINGS = 20

sequence = diagram.Sequence()
"""What the current test has exchanged."""


def flush() -> None:
    """Logs what has been recorded since the last call: the warnings, and one message, since each costs Robot time."""
    events = transcript.take()
    if not events:
        return
    warnings = [event for event in events if event.kind == "warning"]
    level = robot_internals.log_level()
    if len(warnings) < len(events) and level in ("INFO", "DEBUG", "TRACE"):
        _excuse_probes(events)
        sequence.extend(events)
        logger.info(exchanges.as_html(events, brief=level == "INFO"), html=True)
    if warnings:
        _warn(warnings)


def _warn(warnings: list[Event]) -> None:
    counts = Counter(map(_as_text, warnings))
    for text, count in itertools.islice(counts.items(), _MAX_WARNINGS):
        logger.warn(text if count == 1 else f"{text} ({count:,} times)")
    if len(counts) > _MAX_WARNINGS:
        logger.warn("More warnings from the same keyword are left out of the log.")


def _as_text(warning: Event) -> str:
    detail = "" if warning.body is None else f" {secrets.quote(warning.body)}"
    return secrets.quote(warning.title, 2000) + detail


def _excuse_probes(events: list[Event]) -> None:
    """Every older server refuses server/discover. That is no failure if the handshake then succeeds."""
    refusals = [event for event in events if event.failed and (event.request or event).title == "server/discover"]
    for probe in refusals:
        answers = (event for event in events if event.request and event.source == probe.source)
        if any(answer.title == "initialize" and not answer.failed for answer in answers):
            probe.failed = False
            probe.title = "not supported"


transcript.writers.append(flush)
