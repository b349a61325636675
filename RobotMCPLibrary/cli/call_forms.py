"""The answers that `rfmcp call --answer` gives to a server's forms."""

from ..client import queued_answers
from ..client.answer_setup import elicitation_answer
from ..client.queued_answers import Answer
from ..errors import UsageError
from ..masking import secrets
from ..servers.recordings.entries import ELICITATION
from ..values import json_text
from ..values.json_values import Json


class _NotedAnswer(Answer):
    def __init__(self, answer: Answer, steps: list[Json]) -> None:
        super().__init__(answer.reply, answer.typed)
        self._steps = steps

    def to(self, params: Json) -> Json:
        reply = super().to(params)
        self._steps.append({"ask": ELICITATION, "params": params, "reply": reply["result"]})
        return reply


def queue(texts: list[str]) -> list[Json]:
    """Returns a list that gets each question with its answer, as the steps of a recorded call."""
    steps: list[Json] = []
    queued_answers.queue("elicitation").extend([_NotedAnswer(_read(text), steps) for text in texts])
    return steps


def _read(text: str) -> Answer:
    if text in ("accept", "decline", "cancel"):
        return elicitation_answer(text, {})
    try:
        fields = json_text.parse_typed(text)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise UsageError('--answer takes accept, decline, cancel, or the fields of a form, such as {"name": "value"}.')
    secrets.learn(fields)
    return elicitation_answer("accept", fields)
