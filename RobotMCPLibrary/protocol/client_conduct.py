"""Judges a client's messages by their shape, and by what came before them on the same connection.

The text of each flaw follows the client's name in a sentence.
"""

import json
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

from ..masking.secrets import quote
from ..values import json_text
from ..values.json_values import Json, as_dict
from . import client_headers, client_shapes, envelope, headers, meta, shapes
from .breaches import Flaw, Kind
from .revisions import BATCHING_REVISION, HANDSHAKE_REVISIONS, STATELESS_REVISIONS

# The first two need no handshake, and the third may be about one of them.
_FREE_OF_HANDSHAKE = ("ping", "server/discover", "notifications/cancelled")
_INITIALIZED = "notifications/initialized"
_JUNK = "sent something that is not a JSON-RPC message"
# A proxy may follow one session for days.
_REMEMBERED_IDS = 10_000

Headers = Mapping[str, str]


class Conduct:
    """Follows one stdio process, one HTTP session, or one HTTP request that has no session."""

    def __init__(self, *, joined_late: bool = False) -> None:
        """`joined_late` is for a session whose handshake we haven't seen."""
        # This is the revision that the client's latest request was in, or that its handshake has agreed.
        self.revision = ""
        self._has_greeted = joined_late
        self._is_agreed = False
        self._has_confirmed = False
        self._has_gone_on = False
        self._used_ids: OrderedDict[Any, None] = OrderedDict()
        self._asked: dict[Any, str] = {}

    @property
    def lacks_initialized(self) -> bool:
        """Tells whether it has gone on from a handshake that it never finished. The order is free, so ask late."""
        return self._has_gone_on and not self._has_confirmed

    def server_sent(self, message: Json) -> None:
        if "method" in message and envelope.is_id(message.get("id")):
            self._asked[message["id"]] = message["method"]

    def succeeded(self, request: Json, result: Json) -> None:
        """Takes the result of a request. One that was refused or lost may be sent again, with the same id."""
        if request["method"] == "initialize" and result.get("protocolVersion") in HANDSHAKE_REVISIONS:
            self.revision = result["protocolVersion"]
            self._has_greeted = True
            self._is_agreed = True
            self._used_ids.clear()
        if self._is_agreed and envelope.is_id(request.get("id")):
            self._used_ids[request["id"]] = None
        if len(self._used_ids) > _REMEMBERED_IDS:
            self._used_ids.popitem(last=False)

    def forget_agreement(self) -> None:
        """From now on each request is judged by the revision that it names itself."""
        self._is_agreed = False

    def flaws(self, data: bytes, sent_headers: Headers | None = None) -> list[Flaw]:
        """Judges a line of stdin, or the body and the headers of a POST."""
        try:
            text = data.decode()
            value = json_text.parse(text)
        except json_text.TooDeep:
            return []  # That limit is ours.
        except ValueError as error:
            why = "" if isinstance(error, json.JSONDecodeError) else f" ({error})"
            return [Flaw(Kind.JUNK, _JUNK + why)]
        flaws = _led_by("sent a message in which", shapes.surrogate_flaws(value, text))
        may_batch = self._revision_in_use(sent_headers) == BATCHING_REVISION and self._has_greeted
        messages = value if may_batch and isinstance(value, list) and value else [value]
        for message in messages:
            flaws += self._of_message(message, sent_headers)
        return flaws

    def bodiless_flaws(self, verb: str, sent_headers: Headers) -> list[Flaw]:
        """Judges a GET or a DELETE in a session."""
        if not self._is_agreed:
            return []
        flaws = client_headers.media_flaws(verb, sent_headers)
        flaws += client_headers.session_flaws(self.revision, sent_headers)
        return _led_by(f"sent {verb}", flaws)

    def _of_message(self, message: Any, sent_headers: Headers | None) -> list[Flaw]:
        if not isinstance(message, dict) or message.keys().isdisjoint({"jsonrpc", "id", "method"}):
            return [Flaw(Kind.JUNK, _JUNK)]
        nulls = envelope.needless_nulls(message)
        flaws = [Flaw(Kind.NULL_FIELD, f"sent a message whose {name} is null, and not left out") for name in nulls]
        message = {name: member for name, member in message.items() if name not in nulls}
        problem = envelope.problem(message)
        if problem:
            return [*flaws, Flaw(Kind.ENVELOPE, f"sent a message {problem}")]
        if "method" not in message:
            return flaws + self._of_reply(message) + _led_by("sent a reply", self._of_headers(message, sent_headers))
        lead = f"sent {quote(message['method'], 200)}"
        if "id" not in message and client_shapes.needs_id(message["method"]):
            return [*flaws, Flaw(Kind.ENVELOPE, f"{lead} without an id, which a request must have")]
        stateless_revision = _stateless_revision(message, sent_headers)
        if stateless_revision is None:
            return flaws + self._of_handshake_era(lead, message, sent_headers)
        return flaws + self._of_stateless(lead, stateless_revision, message, sent_headers)

    def _of_stateless(self, lead: str, revision: str, message: Json, sent_headers: Headers | None) -> list[Flaw]:
        if revision not in STATELESS_REVISIONS:
            return []  # A client may ask for any revision, to be told which ones there are.
        if not self._is_agreed:
            self.revision = revision
        flaws = _shape_flaws(lead, revision, message)
        # The revision defines no headers for a notification.
        if sent_headers is not None and "id" in message:
            flaws += _led_by(lead, client_headers.media_flaws("POST", sent_headers))
            flaws += _led_by(lead, client_headers.mirror_flaws(revision, message, sent_headers))
        return flaws

    def _of_handshake_era(self, lead: str, message: Json, sent_headers: Headers | None) -> list[Flaw]:
        method = message["method"]
        is_request = "id" in message
        revision = self._revision_in_use(sent_headers)
        flaws = _led_by(lead, self._of_headers(message, sent_headers))
        if method == "initialize":
            self._has_greeted = True
            wanted = as_dict(message.get("params")).get("protocolVersion")
            revision = wanted if wanted in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[0]
            return flaws + _shape_flaws(lead, revision, message)
        if method == _INITIALIZED:
            self._has_confirmed = True
        needs_handshake = method == _INITIALIZED or (is_request and method not in _FREE_OF_HANDSHAKE)
        if needs_handshake and not self._has_greeted:
            flaws.append(_no_handshake(lead, sent_headers))
        if needs_handshake and self._is_agreed:
            self._has_gone_on = True
        if is_request and message["id"] in self._used_ids:
            flaws.append(Flaw(Kind.REUSED_ID, f"{lead} with an id that it has already used in this session"))
        return flaws + _shape_flaws(lead, revision, message)

    def _of_reply(self, message: Json) -> list[Flaw]:
        reply_id = message.get("id")
        method = self._asked.pop(reply_id, None) if envelope.is_id(reply_id) else None
        if "error" in message:
            return []  # It may be about junk of the server's, which had no id.
        if method:
            flaws = client_shapes.reply_flaws(self._revision_in_use(None), method, message["result"])
            return _led_by(f"answered {method} with a result in which", flaws)
        session_is_unknown = self._has_greeted and not self._is_agreed
        if session_is_unknown:
            return []
        return [Flaw(Kind.STRAY_ANSWER, "answered a request that was never sent, or answered one twice")]

    def _of_headers(self, message: Json, sent_headers: Headers | None) -> list[Flaw]:
        # A notification outside a session may be a stateless client's, which needs no headers.
        is_bound = self._has_greeted or "id" in message
        if sent_headers is None or not is_bound:
            return []
        flaws = client_headers.media_flaws("POST", sent_headers)
        if self._is_agreed and message.get("method") != "initialize":
            flaws += client_headers.session_flaws(self.revision, sent_headers)
        return flaws

    def _revision_in_use(self, sent_headers: Headers | None) -> str:
        """Until one is agreed, it is the one in the header, or the one that a server is told to assume."""
        if self._is_agreed:
            return self.revision
        named = (sent_headers or {}).get(headers.VERSION, "")
        return named if named in HANDSHAKE_REVISIONS else BATCHING_REVISION


def is_stateless(message: Json, sent_headers: Headers | None) -> bool:
    return _stateless_revision(message, sent_headers) in STATELESS_REVISIONS


def _stateless_revision(message: Json, sent_headers: Headers | None) -> str | None:
    """Returns the revision that a message claims to be in without a handshake, or None if it makes no such claim."""
    if message.get("method") == "initialize":
        return None
    own_meta = as_dict(as_dict(message.get("params")).get("_meta"))
    in_body = own_meta.get(meta.PROTOCOL_VERSION)
    if isinstance(in_body, str):
        return in_body
    named = (sent_headers or {}).get(headers.VERSION)
    if named in STATELESS_REVISIONS:
        return named
    has_part_of_stamp = meta.PROTOCOL_VERSION in own_meta or meta.CLIENT_CAPABILITIES in own_meta
    return STATELESS_REVISIONS[-1] if has_part_of_stamp else None


def _no_handshake(lead: str, sent_headers: Headers | None) -> Flaw:
    if sent_headers is None:
        return Flaw(Kind.NO_HANDSHAKE, f"{lead} before initialize, which must come first")
    return Flaw(Kind.NO_HANDSHAKE, f"{lead} without Mcp-Session-Id, which it must get from initialize and then send")


def _shape_flaws(lead: str, revision: str, message: Json) -> list[Flaw]:
    return _led_by(f"{lead}, in which", client_shapes.call_flaws(revision, message))


def _led_by(lead: str, flaws: list[Flaw]) -> list[Flaw]:
    return [Flaw(flaw.kind, f"{lead} {flaw}") for flaw in flaws]
