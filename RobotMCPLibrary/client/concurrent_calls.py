"""Makes many calls at once, and sums up how they fared."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from ..errors import Failure, NoAnswer, Refusal, RpcError, UsageError
from ..masking.secrets import quote
from .results import ToolResult

MAX_CALLS = 100_000
MAX_CONCURRENCY = 1_000

_PROGRESS_SECONDS = 5
_SHOWN_ERRORS = 10
_PERCENTILES = {"p50_ms": 0.5, "p90_ms": 0.9, "p95_ms": 0.95, "p99_ms": 0.99, "max_ms": 1}

Call = Callable[[], Awaitable[ToolResult]]


class Load:
    def __init__(self, calls: int, concurrency: int) -> None:
        if not (0 < calls <= MAX_CALLS and 0 < concurrency <= MAX_CONCURRENCY):
            raise UsageError(f"calls must be 1 to {MAX_CALLS:,}, and concurrency 1 to {MAX_CONCURRENCY:,}.")
        self.latencies: list[float] = []
        # The summary has all that each error said.
        self.has_whole_errors = True
        self._calls = calls
        self._concurrency = min(calls, concurrency)
        self._errors: Counter[str] = Counter()
        self._seconds = 0.0

    async def run(self, call: Call, show_progress: Callable[[str], None]) -> None:
        """Refusals and timeouts are counted. A crash or a breach ends the run."""
        turns = iter(range(self._calls))

        async def work() -> None:
            for _ in turns:
                await self._measure(call)

        async def report() -> None:
            while True:
                await asyncio.sleep(_PROGRESS_SECONDS)
                show_progress(f"{len(self.latencies):,} of {self._calls:,} calls, {self._errors.total():,} errors")

        started = time.perf_counter()
        workers = [asyncio.create_task(work()) for _ in range(self._concurrency)]
        tasks = [*workers, asyncio.create_task(report())]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self._seconds = time.perf_counter() - started

    async def _measure(self, call: Call) -> None:
        sent = time.perf_counter()
        result = None
        try:
            result = await call()
            result.unless_error()
        except (Refusal, NoAnswer) as error:
            self.latencies.append(time.perf_counter() - sent)
            first_line = str(error).partition("\n")[0]
            kept = quote(first_line, 300)
            self._errors[kept] += 1
            if len(self._errors) > _SHOWN_ERRORS or _says_more(error, result, kept):
                self.has_whole_errors = False
        else:
            self.latencies.append(time.perf_counter() - sent)

    @property
    def all_failed(self) -> bool:
        return self._errors.total() == self._calls

    def check_errors(self, max_errors: int, origin: str) -> None:
        errors = self._errors.total()
        if errors > max_errors:
            kinds = [f"{count:,} times: {text}" for text, count in self._errors.most_common(_SHOWN_ERRORS)]
            raise Failure("\n  ".join([f"{errors:,} of {origin} failed, and max_errors is {max_errors}:", *kinds]))

    def summary(self) -> dict[str, Any]:
        ordered = sorted(self.latencies)
        return {
            "calls": len(ordered),
            "errors": self._errors.total(),
            "seconds": round(self._seconds, 3),
            "calls_per_second": round(len(ordered) / self._seconds, 1),
            **{name: _milliseconds_at(share, ordered) for name, share in _PERCENTILES.items()},
            "error_messages": dict(self._errors.most_common(_SHOWN_ERRORS)),
        }


def _says_more(error: Refusal | NoAnswer, result: ToolResult | None, kept: str) -> bool:
    if isinstance(error, NoAnswer):
        return False
    has_data = isinstance(error, RpcError) and error.error.get("data") is not None
    has_more_than_text = result is not None and (result.is_structured or len(result.texts) < len(result.content))
    return has_data or has_more_than_text or error.reason.strip() not in kept


def _milliseconds_at(share: float, ordered: list[float]) -> float:
    """Returns the latency within which that share of the calls were answered."""
    rank = math.ceil(share * len(ordered))
    return round(ordered[rank - 1] * 1000, 2)
