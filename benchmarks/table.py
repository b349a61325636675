"""Writes the results as Markdown, and says whether they meet their targets."""

import math
import statistics
from dataclasses import dataclass

from .measure import Cost
from .rows import Row

MEAN_TARGET = 2.7
HEAD = "| Workload | A | B | Time, A / B | Target | Peak memory, A / B |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Result:
    row: Row
    a: Cost
    b: Cost

    @property
    def ratio(self) -> float:
        return self.a.seconds / self.b.seconds

    @property
    def time_met(self) -> bool:
        return (self.row.at_least or 0) <= self.ratio <= (self.row.at_most or math.inf)

    @property
    def memory_met(self) -> bool:
        ratio = self.a.mebibytes / self.b.mebibytes
        return (self.row.memory_at_least or 0) <= ratio <= (self.row.memory_at_most or math.inf)

    def line(self) -> str:
        row = self.row
        bounds = [f"{sign} {bound:g}" for sign, bound in ((">=", row.at_least), ("<=", row.at_most)) if bound]
        cells = [
            f"{row.title} (`{row.name}`)",
            f"{row.a.label}: {self.a.seconds:.3g} s",
            f"{row.b.label}: {self.b.seconds:.3g} s",
            f"**{self.ratio:.2f}**",
            ", ".join(bounds) + _verdict(self.time_met),
            f"{self.a.mebibytes:.0f} / {self.b.mebibytes:.0f} MiB{_verdict(self.memory_met)}",
        ]
        return f"| {' | '.join(cells)} |"


def _verdict(met: bool) -> str:
    return "" if met else ", **missed**"


def mean(results: list[Result]) -> float | None:
    ratios = [result.ratio for result in results if result.row.in_mean]
    return statistics.geometric_mean(ratios) if ratios else None


def section(topic: str, results: list[Result]) -> str:
    lines = [f"### {topic}", "", HEAD, *(result.line() for result in results)]
    value = mean(results)
    if value:
        names = ", ".join(f"`{result.row.name}`" for result in results if result.row.in_mean)
        lines += ["", f"Geometric mean of {names}: **{value:.2f}** (>= {MEAN_TARGET}{_verdict(value >= MEAN_TARGET)})."]
    return "\n".join(lines)


def all_met(results: list[Result]) -> bool:
    return (mean(results) or math.inf) >= MEAN_TARGET and all(r.time_met and r.memory_met for r in results)
