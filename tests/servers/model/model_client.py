"""Robot keywords that ask a model over plain HTTP."""

import contextlib
import json
from http.client import IncompleteRead
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def ask(model, path="/v1/chat/completions", body=None, timeout: float = 10, method="POST", host=None, **fields):
    """Returns the status and the text, or the name of the error. Each of `fields` is JSON text."""
    question = {"messages": [{"role": "user", "content": "Hi"}], "input": "Hi"}
    question |= {name: json.loads(value) for name, value in fields.items()}
    data = json.dumps(question) if body is None else body
    request = Request(
        model.url.removesuffix("/v1") + path, data.encode(), {"Host": host} if host else {}, method=method
    )
    try:
        with urlopen(request, timeout=timeout) as response:
            return f"{response.status} {response.read().decode()}"
    except HTTPError as error:
        with contextlib.closing(error):
            return f"{error.code} {error.read().decode()}"
    except IncompleteRead as error:
        return f"Cut after {error.partial.decode()}"
    except Exception as error:
        return type(error).__name__


def should_answer(model, start, text="", **options):
    answer = ask(model, **options)
    assert answer.startswith(start) and text in answer, answer
