"""Opens and unwinds the scopes as Robot starts and ends suites and tests."""

import contextlib
from functools import partial
from pathlib import Path
from typing import Any, Literal

from robot.api import FatalError, logger
from robot.output import LOGGER
from robot.output.loggerapi import LoggerApi
from robot.running import EXECUTION_CONTEXTS

from ..masking import secrets
from ..runtime import processes, scopes
from ..runtime.settings import STEP, Settings
from . import cleanups, teardown
from .step_mode import Stepper


class ScopeListener:
    """What depends on a suite's import arguments, or must happen before Robot writes a result."""

    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        if (context := EXECUTION_CONTEXTS.current) and not context.dry_run and not _Run.current:
            _Run.current = _Run(context)

    def start_suite(self, data: Any, result: Any) -> None:
        # It may make the suite's first thing itself, and nothing can be added to a suite after its teardown.
        if _Run.current and data.has_teardown:
            teardown.take_over(scopes.current(), data, EXECUTION_CONTEXTS.current)

    def start_test(self, data: Any, result: Any) -> None:
        with contextlib.suppress(FatalError):  # the first keyword reports a bad setting
            if _Run.current and self._settings[STEP]:
                _Run.current.step_through_test()

    def end_test(self, data: Any, result: Any) -> None:
        if (scope := scopes.current()).kind == "run":
            return
        if scope.entries:
            teardown.unwind_late(scope, result)
        if kept := scope.values.pop(cleanups.kept, None):
            teardown.add_to_message(result, f"Kept, by skipping these cleanups:\n{cleanups.listed(kept[::-1])}")

    end_suite = end_test


class _Run(LoggerApi):
    """Follows one run from the library's first import on.

    A library's listener won't do: there is one for each import, and it hears nothing of suites that don't import it,
    nor of the start of a test that calls `Import Library`.
    """

    current: "_Run | None" = None

    def __init__(self, context: Any) -> None:
        self._open: list[tuple[Any, Any]] = []  # Robot's data and result for each scope but the run's
        self._stepper = Stepper()
        self._pabot_index = context.variables.current.store.get("${PABOTQUEUEINDEX}", None)
        running = context.steps[0][0].parent if context.steps else None  # the test or suite that calls Import Library
        for outer in EXECUTION_CONTEXTS:
            if outer.output is context.output:  # a run that was stopped by force leaves its contexts behind
                self._start("suite", running if outer is context and not context.test else None, outer.suite)
        if context.test:
            if running:
                self._start("suite", running.parent, context.suite)
            self._start("test", running, context.test)
        LOGGER.register_logger(self)
        cleanups.start_run(Path(context.variables["${OUTPUT_DIR}"]), self._pabot_index)

    def start_suite(self, data: Any, result: Any) -> None:
        self._start("suite", data, result)

    def start_test(self, data: Any, result: Any) -> None:
        self._start("test", data, result)

    def _start(self, kind: Literal["suite", "test"], data: Any, result: Any) -> None:
        if self._open and self._open[-1][1] is result:
            self._open.pop()
        else:
            scopes.stack.append(scopes.Scope(kind, result.full_name))
        self._open.append((data, result))
        if data is not None:
            scope = scopes.current()
            scope.on_first_entry = partial(teardown.take_over, scope, data, EXECUTION_CONTEXTS.current)

    def step_through_test(self) -> None:
        if self._pabot_index is not None:
            logger.warn("Step mode is off, since pabot would hide its prompt.")
        else:
            LOGGER.unregister_logger(self._stepper)  # each import of the library asks
            LOGGER.register_logger(self._stepper)

    def end_test(self, data: Any, result: Any) -> None:
        LOGGER.unregister_logger(self._stepper)
        self._end_scope()

    def end_suite(self, data: Any, result: Any) -> None:
        self._end_scope()
        if not self._open:
            self._end_run()

    def _end_scope(self) -> None:
        _unwind(scopes.current())
        teardown.hand_back(scopes.stack.pop(), self._open.pop()[0])

    def close(self) -> None:
        """The only call that follows a second Ctrl-C."""
        if _Run.current is self:
            LOGGER.unregister_output_file()  # Robot has closed it, but would still write to it
            self._end_run()

    def _end_run(self) -> None:
        _Run.current = None
        LOGGER.unregister_logger(self)
        cleanups.end_run()
        while self._open:
            self._end_scope()
        _unwind(scopes.stack[0])
        scopes.stack[0] = scopes.Scope("run", "")
        processes.stop_all()


def _unwind(scope: scopes.Scope) -> None:
    for problem in scope.unwind():
        logger.warn(secrets.mask(problem))
