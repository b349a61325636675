"""What a client asks a model, and what the model replies, in one form for every API."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...masking.secrets import quote
from ...values import json_text
from ...values.json_values import Json, as_dict


class ToolCall(NamedTuple):
    tool: str
    arguments: Any

    @property
    def arguments_text(self) -> str:
        return json.dumps(self.arguments, ensure_ascii=False)


@dataclass(eq=False)
class Reply:
    """One turn of the model's. All of its calls are made at once."""

    text: str | None = None
    calls: list[ToolCall] = field(default_factory=list)

    def __str__(self) -> str:
        parts = [] if self.text is None else [f"text '{quote(self.text, 80)}'"]
        parts += [f"a call of '{quote(call.tool, 80)}'" for call in self.calls]
        return " and ".join(parts)


@dataclass
class Message:
    role: str
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)

    def describe(self) -> Json:
        return {"role": self.role, "text": self.text, "calls": [call._asdict() for call in self.calls]}


@dataclass(kw_only=True)
class Prompt:
    """One request to the model. `raw` is its body."""

    raw: Json
    messages: list[Message]
    tools: list[str]
    # A request can list tools and still forbid the model to call any.
    forbids_calls: bool

    @property
    def model(self) -> str:
        return str(self.raw.get("model", ""))

    @property
    def is_streamed(self) -> bool:
        return self.raw.get("stream") is True

    def describe(self) -> Json:
        return {
            "tools": self.tools,
            "tool_results": [message.text for message in self.messages if message.role == "tool"],
            "messages": [message.describe() for message in self.messages],
            "raw": self.raw,
        }


def text_of(content: Any) -> str:
    """Joins the parts of a message by line breaks. One that isn't text comes as its JSON, so nothing is hidden."""
    if content is None:
        return ""
    parts = content if isinstance(content, list) else [content]
    return "\n".join(map(_text_of_part, parts))


def _text_of_part(part: Any) -> str:
    text = part if isinstance(part, str) else as_dict(part).get("text")
    return text if isinstance(text, str) else json.dumps(part, ensure_ascii=False)


def role_of(message: Json) -> str:
    """OpenAI's newer models have `developer` where the others have `system`."""
    role = str(message.get("role", ""))
    return "system" if role == "developer" else role


def call_of(name: Any, arguments: Any) -> ToolCall:
    """OpenAI's APIs carry the arguments as JSON text. Text that is no JSON stays as it is."""
    try:
        return ToolCall(str(name), json_text.parse(arguments) if isinstance(arguments, str) else arguments)
    except ValueError:
        return ToolCall(str(name), arguments)


def names_in(tools: list[Any]) -> list[str]:
    names = [as_dict(tool).get("name") for tool in tools]
    return [name for name in names if isinstance(name, str)]
