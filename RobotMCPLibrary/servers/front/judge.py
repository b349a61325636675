"""Holds a client to the specification, and keeps its breaches until a keyword or the end of a test reports them."""

import threading
import weakref
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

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
from .received import During, Received
from .record import Observer, Sent

_NOT_FOUND = 404

_Key = tuple[str, Kind, object, bool]


@dataclass(eq=False)
class _Finding:
    """`holds` is for a breach that depends on what the client goes on to do. It is asked as a test or suite ends."""

    flaw: Flaw
    during: During
    describe: Callable[[], str]
    party: str = CLIENT
    holds: Callable[[], bool] | None = None

    @property
    def key(self) -> _Key:
        return self.party, self.flaw.kind, self.during[-1], bool(self.holds)


@dataclass(eq=False)
class _Session:
    conduct: Conduct = field(default_factory=Conduct)
    revisions: set[str] = field(default_factory=set)
    has_expired: bool = False
    is_watched_for_initialized: bool = False


class Judge(Observer):
    """Judges only outside clients: ours sends what a test tells it to, and its checks break rules on purpose.

    It also keeps the breaches that a proxy has found in its server.
    """

    def __init__(self, server: str, tolerated: Collection[Kind]) -> None:
        # This has the number of the last request that an outside client sent in each revision.
        self._last_spoken: dict[str, int] = {}
        self._subject = f"A client of server '{server}'"
        self._tolerated = tolerated
        self._sessions: dict[str, _Session] = {}
        # The first of each kind is kept for each test or suite, so that a flood costs little.
        self._findings: dict[_Key, _Finding] = {}
        self._ever_kept: set[_Key] = set()
        self._warned: set[_Key] = set()
        # These are the judges of proxies before this server. What one of them reports isn't reported again.
        self.ahead = weakref.WeakSet[Judge]()
        # Where there is no test to fail, this is told of each breach as it comes.
        self.tell: Callable[[str], None] | None = None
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
            # Outside a session it may be a new client's first request, as for the older HTTP+SSE.
            flaws = conduct.bodiless_flaws(received.verb, received.headers) if received.session else []
        if session.has_expired and received.names == ("initialize",):
            said = "sent initialize with the Mcp-Session-Id that had got 404, but a new session must start without one"
            flaws.append(Flaw(Kind.HTTP_HEADER, said))
        if received.is_streamable and not received.session:
            # Where a server opens no sessions, nothing tells one client's ids from another's.
            ambiguous = [Kind.REUSED_ID, Kind.STRAY_ANSWER] if "" in self._sessions else [Kind.REUSED_ID]
            flaws = [flaw for flaw in flaws if flaw.kind not in ambiguous]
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
        if received.sender is Sender.OUTSIDE:
            self._keep(_Finding(flaw, received.during, partial(self._describe, flaw, received), holds=holds))

    def blame_server(self, label: str, flaw: Flaw, during: During, said: str) -> None:
        """Notes a breach of the server behind a proxy. `said` is the whole text that reports it."""
        self._keep(_Finding(flaw, during, lambda: said, label))

    def _keep(self, finding: _Finding) -> None:
        if any(finding.key in judge._ever_kept for judge in self.ahead):
            return
        is_tolerated = finding.flaw.kind in self._tolerated
        if self.tell and not finding.holds:
            if not is_tolerated:
                self.tell(f"{finding.describe()}\nBreach: {finding.flaw.kind}")
        elif is_tolerated and not finding.holds:
            self._warn(finding)
        else:
            with self._lock:
                self._findings.setdefault(finding.key, finding)
            if not is_tolerated:
                self._ever_kept.add(finding.key)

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
            session.revisions.add(session.conduct.revision)
        # Where a server opens no sessions, nothing tells whose handshake a request follows.
        if session is self._sessions.get("") and len(session.revisions) > 1:
            session.conduct.forget_agreement()

    def on_sent(self, sent: Sent) -> None:
        if sent.session in self._sessions:
            self._sessions[sent.session].conduct.server_sent(as_dict(sent.body))

    def take_failure(self, scope: scopes.Scope, *, at_its_end: bool) -> Failure | None:
        """Returns the failure for the breaches during `scope`. Each is reported once. Any thread may call this."""
        reference = weakref.ref(scope)
        taken = []
        with self._lock:
            for key, finding in list(self._findings.items()):
                if reference in finding.during and (at_its_end or not finding.holds):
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
        return ClientBreach([(finding.flaw, finding.describe()) for finding in refused])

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
        if not any(finding.key in judge._warned for judge in [self, *self.ahead]):
            self._warned.add(finding.key)
            said = f"{finding.describe()}\nTolerated: {finding.flaw.kind}"
            transcript.record(Event("warning", finding.party, transcript.CLIENT, said))

    def _describe(self, flaw: Flaw, received: Received) -> str:
        received.learn_secrets()
        evidence = received.body if received.body is not None else dict(received.query)
        shown = "." if evidence == {} else f":\n  {quote(evidence)}"
        return f"{self._subject} {flaw}{shown}"
