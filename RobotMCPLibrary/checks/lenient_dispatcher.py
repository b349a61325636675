"""A dispatcher that notes what the server does wrong instead of failing, and sends requests exactly as given."""

import asyncio
import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..client.dispatcher import NOT_SUPPORTED, Dispatcher
from ..errors import HttpError, RpcError
from ..masking.secrets import quote
from ..protocol import breaches, envelope, shapes
from ..protocol.breaches import TOLERABLE, Flaw, Kind
from ..protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ..transports.base import Outgoing, Transport
from ..values import json_text
from ..values.json_values import Json, as_dict, as_list
from .reply import Reply

_MOST_KEPT = 1000


@dataclass
class Record:
    """What a server has sent, to all the dispatchers of a run."""

    unasked: list[Json] = field(default_factory=list)  # These are its requests and notifications.
    errors: list[Json] = field(default_factory=list)
    results: list[tuple[str, Json]] = field(default_factory=list)  # Each comes after the method that it answers.
    # The text of each flaw in these is a whole finding.
    junk_on_stdout: list[Flaw] = field(default_factory=list)
    breaches: list[Flaw] = field(default_factory=list)
    flaws_of_notifications: list[Flaw] = field(default_factory=list)


class LenientDispatcher(Dispatcher):
    """It is its own listener: it notes what the server sends unasked, and declines its requests."""

    def __init__(self, transport: Transport, label: str, max_bytes: int, record: Record) -> None:
        super().__init__(transport, label, self, tolerated=TOLERABLE, max_bytes=max_bytes)
        self.acknowledged = asyncio.Event()  # It is set once the server acknowledges any subscription.
        self._noted = record
        self._strays: list[Json] | None = None

    async def ask(self, message: Json, headers: Mapping[str, str], title: str, seconds: float) -> Reply:
        try:
            answer = await self.exchange(Outgoing(envelope.dump(message), message, title, headers), seconds)
        except RpcError as error:
            self._noted.errors.append(error.error)
            return Reply(title, {"error": error.error}, error.status)
        except HttpError as error:
            return Reply.from_http_error(title, error)
        status = 200 if self.transport.name == "http" else None
        return Reply(title, answer, status)

    async def exchange(self, outgoing: Outgoing, seconds: float | None, *, any_error: bool = False) -> Json:
        answer = await super().exchange(outgoing, seconds, any_error=any_error)
        if "error" in answer:
            self._noted.errors.append(answer["error"])
        else:
            self._noted.results.append((outgoing.message["method"], answer["result"]))
            if outgoing.message["method"] == "server/discover" and self.revision in HANDSHAKE_REVISIONS:
                self._judge_offer(answer["result"])
        return answer

    def _judge_offer(self, result: Json) -> None:
        """If the handshake is used after all, the checks judge by a revision that has no server/discover."""
        leads_to_handshake = STATELESS_REVISIONS[-1] not in as_list(result.get("supportedVersions"))
        if leads_to_handshake and shapes.is_discovery(result):
            for flaw in shapes.offer_flaws(result):
                self.breach(flaw.kind, f"answered server/discover with a result in which {flaw},", result)

    @contextlib.contextmanager
    def catching_strays(self) -> Iterator[list[Json]]:
        """Collects the answers without an id, which would otherwise be taken for those of the request that waits."""
        self._strays = []
        try:
            yield self._strays
        finally:
            self._strays = None

    def receive(self, data: bytes | bytearray | str, *, on_stdout: bool = False) -> None:
        is_flooding = len(self._noted.junk_on_stdout) >= _MOST_KEPT
        if is_flooding and data.lstrip()[:1] != b"{":
            return  # More of the same junk would only be slow to parse.
        if self._strays is not None:
            stray = _answer_without_id(data)
            if stray:
                _keep(self._strays, stray)
                return
        super().receive(data, on_stdout=on_stdout)

    def forgive(self) -> None:
        """Stops holding messages against the server, because we are about to break the protocol ourselves."""
        self.give_up(None)
        self._noted = Record(junk_on_stdout=self._noted.junk_on_stdout)

    def junk(self, evidence: Any, on_stdout: bool, why: str = "") -> None:
        if on_stdout:
            finding = f"It wrote something that is not a JSON-RPC message on stdout{why}: {quote(evidence, 200)}"
            _keep(self._noted.junk_on_stdout, Flaw(Kind.JUNK, finding))
        else:
            super().junk(evidence, on_stdout, why)

    def breach(self, kind: Kind, what: str, evidence: Any = None) -> None:
        finding = _finding(what, evidence)
        _keep(self._noted.breaches, Flaw(kind, finding))
        is_like_answer = isinstance(evidence, dict) and "id" in evidence and "method" not in evidence
        if kind is Kind.ENVELOPE and is_like_answer and envelope.problem(evidence | {"jsonrpc": "2.0"}):
            # It was probably the answer, so waiting on is no use.
            self.interrupt(lambda _: breaches.failure(finding, kind))

    def _refuse_error_without_id(self, message: Json) -> None:
        super()._refuse_error_without_id(message)
        if self._pending and not self._may_be_at_a_notification:
            # It was probably the answer, so waiting on is no use.
            finding = _finding("sent an error with no id", message)
            self.interrupt(lambda _: breaches.failure(finding, Kind.STRAY_ANSWER))

    def reject(self, lead: str, flaws: Iterable[Flaw]) -> None:
        """The checks judge each result again. Only a change that came before the greeting would be lost."""
        for flaw in flaws:
            if flaw.kind is Kind.UNDECLARED_CHANGE:
                self.breach(flaw.kind, f"{lead} {flaw}")

    def warn(self, text: str) -> None:
        """The checks say the same, each under its own id."""

    def on_notification(self, message: Json, size: int) -> None:
        _keep(self._noted.unasked, message)
        for flaw in self.notification_flaws(message):
            _keep(self._noted.flaws_of_notifications, Flaw(flaw.kind, _finding(flaw.text, message)))
        if message["method"] == "notifications/subscriptions/acknowledged":
            self.acknowledged.set()

    async def on_request(self, message: Json) -> Json:
        _keep(self._noted.unasked, message)
        if message["method"] == "ping":
            return {"result": {}}
        return NOT_SUPPORTED


def _finding(what: str, evidence: Any) -> str:
    shown = "." if evidence is None else f": {quote(evidence, 200)}"
    return f"It {what.removesuffix(',')}{shown}"


def _answer_without_id(data: bytes | bytearray | str) -> Json | None:
    try:
        message = as_dict(json_text.parse(data if isinstance(data, str) else data.decode()))
    except ValueError:
        return None
    is_answer = "result" in message or "error" in message
    return message if is_answer and message.get("id") is None else None


def _keep(kept: list[Any], item: Any) -> None:
    """Adds the item up to a limit, since a flood must not fill the memory."""
    if len(kept) < _MOST_KEPT:
        kept.append(item)
