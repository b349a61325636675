"""OpenAI's Responses API, in which a client may refer to what was said earlier, and not send it again."""

import time
from collections.abc import Iterator

from ...masking.secrets import quote
from ...values.json_values import Json, as_dict, as_list
from .api import Api, Unreadable, named_event, new_id, objects_at, pieces, token_counts
from .conversation import Message, Prompt, Reply, ToolCall, call_of, names_in, role_of, text_of

_Event = tuple[str, Json]


class Responses(Api):
    name = "responses"
    path = "/v1/responses"

    def __init__(self) -> None:
        # These are the items of every answer, and the whole conversation up to each answer, by their ids.
        self._items: dict[str, Json] = {}
        self._histories: dict[str, list[Json]] = {}

    def read(self, body: Json) -> Prompt:
        instructions = body.get("instructions")
        messages = [Message("system", text_of(instructions))] if instructions else []
        for item in self._input(body):
            _add_item(messages, item)
        tools = [name for name, _ in _tools(body)] + _tools_of_provider(body)
        return Prompt(raw=body, messages=messages, tools=tools, forbids_calls=body.get("tool_choice") == "none")

    def answer(self, prompt: Prompt, reply: Reply) -> Json:
        namespaces = dict(_tools(prompt.raw))
        output = [] if reply.text is None else [_message_item(reply.text)]
        output += [_call_item(call, namespaces[call.tool]) for call in reply.calls]
        response_id = new_id("resp_")
        self._items |= {item["id"]: item for item in output}
        self._histories[response_id] = self._input(prompt.raw) + output
        read, written = token_counts(prompt, reply)
        return {
            "id": response_id,
            "object": "response",
            "created_at": int(time.time()),
            "model": prompt.model,
            "status": "completed",
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": read + written,
            },
        }

    def events(self, prompt: Prompt, answer: Json) -> Iterator[str]:
        for number, (kind, fields) in enumerate(_events(answer)):
            yield named_event(f"response.{kind}", sequence_number=number, **fields)

    def _input(self, body: Json) -> list[Json]:
        """Returns the whole conversation, with what the request only refers to filled in."""
        previous = body.get("previous_response_id")
        if previous and str(previous) not in self._histories:
            raise Unreadable(f"follows the response '{quote(previous)}', which this model never gave")
        earlier = self._histories.get(str(previous), [])
        if isinstance(body.get("input"), str):
            return [*earlier, {"role": "user", "content": body["input"]}]
        # A request needs no input if it goes on from a response, or names a prompt that the provider keeps.
        if "input" not in body and (previous or "prompt" in body):
            return earlier
        return [*earlier, *map(self._resolved, objects_at(body, "input"))]

    def _resolved(self, item: Json) -> Json:
        is_reference = item.get("type") == "item_reference" or item.keys() == {"id"}
        return self._items.get(str(item.get("id")), item) if is_reference else item


def _tools_of_provider(body: Json) -> list[str]:
    """A tool that the provider runs, such as `web_search`, has no name but its type."""
    tools = map(as_dict, as_list(body.get("tools")))
    return [str(tool.get("type")) for tool in tools if "name" not in tool]


def _tools(body: Json) -> Iterator[tuple[str, str | None]]:
    """Yields the name of each tool, and that of the namespace that it is in."""
    for tool in map(as_dict, as_list(body.get("tools"))):
        if tool.get("type") == "namespace":
            yield from ((name, tool.get("name")) for name in names_in(as_list(tool.get("tools"))))
        else:
            yield from ((name, None) for name in names_in([tool]))


def _add_item(messages: list[Message], item: Json) -> None:
    kind = item.get("type", "message")
    if kind == "message":
        messages.append(Message(role_of(item), text_of(item.get("content"))))
    elif kind == "function_call":
        # The other APIs have the text and all the calls of one turn in one message.
        if not messages or messages[-1].role != "assistant":
            messages.append(Message("assistant"))
        messages[-1].calls.append(call_of(item.get("name"), item.get("arguments")))
    elif str(kind).endswith("_call_output"):
        messages.append(Message("tool", text_of(item.get("output"))))
    else:
        messages.append(Message(str(kind), text_of(item)))


def _message_item(text: str) -> Json:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": new_id("msg_"), "status": "completed", "role": "assistant", "content": content}


def _call_item(call: ToolCall, namespace: str | None) -> Json:
    item = {"type": "function_call", "id": new_id("fc_"), "status": "completed", "call_id": new_id("call_")}
    item |= {"name": call.tool, "arguments": call.arguments_text}
    return item | {"namespace": namespace} if namespace else item


def _events(answer: Json) -> Iterator[_Event]:
    begun: Json = answer | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(answer["output"]):
        is_text = item["type"] == "message"
        emptied: Json = {"content": []} if is_text else {"arguments": ""}
        yield "output_item.added", {"output_index": index, "item": item | emptied | {"status": "in_progress"}}
        for kind, fields in _text_events(item) if is_text else _call_events(item):
            yield kind, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": answer}


def _text_events(item: Json) -> Iterator[_Event]:
    (part,) = item["content"]
    yield "content_part.added", {"content_index": 0, "part": part | {"text": ""}}
    for piece in pieces(part["text"]):
        yield "output_text.delta", {"content_index": 0, "delta": piece, "logprobs": []}
    yield "output_text.done", {"content_index": 0, "text": part["text"], "logprobs": []}
    yield "content_part.done", {"content_index": 0, "part": part}


def _call_events(item: Json) -> Iterator[_Event]:
    for piece in pieces(item["arguments"]):
        yield "function_call_arguments.delta", {"delta": piece}
    yield "function_call_arguments.done", {"name": item["name"], "arguments": item["arguments"]}
