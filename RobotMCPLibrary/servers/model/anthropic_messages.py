"""Anthropic's Messages API, in which a client may continue a thread, and not send its earlier turns again."""

import json
from collections.abc import Iterator

from ...masking.secrets import quote
from ...values.json_values import Json, as_dict, as_list
from .api import Api, Unreadable, named_event, new_id, objects_at, pieces, token_counts
from .conversation import Message, Prompt, Reply, ToolCall, role_of, text_of


class AnthropicMessages(Api):
    name = "messages"
    path = "/v1/messages"

    def __init__(self) -> None:
        # These are the system prompt, the tools and the messages up to each answer in a thread, by the answer's id.
        self._threads: dict[str, Json] = {}

    def read(self, body: Json) -> Prompt:
        whole = self._with_earlier_turns(body)
        system = whole.get("system")
        messages = [Message("system", text_of(system))] if system else []
        for message in whole["messages"]:
            messages += _split(message)
        return Prompt(
            raw=body,
            messages=messages,
            tools=_tools_on_offer(whole),
            forbids_calls=as_dict(body.get("tool_choice")).get("type") == "none",
        )

    def answer(self, prompt: Prompt, reply: Reply) -> Json:
        content: list[Json] = [] if reply.text is None else [{"type": "text", "text": reply.text}]
        for call in reply.calls:
            content.append({"type": "tool_use", "id": new_id("toolu_"), "name": call.tool, "input": call.arguments})
        message_id = new_id("msg_")
        if prompt.raw.get("thread"):
            whole = self._with_earlier_turns(prompt.raw)
            messages = [*whole["messages"], {"role": "assistant", "content": content}]
            self._threads[message_id] = whole | {"messages": messages}
        read, written = token_counts(prompt, reply)
        return {
            "id": message_id,
            "type": "message",
            "role": "assistant",
            "model": prompt.model,
            "content": content,
            "stop_reason": "tool_use" if reply.calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": read, "output_tokens": written},
        }

    def events(self, prompt: Prompt, answer: Json) -> Iterator[str]:
        usage = answer["usage"]
        begun: Json = answer | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 0}}
        yield named_event("message_start", message=begun)
        for index, block in enumerate(answer["content"]):
            emptied: Json = {"text": ""} if block["type"] == "text" else {"input": {}}
            yield named_event("content_block_start", index=index, content_block=block | emptied)
            for delta in _deltas(block):
                yield named_event("content_block_delta", index=index, delta=delta)
            yield named_event("content_block_stop", index=index)
        ending = {"stop_reason": answer["stop_reason"], "stop_sequence": None}
        yield named_event("message_delta", delta=ending, usage={"output_tokens": usage["output_tokens"]})
        yield named_event("message_stop")

    def _with_earlier_turns(self, body: Json) -> Json:
        messages = objects_at(body, "messages")
        thread = as_dict(body.get("thread"))
        if thread.get("type") != "continue":
            return body
        previous = str(thread.get("previous_message_id"))
        if previous not in self._threads:
            raise Unreadable(f"continues from the message '{quote(previous)}', which this model never gave in a thread")
        earlier = self._threads[previous]
        return earlier | body | {"messages": [*earlier["messages"], *messages]}


def _tools_on_offer(body: Json) -> list[str]:
    """Blocks in the conversation may add to the request's tools, or withdraw some."""
    names = [_name_of(as_dict(tool)) for tool in as_list(body.get("tools"))]
    blocks = [as_dict(block) for message in body["messages"] for block in as_list(message.get("content"))]
    for block in blocks:
        tool = as_dict(block.get("tool"))
        name = _name_of(as_dict(tool.get("definition", tool)))
        if block.get("type") == "tool_removal":
            names = [other for other in names if other != name]
        elif block.get("type") == "tool_addition" and name not in names:
            names.append(name)
    return names


def _name_of(tool: Json) -> str:
    """A set of tools that the provider runs, such as `mcp_toolset`, has no name but its type."""
    return str(tool.get("name", tool.get("type")))


def _split(message: Json) -> list[Message]:
    """The results of tools are blocks in a user's message here, and messages of their own in the other APIs."""
    content = message.get("content")
    results = []
    calls = []
    others = []
    for block in content if isinstance(content, list) else [content or ""]:
        fields = as_dict(block)
        if fields.get("type") == "tool_result":
            results.append(Message("tool", text_of(fields.get("content"))))
        elif fields.get("type") == "tool_use":
            calls.append(ToolCall(str(fields.get("name")), fields.get("input")))
        else:
            others.append(block)
    if results and not others and not calls:
        return results
    return [*results, Message(role_of(message), text_of(others), calls)]


def _deltas(block: Json) -> list[Json]:
    if block["type"] == "text":
        return [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
    arguments = json.dumps(block["input"], ensure_ascii=False)
    return [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(arguments)]
