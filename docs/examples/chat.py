"""A tiny application that asks a model, and has one tool of its own. Its argument is the prompt."""

import json
import os
import sys
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TOOLS = [{"type": "function", "function": {"name": "get_time"}}]


def ask(messages, tries=2):
    body = json.dumps({"model": "any", "messages": messages, "tools": TOOLS}).encode()
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    try:
        with urlopen(Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)) as response:
            return json.load(response)["choices"][0]["message"]
    except HTTPError as error:
        if error.code != 429 or tries == 1:
            sys.exit(f"The model answered {error.code}: {error.read().decode()}")
        time.sleep(float(error.headers.get("Retry-After", 1)))
        return ask(messages, tries - 1)


messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    message = ask(messages)
    messages.append(message)
    if "tool_calls" not in message:
        break
    for call in message["tool_calls"]:
        city = json.loads(call["function"]["arguments"])["city"]
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": f"12:00 in {city}"})
print(message["content"])
