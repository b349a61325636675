"""What a check is, and how its findings become a verdict."""

from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from ..errors import Failure
from ..protocol.revisions import REVISIONS, STATELESS_REVISIONS

if TYPE_CHECKING:
    from .probe import Probe

Level = Literal["MUST", "SHOULD", "portability"]
Findings = AsyncIterator[str]
Judge = Callable[["Probe"], Findings]

_SPECIFICATION = "https://modelcontextprotocol.io/specification"
_MOST_FINDINGS = 20


class Skip(Exception):
    """The check doesn't apply to this server."""


class Undecided(Exception):
    """Something other than the rule kept the server from answering, such as a rate limit."""


@dataclass(frozen=True)
class Verdict:
    status: Literal["PASS", "FAIL", "WARN", "SKIP"]
    message: str = ""


@dataclass
class Check:
    """Decorates its judge, which yields each thing that is wrong.

    `clause` is a page and heading of the specification. `stateless_clause` replaces it where 2026-07-28 moved it.
    Before the revision `level_since`, the rule was weaker: a MUST was a SHOULD, and a SHOULD a matter of portability.
    """

    id: str
    level: Level
    rule: str
    _: KW_ONLY
    fix: str
    clause: str
    stateless_clause: str = ""
    revisions: Collection[str] = REVISIONS
    level_since: str = ""
    transports: Collection[str] = ()
    needs_connection: bool = True

    def __call__(self, judge: Judge) -> "Check":
        self.judge = judge
        return self

    def level_in(self, revision: str) -> Level:
        if revision >= self.level_since:
            return self.level
        return "SHOULD" if self.level == "MUST" else "portability"

    def link(self, revision: str) -> str:
        moved = self.stateless_clause if revision in STATELESS_REVISIONS else ""
        if revision == REVISIONS[0] and self.clause.startswith("basic#") and self.clause != "basic#schema":
            moved = "basic/messages"
        return f"{_SPECIFICATION}/{revision}/{moved or self.clause}"

    async def run(self, probe: "Probe") -> Verdict:
        findings: dict[str, None] = {}
        try:
            await probe.start()
            self._require_that_it_applies(probe)
            if self.needs_connection:
                await probe.connect()
            async for finding in self.judge(probe):
                findings[finding] = None
        except Skip as reason:
            if not findings:
                return Verdict("SKIP", str(reason))
        except Undecided as reason:
            return Verdict("FAIL", f"{self.id} could not be judged. {_indent(str(reason))}")
        except Failure as failure:
            findings[probe.explain(failure)] = None
        if not findings:
            return Verdict("PASS")
        lines = list(findings)[:_MOST_FINDINGS]
        if len(findings) > len(lines):
            lines.append(f"And {len(findings) - len(lines):,} more.")
        level = self.level_in(probe.revision)
        heading = f"{self.id} ({level}): {self.rule}."
        advice = [f"Fix: {self.fix}", f"See: {self.link(probe.revision)}"]
        return Verdict("FAIL" if level == "MUST" else "WARN", "\n  ".join([heading, *map(_indent, lines), *advice]))

    def _require_that_it_applies(self, probe: "Probe") -> None:
        if self.transports and probe.transport.name not in self.transports:
            raise Skip(f"It is for the {' and '.join(self.transports)} transport.")
        if probe.revision not in self.revisions:
            raise Skip(f"It is for MCP {span(self.revisions)}, and this run speaks {probe.revision}.")


def since(first: str, revisions: Collection[str] = REVISIONS) -> list[str]:
    return [revision for revision in revisions if revision >= first]


def span(revisions: Collection[str]) -> str:
    return " to ".join(sorted({min(revisions), max(revisions)}))


def _indent(text: str) -> str:
    return text.replace("\n", "\n  ")
