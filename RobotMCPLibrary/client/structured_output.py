"""Holds a tool's structured content to its output schema, and says whose fault each problem is."""

import json

from ..protocol import shapes
from ..protocol.breaches import Flaw, Kind
from ..protocol.revisions import STATELESS_REVISIONS
from ..schema import problems, validation
from ..values.json_values import Json

_FIRST_REVISION = "2025-06-18"


async def output_flaws(result: Json, schema: Json, revision: str, seconds: float | None) -> list[Flaw]:
    """Each flaw's text follows "answered the call with"."""
    if revision < _FIRST_REVISION:
        return []  # There an output schema is an extra field, which promises nothing.
    value = result.get("structuredContent")
    is_json_null = revision in STATELESS_REVISIONS and "structuredContent" in result
    if value is None and not is_json_null:
        return [Flaw(Kind.MISSING_OUTPUT, "no structured content, though the tool has an output schema")]
    problem = await validation.judge(value, schema, revision, seconds)
    if problem and shapes.surrogate_flaws([value, schema]):
        # That breach has been tolerated by now, and must not stand in for the verdict.
        mended = json.loads(json.dumps([value, schema], ensure_ascii=False).encode(errors="replace"))
        problem = await validation.judge(mended[0], mended[1], revision, seconds)
    found = [problem, problem.also] if isinstance(problem, problems.Mismatch) else [problem]
    return [_as_flaw(one) for one in found if one]


def _as_flaw(problem: problems.Problem) -> Flaw:
    match problem:
        case problems.Mismatch():
            return Flaw(Kind.OUTPUT_SCHEMA, f"structured content that breaks its output schema: {problem}")
        case problems.FormatMismatch():
            return Flaw(Kind.OUTPUT_FORMAT, f"structured content that breaks a format in its output schema: {problem}")
        case problems.InvalidSchema():
            return Flaw(Kind.INVALID_SCHEMA, f"structured content, but its output schema can't be used: {problem}")
    return Flaw(Kind.UNJUDGED_OUTPUT, f"structured content that a limit of ours keeps us from judging: {problem}")
