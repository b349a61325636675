"""Writes the transcript into Robot's log."""

from robot.api import logger

from ..lifetime import robot_internals
from ..runtime import transcript
from ..runtime.event import Event
from . import diagram, exchanges

sequence = diagram.Sequence()
"""What the current test has exchanged."""


def flush() -> None:
    """Logs what has been recorded since the last call: the warnings, and one message, since each costs Robot time."""
    events = transcript.take()
    if not events:
        return
    level = robot_internals.log_level()
    if any(event.kind != "warning" for event in events) and level in ("INFO", "DEBUG", "TRACE"):
        _excuse_probes(events)
        sequence.extend(events)
        logger.info(exchanges.as_html(events, brief=level == "INFO"), html=True)
    for warning in transcript.warnings_in(events):
        logger.warn(warning)


def _excuse_probes(events: list[Event]) -> None:
    """Every older server refuses server/discover. That is no failure if the handshake then succeeds."""
    refusals = [event for event in events if event.failed and (event.request or event).title == "server/discover"]
    for probe in refusals:
        answers = (event for event in events if event.request and event.source == probe.source)
        if any(answer.title == "initialize" and not answer.failed for answer in answers):
            probe.failed = False
            probe.title = "not supported"


transcript.writers.append(flush)
