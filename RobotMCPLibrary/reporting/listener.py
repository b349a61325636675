"""Adds diagrams and tool coverage to Robot's results, and keeps secrets out of them."""

import atexit
import gc
from functools import cache, wraps
from pathlib import Path
from typing import Any

from robot.api import logger
from robot.api.types import Secret
from robot.libraries.BuiltIn import BuiltIn
from robot.output import LOGGER
from robot.output.loggerapi import LoggerApi
from robot.variables import Variables

from ..masking import secrets
from ..runtime import tool_usage
from . import diagram, log, markup, scrub


class ReportListener:
    """Masks what is known so far, before Robot writes it to the console or a file."""

    ROBOT_LISTENER_API_VERSION = 3
    ROBOT_LISTENER_PRIORITY = -100  # after the listeners that unwind scopes or change messages

    def __init__(self) -> None:
        if BuiltIn().robot_running and not _FinalPass.current:
            _FinalPass.current = _FinalPass()
            LOGGER.register_logger(_FinalPass.current)
            _watch_secret_objects()
            _watch_variables()

    def log_message(self, message: Any) -> None:
        if secrets.count() and message.message:
            message.message = (markup.mask_html if message.html else secrets.mask)(message.message)

    def message(self, message: Any) -> None:
        if message.level in ("WARN", "ERROR"):
            secrets.learn_environment(message.message or "")
            self.log_message(message)

    def start_suite(self, data: Any, result: Any) -> None:
        _learn_variables()

    def start_test(self, data: Any, result: Any) -> None:
        log.sequence = diagram.Sequence()

    def end_test(self, data: Any, result: Any) -> None:
        log.flush()
        sequence, log.sequence = log.sequence, diagram.Sequence()
        if len(sequence.peers) > 1 or (sequence.peers and result.failed):
            logger.info(sequence.as_html(), html=True)
        _mask_status(result)

    def end_suite(self, data: Any, result: Any) -> None:
        log.flush()
        _learn_variables()  # the library or a file of variables may have been imported by a keyword
        _mask_status(result)
        if tool_usage.servers or tool_usage.requirements:
            from . import coverage

            # The top suite may not import the library, and then its own end is never heard here.
            while result.parent:
                result = result.parent
            coverage.publish(result)


class _FinalPass(LoggerApi):
    """Masks the finished output, which the log and the report are made from. No library listener lives that long."""

    current: "_FinalPass | None" = None

    def __init__(self) -> None:
        variable = BuiltIn().get_variable_value
        self._output: Path | None = Path(variable("${OUTPUT_FILE}"))
        self._debug_file = Path(variable("${DEBUG_FILE}"))
        self._folder = Path(variable("${OUTPUT_DIR}"))
        self._top_suite: Any = None
        tool_usage.servers.clear()
        tool_usage.requirements.clear()
        # Browser's node process writes on until Python exits.
        atexit.register(self._mask_browser_logs)

    def end_suite(self, data: Any, result: Any) -> None:
        self._top_suite = result

    def output_file(self, path: Path | None) -> None:
        output, self._output = self._output, None
        if output:
            _mask_file(scrub.output_file, output)
        if self._top_suite and secrets.count():
            scrub.result(self._top_suite)

    def close(self) -> None:
        if self._output:  # the run was aborted
            self.output_file(None)
        _mask_file(scrub.text_file, self._debug_file)
        self._mask_browser_logs()
        _FinalPass.current = None

    def _mask_browser_logs(self) -> None:
        for path in self._folder.glob("playwright-log*.txt") if secrets.count() else ():
            _mask_file(scrub.text_file, path)


def _mask_status(result: Any) -> None:
    if result.message:
        secrets.learn_environment(result.message)
        result.message = markup.mask_status(result.message)


def _mask_file(mask: Any, path: Path) -> None:
    try:
        # Robot gives the word NONE for a file that it doesn't write.
        if path.is_absolute() and path.is_file():
            mask(path)
    except OSError as error:
        LOGGER.error(f"Masking the secrets in '{path}' failed, so it may still hold some: {error}")


def _learn_variables() -> None:
    """Those from the command line, files and tables, which Robot stores without assigning them."""
    for name, value in BuiltIn().get_variables(no_decoration=True).items():
        secrets.learn_variable(name, value)


@cache
def _watch_variables() -> None:
    """Learn what is assigned to `${password}` or passed as it. A listener would cost far more for each keyword."""
    assign = Variables.__setitem__

    @wraps(assign)
    def assign_and_note(self: Variables, name: str, value: Any) -> None:
        assign(self, name, value)
        secrets.learn_variable(name[2:-1], value)

    Variables.__setitem__ = assign_and_note  # type: ignore[method-assign]


@cache
def _watch_secret_objects() -> None:
    """Learn every `Secret`, in whatever variable or library. Robot has no hook for this."""

    def note(secret: Any) -> None:
        if isinstance(secret, Secret) and isinstance(value := getattr(secret, "value", None), str):
            secrets.add(value)

    create = Secret.__init__

    @wraps(create)
    def create_and_note(self: Secret, *args: Any, **named: Any) -> None:
        create(self, *args, **named)
        note(self)

    Secret.__init__ = create_and_note  # type: ignore[method-assign]
    for existing in gc.get_referrers(Secret, *Secret.__subclasses__()):
        note(existing)
