"""Puts a client's traffic into the transcript, and so into the log and the diagram."""

import weakref
from typing import Any

from ...masking import secrets
from ...masking.secrets import quote
from ...protocol import envelope
from ...runtime import transcript
from ...runtime.event import Event
from ...runtime.own_client import Sender
from ...values.json_values import as_dict
from .received import Received
from .record import Observer, Sent

CLIENT = "Client"


class Narrator(Observer):
    """Leaves out our own client in this process, which tells of its traffic itself."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._unanswered = weakref.WeakKeyDictionary[Received, Event]()
        # These are the server's own requests, by their session and id.
        self._asked: dict[tuple[str, str], Event] = {}

    def on_received(self, received: Received) -> None:
        if received.sender is Sender.THIS_PROCESS:
            return
        received.learn_secrets()
        if received.closed_request:
            said = f"cancelled {quote(received.closed_request.title, 200)} by closing its request"
            transcript.record(Event("notification", CLIENT, self._server, said))
            return
        body = received.body if received.body is not None else dict(received.query) or None
        event = Event("notification", CLIENT, self._server, quote(received.title, 200), body, received.size)
        if received.is_reply:
            event.request = self._asked.pop((received.session, repr(received.body["id"])), None)
        if event.request:
            event.kind = "response"
            event.title = event.request.title
            event.failed = "error" in received.body
        elif received.is_request or (received.verb and not received.message and not received.is_reply):
            event.kind = "request"
        self._unanswered[received] = transcript.record(event)

    def on_answered(self, received: Received) -> None:
        request = self._unanswered.pop(received, None)
        is_mere_receipt = request and request.kind != "request" and not received.refused
        if not request or is_mere_receipt:
            return
        secrets.learn(received.response)
        is_error_result = as_dict(as_dict(received.response).get("result")).get("isError") is True
        answer = Event("response", self._server, CLIENT, _outcome(received) or request.title, received.response)
        answer.size = received.response_size
        answer.failed = bool(received.refused) or is_error_result
        answer.request = request
        transcript.record(answer)

    def on_cut(self, received: Received) -> None:
        said = f"cut the stream of {quote(received.title, 200)}"
        said = f"injected {received.fault}: {said}" if received.fault else f"{said}, as its server did"
        transcript.record(Event("notification", self._server, CLIENT, said))

    def on_sent(self, sent: Sent) -> None:
        if sent.client is Sender.THIS_PROCESS:
            return
        secrets.learn(sent.body)
        message = as_dict(sent.body)
        event = Event("notification", self._server, CLIENT, _title_of(sent.body), sent.body, sent.size)
        if "id" in message and "method" in message:
            event.kind = "request"
            self._asked[sent.session, repr(message["id"])] = event
        transcript.record(event)


def _outcome(received: Received) -> str:
    """Returns what is worth saying of an answer besides its body."""
    is_routine = received.status is None or (received.is_request and received.status in (200, 202))
    words = [] if is_routine else [f"HTTP {received.status}"]
    if received.gist:
        words = [received.gist]
    if received.fault:
        words.append(f"injected {received.fault}")
    if received.is_made_up:
        words.append("the proxy's own answer")
    return ", ".join(words)


def _title_of(body: Any) -> str:
    message = as_dict(body)
    if isinstance(message.get("method"), str):
        return quote(envelope.title_of(message["method"], message.get("params")), 200)
    return "an answer to no request" if message else "junk"
