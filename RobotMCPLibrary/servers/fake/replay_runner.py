"""Plays a recorded call to one client: its notifications, its questions, and then its answer."""

import uuid

from mcp import MCPError
from pydantic import ValidationError

from ...masking import secrets
from ...values.json_values import Json, as_dict
from ..recordings import call_index, carrying
from ..recordings.call_index import Series
from ..recordings.entries import ELICITATION, ROOTS, Recorded, essential_params
from . import steps
from .replay import Replay
from .step_runner import StepRunner


class RecordedQuestion(steps.Question):
    method: str
    params: Json

    def request(self, stateless: bool) -> Json:
        params = self.params
        if self._is_url and not stateless:
            params = params | {"elicitationId": uuid.uuid4().hex}
        return {"method": self.method, "params": params}

    def needs(self) -> Json:
        if self.method == ELICITATION:
            return {"elicitation": {"url" if self._is_url else "form": {}}}
        if self.method == ROOTS:
            return {"roots": {}}
        return {"sampling": {"tools": {}} if "tools" in self.params else {}}

    @property
    def _is_url(self) -> bool:
        return self.params.get("mode") == "url"


def questions_in(call: Recorded) -> list[tuple[int, Json]]:
    """Returns the questions on which the answer depends, with their positions. Roots may be asked for any time."""
    return [(position, step) for position, step in enumerate(call.steps) if step.get("ask") not in (None, ROOTS)]


def needs_of(call: Recorded) -> list[Json]:
    return [_question(step, "").needs() for _, step in questions_in(call) if "reply" in step]


class ReplayRunner:
    """Serves one request. It keeps its place in the progress of `runner`, which outlasts a stateless round."""

    def __init__(self, replay: Replay, runner: StepRunner, method: str, params: Json) -> None:
        self._replay = replay
        self._runner = runner
        self._progress = runner.progress
        self._asked = Recorded(method, essential_params(params))
        runner.is_literal = True

    async def result(self, series: Series, revision: str) -> Json:
        """Raises the recorded error, if that is the answer."""
        if self._progress.answer_id is None:
            self._progress.answer_id = series.take_turn()
        call = series.calls[self._progress.answer_id]
        while self._progress.steps_done < len(call.steps):
            step = carrying.sendable(call.steps[self._progress.steps_done])
            if step.get("ask") in (None, ROOTS):
                await self._take_aside(step)
            else:
                await self._ask(step)
                call = self._call_with_these_replies(series, call)
            self._progress.steps_done += 1
        if call.error:
            error = carrying.sendable(call.error)
            raise MCPError(carrying.error_code_for(revision, error["code"]), error["message"], error.get("data"))
        return carrying.result_for(revision, call.method, carrying.sendable(call.result))

    async def _take_aside(self, step: Json) -> None:
        """The answer doesn't depend on such a step, so one that is not valid, or is refused, is passed over."""
        params = step.get("params", {})
        try:
            if "ask" in step:
                await self._runner.take(steps.Roots.model_validate({"roots": True, "optional": True}))
            elif step["notify"] == "notifications/progress":
                known = {name: params[name] for name in steps.Progress.model_fields if name in params}
                await self._runner.take(steps.Progress(**known))
            elif step["notify"] == "notifications/message":
                log = steps.Log(log=params.get("data"), level=params.get("level"), logger=params.get("logger"))
                await self._runner.take(log)
            else:
                await self._runner.take(steps.Notify(notify=step["notify"], params=params))
        except (ValidationError, MCPError):
            return

    async def _ask(self, step: Json) -> None:
        name = f"question{len(self._progress.outcomes) + 1}"
        outcome = {"ask": step["ask"]}
        try:
            await self._runner.ask([_question(step, name)])
            outcome["reply"] = self._runner.values[name]
        except MCPError as refusal:
            outcome["error"] = refusal.message
        self._progress.outcomes.append(outcome)

    def _call_with_these_replies(self, series: Series, call: Recorded) -> Recorded:
        """A client that declines must not get the answer that followed an acceptance."""
        outcomes = self._progress.outcomes
        if not _differences(call, outcomes):
            return call
        for turn, other in enumerate(series.calls):
            if len(questions_in(other)) >= len(outcomes) and not _differences(other, outcomes):
                self._progress.answer_id = turn
                self._progress.steps_done = questions_in(other)[len(outcomes) - 1][0]
                return other
        secrets.learn(outcomes)
        explanation = f"The nearest is on line {call.line}.{call_index.listed(_differences(call, outcomes))}"
        raise self._replay.miss(self._asked, explanation, f" and this reply to {outcomes[-1]['ask']}")


def _question(step: Json, name: str) -> RecordedQuestion:
    return RecordedQuestion(name=name, method=step["ask"], params=step.get("params", {}))


def _differences(call: Recorded, outcomes: list[Json]) -> list[str]:
    found: list[str] = []
    for (_, step), outcome in zip(questions_in(call), outcomes, strict=False):
        if step["ask"] != outcome["ask"]:
            found.append(f"it asked for {step['ask']}")
        elif "reply" in step and "reply" not in outcome:
            found.append(f"a reply was recorded, and this client gave none: {secrets.quote(outcome['error'])}")
        elif "reply" in outcome and "reply" not in step:
            found.append("the recorded client gave no reply")
        elif step["ask"] == ELICITATION and "reply" in step:
            # A model's words differ from run to run, so only a person's reply is compared.
            found += call_index.differences(_choice(step["reply"]), _choice(outcome["reply"]), ("reply",))
    return found


def _choice(reply: object) -> Json:
    return {"action": as_dict(reply).get("action"), "content": as_dict(as_dict(reply).get("content"))}
