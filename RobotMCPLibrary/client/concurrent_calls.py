"""Many calls at once, and how they fared."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from ..errors import NoAnswer, Refusal
from ..masking.secrets import quote
from .results import ToolResult

MAX_CALLS = 100_000
MAX_CONCURRENCY = 1_000


@dataclass
class Load:
    latencies: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    seconds: float = 0

    async def run(self, call: Callable[[], Awaitable[ToolResult]], calls: int, concurrency: int) -> None:
        """Refusals and timeouts are counted. A crash or a breach ends the run."""
        turns = iter(range(calls))

        async def work() -> None:
            for _ in turns:
                sent = time.perf_counter()
                error: Exception | None
                try:
                    error = (await call()).error
                except (Refusal, NoAnswer) as failure:
                    error = failure
                self.latencies.append(time.perf_counter() - sent)
                if error:
                    self.errors[quote(str(error).partition("\n")[0], 300)] += 1

        started = time.perf_counter()
        workers = [asyncio.create_task(work()) for _ in range(min(calls, concurrency))]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        self.seconds = time.perf_counter() - started

    def summary(self) -> dict[str, Any]:
        ordered = sorted(self.latencies)
        ranks = {"p50_ms": 0.5, "p90_ms": 0.9, "p95_ms": 0.95, "p99_ms": 0.99, "max_ms": 1}
        return {
            "calls": len(ordered),
            "errors": self.errors.total(),
            "seconds": round(self.seconds, 3),
            "calls_per_second": round(len(ordered) / self.seconds, 1),
            **{name: round(ordered[math.ceil(rank * len(ordered)) - 1] * 1000, 2) for name, rank in ranks.items()},
            "error_messages": dict(self.errors.most_common(10)),
        }
