"""Runs the one background event loop, and lets a synchronous keyword wait on it."""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from . import transcript
from .event import Event

T = TypeVar("T")

# Windows delivers Ctrl-C and test timeouts only between waits.
WAKE_SECONDS = 0.1

# This holds work for the thread of the keyword that waits. None only wakes that thread.
_inbox: "queue.SimpleQueue[Callable[[], None] | None]" = queue.SimpleQueue()


@dataclass
class _Span:
    started: float
    ended: float | None = None


_pauses: list[_Span] = []


@cache
def get() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(_note_stray_error)
    threading.Thread(target=_keep_running, args=[loop], name="RobotMCPLibrary", daemon=True).start()
    return loop


def _note_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    # The garbage collector reports these at any moment, and a log message between Robot's elements breaks output.xml.
    text = f"In the background: {context['message']}: {context.get('exception')!r}"
    loop.call_soon_threadsafe(transcript.record, Event("note", transcript.CLIENT, transcript.CLIENT, text))


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # A handler that calls sys.exit() fails its own task, but asyncio also lets that out of the loop.
        with contextlib.suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Starts `work` on the loop without waiting for it."""
    return asyncio.run_coroutine_threadsafe(work, get())


def run(work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` on the loop and waits for it. Ctrl-C or a test timeout cancels it."""
    # This is cheaper than `wait(submit(work))`, and every keyword comes through here.
    started: list[asyncio.Task[T]] = []

    def start() -> None:
        started.append(loop.create_task(work))
        started[0].add_done_callback(_wake)

    loop = get()
    try:
        loop.call_soon_threadsafe(start)
        _serve_until(lambda: bool(started) and started[0].done())
    except BaseException:
        loop.call_soon_threadsafe(lambda: started[0].cancel() if started else work.close())
        raise
    if started[0].cancelled():
        raise CancelledError  # asyncio's own is no `Exception`, and would end the whole run.
    return started[0].result()


def wait(future: Future[T]) -> T:
    """Waits for `future`, which must have a deadline of its own, and serves `on_keyword_thread` meanwhile."""
    future.add_done_callback(_wake)
    _serve_until(future.done)
    return future.result()


def _wake(_: object) -> None:
    _inbox.put(None)


def _serve_until(done: Callable[[], bool]) -> None:
    while not done():
        try:
            job = _inbox.get(timeout=WAKE_SECONDS)
        except queue.Empty:
            continue
        if job:
            job()


async def on_keyword_thread(job: Callable[[], T]) -> T:
    """Has the keyword that is blocked in `wait` run `job`, such as the user's login keyword."""
    outcome: Future[T] = Future()
    _inbox.put(partial(_serve, job, outcome))
    return await asyncio.wrap_future(outcome)


class Deadline:
    """Calls `expire` after `seconds`, not counting pauses begun since: a login doesn't use up a request's time."""

    def __init__(self, seconds: float, expire: Callable[[], None]) -> None:
        self._due = time.monotonic() + seconds
        self._first_pause = len(_pauses)
        self._expire = expire
        self._timer = asyncio.get_running_loop().call_later(seconds, self._check)

    def cancel(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        now = time.monotonic()
        left = self._due - now
        # Pauses may overlap, and each moment counts once.
        counted_until = 0.0
        for pause in _pauses[self._first_pause :]:
            ended = pause.ended or now
            left += max(0, ended - max(pause.started, counted_until))
            counted_until = max(counted_until, ended)
        if left > 0:
            self._timer = asyncio.get_running_loop().call_later(max(left, WAKE_SECONDS), self._check)
        else:
            self._expire()


@contextlib.contextmanager
def deadlines_paused() -> Iterator[None]:
    """Time spent in here doesn't count against the deadlines that are already running."""
    span = _Span(time.monotonic())
    _pauses.append(span)
    try:
        yield
    finally:
        span.ended = time.monotonic()


def _serve(job: Callable[[], T], outcome: Future[T]) -> None:
    if not outcome.set_running_or_notify_cancel():
        return
    try:
        with deadlines_paused():
            outcome.set_result(job())
    except BaseException as error:
        # Robot's exceptions for Ctrl-C and a test timeout are meant for the blocked keyword.
        stops_the_test = getattr(error, "exit", False) or getattr(error, "test_timeout", False)
        if stops_the_test or not isinstance(error, Exception):
            outcome.set_exception(InterruptedError(str(error)))
            raise
        outcome.set_exception(error)
