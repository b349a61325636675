"""What the fake model needs to know of an API, and what the three have in common."""

import itertools
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from ...masking import secrets
from ...values.json_values import Json
from .conversation import Prompt, Reply

_CHARACTERS_IN_A_TOKEN = 4
_MOST_PIECES = 50

_numbers = itertools.count(1)


class Unreadable(ValueError):
    """No provider would take this request. The text follows "a request that" in a sentence."""


class Api(ABC):
    name: str
    path: str

    @abstractmethod
    def read(self, body: Json) -> Prompt:
        """Raises Unreadable."""

    @abstractmethod
    def answer(self, prompt: Prompt, reply: Reply) -> Json:
        """Returns the body of a plain answer."""

    @abstractmethod
    def events(self, prompt: Prompt, answer: Json) -> Iterator[str]:
        """Yields the server-sent events from which a client puts `answer` together."""


def error_body(message: str) -> Json:
    """Returns an error that the clients of all three APIs can read."""
    return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}


def objects_at(body: Json, key: str) -> list[Json]:
    found = body.get(key)
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise Unreadable(f"has no list of objects as its '{key}'")
    return found


def new_id(prefix: str) -> str:
    return f"{prefix}{next(_numbers)}"


def token_counts(prompt: Prompt, reply: Reply) -> tuple[int, int]:
    """Returns rough sizes of the input and the output, for a client that adds up its usage."""
    read = sum(len(message.text) for message in prompt.messages)
    written = len(reply.text or "") + sum(len(call.arguments_text) for call in reply.calls)
    return read // _CHARACTERS_IN_A_TOKEN + 1, written // _CHARACTERS_IN_A_TOKEN + 1


def pieces(text: str) -> list[str]:
    """Cuts text up for a stream, so that a client that keeps only one piece is found out."""
    size = max(min(_CHARACTERS_IN_A_TOKEN, len(text) // 2), math.ceil(len(text) / _MOST_PIECES), 1)
    # A client may log each piece, and the mask would miss a secret in several.
    cuts = sorted({0, len(text), *(secrets.cut_position(text, cut) for cut in range(size, len(text), size))})
    return [text[start:end] for start, end in itertools.pairwise(cuts)]


def named_event(kind: str, **fields: Any) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
