"""Opens and unwinds the scopes as Robot starts and ends suites and tests."""

import contextlib
from functools import partial
from pathlib import Path
from typing import Any, Literal

from robot.api import FatalError, logger
from robot.libraries.BuiltIn import BuiltIn
from robot.result import TestSuite

from ..masking import secrets
from ..runtime import processes, scopes
from ..runtime.settings import STEP, Settings
from . import cleanups, robot_internals, teardown
from .step_mode import Stepper


class ScopeListener:
    """Does what depends on a suite's import arguments, or must happen before Robot writes a result."""

    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        robot = BuiltIn()
        if robot.robot_running and not robot.dry_run_active and not _Run.current:
            _Run.current = _Run()

    def start_suite(self, data: Any, result: Any) -> None:
        # A suite's own teardown may be the first to make something, and no step can be added to a suite after it.
        if _Run.current and data.has_teardown:
            teardown.take_over(scopes.current(), data)

    def start_test(self, data: Any, result: Any) -> None:
        with contextlib.suppress(FatalError):  # The first keyword reports a bad setting.
            if _Run.current and self._settings[STEP]:
                _Run.current.step_through_test()

    def end_test(self, data: Any, result: Any) -> None:
        scope = scopes.current()
        if scope.kind == "run":
            return
        for outer in scopes.stack[:-1]:
            for look_back in outer.after_inner:
                look_back(scope)
        if scope.entries:
            teardown.unwind_late(scope, result)
        kept = scope.values.pop(cleanups.kept, None)
        if kept:
            teardown.add_to_message(result, f"Kept, by skipping these cleanups:\n{cleanups.listed(kept[::-1])}")

    end_suite = end_test


class _Run(robot_internals.RunHooks):
    """Follows one run from the library's first import on.

    A library's listener won't do: there is one for each import, and it hears nothing of suites that don't import it,
    nor of the start of a test that calls `Import Library`.
    """

    current: "_Run | None" = None

    def __init__(self) -> None:
        robot_internals.check_run()
        self._open: list[tuple[Any, Any]] = []  # These are Robot's data and result for each scope but the run's.
        self._stepper = Stepper()
        self._pabot_index = robot_internals.variable("PABOTQUEUEINDEX")
        for data, result in robot_internals.under_way():
            self._start("suite" if isinstance(result, TestSuite) else "test", data, result)
        robot_internals.add_hooks(self)
        cleanups.start_run(Path(robot_internals.variable("OUTPUT_DIR")), self._pabot_index)

    def start_suite(self, data: Any, result: Any) -> None:
        self._start("suite", data, result)

    def start_test(self, data: Any, result: Any) -> None:
        self._start("test", data, result)

    def _start(self, kind: Literal["suite", "test"], data: Any, result: Any) -> None:
        # A suite's imports come before its start, so the suite that first imports the library has a scope already.
        has_scope = bool(self._open) and self._open[-1][1] is result
        if has_scope:
            self._open.pop()
        else:
            scopes.stack.append(scopes.Scope(kind, result.full_name))
        self._open.append((data, result))
        if data is not None:
            scope = scopes.current()
            scope.on_first_entry = partial(teardown.take_over, scope, data)

    def step_through_test(self) -> None:
        if self._pabot_index is not None:
            logger.warn("Step mode is off, since pabot would hide its prompt.")
        else:
            robot_internals.remove_hooks(self._stepper)  # Each import of the library asks for this.
            robot_internals.add_hooks(self._stepper)

    def end_test(self, data: Any, result: Any) -> None:
        robot_internals.remove_hooks(self._stepper)
        self._end_scope()

    def end_suite(self, data: Any, result: Any) -> None:
        self._end_scope()
        if not self._open:
            self._end_run()

    def _end_scope(self) -> None:
        _unwind(scopes.current())
        data, _ = self._open.pop()
        teardown.hand_back(scopes.stack.pop(), data)

    def close(self) -> None:
        """This is the only call that follows a second Ctrl-C."""
        if _Run.current is self:
            robot_internals.forget_output_file()
            self._end_run()

    def _end_run(self) -> None:
        _Run.current = None
        robot_internals.remove_hooks(self)
        cleanups.end_run()
        while self._open:
            self._end_scope()
        _unwind(scopes.stack[0])
        scopes.stack[0] = scopes.Scope("run", "")
        processes.stop_all()


def _unwind(scope: scopes.Scope) -> None:
    for problem in scope.unwind():
        logger.warn(secrets.mask(problem))
