"""Holds the server behind a proxy to the rules by which our own client judges one.

It reads what the server sends before any fault has touched it, so a fault is never taken for the server's breach.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...client.queued_answers import CAPABILITY_FOR
from ...client.receiver import Receiver, key_of
from ...client.structured_output import output_flaws
from ...errors import Failure
from ...masking.secrets import quote
from ...protocol import client_conduct, envelope, headers, meta, shapes
from ...protocol.breaches import Flaw, Kind
from ...protocol.expectations import CAPABILITIES_BIND_FROM
from ...protocol.revisions import BATCHING_REVISION, HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...runtime.own_client import Sender
from ...values.json_values import Json, as_dict, as_list
from ..front.received import During, open_scopes
from .real_server import RealServer

_STATELESS = STATELESS_REVISIONS[-1]
# A stream that is resumed may repeat what we have read and the client hasn't.
_LIKE_A_REPLAY = (Kind.STRAY_ANSWER, Kind.STRAY_PROGRESS, Kind.PROGRESS_ORDER, Kind.REUSED_ID)
_NEEDING_CAPABILITIES = (Kind.UNDECLARED_LOG, Kind.UNDECLARED_CHANGE)


class ServerJudge(Receiver):
    """Follows one conversation. It blames nobody for our own client, which judges what it gets by itself."""

    def __init__(self, server: RealServer, sender: Sender, *, has_one_stream: bool) -> None:
        super().__init__(server.label, asyncio.Event(), (), server.max_bytes)
        self.expectations.sees_every_request = has_one_stream
        # It is clear for a lone HTTP request, where an earlier one may have asked for what the server sends.
        self.sees_whole_conversation = True
        # This is set where only the proxy sees the server's stdout, so that even our own client can't judge its junk.
        self.keeps_junk = False
        self.junk_kept = 0
        self._server = server
        self._is_blaming = sender is Sender.OUTSIDE
        self._requests: dict[Any, Json] = {}
        self.is_agreed = False
        self._knows_capabilities = False
        self._offered: Json | None = None
        # After junk, a bad id or a probe, a server may rightly send an answer that fits no request.
        self._may_answer_anything = False
        self._is_resumed = False

    def sent(self, body: Any) -> None:
        """Takes what goes to the server, which may be anything."""
        for message in map(as_dict, as_list(body) or [body]):
            is_sound = not envelope.problem(message) and not isinstance(body, list)
            is_request = "method" in message and "id" in message
            key = key_of(message.get("id"))
            if not is_sound or (is_request and key in self._requests) or message.get("method") == "server/discover":
                self._may_answer_anything = True
            if is_request and key is not None and isinstance(message["method"], str):
                self._requests[key] = message
                self.expectations.sent(message)
        self.note_headers(as_dict(body), None)

    def note_headers(self, message: Json, sent_headers: Mapping[str, str] | None) -> None:
        """Until a handshake has agreed on a revision, each request says which one it is in."""
        if self.is_agreed:
            return
        if message.get("method") == "initialize":
            self.revision = HANDSHAKE_REVISIONS[-1]
            return
        if client_conduct.is_stateless(message, sent_headers):
            self.revision = _STATELESS
        elif sent_headers is not None:
            named = sent_headers.get(headers.VERSION, "")
            self.revision = named if named in HANDSHAKE_REVISIONS else BATCHING_REVISION
        else:
            return
        capabilities = self._server.capabilities.get(self.revision)
        if capabilities is not None and not self._knows_capabilities:
            self._declare(capabilities)

    def _declare(self, capabilities: Json) -> None:
        self._knows_capabilities = True
        self._server.capabilities[self.revision] = capabilities
        self._blame_all("opened the connection and", self.expectations.agree(self.revision, capabilities))

    def forget(self, request_id: Any) -> None:
        """The request has been refused by an HTTP status, or has never got to the server."""
        self._requests.pop(key_of(request_id), None)
        self.expectations.answered(key_of(request_id), {})

    def receive_resumed(self, data: bytes) -> None:
        self._is_resumed = True
        try:
            self.receive(data)
        finally:
            self._is_resumed = False

    def breach(self, kind: Kind, what: str, evidence: Any = None) -> None:
        may_be_repeated = self._is_resumed and kind in _LIKE_A_REPLAY
        is_unknown = kind in _NEEDING_CAPABILITIES and not self._knows_capabilities
        is_kept = kind is Kind.JUNK and self.keeps_junk
        self.junk_kept += is_kept
        if is_kept or (self._is_blaming and not may_be_repeated and not is_unknown):
            self._server.blame(Flaw(kind, what), evidence, open_scopes())

    def interrupt(self, failure: Callable[[str], Failure]) -> None:
        self._server.note(f"{failure('to the proxy')} It is passed on unjudged.")

    def _blame_all(self, lead: str, flaws: Iterable[Flaw], evidence: Any = None) -> None:
        for flaw in flaws:
            self.breach(flaw.kind, f"{lead} {flaw}".lstrip(), evidence)

    def _pass_on(self, message: Json, size: int) -> None:
        if message["method"] == "notifications/tools/list_changed":
            self._server.output_schemas.clear()
        if "id" not in message:
            is_of_task = meta.RELATED_TASK in as_dict(as_dict(message.get("params")).get("_meta"))
            if self._is_blaming and (self.sees_whole_conversation or not is_of_task):
                self._blame_all("", self.notification_flaws(message), message)
            return
        method = quote(message["method"], 200)
        self._blame_all(f"sent {method}, in which", shapes.request_flaws(self.revision, message), message)
        if self.revision in STATELESS_REVISIONS and self._knows_capabilities:
            self.breach(Kind.STATELESS_REQUEST, f"sent a request, which MCP {self.revision} forbids", message)
        self._blame_all("", self.expectations.asked(message["id"]), message)
        self._judge_question(message, self._offered)

    def _judge_question(self, question: Json, offered: Json | None) -> None:
        method = str(question.get("method"))
        capability = CAPABILITY_FOR.get(method)
        if capability is None or offered is None or self.revision < CAPABILITIES_BIND_FROM:
            return
        needed = shapes.unoffered(self.revision, question, offered) if capability in offered else capability
        if needed:
            self.breach(
                Kind.UNOFFERED_REQUEST, f"asked for {method}, but the client did not declare {needed}", question
            )

    def _settle(self, message: Json, size: int) -> None:
        key = key_of(message.get("id"))
        request = self._requests.pop(key, None)
        if request is None:
            is_excused = self._may_answer_anything and key is None
            if not is_excused:
                self.breach(Kind.STRAY_ANSWER, "answered a request that was never sent, or answered one twice", message)
            return
        if not self._in_order:
            self.breach(Kind.STRAY_ANSWER, "answered on the GET stream, and not in its response to the POST", message)
        self._blame_all("", self.expectations.answered(key, message.get("result", {})), message)
        if "result" in message:
            self._take_result(request, message["result"])

    def _take_result(self, request: Json, result: Json) -> None:
        method = request["method"]
        params = as_dict(request.get("params"))
        if method == "tools/list":
            self._server.note_tools(result.get("tools"))
        if method == "initialize" and result.get("protocolVersion") in HANDSHAKE_REVISIONS:
            self.revision = result["protocolVersion"]
            self.is_agreed = True
            self._offered = as_dict(params.get("capabilities"))
            self._declare(as_dict(result.get("capabilities")))
        elif method == "server/discover":
            if self.is_agreed or _STATELESS not in as_list(result.get("supportedVersions")):
                return
            self.revision = _STATELESS
            self._declare(as_dict(result.get("capabilities")))
        # An older server may answer a stateless request without knowing what that is.
        is_claimed = self.revision != _STATELESS or self._knows_capabilities or "resultType" in result
        if self._is_blaming and is_claimed:
            self._judge_result(method, params, result)

    def _judge_result(self, method: str, params: Json, result: Json) -> None:
        lead = f"answered {quote(envelope.title_of(method, params), 200)} with"
        flaws = shapes.result_flaws(method, self.revision, result)
        self._blame_all(f"{lead} a result that breaks MCP {self.revision}:", flaws)
        offered = as_dict(params.get("_meta")).get(meta.CLIENT_CAPABILITIES)
        for question in as_dict(result.get("inputRequests")).values():
            self._judge_question(as_dict(question), offered if isinstance(offered, dict) else None)
        is_final = result.get("resultType") in (None, "complete") and not shapes.is_task(self.revision, result)
        if method != "tools/call" or flaws or not is_final or result.get("isError") is True:
            return
        schema = self._server.output_schemas.get(str(params.get("name")))
        if isinstance(schema, dict):
            check = self._server.spawn(self._judge_output(lead, result, schema, open_scopes()))
            self._server.checks.add(check)
            check.add_done_callback(self._server.checks.discard)

    async def _judge_output(self, lead: str, result: Json, schema: Json, during: During) -> None:
        for flaw in await output_flaws(result, schema, self.revision, self._server.seconds):
            self._server.blame(Flaw(flaw.kind, f"{lead} {flaw}"), None, during)
