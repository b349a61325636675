"""What a recording holds, as it is used. `layout.py` has how it is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...masking.secrets import MASK
from ...protocol import lists
from ...values.json_values import Json, as_dict

TOOL_CALL = "tools/call"
RESOURCE_READ = "resources/read"
PROMPT_GET = "prompts/get"
COMPLETION = "completion/complete"
CALLS = (TOOL_CALL, RESOURCE_READ, PROMPT_GET, COMPLETION)
# This maps the method of each list to the field that holds its items.
LIST_FIELDS = {listing.method: name for name, listing in lists.LISTS.items()}

ELICITATION = "elicitation/create"
ROOTS = "roots/list"
BEFORE_CALL = "beforeCall"
QUESTIONS = (ELICITATION, "sampling/createMessage", ROOTS)

# These are the keys and indexes that lead to a part of some JSON.
Place = tuple[str | int, ...]

# These say how a request travels, and not what it asks for.
_CARRIAGE = ("_meta", "task", "requestState", "inputResponses", "cursor")


@dataclass(frozen=True, eq=False)
class Recorded:
    """One request and its answer, which is a `result` or a JSON-RPC `error`.

    Each of `steps` is what the server sent before the answer: `{"notify": method, "params": ...}`, or
    `{"ask": method, "params": ..., "reply": ...}`, with `error` in place of `reply` if the client refused.
    A request for roots that came while no call was open is a step of the next one, with `"beforeCall": true`.
    """

    method: str
    params: Json = field(default_factory=dict)
    result: Json | None = None
    error: Json | None = None
    steps: list[Json] = field(default_factory=list)
    # These two are for a list: which page it is, and whether the server had another.
    page: int = 1
    more: bool = False
    # It starts on this line of its file.
    line: int = 0

    @property
    def is_call(self) -> bool:
        return self.method in CALLS

    @property
    def name(self) -> str:
        """The tool, the prompt or the URI that it is about."""
        subject = as_dict(self.params.get("ref")) if self.method == COMPLETION else self.params
        return str(subject.get("name", subject.get("uri", "")))

    @property
    def arguments(self) -> Json:
        return as_dict(self.params.get("arguments"))

    @property
    def masked(self) -> list[Place]:
        """The places that hold `<secret>`, each of which starts with "params", "result" or "error"."""
        return list(masked_places({"params": self.params, "result": self.result, "error": self.error}))


@dataclass
class Recording:
    """`server` has what the server last said of itself: `serverInfo`, `revision`, `capabilities`, `instructions`."""

    server: Json = field(default_factory=dict)
    exchanges: list[Recorded] = field(default_factory=list)

    @property
    def calls(self) -> list[Recorded]:
        """The exchanges that aren't lists."""
        return [exchange for exchange in self.exchanges if exchange.is_call]


def essential_params(params: Json) -> Json:
    """Returns the parameters by which two requests are the same. Empty arguments are as good as none."""
    kept = {key: value for key, value in params.items() if key not in _CARRIAGE}
    if kept.get("arguments") in (None, {}):
        kept.pop("arguments", None)
    # A completion has the arguments that are filled in already here.
    if kept.get("context") in (None, {}, {"arguments": {}}):
        kept.pop("context", None)
    return kept


def masked_places(value: Any, place: Place = ()) -> Iterator[Place]:
    if isinstance(value, str) and MASK in value:
        yield place
    elif isinstance(value, dict):
        for key, member in value.items():
            if MASK in key:
                yield (*place, key)
            else:
                yield from masked_places(member, (*place, key))
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from masked_places(member, (*place, index))
