"""The one module that uses what Robot Framework doesn't publish.

Each internal is checked when it is first used, so a Robot that has changed gives a `RobotMismatch` and never a feature
that is silently off.
"""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from robot.version import get_version

from ..errors import UsageError

TESTED_VERSION = "7.5.1"


class RobotMismatch(UsageError):
    """The installed Robot differs from what this module expects. That stops the run, so it is said once."""

    ROBOT_EXIT_ON_FAILURE = True

    def __init__(self, difference: object) -> None:
        super().__init__(
            f"RobotMCPLibrary does not work with the installed Robot Framework {get_version()}: {difference}. "
            f"Install robotframework=={TESTED_VERSION}, or a newer RobotMCPLibrary."
        )


try:
    from robot.errors import DataError as DataError
    from robot.output import LOGGER
    from robot.output.loggerapi import LoggerApi
    from robot.running import EXECUTION_CONTEXTS
except ImportError as error:
    raise RobotMismatch(error) from None

# These are what reading a renamed attribute, or calling or unpacking something of another shape, raises.
_CHANGED = (AttributeError, LookupError, TypeError, ValueError)


# What the running suite sees


def variable(name: str) -> Any:
    """The value of a variable, named without `${}`. It is None if that is unset, or if Robot isn't running.

    BuiltIn's `get_variable_value` is too slow for every keyword: for an unset name it searches for a near miss.
    """
    try:
        context = EXECUTION_CONTEXTS.current
        return context.variables.current.store.get(name, None, decorated=False) if context else None
    except _CHANGED as error:
        raise RobotMismatch(error) from None


def log_level() -> str:
    """The log level in force, such as INFO. `${LOG_LEVEL}` won't do, since a suite or a library can set one alone."""
    try:
        context = EXECUTION_CONTEXTS.current
        return str(context.output.log_level.level) if context else "NONE"
    except _CHANGED as error:
        raise RobotMismatch(error) from None


def pre_rebot_modifiers() -> list[str]:
    """The values of this run's `--prerebotmodifier` options, which pabot passes on to each of its processes."""
    try:
        return [str(modifier) for modifier in EXECUTION_CONTEXTS.current.output._settings["PreRebotModifiers"]]
    except _CHANGED as error:
        raise RobotMismatch(error) from None


def caller_cells() -> tuple[Any, ...]:
    """The arguments of the running keyword as the suite wrote them, before variables are replaced."""
    try:
        context = EXECUTION_CONTEXTS.current
        if not (context and context.steps):
            return ()
        data, _, _ = context.steps[-1]
        return tuple(data.args)
    except _CHANGED as error:
        raise RobotMismatch(error) from None


# Hooks for the whole run


class RunHooks(LoggerApi):
    """Hears of the whole run between `add_hooks` and `remove_hooks`, which no library's listener does.

    A subclass may override `start_suite`, `start_test` and `start_body_item`, which come before any listener's, and
    `end_test`, `end_suite`, `output_file` and `close`, which come after. Hooks are called in the order of adding.
    """


def add_hooks(hooks: RunHooks) -> None:
    _check_hooks()
    LOGGER.register_logger(hooks)


def remove_hooks(hooks: RunHooks) -> None:
    _check_hooks()
    LOGGER.unregister_logger(hooks)


def report_error(message: str) -> None:
    """Show an error on the console, also when the run has ended and the output file is closed."""
    _check_hooks()
    LOGGER.error(message)


@cache
def _check_hooks() -> None:
    """Play a run to a spare logger, since a hook that Robot renamed or reordered would raise nothing."""
    calls: list[tuple[str, str]] = []

    def recorder(name: str) -> Any:
        def record(hook: str) -> Callable[..., None]:
            return lambda *_: calls.append((name, hook))

        return type(name, (LoggerApi,), {"priority": 0} | {hook: record(hook) for hook in starts + ends})()

    starts = ["start_suite", "start_test", "start_body_item"]
    ends = ["end_test", "end_suite", "output_file", "close"]
    item = SimpleNamespace()
    try:
        spare = type(LOGGER)(register_console_logger=False)
        spare.register_listeners([], [recorder("listener")])
        removed = recorder("removed")
        spare.register_logger(recorder("first"), recorder("second"), removed)
        spare.unregister_logger(removed)
        spare.unregister_output_file()
        spare.error("This is heard by nobody.")
        spare.start_suite(item, item)
        spare.start_test(item, item)
        spare.start_library_keyword(item, item, item)
        spare.end_test(item, item)
        spare.end_suite(item, item)
        spare.output_file(None)
        spare.close()
    except _CHANGED as error:
        raise RobotMismatch(error) from None
    for hook in starts + ends:
        expected = ["first", "second", "listener"] if hook in starts else ["listener", "first", "second"]
        if [name for name, called in calls if called == hook] != expected:
            raise RobotMismatch(f"its logger no longer calls '{hook}' in the same way")
