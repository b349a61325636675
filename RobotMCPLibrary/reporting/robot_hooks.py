"""What masking needs of Robot's internals, because no listener can do the same."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from robot.api.types import Secret
from robot.output import LOGGER

from ..lifetime.robot_internals import RobotMismatch

Wrap = Callable[[Any], Any]

# Robot calls these on each writer, with the result as the last argument.
_EVENTS = ("start_suite", "end_test", "start_library_keyword", "end_user_keyword", "end_var", "log_message", "message")


def wrap_writers(wrap_console: Wrap, wrap_file: Wrap) -> None:
    """Puts wrappers in the place of the objects that write this run's files and console, until the run ends.

    A listener hears only the suites that import the library, and a failure message that it masks is also masked for the
    test that catches it.
    """
    try:
        from robot.output.debugfile import _DebugFileWriter

        output_file = LOGGER._output_file
        for event in _EVENTS:
            getattr(output_file, event)
        wrappers = [wrap_file(output_file)]
        LOGGER._output_file = wrappers[0]
        if LOGGER._console is not None:
            wrappers.append(wrap_console(LOGGER._console))
            vars(LOGGER)["_Logger__console"] = wrappers[-1]
        if LOGGER._syslog is not None:
            wrappers.append(wrap_console(LOGGER._syslog))
            LOGGER._syslog = wrappers[-1]
        others = LOGGER._other_loggers
        LOGGER._other_loggers = [wrap_file(each) if isinstance(each, _DebugFileWriter) else each for each in others]
        in_use = [*LOGGER]
    except (AttributeError, ImportError, TypeError) as error:
        raise RobotMismatch(error) from None
    if any(wrapper not in in_use for wrapper in wrappers):
        raise RobotMismatch("its logger no longer keeps its writers in the same way")


def watch_new_secrets(learn: Callable[[Secret], None]) -> Callable[[], None]:
    """Has each `Secret` that is made from now on passed to `learn`, and returns the function that ends this.

    A listener can learn those that are in variables, but not one that stays inside a library or an expression.
    """
    create = Secret.__init__

    @wraps(create)
    def create_and_learn(secret: Secret, *args: Any, **named: Any) -> None:
        create(secret, *args, **named)
        learn(secret)

    def stop() -> None:
        Secret.__init__ = create  # type: ignore[method-assign]

    if getattr(Secret("probe"), "__dict__", {}).get("value") != "probe":
        raise RobotMismatch("its Secret no longer holds its value in the same way")
    Secret.__init__ = create_and_learn  # type: ignore[assignment]
    return stop
