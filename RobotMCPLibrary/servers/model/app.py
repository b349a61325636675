"""The web app that answers a model's requests from the script."""

import json
from collections.abc import AsyncIterator, Iterable

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from ...masking import secrets
from ...values import json_text
from ...values.json_values import Json
from ..front.received import MAX_REQUEST_BYTES, Received
from ..front.record import Observer
from ..front.web_recorder import received_in
from .anthropic_messages import AnthropicMessages
from .api import Api, Unreadable, error_body
from .chat_completions import ChatCompletions
from .conversation import Prompt
from .responses import Responses
from .script import OffScript, Script

_STATUSES_OF_THE_GUARD = (403, 421)


class ModelApp(Observer):
    """It reads each request as the record gets it, so that one which a fault keeps from the app is read too."""

    def __init__(self) -> None:
        self.script = Script()
        self.apis: dict[str, Api] = {api.path: api for api in (ChatCompletions(), Responses(), AnthropicMessages())}
        self._prompts: dict[Received, Prompt] = {}
        self._unanswerable: dict[Received, str] = {}

    def on_received(self, received: Received) -> None:
        # Other methods ask nothing of a model. Clients use them to see whether a server is there.
        if received.verb != "POST":
            return
        received.learn_secrets()
        try:
            prompt = self._read(received)
        except Unreadable as error:
            self._unanswerable[received] = f"got a request that {error}."
            self.script.note_problem(received, self._unanswerable[received])
            return
        # The arguments of calls are JSON inside text on the wire.
        secrets.learn([call.arguments for message in prompt.messages for call in message.calls])
        self._prompts[received] = prompt

    def on_answered(self, received: Received) -> None:
        # With no fault, only the site's guard answers so. The client would otherwise lose its request unnoticed.
        if received.verb == "POST" and received.status in _STATUSES_OF_THE_GUARD and not received.fault:
            self.script.note_problem(received, f"turned a request away: {received.refused}")

    def describe(self, requests: list[Received]) -> list[Json]:
        """Returns those that ask for a reply, as `Get Model Requests` does."""
        return [
            self._prompts[received].describe() | {"api": self.apis[received.path].name, "fault": received.fault}
            for received in requests
            if received in self._prompts
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        await receive()  # The record has the body already.
        # A client that has given up during a delay will ask again, so the reply must be left for then.
        if not await request.is_disconnected():
            await self._response_to(received_in(scope))(scope, receive, send)

    def _read(self, received: Received) -> Prompt:
        if received.path not in self.apis:
            raise Unreadable(f"it can't answer: POST {secrets.quote(received.path)}. {self._what_is_served}")
        if received.body is None and int(received.headers.get("content-length", received.size)) > MAX_REQUEST_BYTES:
            raise Unreadable(f"is over the fake's own limit of {MAX_REQUEST_BYTES // 2**20} MiB")
        if received.headers.get("content-encoding", "identity") != "identity":
            raise Unreadable("is compressed. That it can't read one is the fake's own limit")
        if not isinstance(received.body, dict):
            raise Unreadable(f"is no JSON object: {secrets.quote(received.body)}")
        if json_text.is_deeper(received.body, json_text.MAX_DEPTH):
            raise Unreadable(f"is nested deeper than the fake's own limit of {json_text.MAX_DEPTH} levels")
        return self.apis[received.path].read(received.body)

    @property
    def _what_is_served(self) -> str:
        return f"The fake serves only POST to {', '.join(self.apis)}"

    def _response_to(self, received: Received) -> Response:
        if received.verb != "POST":
            return _json(error_body(f"{self._what_is_served}."), 404)
        if received in self._unanswerable:
            return _refusal(self._unanswerable[received])
        prompt = self._prompts[received]
        try:
            reply = self.script.take_reply(prompt)
        except OffScript as error:
            self.script.note_problem(received, str(error))
            return _refusal(str(error))
        api = self.apis[received.path]
        answer = api.answer(prompt, reply)
        received.gist = str(reply)
        if not prompt.is_streamed:
            return _json(answer)
        received.streamed_answer = answer
        return StreamingResponse(_in_one_chunk(api.events(prompt, answer)), media_type="text/event-stream")


def _refusal(problem: str) -> Response:
    """No SDK tries again after status 400. A client may print the text, so it is masked."""
    return _json(error_body(secrets.mask(f"The fake model {problem}")), 400)


def _json(body: Json, status: int = 200) -> Response:
    return Response(json.dumps(body), status, media_type="application/json")


async def _in_one_chunk(events: Iterable[str]) -> AsyncIterator[str]:
    """The fault `cut_stream` halves the first chunk, which must be the middle of the whole stream."""
    yield "".join(events)
