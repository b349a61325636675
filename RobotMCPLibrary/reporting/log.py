"""Writes the transcript into Robot's log."""

from robot.api import logger
from robot.running.context import EXECUTION_CONTEXTS

from . import diagram, exchanges, secrets, transcript

_MAX_WARNINGS = 20

sequence = diagram.Sequence()
"""What the current test has exchanged."""


def flush() -> None:
    """Log what has been recorded since the last call: one message, since each costs Robot time, and the warnings."""
    if not (events := transcript.take()):
        return
    warnings = [event for event in events if event.kind == "warning"]
    if len(warnings) < len(events) and _info_is_logged():
        sequence.extend(events)
        logger.info(exchanges.as_html(events), html=True)
    for event in warnings[:_MAX_WARNINGS]:
        detail = "" if event.body is None else f" {secrets.quote(event.body)}"
        logger.warn(secrets.quote(event.title, 2000) + detail)
    if len(warnings) > _MAX_WARNINGS:
        logger.warn("More warnings from the same keyword are left out of the log.")


def _info_is_logged() -> bool:
    context = EXECUTION_CONTEXTS.current
    return context is not None and context.output.log_level.level in ("INFO", "DEBUG", "TRACE")
