"""One conversation reads the same in every API, and a reply is checked before it is queued."""

import json

import pytest

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.servers.model.anthropic_messages import AnthropicMessages
from RobotMCPLibrary.servers.model.api import Unreadable, pieces
from RobotMCPLibrary.servers.model.chat_completions import ChatCompletions
from RobotMCPLibrary.servers.model.replies import reply_from
from RobotMCPLibrary.servers.model.responses import Responses

CALLS = [{"tool": "look", "arguments": {"n": 1}}, {"tool": "look", "arguments": {}}]
IMAGE = {"type": "image", "url": "a.png"}
MESSAGES = [
    {"role": "system", "text": "Be brief.", "calls": []},
    {"role": "user", "text": "Hi", "calls": []},
    {"role": "assistant", "text": "Wait.", "calls": CALLS},
    {"role": "tool", "text": "one", "calls": []},
    {"role": "tool", "text": f"two\n{json.dumps(IMAGE)}", "calls": []},
    {"role": "user", "text": "Go on", "calls": []},
]
PARTS = [{"type": "text", "text": "two"}, IMAGE]
CHAT = {
    "tools": [{"type": "function", "function": {"name": "look"}}],
    "messages": [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
        {
            "role": "assistant",
            "content": "Wait.",
            "tool_calls": [
                {"type": "function", "function": {"name": "look", "arguments": text}} for text in ('{"n": 1}', "{}")
            ],
        },
        {"role": "tool", "content": "one"},
        {"role": "tool", "content": PARTS},
        {"role": "user", "content": "Go on"},
    ],
}
AFTER_THE_CALLS = [
    {"type": "function_call_output", "output": "one"},
    {"type": "function_call_output", "output": PARTS},
    {"role": "user", "content": "Go on"},
]
RESPONSES = {
    "tools": [{"type": "function", "name": "look"}, {"type": "web_search"}],
    "instructions": "Be brief.",
    "input": [
        {"role": "user", "content": "Hi"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wait."}]},
        {"type": "function_call", "name": "look", "arguments": '{"n": 1}'},
        {"type": "function_call", "name": "look", "arguments": "{}"},
        *AFTER_THE_CALLS,
    ],
}
ANTHROPIC = {
    "tools": [{"name": "look"}],
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        {"role": "user", "content": "Hi"},
        {
            "role": "assistant",
            "content": [
                {"type": "text", "text": "Wait."},
                {"type": "tool_use", "name": "look", "input": {"n": 1}},
                {"type": "tool_use", "name": "look", "input": {}},
            ],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "content": "one"},
                {"type": "tool_result", "content": PARTS},
                {"type": "text", "text": "Go on"},
            ],
        },
    ],
}
BODIES = [(ChatCompletions, CHAT), (Responses, RESPONSES), (AnthropicMessages, ANTHROPIC)]


@pytest.mark.parametrize(("api", "body"), BODIES)
def test_a_conversation_reads_the_same(api, body):
    results = [MESSAGES[3]["text"], MESSAGES[4]["text"]]
    assert api().read(body).describe() == {
        "tools": ["look", "web_search"] if "web_search" in str(body) else ["look"],
        "tool_results": results,
        "messages": MESSAGES,
        "raw": body,
    }


def damaged(value):
    """Yields copies of JSON in which one part is of another type."""
    yield from (None, 1, "x", [], [1], {}, {"type": []})
    if isinstance(value, dict):
        yield from (value | {key: part} for key in value for part in damaged(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:n], part, *value[n + 1 :]] for n, item in enumerate(value) for part in damaged(item))


@pytest.mark.parametrize(("api", "body"), BODIES)
def test_a_damaged_request_is_answered_or_refused(api, body):
    outcomes = set()
    for given in filter(lambda copy: isinstance(copy, dict), damaged(body)):
        try:
            prompt = api().read(given)
        except Unreadable:
            outcomes.add("refused")
        else:
            assert list(api().events(prompt, api().answer(prompt, reply_from({"text": "Hi"}))))
            outcomes.add("answered")
    assert outcomes == {"answered", "refused"}


@pytest.mark.parametrize("by", ["response", "items"])
def test_what_a_request_only_refers_to_is_filled_in(by):
    api = Responses()
    first = api.answer(api.read(RESPONSES | {"input": "Hi"}), reply_from({"text": "Wait.", "calls": CALLS}))
    references = [{"type": "item_reference", "id": item["id"]} for item in first["output"]]
    second = {
        "response": {"previous_response_id": first["id"], "input": AFTER_THE_CALLS},
        "items": {"input": [{"role": "user", "content": "Hi"}, *references, *AFTER_THE_CALLS]},
    }
    assert api.read(RESPONSES | second[by]).describe()["messages"] == MESSAGES


def test_a_response_that_was_never_given_cannot_be_followed():
    with pytest.raises(Unreadable, match="'resp_x', which this model never gave"):
        Responses().read({"previous_response_id": "resp_x", "input": "Hi"})


def test_a_thread_keeps_its_system_prompt_tools_and_messages():
    api = AnthropicMessages()
    turn = {"messages": [{"role": "user", "content": "Hi"}]}
    prompt = api.read(turn | {"system": "Be brief.", "tools": [{"name": "add"}], "thread": {"type": "create"}})
    for _ in range(2):
        answer = api.answer(prompt, reply_from({"text": "Hello"}))
        prompt = api.read(turn | {"thread": {"type": "continue", "previous_message_id": answer["id"]}})
    assert [message.text for message in prompt.messages] == ["Be brief.", "Hi", "Hello", "Hi", "Hello", "Hi"]
    assert prompt.tools == ["add"]
    with pytest.raises(Unreadable, match="'msg_x', which this model never gave"):
        api.read(turn | {"thread": {"type": "continue", "previous_message_id": "msg_x"}})


def test_a_call_names_the_namespace_of_its_tool():
    api = Responses()
    prompt = api.read({"input": "Hi", "tools": [{"type": "namespace", "name": "eyes", "tools": [{"name": "look"}]}]})
    assert prompt.tools == ["look"]
    assert api.answer(prompt, reply_from({"tool": "look"}))["output"][0]["namespace"] == "eyes"


@pytest.mark.parametrize("length", [2, 3, 9, 201, 100_000])
def test_streamed_text_comes_in_several_pieces(length):
    text = ("abcdefg" * length)[:length]
    assert "".join(pieces(text)) == text
    assert 2 <= len(pieces(text)) <= 50


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({}, "It needs text, a tool or calls"),
        ({"text": "Hi", "arguments": {}}, "It has arguments, but no tool"),
        ({"tool": "a", "calls": CALLS}, "but not both"),
        ({"tool": ""}, "at tool"),
        ({"tool": "a", "arguments": [1]}, "at arguments"),
        ({"tool": "a", "arguments": {"n": float("nan")}}, "not valid"),
        ({"calls": []}, "at calls"),
        ({"calls": [{"tool": "a", "args": {}}]}, "at calls.0.args: Unknown name"),
    ],
)
def test_a_reply_that_makes_no_sense_is_refused(fields, said):
    with pytest.raises(UsageError, match=said):
        reply_from(fields)
