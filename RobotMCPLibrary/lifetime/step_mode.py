"""Step mode: names each top-level step of a test, and waits for Enter."""

import os
import sys
import threading
import time
from typing import Any

from robot.api import logger
from robot.output.loggerapi import LoggerApi
from robot.running import EXECUTION_CONTEXTS
from robot.running.signalhandler import STOP_SIGNAL_MONITOR

from ..masking import secrets
from ..runtime.loop import WAKE_SECONDS


class Stepper(LoggerApi):
    """Hears of every keyword, so it is registered only for a test that runs in step mode."""

    def __init__(self) -> None:
        self._has_input = sys.__stdin__ is not None

    def start_body_item(self, data: Any, result: Any) -> None:
        context: Any = EXECUTION_CONTEXTS.current
        is_step = len(context.steps) == 1 and data.type not in (data.SETUP, data.TEARDOWN)
        if not is_step or result.not_run or _signalled():
            return
        step = data.body[0] if data.type in (data.IF_ELSE_ROOT, data.TRY_EXCEPT_ROOT) else data
        secrets.learn_source(getattr(step, "args", ()))
        logger.console(f"\nNext step: {secrets.mask(secrets.quote(str(step)))}")
        if self._has_input:
            logger.console("Press Enter to run it, or Ctrl-C to stop and clean up. ", newline=False)
            started = time.time()
            self._wait_for_enter()
            for timeout in context.timeouts:
                timeout.start_time += time.time() - started
            if not self._has_input:
                logger.console("\nStandard input is closed, so the steps run without waiting.")

    def _wait_for_enter(self) -> None:
        # Outside a keyword Robot only counts a signal, which wouldn't end a read on this thread.
        reader = threading.Thread(target=self._read_line, daemon=True)
        reader.start()
        while reader.is_alive() and not _signalled():
            reader.join(WAKE_SECONDS)

    def _read_line(self) -> None:
        # Unbuffered, since Python can't exit while a thread is blocked inside sys.stdin.
        try:
            while (byte := os.read(0, 1)) not in (b"\n", b""):
                pass
        except OSError:
            byte = b""
        self._has_input = bool(byte) or _signalled()


def _signalled() -> bool:
    return bool(STOP_SIGNAL_MONITOR._signal_count)
