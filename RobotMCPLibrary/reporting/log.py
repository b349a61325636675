"""Writes the transcript into Robot's log."""

from robot.api import logger

from . import secrets, transcript


def flush() -> None:
    """Log what has been recorded since the last call."""
    for event in transcript.take():
        text = secrets.mask(f"{event.source} -> {event.target}: {event.title} {secrets.quote(event.body)}")
        logger.write(text, "WARN" if event.kind == "warning" else "INFO")
