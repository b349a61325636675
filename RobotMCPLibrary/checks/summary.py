"""Turns the verdicts of a run of checks into what a keyword logs, warns of and fails with."""

from collections.abc import Mapping

from ..errors import Failure
from . import runner
from .verdict import Verdict


def table(verdicts: Mapping[str, Verdict]) -> str:
    lines = [runner.tally(verdicts.values())]
    for id, verdict in verdicts.items():
        reason = verdict.message if verdict.status == "SKIP" else ""
        lines.append(f"{verdict.status}  {id}  {reason}".rstrip())
    return "\n".join(lines)


def messages(verdicts: Mapping[str, Verdict], *statuses: str) -> list[str]:
    return [verdict.message for verdict in verdicts.values() if verdict.status in statuses]


def require_a_pass(verdicts: Mapping[str, Verdict], subject: str, *, fail_on_warning: bool) -> None:
    failures = messages(verdicts, "FAIL", "WARN") if fail_on_warning else messages(verdicts, "FAIL")
    if failures:
        raise Failure("\n".join([f"{subject} fails {len(failures)} of {len(verdicts)} checks.", *failures]))
    if runner.none_applies(verdicts):
        raise Failure(f"{subject} was not judged: none of the chosen checks applies to it.")
