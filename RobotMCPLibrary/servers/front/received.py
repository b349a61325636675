"""One thing that a client has sent, and what came of it."""

import itertools
import json
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from ...masking import secrets
from ...protocol import envelope
from ...protocol.headers import SESSION
from ...runtime import scopes
from ...runtime.own_client import Sender
from ...values.json_values import Json, as_dict, as_list

MAX_REQUEST_BYTES = 64 * 2**20

# This is the name of what a client sends in answer to a request of the server's.
REPLY = "reply"
HTTP_METHODS = ("GET", "POST", "DELETE", "OPTIONS")

STREAMABLE_PATH = "/mcp"
# The older HTTP+SSE has one path for its stream, and another for a client's messages.
SSE_PATH = "/sse"
SSE_POST_PATH = "/sse/messages"
SSE_SESSION = "sessionId"
# Where an ASGI scope has this key, its value has been cut from the start of the path that the client asked for.
PATH_PREFIX = "rfmcp.path_prefix"
LAST_EVENT_ID = "last-event-id"
WELL_KNOWN = "/.well-known/"
# A login's browser asks for these.
LOGIN_PAGES = ("/authorize", "/passkey/", "/sign-out", "/favicon.ico")

NO_BATCHES = "The fake serves no batches. In revision 2025-03-26, which allows them, that limit is the fake's own"

# These hold credentials in the forms of OAuth's token and revocation endpoints, though not all of their names say so.
_SECRET_FIELDS = ("code", "code_verifier", "client_secret", "client_assertion", "refresh_token", "token")


During = list[weakref.ref[scopes.Scope]]


def open_scopes() -> During:
    return [weakref.ref(scope) for scope in scopes.stack]


def parse_body(data: bytes) -> Any:
    """Returns JSON as its value, anything else as text, and nothing as None. It reads all that a server might."""
    text = data.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text.strip() or None


@dataclass(eq=False, kw_only=True)
class Received:
    """A line of stdin or an HTTP request, whatever it holds. `Record` fills in the outcome."""

    body: Any
    size: int = 0
    sender: Sender = Sender.OUTSIDE
    # This tells one stdio process or HTTP session from the others. It is empty outside a session.
    session: str = ""
    # These four are empty over stdio.
    verb: str = ""
    path: str = ""
    query: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    # This is the request that the client has cancelled by closing it. If it is set, the client sent no message.
    closed_request: "Received | None" = None
    time: float = field(default_factory=time.time)
    # This grows from one request to the next, which the clock may not.
    number: int = field(default_factory=itertools.count().__next__)
    # A time would not do: on Windows the clock can't tell the end of one test from the start of the next.
    during: During = field(default_factory=open_scopes)

    status: int | None = None
    response: Any = None
    response_size: int = 0
    response_headers: Mapping[str, str] = field(default_factory=dict)
    refused: str | None = None
    # An app that isn't MCP may set these: a few words on its answer, and the answer that its stream adds up to.
    # The record then has that in place of the events, between which a secret may be cut in two and so escape the mask.
    gist: str = ""
    streamed_answer: Json | None = None
    # This is the kind of the fault that struck it.
    fault: str | None = None
    # The answer is a proxy's own, since its server gave none that the client's transport can carry.
    is_made_up: bool = False
    # A fault, or the server behind a proxy, has cut the stream that answers it.
    is_cut: bool = False
    # From when this is set, it is known whether the server has taken it, though the answer may be yet to come.
    is_settled: bool = False
    waited_for: bool = False

    @property
    def may_hold_message(self) -> bool:
        """Over HTTP, the server reads the body of a POST only."""
        return self.verb in ("", "POST")

    @cached_property
    def message(self) -> Json:
        """It is empty unless the body is a request or a notification."""
        message = as_dict(self.body)
        return message if self.may_hold_message and isinstance(message.get("method"), str) else {}

    @cached_property
    def is_request(self) -> bool:
        return "id" in self.message

    @property
    def got_input_required(self) -> bool:
        """Such a round of the stateless era ends before the tool has answered."""
        return as_dict(as_dict(self.response).get("result")).get("resultType") == "input_required"

    @property
    def is_streamable(self) -> bool:
        """Tells whether the rules of Streamable HTTP hold for it, as they don't over stdio and HTTP+SSE."""
        return bool(self.verb) and self.path not in (SSE_PATH, SSE_POST_PATH)

    @property
    def endpoint(self) -> str:
        """Its path, less the path of a resource that may follow the name of a discovery document."""
        if self.path.startswith(WELL_KNOWN):
            return WELL_KNOWN + self.path.removeprefix(WELL_KNOWN).partition("/")[0]
        return self.path

    @property
    def client_session(self) -> str:
        """The session that it was sent in, or that it has opened."""
        return self.session or self.response_headers.get(SESSION, "")

    @cached_property
    def batched_requests(self) -> list[Json]:
        messages = map(as_dict, as_list(self.body))
        return [message for message in messages if "method" in message and envelope.is_id(message.get("id"))]

    @property
    def is_reply(self) -> bool:
        fields = as_dict(self.body)
        return "id" in fields and "method" not in fields and ("result" in fields or "error" in fields)

    @cached_property
    def params(self) -> Json:
        return as_dict(self.message.get("params"))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Its method, and then the tool if it calls one. What is no message goes by its HTTP method and path."""
        if self.is_reply:
            return (REPLY,)
        if not self.message:
            return (self.verb, self.endpoint) if self.verb else ()
        method = self.message["method"]
        tool = self.params.get("name")
        if method == "tools/call" and isinstance(tool, str):
            return method, tool
        return (method,)

    def goes_by(self, name: str) -> bool:
        """A message over HTTP also goes by its HTTP method."""
        return name in self.names or (name == self.verb and not self.closed_request)

    @property
    def title(self) -> str:
        if self.message:
            return envelope.title_of(self.message["method"], self.params)
        if self.is_reply:
            return REPLY
        if LAST_EVENT_ID in self.headers:
            return f"{self.verb} {self.path} with Last-Event-ID"
        return f"{self.verb} {self.path}" if self.verb else "a line that is no message"

    def arguments_for(self, tool: str) -> list[Any]:
        """Returns the arguments of each call of `tool` in it. A batch may hold several."""
        messages = map(as_dict, as_list(self.body) or [self.body])
        calls = [as_dict(message.get("params")) for message in messages if message.get("method") == "tools/call"]
        return [call.get("arguments") or {} for call in calls if call.get("name") == tool]

    def learn_secrets(self) -> None:
        """Makes the credentials in the request known to the mask. Call it before any part is shown."""
        form = as_dict(self.body)
        for value in [*map(form.get, _SECRET_FIELDS), self.query.get("access_token")]:
            if isinstance(value, str):
                secrets.add(value)
        secrets.learn([self.body, dict(self.query), dict(self.headers)])
        if self.query:
            secrets.learn(f"http://localhost/?{urlencode(self.query)}")  # A name such as `key` is secret only in a URL.

    def describe(self) -> Json:
        """Returns it as `Get Fake Requests` does. Its secrets are learnt, and not masked."""
        self.learn_secrets()
        secrets.learn(self.response)
        params = self.message.get("params", {})
        if not self.message and not self.is_reply:
            params = {**self.query, **as_dict(self.body)}
        return {
            "method": next(iter(self.names), None),
            "params": params,
            "id": as_dict(self.body).get("id"),
            "headers": dict(self.headers),
            "path": self.path or None,
            "body": None if self.closed_request else self.body,
            "time": self.time,
            "status": self.status,
            "response": self.response,
            "refused": self.refused,
        }
