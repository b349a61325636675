"""Tells a `Record` of each request to a web app, and of its answer."""

from urllib.parse import parse_qsl, urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...protocol import client_conduct, envelope
from ...protocol.headers import SESSION
from ...runtime import own_client
from ...runtime.own_client import Sender
from ...transports.event_stream import EventReader, Position
from ...values.json_values import as_dict
from .received import LOGIN_PAGES, MAX_REQUEST_BYTES, SSE_POST_PATH, SSE_SESSION, Received, parse_body
from .record import Record, Sent

_KEY = "rfmcp.recording"
_CUTTING_FAULTS = ("crash", "drop_connection")


class WebRecorder:
    """Give `around` to `hosting.serve`. The app then finds each request's entry with `received_in`."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._latest_sender = Sender.OUTSIDE

    def around(self, app: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            headers = _as_text(scope["headers"])
            sender = self._sender_of(scope, headers.pop(own_client.HEADER, ""))
            start = await _read_body(headers, receive)
            if start is None:
                return
            received = _entry(scope, headers, start, sender)
            self._record.add(received)
            passage = _Passage(self._record, received, scope, start, receive, send)
            scope[_KEY] = passage
            self._record.open_requests.add(received)
            try:
                await app(scope, passage.receive, passage.send)
            finally:
                self._record.open_requests.discard(received)

        return serve

    def _sender_of(self, scope: Scope, mark: str) -> Sender:
        """A browser can't say whose it is, so it is taken to act for the client that has sent the latest request."""
        if mark or not scope["path"].startswith(LOGIN_PAGES):
            self._latest_sender = own_client.sender_of(mark, scope["site"].port)
        return self._latest_sender


def received_in(scope: Scope) -> Received:
    passage: _Passage = scope[_KEY]
    return passage.received


def record_of(scope: Scope) -> Record:
    passage: _Passage = scope[_KEY]
    return passage.record


def note_resuming(scope: Scope, request: Received) -> None:
    """Has an answer on this request's stream recorded as that of `request`, whose own stream broke off."""
    passage: _Passage = scope[_KEY]
    passage.resumed = request


class _Passage:
    """Stands between one request's connection and the app, and watches what passes."""

    def __init__(
        self, record: Record, received: Received, scope: Scope, start: Message, receive: Receive, send: Send
    ) -> None:
        self.record = record
        self.received = received
        self.resumed: Received | None = None
        self._site = scope["site"]
        self._unread = [start]
        self._receive = receive
        self._send = send
        self._events: EventReader | None = None
        self._chunks: list[bytes] = []
        self._is_answered = False
        self._client_has_gone = False

    async def receive(self) -> Message:
        message = self._unread.pop() if self._unread else await self._receive()
        if message["type"] == "http.disconnect" and not self._client_has_gone:
            self._client_has_gone = True
            self.record.open_requests.discard(self.received)
            self._note_closing()
        return message

    async def send(self, message: Message) -> None:
        if not self._client_has_gone:
            if message["type"] == "http.response.start":
                self._note_start(message)
            elif not self._is_left_to_channel:
                self._note_body(message)
        await self._send(message)

    @property
    def _is_left_to_channel(self) -> bool:
        """Over HTTP+SSE an answer comes on the session's stream, and the `Channel` records all that goes on there."""
        received = self.received
        if received.is_streamable:
            return False
        return bool(self._events) or (received.is_request and received.status == 202)

    def _note_start(self, message: Message) -> None:
        received = self.received
        received.status = int(message["status"])
        received.response_headers = _as_text(message["headers"])
        if received.response_headers.get("content-type", "").startswith("text/event-stream"):
            self._events = EventReader(Position())
            if received.verb == "GET":
                self._answer(None, 0)

    def _note_body(self, message: Message) -> None:
        chunk = message.get("body", b"")
        if self.received.streamed_answer:
            self._note_piece(chunk, is_last=not message.get("more_body"))
            return
        if self._events:
            for event in self._events.feed(chunk):
                self._note_event(bytes(event.data))
        else:
            self._chunks.append(chunk)
        if message.get("more_body") or self._is_answered:
            return
        data = b"".join(self._chunks)
        redirect = urlsplit(self.received.response_headers.get("location", ""))
        # OAuth answers an authorization request in the query of a redirect.
        self._answer(parse_body(data) if data else dict(parse_qsl(redirect.query)) or None, len(data))

    def _note_piece(self, chunk: bytes, *, is_last: bool) -> None:
        self._chunks.append(chunk)
        if is_last:
            self._answer(self.received.streamed_answer, sum(map(len, self._chunks)))

    def _note_event(self, data: bytes) -> None:
        received = self.received
        body = parse_body(data)
        if body is None:
            return
        is_answer = "method" not in as_dict(body)
        if is_answer and _may_answer(body, received) and not self._is_answered:
            self._answer(body, len(data))
        elif is_answer and self.resumed and _may_answer(body, self.resumed):
            if self.resumed.response is None:
                self.record.answer(self.resumed, body, len(data))
        else:
            carrier = received if received.is_request else self.resumed
            self.record.add_sent(Sent(body, len(data), received.session, received.sender, carrier))

    def _answer(self, response: object, size: int) -> None:
        self._is_answered = True
        self.record.answer(self.received, response, size)

    def _note_closing(self) -> None:
        """In the stateless era, a client cancels a request by closing it."""
        request = self.received
        we_have_cut_it = request.fault in _CUTTING_FAULTS or request.is_cut or self._site.is_closed
        if self._is_answered or we_have_cut_it or not request.is_request:
            return
        if request.is_streamable and client_conduct.is_stateless(request.message, request.headers):
            meant = envelope.message("notifications/cancelled", {"requestId": request.message["id"]})
            self.record.add(Received(body=meant, sender=request.sender, closed_request=request, is_settled=True))


def _may_answer(body: object, request: Received) -> bool:
    """A real server may put junk, or the answer to another request, on a request's stream."""
    if not request.is_request or not isinstance(body, dict):
        return False
    has_no_id = body.get("id") is None
    return "error" in body if has_no_id else bool(body["id"] == request.message["id"])


async def _read_body(headers: dict[str, str], receive: Receive) -> Message | None:
    """Returns the body as one message, or None if the client has gone. Of one that is too large, it is the start."""
    more_body = True
    body = bytearray()
    is_too_large = int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES
    while more_body and not is_too_large:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        more_body = message.get("more_body", False)
        is_too_large = len(body) > MAX_REQUEST_BYTES
    return {"type": "http.request", "body": bytes(body), "more_body": more_body}


def _entry(scope: Scope, headers: dict[str, str], start: Message, sender: Sender) -> Received:
    data = start["body"]
    body = parse_body(data) if len(data) <= MAX_REQUEST_BYTES else None
    is_form = headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded")
    if is_form and isinstance(body, str):
        body = dict(parse_qsl(body)) or body
    query = dict(parse_qsl(scope["query_string"].decode("latin-1")))
    session = query.get(SSE_SESSION) if scope["path"] == SSE_POST_PATH else headers.get(SESSION)
    return Received(
        body=body,
        size=len(data),
        sender=sender,
        session=session or "",
        verb=scope["method"],
        path=scope["path"],
        query=query,
        headers=headers,
    )


def _as_text(raw_headers: list[tuple[bytes, bytes]]) -> dict[str, str]:
    """Joins the values of a header that is repeated, as HTTP says."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in raw_headers:
        name = raw_name.decode("latin-1").lower()
        value = raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers
