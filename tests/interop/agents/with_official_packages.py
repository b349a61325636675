"""Asks for replies with the `openai` and `anthropic` packages, and prints as JSON what they made of each.

Its argument is how many replies to ask for in each way. The packages check every field against their own types.
"""

import json
import sys

import anthropic
import openai

MESSAGES = [{"role": "user", "content": "Hello"}]
FUNCTION = {"name": "get_weather", "parameters": {"type": "object"}, "strict": True}
CHAT = {"model": "any", "messages": MESSAGES, "tools": [{"type": "function", "function": FUNCTION}]}
RESPONSES = {"model": "any", "input": MESSAGES, "tools": [{"type": "function", **FUNCTION}]}
TOOL = {"name": "get_weather", "input_schema": {"type": "object"}}
ANTHROPIC = {"model": "any", "messages": MESSAGES, "tools": [TOOL], "max_tokens": 100}

gpt = openai.OpenAI(_strict_response_validation=True)
claude = anthropic.Anthropic(_strict_response_validation=True)


def chat(stream):
    if stream:
        with gpt.chat.completions.stream(**CHAT, stream_options={"include_usage": True}) as events:
            completion = events.get_final_completion()
    else:
        completion = gpt.chat.completions.create(**CHAT)
    assert completion.usage.total_tokens
    message = completion.choices[0].message
    calls = [call.function for call in message.tool_calls or []]
    return message.content or "", [(call.name, json.loads(call.arguments)) for call in calls]


def responses(stream):
    if stream:
        with gpt.responses.stream(**RESPONSES) as events:
            deltas = [event.delta for event in events if event.type.endswith(".delta")]
            response = events.get_final_response()
    else:
        response = gpt.responses.create(**RESPONSES)
    calls = [item for item in response.output if item.type == "function_call"]
    # The last event has the whole response, so the package would not miss a piece.
    assert not stream or "".join(deltas) == response.output_text + "".join(call.arguments for call in calls)
    return response.output_text, [(call.name, json.loads(call.arguments)) for call in calls]


def messages(stream):
    if stream:
        with claude.messages.stream(**ANTHROPIC) as events:
            message = events.get_final_message()
    else:
        message = claude.messages.create(**ANTHROPIC)
    text = "".join(block.text for block in message.content if block.type == "text")
    return text, [(block.name, block.input) for block in message.content if block.type == "tool_use"]


count = int(sys.argv[1])
ways = [(ask, stream) for ask in (chat, responses, messages) for stream in (False, True)]
print(json.dumps([[ask(stream) for _ in range(count)] for ask, stream in ways]))
