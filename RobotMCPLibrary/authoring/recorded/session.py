"""Writes the test that repeats a recorded session."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from ...assertions.matching import parts_of
from ...client.queued_answers import CAPABILITY_FOR
from ...contracts.contract_file import Contract
from ...masking.secrets import MASK, quote
from ...protocol.revisions import REVISIONS
from ...servers.recordings.entries import PROMPT_GET, TOOL_CALL, Recorded, Recording
from ...values.json_values import Json, as_dict, as_list
from ..cells import WIDTH, bullet, row
from ..signature import normalized
from ..starter import AddedTest
from . import steps
from .ids import Ids
from .needed_secrets import NeededSecrets
from .pieces import leaves_in
from .steps import Step
from .subjects import VALUE, Subject, result_of, subjects_in

_ALLOWING = "-v ALLOW_CHANGES:True"
_DOCUMENTATION_WIDTH = WIDTH - 30
_MOST_NUMBERS = 10
_PARTIAL = "    # Only a part of this result is asserted."


def test_from(
    recording: Recording, contract: Contract, revision: str | None, mask: Callable[[str], str]
) -> tuple[AddedTest, list[str]]:
    """Also returns what to tell the user. `revision` is what the suite would speak, unless the user chose it."""
    marked, secrets = _settled_steps([_masked_call(call, mask) for call in recording.calls], contract)
    changing = [number for number, step in enumerate(marked, 1) if step.may_change_data]
    opening = [secret.row for secret in secrets]
    advice = [f"Set the environment variable {secret.in_environment} to {secret.meaning}." for secret in secrets]
    if changing:
        opening.insert(0, ["Skip If", '$ALLOW_CHANGES != "True"', f"It may change data. To run it, add {_ALLOWING}"])
        advice.append(
            f"The recorded test may change data in {_step_numbers(changing)}, so it is skipped unless you give robot "
            f"{_ALLOWING}"
        )
    roots = steps.take_first_roots(marked[0])
    opening += roots
    body = [line for cells in opening for line in row(cells)]
    connects_after = len(body) if roots else 0
    count = len(opening) + bool(roots)
    doubtful = [number for number, step in enumerate(marked, 1) if step.doubts]
    if doubtful:
        advice.append(
            f"A value in {_step_numbers(doubtful)} may be an id from an earlier result, or equal it by chance. "
            "The test stops there if the two differ, until you say which it is."
        )
    partial = []
    for number, step in enumerate(marked, 1):
        rows, is_cut = steps.rows_for(step)
        count += sum(cells != steps.BY_SHAPE for cells in rows)
        body += ["", f"    # Step {number}" + (" may change data" if step.may_change_data else "")]
        body += [line for cells in rows for line in row(cells)]
        if is_cut:
            partial.append(number)
            body.append(_PARTIAL)
    if partial:
        advice.append(f"Only a part of the result is asserted in {_step_numbers(partial)}.")
    test = AddedTest(
        documentation=_documentation(marked, secrets),
        name="Server Repeats The Recorded Session",
        options=_options(recording, revision),
        body=body if opening else body[1:],
        calls=count,
        connects_after=connects_after,
        variables=["${ALLOW_CHANGES}    False"] if changing else [],
    )
    return test, advice


def lines_for(call: Recorded, tool: Json) -> list[str]:
    """Returns the lines that repeat one masked call of a tool, for a test that has connected."""
    (step,), secrets = _settled_steps([call], {"tools": [tool], "prompts": []})
    rows, is_cut = steps.rows_for(step)
    lines = [f"    # Set the environment variable {secret.in_environment} to {secret.what}." for secret in secrets]
    lines += [line for cells in [*(secret.row for secret in secrets), *rows] for line in row(cells)]
    return [*lines, _PARTIAL] if is_cut else lines


def _settled_steps(calls: list[Recorded], contract: Contract) -> tuple[list[Step], NeededSecrets]:
    names = _Names()
    secrets = NeededSecrets(names.unique)
    marked = list(_marked_steps(calls, contract, names, secrets))
    for step in marked:
        for leaf in leaves_in([step.name, step.arguments, step.replies, [subject.value for subject in step.subjects]]):
            leaf.settle()
    return marked, secrets


class _Names:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def unique(self, wanted: str) -> str:
        """`wanted` has no digit, so a number makes it unlike any other."""
        self._counts[normalized(wanted)] += 1
        count = self._counts[normalized(wanted)]
        return wanted if count == 1 else f"{wanted}_{count}"


def _masked_call(call: Recorded, mask: Callable[[str], str]) -> Recorded:
    """The command may know of a secret that the recorder didn't."""

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {mask(key): masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [masked(item) for item in value]
        return mask(value) if isinstance(value, str) else value

    parts = {name: masked(getattr(call, name)) for name in ("params", "result", "error", "steps")}
    return dataclasses.replace(call, **parts)


def _marked_steps(calls: list[Recorded], contract: Contract, names: _Names, secrets: NeededSecrets) -> Iterator[Step]:
    listed = {(TOOL_CALL, tool["name"]): tool for tool in contract["tools"]}
    listed |= {(PROMPT_GET, prompt["name"]): prompt for prompt in contract["prompts"]}
    tools = [tool["name"] for tool in contract["tools"]]
    ids = Ids(map(_sent, calls), tools, {*_choices(contract), *(name for _, name in listed)})
    for number, call in enumerate(calls, 1):
        result = result_of(call)
        definition = listed.get((call.method, call.name))
        sent = ids.arguments(call.name, _sent(call), succeeded=not result.is_error)
        secrets.put_into(sent, number, call, succeeded=not result.is_error)
        is_raw = steps.needs_a_plain_request(call, definition) and not result.is_error
        subjects = [Subject(VALUE, result.raw)] if is_raw else subjects_in(result)
        values = ids.results(call.name, [subject.value for subject in subjects])
        subjects = [subject._replace(value=value) for subject, value in zip(subjects, values, strict=True)]
        name, arguments, *replies = sent
        yield Step(call, definition, result, name, arguments, replies, subjects, ids.doubts)
    for id in ids.finish():
        id.variable = names.unique(id.wanted_name)


def _sent(call: Recorded) -> list[Any]:
    replies = [question.get("reply", {}) for question in steps.questions_in(call)]
    return [call.name, call.params.get("arguments", {}), *replies]


def _choices(contract: Contract) -> Iterator[str]:
    """Yields the texts that the schemas offer, which a user may pick without any result."""
    for part in map(as_dict, parts_of(contract["tools"])):
        offered = [*as_list(part.get("enum")), part.get("const")]
        yield from (choice for choice in offered if isinstance(choice, str) and not choice.isdigit())


def _options(recording: Recording, revision: str | None) -> list[str]:
    """Error codes, and how a server asks its questions, differ between revisions."""
    recorded = recording.server.get("revision")
    options = [f"protocol={recorded}"] if revision and recorded in REVISIONS and recorded != revision else []
    asked = {question["ask"] for call in recording.calls for question in steps.questions_in(call)}
    capabilities = [name for method, name in CAPABILITY_FOR.items() if method in asked]
    return [*options, f"capabilities={','.join(capabilities)}"] if capabilities else options


def _documentation(marked: list[Step], secrets: NeededSecrets) -> list[str]:
    by_tool = defaultdict(list)
    for number, step in enumerate(marked, 1):
        if step.may_change_data:
            by_tool[step.call.name.replace(MASK, "...")].append(number)
    lines = ["", "No step of the recorded test changes data, by the hints of its tools."]
    if by_tool:
        lines = ["", f"These steps of the recorded test may change data, so it runs only with ``{_ALLOWING}``:"]
    for tool, numbers in by_tool.items():
        lines += bullet(f"``{quote(tool, 100)}`` in {_step_numbers(numbers)}", _DOCUMENTATION_WIDTH)
    if list(secrets):
        lines += ["", "It reads these environment variables:"]
    for secret in secrets:
        lines += bullet(f"``{secret.in_environment}``: {secret.meaning}", _DOCUMENTATION_WIDTH)
    return lines


def _step_numbers(numbers: list[int]) -> str:
    label = "steps" if len(numbers) > 1 else "step"
    rest = f" and {len(numbers) - _MOST_NUMBERS:,} more" if len(numbers) > _MOST_NUMBERS else ""
    return f"{label} {', '.join(map(str, numbers[:_MOST_NUMBERS]))}{rest}"
