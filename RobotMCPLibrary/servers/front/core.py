"""What happens to a client's message on any transport: it is judged, and then struck by a fault or let through."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from mcp import types
from mcp.server.lowlevel.server import Server
from mcp_types.methods import SPEC_CLIENT_METHODS, SPEC_CLIENT_NOTIFICATION_METHODS

from ...errors import UsageError
from ...masking import secrets
from ...protocol import client_conduct, client_headers
from ...protocol.breaches import Kind
from ...protocol.error_codes import INVALID_REQUEST, UNSUPPORTED_REVISION
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...schema import validation
from ...values.json_values import Json, as_dict
from ..models import check_sendable, explained
from . import cursor_loop, dry_run, task_rules
from .access import Access
from .backend import Backend, ClientOf, RawBackend
from .declared import DeclaredCapabilities
from .exchange import Exchange, carry_out, error_reply
from .faults import Fault, Place, first_due
from .judge import Judge
from .narrator import Narrator
from .received import HTTP_METHODS, NO_BATCHES, REPLY, SSE_PATH, SSE_POST_PATH, STREAMABLE_PATH, Received
from .record import FIRST_REFUSING_STATUS, Record
from .streams import OpenStreams

Transport = Literal["stdio", "http"]


class Front:
    """Stands before `backend`. `http.start`, `relayed.start` or `standalone` opens it to clients."""

    # Messages call the server this.
    noun = "fake"

    def __init__(
        self,
        backend: Backend | RawBackend,
        transport: Transport,
        *,
        access: Access | None = None,
        planned_faults: Sequence[Json] = (),
        recording: bool = True,
    ) -> None:
        self.backend = backend
        self.is_raw = isinstance(backend, RawBackend)
        self.transport = transport
        self.access = access or Access()
        if transport == "stdio" and self.access != Access():
            name = min(self.access.model_dump(by_alias=True, exclude_defaults=True))
            raise UsageError(f"The option {name} is only for a server over HTTP, and this one is over stdio.")
        self.record = Record(keeping=recording, takes_batches=self.is_raw)
        self.judge: Judge | None = None
        # After a crash over HTTP it doesn't listen, so the record misses what clients try.
        self.is_down = False
        # The list is replaced and never changed, so that any thread can inject a fault.
        self.faults: list[Fault] = []
        # These are the paths, besides that of MCP, on which a fault can be put.
        self.endpoints: set[str] = set()
        self.streams = OpenStreams(self.record, lambda: self.faults)
        self._cursor_loop: Fault | None = None
        self._planned_faults = planned_faults
        self._task_sessions = task_rules.TaskSessions()
        self._declared = DeclaredCapabilities()
        self.record.observers += [self._task_sessions, self._declared]

    @property
    def paths(self) -> tuple[str, ...]:
        """Over HTTP, MCP is served at these. Clients are given the first."""
        if self.access.transport == "sse":
            return SSE_PATH, SSE_POST_PATH
        return STREAMABLE_PATH, f"{STREAMABLE_PATH}/"

    def watch(self, label: str, tolerated: Collection[Kind]) -> None:
        """From now on, outside clients are shown in the transcript and judged. `label` names the server."""
        self.judge = Judge(label, tolerated)
        self.record.observers += [Narrator(label), self.judge]

    def new_server(self, client_of: ClientOf) -> Server[Any]:
        assert not isinstance(self.backend, RawBackend)
        server = self.backend.new_server(client_of)
        server.middleware.insert(0, dry_run.stop_before_backend)
        return server

    async def take_message(self, exchange: Exchange) -> None:
        """Deals with whatever a client sends to the MCP server. What is no message goes on, to be refused there."""
        fault = None
        received = exchange.received
        if self.judge:
            self.judge.examine(received, exchange.body)
            self._examine_argument_headers(self.judge, received)
        if received.batched_requests and not self.is_raw:
            errors = [error_reply(request, INVALID_REQUEST, NO_BATCHES) for request in received.batched_requests]
            await exchange.answer(errors, status=400)
            return
        # A dead session gets its 404 whatever faults are waiting, as a bad token gets its 401.
        if exchange.is_request and not exchange.has_dead_session:
            exchange.refusal = _refusal(exchange.message, self.backend.protocol)
            fault = self._strike([None, *received.names], exchange.in_session, over_stdio=not received.verb)
            fault = self._or_cursor_loop(fault, exchange.message)
        elif received.names[:1] == ("GET",) and not exchange.has_dead_session:
            fault = self._strike(["GET"], exchange.in_session)
        await self._finish(exchange, fault)

    async def take_endpoint_request(self, path: str, exchange: Exchange) -> None:
        """Deals with a request to one of `endpoints`, which only a fault that names it can strike."""
        await self._finish(exchange, self._strike([path], in_session=False))

    def inject(self, fields: Json) -> Fault:
        """Adds a fault, unless it could never strike."""
        with explained(f"The fault '{secrets.quote(fields.get('kind'))}'"):
            check_sendable(fields)
            fault = Fault.model_validate(fields)
            if fault.kind == "token_error" and not self.endpoints:
                raise ValueError("Only the OAuth fake has a token endpoint")
            if fault.kind == "expire_session" and self.backend.protocol in STATELESS_REVISIONS:
                raise ValueError(f"Revision {self.backend.protocol} has no sessions")
            place = self.place_of(fault)
            fault.check_place(place)
            if fault.on and place != "get" and fault.on not in self.endpoints:
                self._check_target(fault.on)
        self.faults = [*self.faults, fault]
        return fault

    def place_of(self, fault: Fault) -> Place:
        if fault.on == "GET" and self.transport == "http":
            return "get"
        return "oauth" if fault.on in self.endpoints else self.transport

    def withdraw(self, fault: Fault) -> None:
        self.faults = [other for other in self.faults if other is not fault]

    def inject_planned(self) -> None:
        """A transport calls this as it starts, because only then are the `endpoints` known."""
        for fields in self._planned_faults:
            self.inject(fields)

    def check_name(self, name: str, *, notifications: bool = False) -> None:
        """Raises ValueError for what is no method or tool. It would match nothing, so a check might pass by that."""
        is_notification = notifications and name in SPEC_CLIENT_NOTIFICATION_METHODS
        if is_notification or name in (*SPEC_CLIENT_METHODS, *task_rules.METHODS) or self.backend.has_offered(name):
            return
        own_names = [*self.backend.tools(), *sorted(self.endpoints)]
        known = secrets.quote(", ".join(own_names)) or "none"
        raise ValueError(f"'{secrets.quote(name)}' is no method of MCP, nor one of this {self.noun}'s own: {known}")

    def why_unfit(self, name: str, arguments: Any) -> str | None:
        """Returns why a call fits none of the backend's tools."""
        tool = self.backend.tools().get(name)
        if tool is None:
            return f"Unknown tool: {name}"
        problem = validation.problem({} if arguments is None else arguments, tool.get("inputSchema", {}))
        return f"Invalid arguments for {name}: {problem}" if problem else None

    def _check_target(self, on: str) -> None:
        if on in (*SPEC_CLIENT_NOTIFICATION_METHODS, *HTTP_METHODS, REPLY):
            raise ValueError(
                f"A fault strikes only MCP requests and OAuth endpoints, or GET over HTTP, and '{on}' is none of them"
            )
        self.check_name(on)

    def _examine_argument_headers(self, judge: Judge, received: Received) -> None:
        has_some = received.is_streamable and any(name.startswith("mcp-param-") for name in received.headers)
        is_call = received.names[:1] == ("tools/call",)
        if not has_some or not is_call or not client_conduct.is_stateless(received.message, received.headers):
            return
        schema = self.backend.tools().get(received.names[-1], {}).get("inputSchema")
        for flaw in client_headers.argument_flaws(schema, as_dict(received.params.get("arguments")), received.headers):
            judge.blame(received, flaw)

    async def _foreseen_refusal(self, exchange: Exchange) -> str | None:
        """Returns why a request would be refused with no fault, which may keep the backend from ever seeing it."""
        received = exchange.received
        if exchange.refusal:
            return f"JSON-RPC error {exchange.refusal['error']['code']}: {exchange.refusal['error']['message']}"
        if received.names[:1] != ("tools/call",):
            return None
        if self.is_raw:
            return None  # A copy of the call would run on the real server. A question looks at its arguments later.
        turned_away = await exchange.refusal_by_transport()
        if turned_away:
            return turned_away
        revision = as_dict(received.params.get("_meta")).get(types.PROTOCOL_VERSION_META_KEY)
        if not received.is_streamable and revision is not None and revision not in STATELESS_REVISIONS:
            return f"Unsupported protocol version: {revision}"
        name = received.names[-1]
        tool = self.backend.tools().get(name)
        wrong_way = self._task_sessions.refusal_of(received, tool) if tool else None
        if wrong_way:
            return f"JSON-RPC error {wrong_way.code}: {wrong_way.message}"
        arguments = received.params.get("arguments")
        unfit = self.why_unfit(name, arguments)
        if unfit or tool is None:
            return unfit
        # A task is made whatever its steps need, and a later round goes on with an answer that is chosen already.
        wants_task = received.params.get("task") is not None or task_rules.has_extension(received.params)
        if (wants_task and task_rules.support_of(tool)) or received.params.get("requestState"):
            return None
        return self._declared.refusal_of(received, self.backend.capabilities_needed(name, as_dict(arguments)))

    def _strike(self, names: list[str | None], in_session: bool, *, over_stdio: bool = False) -> Fault | None:
        """A front that has both transports keeps the faults of HTTP for a client over HTTP."""
        possible = (fault for fault in self.faults if not over_stdio or fault.can_happen("stdio"))
        return first_due(fault for fault in possible if fault.fits(names, in_session))

    def _or_cursor_loop(self, fault: Fault | None, request: Json) -> Fault | None:
        """A client that has been led into a loop stays in it. Until then, that cursor may be a real server's own."""
        if fault and fault.kind == "cursor_loop":
            self._cursor_loop = fault
        return fault or (self._cursor_loop if cursor_loop.asks_for_it(request) else None)

    async def _finish(self, exchange: Exchange, fault: Fault | None) -> None:
        if not fault:
            await exchange.proceed()
            return
        exchange.received.fault = fault.kind
        if not _is_refusing(fault):
            exchange.received.refused = exchange.received.refused or await self._foreseen_refusal(exchange)
        if fault.withholds_answer:
            self.record.settle(exchange.received)
        await carry_out(fault, exchange)


def _is_refusing(fault: Fault) -> bool:
    """Tells whether the answer to a request that it strikes says why that was refused."""
    if fault.kind == "http_status":
        return fault.status >= FIRST_REFUSING_STATUS
    return fault.kind in ("rpc_error", "expire_session")


def _refusal(request: Json, protocol: str) -> Json | None:
    """Returns what a server that speaks only one revision says to a request of the other era."""
    params = as_dict(request.get("params"))
    is_handshake = request["method"] == "initialize"
    is_stateless = not is_handshake and types.PROTOCOL_VERSION_META_KEY in as_dict(params.get("_meta"))
    if is_handshake and protocol in STATELESS_REVISIONS:
        data = {"supported": [protocol], "requested": str(params.get("protocolVersion"))}
        return error_reply(request, UNSUPPORTED_REVISION, "Unsupported protocol version", data)
    if is_stateless and protocol in HANDSHAKE_REVISIONS:
        return error_reply(request, INVALID_REQUEST, f"Revision {protocol} starts with initialize")
    return None
