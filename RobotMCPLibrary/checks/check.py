"""What a check is, and how its findings become a verdict."""

from collections.abc import AsyncIterator, Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from ..errors import Failure, OverLimit
from ..protocol.breaches import Flaw, Kind
from ..protocol.revisions import REVISIONS, STATELESS_REVISIONS
from .probe import Probe
from .verdict import Skip, Undecided, Verdict

Level = Literal["MUST", "SHOULD", "portability"]
# A finding is a sentence. One that strict mode knows as a breach comes with its kind, by which it can be tolerated.
Finding = str | Flaw
Findings = AsyncIterator[Finding]
Judge = Callable[[Probe], Findings]

_SPECIFICATION = "https://modelcontextprotocol.io/specification"
_MOST_FINDINGS = 20


@dataclass
class Check:
    """A check decorates its judge, which is a function that yields each thing that is wrong.

    `clause` is a page and heading of the specification. `stateless_clause` replaces it where the stateless era has
    moved it, and `clause_in` does so for single revisions. An extension's clause is a whole URL.
    Before the revision `level_since`, the rule was weaker: a MUST was a SHOULD, and a SHOULD a matter of portability.
    """

    id: str
    level: Level
    rule: str
    _: KW_ONLY
    fix: str
    clause: str
    stateless_clause: str = ""
    clause_in: Mapping[str, str] = field(default_factory=dict)
    revisions: Collection[str] = REVISIONS
    level_since: str = ""
    transports: Collection[str] = ()
    needs_connection: bool = True

    def __call__(self, judge: Judge) -> "Check":
        self.judge = judge
        return self

    @property
    def group(self) -> str:
        return self.id.partition(".")[0]

    def level_in(self, revision: str) -> Level:
        if revision >= self.level_since:
            return self.level
        return "SHOULD" if self.level == "MUST" else "portability"

    def link(self, revision: str) -> str:
        if self.clause.startswith("https://"):
            return self.clause
        return f"{_SPECIFICATION}/{revision}/{self._clause(revision)}"

    def _clause(self, revision: str) -> str:
        if revision in self.clause_in:
            return self.clause_in[revision]
        if revision in STATELESS_REVISIONS and self.stateless_clause:
            return self.stateless_clause
        # The first revision describes JSON-RPC's messages on a page of their own.
        is_about_messages = self.clause.startswith("basic#") and self.clause != "basic#schema"
        if revision == REVISIONS[0] and is_about_messages:
            return "basic/messages"
        return self.clause

    async def run(self, probe: Probe) -> Verdict:
        findings: list[Finding] = []
        try:
            await probe.start()
            self._require_that_it_applies(probe)
            if self.needs_connection:
                await probe.connect()
            async for finding in self.judge(probe):
                findings.append(finding)
        except Skip as reason:
            if not findings:
                return Verdict("SKIP", str(reason))
        except (Undecided, OverLimit) as reason:
            return Verdict("FAIL", f"{self.id} could not be judged. {_indent(str(reason))}")
        except Failure as failure:
            findings.append(probe.explain(failure))
        if not findings:
            return Verdict("PASS")
        return self._complaint(findings, probe.revision, probe.tolerated)

    def _require_that_it_applies(self, probe: Probe) -> None:
        if self.transports and probe.transport.name not in self.transports:
            raise Skip(f"It is for the {' and '.join(self.transports)} transport.")
        if probe.revision not in self.revisions:
            raise Skip(f"It is for MCP {span(self.revisions)}, and this run speaks {probe.revision}.")

    def _complaint(self, findings: list[Finding], revision: str, tolerated: Collection[Kind]) -> Verdict:
        refused = []
        excused = []
        for finding in dict.fromkeys(findings):
            is_tolerated = isinstance(finding, Flaw) and finding.kind in tolerated
            if is_tolerated:
                excused.append(finding)
            else:
                refused.append(finding)
        level = self.level_in(revision)
        ordered = refused + excused
        lines = [f"{self.id} ({level}): {self.rule}.", *map(str, ordered[:_MOST_FINDINGS])]
        if len(ordered) > _MOST_FINDINGS:
            lines.append(f"And {len(ordered) - _MOST_FINDINGS:,} more.")
        lines += _ids_of("Breach", refused) + _ids_of("Tolerated", excused)
        lines += [f"Fix: {self.fix}", f"See: {self.link(revision)}"]
        status: Literal["FAIL", "WARN"] = "FAIL" if level == "MUST" and refused else "WARN"
        return Verdict(status, _indent("\n".join(lines)))


def since(first: str, revisions: Collection[str] = REVISIONS) -> list[str]:
    return [revision for revision in revisions if revision >= first]


def span(revisions: Collection[str]) -> str:
    """Returns words such as "2025-03-26 to 2025-11-25", or the only revision."""
    return " to ".join(sorted({min(revisions), max(revisions)}))


def _ids_of(heading: str, findings: list[Finding]) -> list[str]:
    """Returns the line that names the kinds of breach among the findings, or no line."""
    kinds = sorted({finding.kind for finding in findings if isinstance(finding, Flaw)})
    return [f"{heading}: {','.join(kinds)}"] if kinds else []


def _indent(text: str) -> str:
    return text.replace("\n", "\n  ")
