"""OpenAI's Chat Completions API."""

import json
import time
from collections.abc import Iterator

from ...values.json_values import Json, as_dict, as_list
from .api import Api, new_id, objects_at, pieces, token_counts
from .conversation import Message, Prompt, Reply, ToolCall, call_of, names_in, role_of, text_of


class ChatCompletions(Api):
    name = "chat"
    path = "/v1/chat/completions"

    def read(self, body: Json) -> Prompt:
        return Prompt(
            raw=body,
            messages=[_message(message) for message in objects_at(body, "messages")],
            tools=names_in([_details(tool) for tool in as_list(body.get("tools"))] + as_list(body.get("functions"))),
            forbids_calls=body.get("tool_choice") == "none",
        )

    def answer(self, prompt: Prompt, reply: Reply) -> Json:
        message: Json = {"role": "assistant", "content": reply.text}
        if reply.calls:
            message["tool_calls"] = [_tool_call(call) for call in reply.calls]
        read, written = token_counts(prompt, reply)
        return {
            "id": new_id("chatcmpl-"),
            "object": "chat.completion",
            "created": int(time.time()),
            "model": prompt.model,
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if reply.calls else "stop"}],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        }

    def events(self, prompt: Prompt, answer: Json) -> Iterator[str]:
        def chunk(choices: list[Json], usage: Json | None = None) -> str:
            fields = answer | {"object": "chat.completion.chunk", "choices": choices, "usage": usage}
            return f"data: {json.dumps(fields)}\n\n"

        (choice,) = answer["choices"]
        for delta in _deltas(choice["message"]):
            yield chunk([{"index": 0, "delta": delta, "finish_reason": None}])
        yield chunk([{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}])
        if as_dict(prompt.raw.get("stream_options")).get("include_usage"):
            yield chunk([], answer["usage"])
        yield "data: [DONE]\n\n"


def _details(tool: object) -> Json:
    """A tool, and a call of one, keeps its details under the name of its type."""
    fields = as_dict(tool)
    return as_dict(fields.get(str(fields.get("type", "function"))))


def _message(message: Json) -> Message:
    made = map(_details, as_list(message.get("tool_calls")))
    calls = [call_of(call.get("name"), call.get("arguments")) for call in made]
    return Message(role_of(message), text_of(message.get("content")), calls)


def _tool_call(call: ToolCall) -> Json:
    function = {"name": call.tool, "arguments": call.arguments_text}
    return {"id": new_id("call_"), "type": "function", "function": function}


def _deltas(message: Json) -> Iterator[Json]:
    text = message["content"]
    yield {"role": "assistant", "content": None if text is None else ""}
    for piece in pieces(text or ""):
        yield {"content": piece}
    for index, call in enumerate(message.get("tool_calls", [])):
        function = call["function"]
        yield {"tool_calls": [call | {"index": index, "function": function | {"arguments": ""}}]}
        for piece in pieces(function["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
