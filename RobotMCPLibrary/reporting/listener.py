"""Adds sequence diagrams and tool coverage to Robot's results, and starts the masking of the run."""

from typing import Any

from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn

from ..runtime import tool_usage
from . import diagram, log, masked_run


class ReportListener:
    ROBOT_LISTENER_API_VERSION = 3
    ROBOT_LISTENER_PRIORITY = -100  # The listeners that unwind scopes come first, so their traffic is in the diagram.

    def __init__(self) -> None:
        if BuiltIn().robot_running:
            masked_run.start()

    def start_test(self, data: Any, result: Any) -> None:
        log.sequence = diagram.Sequence()

    def end_test(self, data: Any, result: Any) -> None:
        log.flush()
        sequence = log.sequence
        log.sequence = diagram.Sequence()
        if len(sequence.peers) > 1 or (sequence.peers and result.failed):
            logger.info(sequence.as_html(), html=True)

    def end_suite(self, data: Any, result: Any) -> None:
        log.flush()
        if tool_usage.servers or tool_usage.requirements:
            from . import coverage

            # The top suite may not import the library, and then its own end is never heard here.
            while result.parent:
                result = result.parent
            coverage.publish(result)
