"""HTTP requests whose status and headers a check looks at, and which need not carry a JSON-RPC request."""

from typing import TYPE_CHECKING, cast

from ..errors import HttpError
from ..protocol.headers import SESSION
from ..runtime import transcript
from ..runtime.event import Event
from ..runtime.waits import within
from ..transports.base import Outgoing
from .lenient_dispatcher import LenientDispatcher
from .reply import Reply
from .verdict import Skip

if TYPE_CHECKING:
    from ..transports.streamable_http import StreamableHttpTransport

_MOST_BODY_BYTES = 2**20


async def send(
    dispatcher: LenientDispatcher,
    verb: str,
    title: str,
    headers: dict[str, str],
    seconds: float,
    body: Outgoing | None = None,
) -> tuple[Reply, bytes]:
    """Sends a request to the dispatcher's URL, and returns the reply and its body. An event stream is not read."""
    from ..transports.http import read_body

    transport = _transport_of(dispatcher)
    content = b""
    message = body.message if body else None
    asked = transcript.record(Event("request", transcript.CLIENT, dispatcher.label, title, message))
    try:
        async with (
            within(seconds, f"{dispatcher.subject} did not answer {title}"),
            transport.exchange(verb, transport.url, title, transport.session_headers | headers, body) as response,
        ):
            reply = Reply(title, {}, response.status_code, response.headers)
            if not reply.is_event_stream:
                content = bytes(await read_body(response, _MOST_BODY_BYTES))
    except HttpError as error:
        reply = Reply.from_http_error(title, error)
    details = {"status": reply.status, "body": content.decode(errors="replace")}
    transcript.record(Event("response", dispatcher.label, transcript.CLIENT, title, details, request=asked))
    return reply, content


def session_id(dispatcher: LenientDispatcher) -> str | None:
    return _transport_of(dispatcher).session_headers.get(SESSION)


def require_session_id(dispatcher: LenientDispatcher) -> str:
    found = session_id(dispatcher)
    if found is None:
        raise Skip("The server uses no sessions.")
    return found


def disown_session(dispatcher: LenientDispatcher) -> None:
    """Keeps the dispatcher from ending its session when it closes."""
    _transport_of(dispatcher).session_headers.clear()


def _transport_of(dispatcher: LenientDispatcher) -> "StreamableHttpTransport":
    return cast("StreamableHttpTransport", dispatcher.transport)
