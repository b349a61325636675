"""The half of a dispatcher that reads what a server sends, and fails the requests that wait when it is wrong."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..errors import Disconnected, Failure, NoAnswer, OverLimit
from ..masking import secrets
from ..masking.secrets import quote
from ..protocol import breaches, envelope, shapes
from ..protocol.breaches import Flaw, Kind
from ..protocol.error_codes import INVALID_REQUEST, PARSE_ERROR
from ..protocol.expectations import Expectations
from ..protocol.revisions import BATCHING_REVISION, HANDSHAKE_REVISIONS
from ..runtime import transcript
from ..runtime.event import Event
from ..runtime.transcript import CLIENT
from ..values import json_text
from ..values.json_values import Json

_JUNK_SHOWN = 2**16
# A message with one of these breaches may be skipped, and may have been meant for an answer.
_SKIPPED = (Kind.JUNK, Kind.ENVELOPE, Kind.STRAY_ANSWER)


@dataclass(slots=True)
class Pending:
    """A request that waits for its answer."""

    id: Any
    event: Event
    reply: "asyncio.Future[Json]"
    standing: bool  # It is a subscription, which no keyword waits for.
    takes_any_error: bool  # It is a raw message, whose id the server may be unable to read.
    method: Any
    notifications_before: int
    skipped: str = ""  # This is the last tolerated message that came meanwhile, and may have been the answer.


@dataclass
class Batch:
    """A raw message of several requests. It is answered once none of their ids is still `awaited`."""

    awaited: set[Any]
    answers: list[Json] = field(default_factory=list)

    def wants_more_after(self, answer: Json) -> bool:
        """Takes an answer. If the first has none of the ids, it is about the message as a whole."""
        id = key_of(answer.get("id"))
        if id not in self.awaited and not self.answers:
            return False
        self.awaited.discard(id)
        self.answers.append(answer)
        return bool(self.awaited)


class Receiver(ABC):
    def __init__(self, label: str, changed: asyncio.Event, tolerated: Collection[Kind], max_bytes: int) -> None:
        """`changed` is set whenever something has happened that a wait may be looking for."""
        self.label = label
        self.subject = f"Server '{label}'"
        self.changed = changed
        self.tolerated = tolerated
        self.max_bytes = max_bytes
        self.server_name = ""
        self.revision = HANDSHAKE_REVISIONS[-1]  # This holds until one is agreed.
        self.expectations = Expectations()
        self.lost: Callable[[str], Failure] | None = None
        self.batch: Batch | None = None
        self.late_answers = 0
        self._in_order = True
        # These count our notifications, and those that the server is past since it has answered a later request.
        self._notifications_sent = 0
        self._notifications_passed = 0
        self._unreported: Failure | None = None
        self._pending: dict[Any, Pending] = {}
        self._given_up: set[Any] = set()

    @abstractmethod
    def _pass_on(self, message: Json, size: int) -> None:
        """Takes a request or a notification."""

    def receive(self, data: bytes | bytearray | str, *, on_stdout: bool = False) -> None:
        try:
            text = data if isinstance(data, str) else data.decode()
            value = json_text.parse(text)
        except json_text.TooDeep:
            said = f"{self.subject} sent a message nested deeper than our limit of {json_text.MAX_DEPTH} levels"
            self.interrupt(lambda when: OverLimit(f"{said} {when}."))
            return
        except ValueError as error:
            start = data[:_JUNK_SHOWN]
            text = start if isinstance(start, str) else start.decode(errors="replace")
            why = "" if isinstance(error, json.JSONDecodeError) else f" ({error})"
            self.junk(text.strip(), on_stdout, why)
            return
        secrets.learn(value)
        for flaw in shapes.surrogate_flaws(value, text):
            self.breach(flaw.kind, f"sent a message in which {flaw},", value)
        is_batch = self.revision == BATCHING_REVISION and isinstance(value, list) and value
        for message in value if is_batch else [value]:
            self._take(message, len(data), on_stdout)

    def receive_aside(self, data: bytes | bytearray | str) -> None:
        self._in_order = False
        try:
            self.receive(data)
        finally:
            self._in_order = True

    def _take(self, message: Any, size: int, on_stdout: bool) -> None:
        if not isinstance(message, dict) or not message.keys() & {"jsonrpc", "id", "method"}:
            self.junk(message, on_stdout)
            return
        nulls = envelope.needless_nulls(message)
        if nulls:
            self.breach(Kind.NULL_FIELD, f"sent a message whose {nulls[0]} is null, and not left out,", message)
            message = {name: member for name, member in message.items() if name not in nulls}
        problem = envelope.problem(message)
        if problem:
            self.breach(Kind.ENVELOPE, f"sent a message {problem}", message)
            if envelope.problem({**message, "jsonrpc": "2.0"}):
                return
        if "method" not in message:
            self._settle(message, size)
        elif "id" not in message or not self.lost:  # An answer to a request would come after the session's end.
            self._pass_on(message, size)

    def notification_flaws(self, message: Json) -> list[Flaw]:
        """Judges the notification that is being passed on. Each text follows the server's name in a sentence."""
        flaws = [
            Flaw(flaw.kind, f"sent {quote(message['method'], 200)}, in which {flaw}")
            for flaw in shapes.notification_flaws(self.revision, message)
        ]
        return flaws + self.expectations.flaws(message, in_order=self._in_order)

    def _settle(self, message: Json, size: int) -> None:
        id = key_of(message.get("id"))
        if not self._in_order and id in self._pending:
            self.breach(Kind.STRAY_ANSWER, "answered on the GET stream, and not in its response to the POST,", message)
        for flaw in self.expectations.answered(id, message.get("result", {})):
            self.breach(flaw.kind, f"{flaw},", message)
        key = self._key_answered_by(id, message)
        answered = self._pending.get(key)
        if answered:
            if key is None and self.batch and self.batch.wants_more_after(message):
                self._heard(Event("note", self.label, CLIENT, "one of the answers to the batch", message, size))
                return
            failed = "error" in message or message["result"].get("isError") is True
            request = answered.event
            self._heard(Event("response", self.label, CLIENT, request.title, message, size, failed, request))
            del self._pending[key]
            self._notifications_passed = max(self._notifications_passed, answered.notifications_before)
            if not answered.reply.done():
                answered.reply.set_result(message)
        elif key in self._given_up:
            self.late_answers += 1
            if key is None:
                self._note_skipped("sent an answer with no id, which was taken for that of a raw message", message)
            self._heard(Event("note", self.label, CLIENT, "answer that nothing waits for", message, size))
        elif id is None and "error" in message:
            self._refuse_error_without_id(message)
        else:
            self.breach(Kind.STRAY_ANSWER, "answered a request that was never sent, or answered one twice", message)

    @property
    def _may_be_at_a_notification(self) -> bool:
        return self._notifications_passed < self._notifications_sent

    def _refuse_error_without_id(self, message: Json) -> None:
        if self._may_be_at_a_notification:
            said = "sent an error with no id, probably for a notification of ours, which must get no answer,"
        else:
            said = "sent an error with no id, though an error must have the id of its request,"
        self.breach(Kind.STRAY_ANSWER, said, message)

    def _key_answered_by(self, id: Any, message: Json) -> Any:
        if id is None and "error" in message:
            return self._key_refused_by(message["error"])
        if id not in self._pending and None in self._pending:
            return None  # The raw message is a batch, or had an id that we couldn't read.
        return id

    def _key_refused_by(self, error: Json) -> Any:
        """Returns the key of the request that an error with no id answers. Where that would be a guess, it is None."""
        waiting = [pending for pending in self._pending.values() if not pending.standing]
        for pending in waiting:
            # Old servers refuse server/discover in any way that they like.
            finds_the_era = pending.method == "server/discover" and self.revision in HANDSHAKE_REVISIONS
            if pending.takes_any_error or finds_the_era:
                return pending.id
        could_not_read = error["code"] in (PARSE_ERROR, INVALID_REQUEST)
        may_be_for_another = len(waiting) != 1 or self._may_be_at_a_notification or None in self._given_up
        return waiting[0].id if could_not_read and not may_be_for_another else None

    def give_up(self, key: Any) -> None:
        """Lets an answer with this id pass."""
        self._given_up.add(key_of(key))

    def junk(self, evidence: Any, on_stdout: bool, why: str = "") -> None:
        where = " on stdout" if on_stdout else ""
        self.breach(Kind.JUNK, f"wrote something that is not a JSON-RPC message{where}{why}", evidence)

    def breach(self, kind: Kind, what: str, evidence: Any = None) -> None:
        """Fails whatever waits, or else the next request. A kind that is tolerated only warns."""
        shown = "." if evidence is None else f":\n  {quote(evidence)}"
        if kind in self.tolerated:
            self._warn_of(kind, f"{what.removesuffix(',')}{shown}")
            if kind in _SKIPPED:
                self._note_skipped(what, evidence)
        else:
            self.interrupt(lambda when: breaches.failure(f"{self.subject} {what} {when}{shown}", kind))

    def _note_skipped(self, what: str, evidence: Any) -> None:
        for pending in self._pending.values():
            pending.skipped = f"Meanwhile it {what.removesuffix(',')}: {quote(evidence, 200)}"

    def reject(self, lead: str, flaws: Iterable[Flaw]) -> None:
        """Raises the flaws of an answer that the caller holds, in one failure. Those that are tolerated only warn."""
        refused = []
        for flaw in flaws:
            if flaw.kind in self.tolerated:
                self._warn_of(flaw.kind, f"{lead} {flaw}.")
            else:
                refused.append(flaw)
        if refused:
            said = f"{self.subject} {lead} {'; '.join(map(str, refused))}."
            raise breaches.failure(said, *(flaw.kind for flaw in refused))

    def _warn_of(self, kind: Kind, what: str) -> None:
        self.warn(f"{self.subject} {what}\nTolerated: {kind}")

    def warn(self, text: str) -> None:
        transcript.record(Event("warning", self.label, CLIENT, text))

    def note(self, text: str) -> None:
        transcript.record(Event("note", self.label, CLIENT, text))

    def interrupt(self, failure: Callable[[str], Failure]) -> None:
        """Fails the requests that wait, or else the next. `failure` gets words such as "during tools/list"."""
        waiting = [pending for pending in self._pending.values() if not pending.standing]
        if not waiting:
            self._unreported = self._unreported or failure("between requests")
        for pending in waiting:
            self._fail(pending, failure(f"during {pending.event.title}"))
        self.changed.set()

    def lose(self, failure: Callable[[str], Failure]) -> None:
        if not self.lost:
            self.lost = failure
            for pending in self._pending.values():
                self._fail(pending, failure(f"during {pending.event.title}"))
            self.changed.set()

    def end_standing(self, id: Any, failure: Failure) -> None:
        """Fails the subscription that has this id, if there is one."""
        pending = self._pending.get(key_of(id))
        if pending and pending.standing:
            del self._pending[pending.id]
            self.give_up(id)
            self._fail(pending, failure)

    def overflow(self, what: str) -> None:
        """A limit of ours is passed. Nothing after it can be trusted, so this ends the connection, strict or not."""

        def failure(when: str) -> Failure:
            return OverLimit(f"{self.subject} {what} {when}.")

        if not self.lost:
            self.interrupt(failure)
            self.lose(failure)

    def refuse_size(self) -> None:
        self.overflow(f"sent a message over our limit of {self.max_bytes // 2**20} MiB (RFMCP_MAX_MESSAGE_MIB)")

    def raise_unreported(self) -> None:
        failure, self._unreported = self._unreported, None
        if failure:
            raise failure

    def raise_if_broken(self, when: str) -> None:
        self.raise_unreported()
        if self.lost:
            raise self.lost(when)

    def _fail(self, pending: Pending, failure: Exception) -> None:
        if not pending.reply.done():
            if isinstance(failure, NoAnswer | Disconnected):
                failure.add(pending.skipped)
            pending.reply.set_exception(failure)
            if not pending.standing:
                request = pending.event
                self._heard(Event("response", self.label, CLIENT, request.title, str(failure), 0, True, request))

    def _heard(self, event: Event) -> Event:
        event.server_name = self.server_name
        return transcript.record(event)


def key_of(id: Any) -> Any:
    """All that JSON-RPC doesn't allow as an id counts as no id."""
    return id if envelope.is_id(id) else None
