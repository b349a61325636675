"""Writes the rows for one recorded call: the answers to queue, the call, and the assertions."""

import dataclasses
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...client.results import Result, RpcErrorResult
from ...servers.recordings.entries import BEFORE_CALL, ELICITATION, RESOURCE_READ, TOOL_CALL, Recorded
from ...values.json_values import Json, as_dict, as_list
from . import arguments, asserting, taking
from .pieces import Id, Leaf, Origin, fields_of, recorded_value
from .spelling import as_json, as_text, is_composed, survives_joining, variable, written
from .subjects import TEXT, Subject
from .taking import Row

_MOST_ASSERTIONS = 25
SAMPLING = "sampling/createMessage"
_LONGEST_ERROR = 200
BY_SHAPE = ["# What may differ in each run, such as an id or a time, is checked only by its shape here:"]


@dataclass
class Step:
    """`name`, `arguments`, `replies` and the values of `subjects` are marked. `listed` is the tool or the prompt."""

    call: Recorded
    listed: Json | None
    result: Result
    name: Leaf
    arguments: Any
    replies: list[Any]
    subjects: list[Subject]
    # The call uses these ids, unless it sent an equal value by chance.
    doubts: list[Id]

    @property
    def may_change_data(self) -> bool:
        hints = as_dict(as_dict(self.listed).get("annotations"))
        return self.call.method == TOOL_CALL and hints.get("readOnlyHint") is not True


def questions_in(call: Recorded) -> list[Json]:
    return [step for step in call.steps if "ask" in step]


def take_first_roots(step: Step) -> list[Row]:
    """Takes from the first step the rows for roots that the server asked for as soon as the client had connected."""
    questions = questions_in(step.call)
    if not questions or not questions[0].get(BEFORE_CALL):
        return []
    step.call = dataclasses.replace(step.call, steps=questions[1:])
    return list(_answer(questions[0], step.replies.pop(0)))


def rows_for(step: Step) -> tuple[list[Row], bool]:
    """Also returns whether a part of the result was left without an assertion, for want of room."""
    rows = [_guard(id) for id in step.doubts]
    rows += [
        row
        for question, reply in zip(questions_in(step.call), step.replies, strict=True)
        for row in _answer(question, reply)
    ]
    subjects = list(step.subjects)
    rows += _tool_call(step, subjects) if step.call.method == TOOL_CALL else [_other_call(step)]
    rows += [row for subject in step.subjects for row in taking.rows_for(subject)]
    assertions = (row for subject in subjects for row in asserting.rows_for(subject))
    kept = list(itertools.islice(assertions, _MOST_ASSERTIONS))
    rows += [row for row, is_by_shape in kept if not is_by_shape]
    by_shape = [row for row, is_by_shape in kept if is_by_shape]
    rows += [BY_SHAPE, *by_shape] if by_shape else []
    return rows, any(assertions) or any(asserting.has_unasserted_part(subject.value) for subject in subjects)


def _guard(id: Id) -> Row:
    """Where the id is what it was in the recording, both readings send the same."""
    advice = f"Did this step mean {id.variable}? Then delete this row. If not, also write {id.text} for it"
    return ["Should Be Equal As Strings", variable(id), written([id.text]), f"msg={written([advice])}"]


def _tool_call(step: Step, subjects: list[Subject]) -> list[Row]:
    """Removes an error's text from `subjects` if the call itself asserts on it."""
    name = written(as_text(step.name.pieces))
    has_names = isinstance(step.arguments, dict) and all(key.is_constant for key in step.arguments)
    schema = step.listed.get("inputSchema") if step.listed else None
    cells = arguments.named(step.arguments, schema) if has_names else [written(as_json(step.arguments))]
    if not step.result.is_error:
        return [["Call Tool" if has_names else "Call Tool With JSON", name, *cells]]
    pattern = _error_pattern(step, subjects)
    checks = []
    if isinstance(step.result, RpcErrorResult) and pattern == "*":
        checks.append(["Get Result Value", "$.code", "==", str(step.result.raw["code"])])
    if not has_names:
        return [["Call Tool With JSON", name, *cells, f"error={pattern}"], *checks]
    if step.listed:
        return [["Call Tool And Expect Error", pattern, name, *cells], *checks]
    # That keyword wants the name of an unlisted tool in its pattern.
    call = ["${result}=", "Call Tool And Ignore Error", name, *cells]
    return [call, ["Should Be True", "${result.is_error}"], *checks]


def _error_pattern(step: Step, subjects: list[Subject]) -> str:
    subject = next((subject for subject in subjects if subject.getter == TEXT), None)
    if subject is None or not step.listed:
        return "*"
    leaf = subject.value
    text = leaf.recorded
    is_short = 0 < len(text) <= _LONGEST_ERROR and not text[0].isspace()
    gives_an_id = any(isinstance(piece, Origin) for piece in leaf.pieces)
    if gives_an_id or not (is_short and leaf.is_known and survives_joining(leaf)):
        return "*"
    subjects.remove(subject)
    code = f"{step.result.raw['code']}: " if isinstance(step.result, RpcErrorResult) else ""
    looks_like_a_pattern = re.search(r"[*?]|^[A-Z]+:", text)
    return written(["EQUALS:" if looks_like_a_pattern else "", code, *as_text(leaf.pieces)])


def needs_a_plain_request(call: Recorded, listed: Json | None) -> bool:
    """Only `Send MCP Request` expects an error of a resource or a prompt, or sends a prompt whatever it is given."""
    if call.method == TOOL_CALL:
        return False
    known = {as_dict(argument).get("name") for argument in as_list(as_dict(listed).get("arguments"))}
    are_texts = all(isinstance(value, str) and is_composed(value) for value in [call.name, *call.arguments.values()])
    return call.error is not None or not are_texts or not known.issuperset(call.arguments)


def _other_call(step: Step) -> Row:
    name = written(as_text(step.name.pieces))
    if not needs_a_plain_request(step.call, step.listed):
        if step.call.method == RESOURCE_READ:
            return ["Read Resource", name]
        return ["Get Prompt", name, *arguments.as_texts(step.arguments)]
    params = {_key("uri" if step.call.method == RESOURCE_READ else "name"): step.name}
    if step.arguments:
        params[_key("arguments")] = step.arguments
    error = [f"error={step.call.error['code']}"] if step.call.error else []
    return ["Send MCP Request", step.call.method, written(as_json(params)), *error]


def _key(name: str) -> Leaf:
    return Leaf(name, [name])


def _fields(marked: Any) -> dict[str, Any]:
    return {key.recorded: value for key, value in fields_of(marked).items()}


def _answer(question: Json, reply: Any) -> Iterator[Row]:
    fields = _fields(reply)
    if question["ask"] == ELICITATION:
        action = as_dict(question.get("reply")).get("action")
        schema = as_dict(question.get("params")).get("requestedSchema")
        content = arguments.named(fields_of(fields.get("content")), schema) if action == "accept" else []
        yield ["Queue Elicitation Answer", action if action in ("accept", "decline") else "cancel", *content]
    elif question["ask"] == SAMPLING:
        yield ["Queue Sampling Answer", *_sampled(reply)]
    else:
        roots = [root for root in as_list(fields.get("roots")) if isinstance(root, dict)]
        for number, root in enumerate(roots, 1):
            known = {key: value for key, value in root.items() if key.recorded in ("uri", "name")}
            yield ["VAR", f"&{{root_{number}}}=", *arguments.as_texts(known)]
        yield ["Set Roots", *(f"${{root_{number}}}" for number in range(1, len(roots) + 1))]


def _sampled(reply: Any) -> Row:
    fields = _fields(reply)
    if "content" not in fields:
        return ["decline=True"]
    text: Any = _fields(fields["content"]).get("text")
    recorded = recorded_value(reply)
    is_usual = recorded.get("role") == "assistant" and recorded.get("stopReason") == "endTurn"
    if is_usual and arguments.is_text(text) and arguments.is_text(fields.get("model")):
        return [written(as_text(text.pieces)), f"model={written(as_text(fields['model'].pieces))}"]
    if "stopReason" not in fields:
        reply = reply | {_key("stopReason"): Leaf(None, ["null"])}
    return [f"result={written(as_json(reply))}"]
