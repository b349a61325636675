"""Step mode: names each top-level step of a test, and waits for Enter."""

import os
import sys
import threading
import time
from typing import Any

from robot.api import logger

from ..masking import secrets
from ..runtime.loop import WAKE_SECONDS
from . import robot_internals


class Stepper(robot_internals.RunHooks):
    """Hears of every keyword, so it is registered only for a test that runs in step mode."""

    def __init__(self) -> None:
        self._has_input = sys.__stdin__ is not None

    def start_body_item(self, data: Any, result: Any) -> None:
        is_step = robot_internals.step_depth() == 1 and data.type not in (data.SETUP, data.TEARDOWN)
        if not is_step or result.not_run or robot_internals.signalled():
            return
        step = data.body[0] if data.type in (data.IF_ELSE_ROOT, data.TRY_EXCEPT_ROOT) else data
        secrets.learn_source(getattr(step, "args", ()))
        logger.console(f"\nNext step: {secrets.mask(secrets.quote(str(step)))}")
        if self._has_input:
            logger.console("Press Enter to run it, or Ctrl-C to stop and clean up. ", newline=False)
            started = time.time()
            self._wait_for_enter()
            robot_internals.extend_timeouts(time.time() - started)
            if not self._has_input:
                logger.console("\nStandard input is closed, so the steps run without waiting.")

    def _wait_for_enter(self) -> None:
        # Outside a keyword Robot only counts a signal, which wouldn't end a read on this thread.
        reader = threading.Thread(target=self._read_line, daemon=True)
        reader.start()
        while reader.is_alive() and not robot_internals.signalled():
            reader.join(WAKE_SECONDS)

    def _read_line(self) -> None:
        # It reads without a buffer, since Python can't exit while a thread is blocked inside sys.stdin.
        try:
            byte = os.read(0, 1)
            while byte not in (b"\n", b""):
                byte = os.read(0, 1)
        except OSError:
            byte = b""
        self._has_input = bool(byte) or robot_internals.signalled()
