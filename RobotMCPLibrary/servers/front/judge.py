"""Holds a client to the specification, and keeps its breaches until a keyword or the end of a test reports them."""

import threading
import weakref
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ...errors import Failure
from ...masking.secrets import quote
from ...protocol.breaches import Flaw, Kind
from ...protocol.client_breach import ClientBreach
from ...protocol.client_conduct import Conduct
from ...protocol.headers import SESSION
from ...runtime import scopes, transcript
from ...runtime.event import Event
from ...runtime.own_client import Sender
from ...values.json_values import as_dict
from .narrator import CLIENT
from .received import Received
from .record import Observer, Sent

_NOT_FOUND = 404


@dataclass(eq=False)
class _Finding:
    """`holds` is for a breach that depends on what the client goes on to do. It is asked as a test or suite ends."""

    flaw: Flaw
    received: Received
    holds: Callable[[], bool] | None = None


@dataclass(eq=False)
class _Session:
    conduct: Conduct = field(default_factory=Conduct)
    has_expired: bool = False
    is_watched_for_initialized: bool = False


class Judge(Observer):
    """Judges only outside clients: ours sends what a test tells it to, and its checks break rules on purpose."""

    def __init__(self, server: str, tolerated: Collection[Kind]) -> None:
        # This has the number of the last request that an outside client sent in each revision.
        self._last_spoken: dict[str, int] = {}
        self._subject = f"A client of server '{server}'"
        self._tolerated = tolerated
        self._sessions: dict[str, _Session] = {}
        # The first of each kind is kept for each test or suite, so that a flood costs little.
        self._findings: dict[tuple[Kind, object, bool], _Finding] = {}
        self._warned: set[tuple[Kind, object]] = set()
        self._lock = threading.Lock()

    def examine(self, received: Received, data: bytes) -> None:
        """Judges what has reached the MCP endpoint. A request that is turned away for its token may be just a probe."""
        if received.sender is not Sender.OUTSIDE:
            return
        session = self._session_of(received)
        conduct = session.conduct
        if received.verb in ("", "POST"):
            flaws = conduct.flaws(data, received.headers if received.is_streamable else None)
        else:
            flaws = conduct.bodiless_flaws(received.verb, received.headers)
        if session.has_expired and received.names == ("initialize",):
            said = "sent initialize with the Mcp-Session-Id that had got 404, but a new session must start without one"
            flaws.append(Flaw(Kind.HTTP_HEADER, said))
        for flaw in flaws:
            self.blame(received, flaw)
        if conduct.lacks_initialized and not session.is_watched_for_initialized:
            session.is_watched_for_initialized = True
            said = "went on from initialize, and never sent notifications/initialized"
            self.blame(received, Flaw(Kind.NO_HANDSHAKE, said), holds=lambda: conduct.lacks_initialized)
        # A stateless probe says nothing of the revision that the client will settle for.
        if received.names != ("server/discover",):
            self._last_spoken[conduct.revision] = received.number

    def has_spoken_since(self, received: Received, oldest_revision: str) -> bool:
        """Tells whether a client has spoken that revision or a newer one since `received` came."""
        spoken = dict(self._last_spoken)
        return any(revision >= oldest_revision and last > received.number for revision, last in spoken.items())

    def blame(self, received: Received, flaw: Flaw, holds: Callable[[], bool] | None = None) -> None:
        """Notes a breach of an outside client's. The flaw's text follows the client's name in a sentence."""
        if received.sender is not Sender.OUTSIDE:
            return
        finding = _Finding(flaw, received, holds)
        if flaw.kind in self._tolerated and not holds:
            self._warn(finding)
            return
        with self._lock:
            self._findings.setdefault((flaw.kind, received.during[-1], bool(holds)), finding)

    def on_answered(self, received: Received) -> None:
        if received.sender is not Sender.OUTSIDE:
            return
        if received.status == _NOT_FOUND and received.session and received.is_streamable:
            self._session_of(received).has_expired = True
        result = as_dict(received.response).get("result")
        if not received.is_request or not isinstance(result, dict):
            return
        is_greeting = received.names == ("initialize",)
        if is_greeting and received.is_streamable and not received.session:
            # A fault may answer an initialize that opens no session, and then the client has none to send.
            opened = received.response_headers.get(SESSION, "")
            session = self._sessions.setdefault(opened, _Session(Conduct(joined_late=True)))
        else:
            session = self._session_of(received)
        has_reached_backend = is_greeting or received.fault in (None, "delay", "junk", "cut_stream")
        if has_reached_backend:
            session.conduct.succeeded(received.message, result)
        if is_greeting:
            self._last_spoken[session.conduct.revision] = received.number

    def on_sent(self, sent: Sent) -> None:
        if sent.session in self._sessions:
            self._sessions[sent.session].conduct.server_sent(as_dict(sent.body))

    def take_failure(self, scope: scopes.Scope, *, at_its_end: bool) -> Failure | None:
        """Returns the failure for the breaches during `scope`. Each is reported once. Any thread may call this."""
        reference = weakref.ref(scope)
        taken = []
        with self._lock:
            for key, finding in list(self._findings.items()):
                if reference in finding.received.during and (at_its_end or not finding.holds):
                    taken.append(self._findings.pop(key))
        refused = []
        for finding in taken:
            if finding.holds and not finding.holds():
                continue
            if finding.flaw.kind in self._tolerated:
                self._warn(finding)
            else:
                refused.append(finding)
        if not refused:
            return None
        return ClientBreach([(finding.flaw, self._describe(finding)) for finding in refused])

    def _session_of(self, received: Received) -> _Session:
        if received.session in self._sessions:
            return self._sessions[received.session]
        if not received.session:
            return _Session()
        # Over HTTP, a session that we never opened may be left from an earlier run of the server.
        session = _Session(Conduct(joined_late=received.is_streamable))
        self._sessions[received.session] = session
        return session

    def _warn(self, finding: _Finding) -> None:
        key = finding.flaw.kind, finding.received.during[-1]
        if key not in self._warned:
            self._warned.add(key)
            said = f"{self._describe(finding)}\nTolerated: {finding.flaw.kind}"
            transcript.record(Event("warning", CLIENT, transcript.CLIENT, said))

    def _describe(self, finding: _Finding) -> str:
        received = finding.received
        received.learn_secrets()
        evidence = received.body if received.body is not None else dict(received.query)
        shown = "." if evidence == {} else f":\n  {quote(evidence)}"
        return f"{self._subject} {finding.flaw}{shown}"
