"""Holds what a test has the client answer when a server asks: sampling, elicitation and roots."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from ..runtime import scopes
from ..schema import conversion
from ..values.json_values import Json, as_dict

CAPABILITY_FOR = {"sampling/createMessage": "sampling", "elicitation/create": "elicitation", "roots/list": "roots"}
CAPABILITIES = (*CAPABILITY_FOR.values(), "tasks", "apps")


@dataclass(eq=False)
class Answer:
    """`reply` holds a result or an error. A form's `typed` content is converted by the schema that the server sends."""

    reply: Json
    typed: Json | None = None

    def to(self, params: Json) -> Json:
        if self.typed is None or params.get("mode") == "url":
            return self.reply
        schema = params.get("requestedSchema", {})
        fields = schema.get("properties", {})
        unknown = [name for name in self.typed if fields and name not in fields and not name.endswith(":")]
        if unknown:
            raise UsageError(
                f"the form has no field '{quote(unknown[0])}', only {quote(', '.join(fields))}. "
                f"To send it all the same, write {quote(unknown[0])}:= and JSON."
            )
        defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
        return {"result": {**self.reply["result"], "content": defaults | conversion.convert(self.typed, schema)}}


roots = scopes.ScopedValue[list[Json]]()
_queues = {"sampling": scopes.ScopedValue[deque[Answer]](), "elicitation": scopes.ScopedValue[deque[Answer]]()}


def queue(capability: str) -> deque[Answer]:
    """Returns the current scope's answers."""
    answers = _queues[capability].here()
    if answers is None:
        answers = deque()
        _queues[capability].set(answers)
    return answers


def declare(names: Collection[str]) -> dict[str, Json | None]:
    """Returns the capabilities of a new connection: those named, and those that have something to answer with."""
    unknown = set(names) - set(CAPABILITIES)
    if unknown:
        raise UsageError(f"Unknown capability '{min(unknown)}': expected some of {', '.join(CAPABILITIES)}.")
    prepared = [capability for capability, queues in _queues.items() if any(queues.all())]
    if roots.get() is not None:
        prepared.append("roots")
    return dict.fromkeys([*names, *prepared])


def answer(capability: str, params: Json) -> Json | None:
    if capability == "roots":
        return {"result": {"roots": roots.get() or []}}
    queued = _take(capability)
    return queued.to(params) if queued else None


def forfeit(requests: Iterable[Any]) -> None:
    """Drops the answers to requests that the client has refused, since the server did ask for them."""
    for request in requests:
        capability = CAPABILITY_FOR.get(str(as_dict(request).get("method")))
        if capability in _queues:
            _take(capability)


def _take(capability: str) -> Answer | None:
    answers = next(filter(None, _queues[capability].all()), None)
    return answers.popleft() if answers else None
